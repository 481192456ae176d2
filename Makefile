# Whatever needs libtorch runs through this wrapper, which installs it if need be.
TORCH := scripts/with-libtorch.sh
COMMIT ?= $(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null)
PREFIX ?= $(HOME)/.local

.PHONY: build demo dist install uninstall test test-packages lint fuzz chaos soak bench bench-adaptation bench-anp bench-dadp bench-refiners bench-delivery bench-ceiling bench-hub gpu-check

build:
	$(TORCH) go build -ldflags '-X main.commit=$(COMMIT)' -o bin/spanstream ./cmd/spanstream

demo: build
	bin/spanstream demo

dist:
	scripts/package/archive.sh dist $(COMMIT)

install uninstall:
	scripts/package/install.sh $@ "$(PREFIX)" $(COMMIT)

test:
	$(TORCH) scripts/test.sh

test-packages:
	scripts/package/check.sh archive
	scripts/package/check.sh install

lint:
	$(TORCH) scripts/lint.sh

fuzz:
	$(TORCH) bench/fuzz.sh

bench-refiners bench-delivery bench-ceiling: build
	go run ./bench/$(@:bench-%=%)

chaos soak: build
	go run ./bench/$@

bench: build
	bench/run.sh

bench-hub: build
	bench/run.sh hub

bench-adaptation bench-anp bench-dadp:
	$(TORCH) go run ./bench/$(@:bench-%=%)

gpu-check:
	$(TORCH) go build -tags novocabularies -ldflags '-s -w' -o bin/gpu-check ./bench/gpucheck
