# CPU:  docker build -t spanstream .
# CUDA: docker build -t spanstream:cuda --build-arg LIBTORCH_VARIANT=cuda129 .   (run it with --gpus all)

FROM mambaorg/micromamba:2 AS micromamba

FROM golang:1.26-bookworm AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
ARG LIBTORCH_VARIANT=cpu
# The binary finds libtorch by this path, so the final image keeps it.
# CONDA_OVERRIDE_CUDA lets the CUDA build install where there is no driver.
ENV LIBTORCH_VARIANT=$LIBTORCH_VARIANT SPANSTREAM_CACHE=/opt/spanstream CONDA_OVERRIDE_CUDA=12.9
WORKDIR /src

# gotch takes minutes to compile, so it has a layer that source changes leave alone.
COPY go.mod go.sum ./
COPY scripts/libtorch.sh scripts/with-libtorch.sh scripts/gotch-compat.h scripts/
RUN scripts/with-libtorch.sh go build github.com/sugarme/gotch/libtch

COPY . .
RUN make build
RUN HF_HOME=/opt/huggingface bin/spanstream model pull \
 && bin/spanstream data pull \
 && rm -rf /opt/spanstream/gotch-* /opt/spanstream/libtorch-*/include

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /opt/spanstream /opt/spanstream
COPY --from=build --chown=10001:10001 /opt/huggingface /opt/huggingface
COPY --from=build /src/bin/spanstream /usr/local/bin/
RUN useradd --uid 10001 --home-dir /var/lib/spanstream --create-home spanstream
ENV HF_HOME=/opt/huggingface \
    SPANSTREAM_DATA=/opt/spanstream/corpora \
    SPANSTREAM_STATE=/var/lib/spanstream/state \
    SPANSTREAM_LISTEN=:9180
USER 10001
WORKDIR /var/lib/spanstream
VOLUME /var/lib/spanstream
EXPOSE 9180
ENTRYPOINT ["spanstream"]
CMD ["serve"]
