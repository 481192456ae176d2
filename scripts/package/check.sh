#!/usr/bin/env bash
# Runs the main job from a package, in a sandbox that holds only the package, glibc and what the
# network needs: no libtorch, no compiler, no checkout, and empty caches. Needs bubblewrap.
#   scripts/package/check.sh archive [FILE]   an archive, built first if none is named
#   scripts/package/check.sh install          make install in a clone of HEAD, which is then deleted
#   scripts/package/check.sh image NAME       an image in buildah's store, which is its own sandbox
# MODEL names the model (anp). The round downloads no corpora, but uses those in SPANSTREAM_DATA.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
stage=
container=
finish() {
	local status=$?
	[ -z "$stage" ] || kill "$stage"
	wait
	[ $status = 0 ] || [ ! -f "$work/serve.log" ] || cat "$work/serve.log" >&2
	[ -z "$container" ] || buildah rm "$container" >/dev/null
	rm -rf "$work"
}
trap finish EXIT
mkdir "$work"/{package,home,tmp}

case ${1:-} in
archive)
	archive=${2:-$("$checkout/scripts/package/archive.sh" "$work/dist")}
	tar -xf "$archive" -C "$work/package" --strip-components 1
	;;
install)
	git clone -q "file://$checkout" "$work/clone"
	make -C "$work/clone" install PREFIX="$work/package"
	rm -rf "$work/clone"
	;;
image)
	container=$(buildah from --pull-never "${2:?name the image}")
	;;
*)
	echo "usage: $0 archive [FILE] | install | image NAME" >&2
	exit 2
	;;
esac

# The package gets another path than it was made at. The sandbox ends with the process that made it.
sandbox=(bwrap --unshare-pid --die-with-parent --proc /proc --dev /dev --ro-bind /sys /sys --chdir /home
	--ro-bind "$work/package" /elsewhere --bind "$work/home" /home --bind "$work/tmp" /tmp
	--clearenv --setenv HOME /home --setenv SPANSTREAM_MODEL "${MODEL:-anp}" --setenv SPANSTREAM_THREADS 1 --setenv SPANSTREAM_ADAPT_TEACHER none
	--setenv SPANSTREAM_DATA_MIRROR offline --setenv SPANSTREAM_ADAPT_LOW_PRIORITY false)
libc=$(ldd "$BASH" | awk '$1 ~ /^libc\.so/ { print $3 }')
loader=$(ldd "$BASH" | awk '$1 ~ /ld-linux/ { print $1 }')
for path in "$loader" "${libc%/*}"/lib{c,m,dl,rt,pthread,resolv}.so.* /etc/{hosts,resolv.conf,ssl,pki} \
	${SSL_CERT_FILE:+"$SSL_CERT_FILE"} ${SPANSTREAM_DATA:+"$SPANSTREAM_DATA"}; do
	sandbox+=(--ro-bind-try "$path" "$path")
done
for name in SSL_CERT_FILE SPANSTREAM_DATA HTTPS_PROXY https_proxy HF_ENDPOINT HF_HUB_{ETAG,DOWNLOAD}_TIMEOUT; do
	[ -z "${!name:-}" ] || sandbox+=(--setenv "$name" "${!name}")
done
sandbox+=(/elsewhere/bin/spanstream)
installed=/elsewhere
if [ -n "$container" ]; then
	installed=/opt/spanstream
	# The image has its model's encoder and a round's corpora, so nothing may be downloaded.
	sandbox=(buildah run --isolation chroot --env HF_HUB_OFFLINE=1 --env SPANSTREAM_DATA_MIRROR=offline --env SPANSTREAM_THREADS=1
		--env SPANSTREAM_MODEL="${MODEL:-dadp-base}" --env SPANSTREAM_ADAPT_LOW_PRIORITY=false "$container" -- spanstream)
fi
spanstream() { timeout 600 "${sandbox[@]}" "$@"; }

# expect PATTERN shows its input, and fails unless that matches.
expect() {
	local got
	got=$(cat)
	echo "$got"
	grep -qE "$1" <<<"$got" || {
		echo "expected $1" >&2
		exit 1
	}
}

spanstream doctor --embedded | expect "^ok +libtorch +$installed/"
timeout 900 "${sandbox[@]}" serve --embedded --brokers 127.0.0.1:0 --listen 127.0.0.1:0 2>"$work/serve.log" &
stage=$!
address() { sed -n "s/.*$1 is up.* address=\([^ ]*\).*/\1/p" "$work/serve.log"; }
until admin=$(address 'admin server') && [ -n "$admin" ] && curl -fs -o /dev/null "http://$admin/readyz"; do
	kill -0 "$stage"
	sleep 0.5
done
brokers=$(address 'embedded broker')

spanstream send --brokers "$brokers" --domain social 'We flew from London to New York last night'
spanstream tail --brokers "$brokers" --from-start --json --count 1 | expect '"text":"London","type":"location"'

# A round runs the binary again, and trains, which takes other parts of libtorch.
printf '%s\n' {Anna,Pedro,Mei,Omar,Lucy}\ {'flew to','is back in','loves','just left','got lost in'}\ {Paris,Tokyo,Lagos,Lima,Oslo} |
	spanstream send --brokers "$brokers" --domain social
spanstream tail --brokers "$brokers" --from-start --count 126 >/dev/null
spanstream adapt run --admin "$admin" --domain social --wait --json | expect '"outcome":"(promoted|held|rejected)"'

if [ "$1" = install ]; then
	make -C "$checkout" uninstall PREFIX="$work/package"
	find "$work/package" ! -type d | wc -l | expect '^0$'
fi
echo "The $1 runs the main job."
