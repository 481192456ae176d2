# CPU:  docker build -t spanstream .
# CUDA: docker build -t spanstream:cuda --build-arg LIBTORCH_VARIANT=cuda129 .   (run it with --gpus all)

FROM mambaorg/micromamba:2 AS micromamba

FROM golang:1.26-bookworm AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
ARG LIBTORCH_VARIANT=cpu
# CONDA_OVERRIDE_CUDA lets the CUDA build install where there is no driver.
ENV LIBTORCH_VARIANT=$LIBTORCH_VARIANT SPANSTREAM_CACHE=/cache CONDA_OVERRIDE_CUDA=12.9
WORKDIR /src

# gotch takes minutes to compile, so it has a layer that source changes leave alone.
COPY go.mod go.sum ./
COPY scripts/libtorch.sh scripts/with-libtorch.sh scripts/gotch-compat.h scripts/
RUN scripts/with-libtorch.sh go build github.com/sugarme/gotch/libtch

COPY . .
ARG COMMIT=unknown
# The model whose encoder goes into the image.
ARG MODEL=dadp-base
# For a build that can't reach the publishers of the corpora.
ARG SPANSTREAM_DATA_MIRROR
RUN scripts/package/build.sh /opt/spanstream "$COMMIT" \
 && mkdir /opt/huggingface \
 && HF_HOME=/opt/huggingface /opt/spanstream/bin/spanstream model pull "$MODEL" \
 && /opt/spanstream/bin/spanstream data pull

FROM debian:bookworm-slim
RUN useradd --uid 10001 --no-log-init --home-dir /var/lib/spanstream --create-home spanstream
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=10001:10001 /cache/corpora /opt/corpora
COPY --from=build --chown=10001:10001 /opt/huggingface /opt/huggingface
COPY --from=build /opt/spanstream /opt/spanstream
# GKE mounts the driver under /usr/local/nvidia. NVRTC opens its builtins by name, so it needs our folder on the path too.
ENV PATH=/opt/spanstream/bin:$PATH \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64:/opt/spanstream/lib \
    HF_HOME=/opt/huggingface \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    SPANSTREAM_DATA=/opt/corpora \
    SPANSTREAM_STATE=/var/lib/spanstream/state \
    SPANSTREAM_LISTEN=:9180
USER 10001
WORKDIR /var/lib/spanstream
VOLUME /var/lib/spanstream
EXPOSE 9180
ENTRYPOINT ["spanstream"]
CMD ["serve"]
