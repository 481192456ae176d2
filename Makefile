# Whatever needs libtorch runs through this wrapper, which installs it if need be.
TORCH := scripts/with-libtorch.sh

.PHONY: build demo test lint bench bench-adaptation

build:
	$(TORCH) go build -o bin/spanstream ./cmd/spanstream

demo: build
	bin/spanstream demo

test:
	$(TORCH) scripts/test.sh

lint:
	$(TORCH) scripts/lint.sh

bench: build
	bench/run.sh

bench-adaptation:
	$(TORCH) go run ./bench/adaptation
