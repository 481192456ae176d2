#!/usr/bin/env bash
# Copies into TREE/lib the shared libraries that TREE/bin/spanstream loads, unchanged.
set -euo pipefail
shopt -s nullglob
tree=$1
torch=$("$(dirname "$0")/../libtorch.sh")

# carry NAME PATH copies a library under the name that it is asked for by, and then those it needs.
carry() {
	local name=$1 path=$2 real
	[ ! -e "$tree/lib/$name" ] || return 0
	real=$(realpath "$path")
	# One file keeps its several names as links: two copies of OpenMP would each start their threads.
	[ -e "$tree/lib/${real##*/}" ] || cp "$real" "$tree/lib/"
	[ "$name" = "${real##*/}" ] || ln -s "${real##*/}" "$tree/lib/$name"
	carry_needs "$real"
}

carry_needs() {
	local name path
	for name in $(readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		case $name in
		ld-linux* | libc.so.* | libm.so.* | libmvec.so.* | libdl.so.* | librt.so.* | libpthread.so.* | libutil.so.* | libresolv.so.*) continue ;;
		libcuda.so.* | libnvidia-*) continue ;; # the driver's
		esac
		[ ! -e "$tree/lib/$name" ] || continue
		path=$torch/lib/$name
		[ -e "$path" ] || path=$(LD_LIBRARY_PATH=$torch/lib ldd "$1" | sed -n "s|^\s*$name => \(/.*\) (0x.*|\1|p")
		if [ -z "$path" ]; then
			echo "$1 needs $name, which is neither in $torch/lib nor on this machine" >&2
			exit 1
		fi
		carry "$name" "$path"
	done
}

carry_needs "$tree/bin/spanstream"

# No file names these. MKL opens the kernels for the processor that it finds itself on.
opened=("$torch"/lib/libmkl_{def,mc*,avx*,vml_*}.so.*)
# Nor CUDA's half, which a wheel keeps in folders beside torch. Its libtorch_cuda_linalg is left out, with the solvers
# that it needs: only a factorisation would open it.
opened+=("$torch"/lib/lib{torch_cuda,caffe2_nvrtc}.s[o] "$torch"/{lib,../nvidia/*/lib}/lib{cudnn*,nvrtc,nvrtc-builtins}.so.*)
for path in "${opened[@]}"; do
	carry "${path##*/}" "$path"
done
