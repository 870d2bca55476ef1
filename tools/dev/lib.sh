# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Where things are, and how the scripts beside this file report and build.
#
#   $cache/BASE/patched/linux    the scratch git tree: tag "base", then a commit a patch
#   $cache/BASE/stock/linux      a worktree at "base"
#   $cache/BASE/*/{default,debug,rt,perf,static,selftests}    what is built from each
#
# The two sides have the same shape so that ccache serves one from the other.
set -euo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
dev=$top/tools/dev
cache=${XDG_CACHE_HOME:-$HOME/.cache}/schedtrace
# shellcheck source=tools/dev/tests/verdicts.sh
. "$dev/tests/verdicts.sh"

die() {
	echo "schedtrace: $*" >&2
	exit 1
}

say() {
	echo "== $*" >&2
}

[[ $cache != *[[:space:]:]* ]] ||
	die "the kernel cannot be built in $cache; set XDG_CACHE_HOME to a path with no space or colon"

# kernel_version TARBALL_OR_TREE
kernel_version() {
	if [ -f "$1" ]; then
		tar -xOf "$1" --wildcards --no-wildcards-match-slash --occurrence '*/Makefile'
	else
		cat "$1/Makefile"
	fi | sed -n 's/^\(VERSION\|PATCHLEVEL\|SUBLEVEL\) = //p' | paste -sd.
}

bases=(6.12 7.3)
base=${BASE:-${bases[0]}}
if [ -z "${BASE:-}" ] && [ -n "${KERNEL_SRC:-}" ]; then
	[ -e "$KERNEL_SRC" ] || die "KERNEL_SRC: $KERNEL_SRC does not exist"
	base=$(kernel_version "$KERNEL_SRC" | cut -d. -f1,2) || true
	[[ " ${bases[*]} " == *" $base "* ]] || die "$KERNEL_SRC is not Linux 6.12.y or 7.3.y"
	export BASE=$base
fi
[[ " ${bases[*]} " == *" $base "* ]] || die "BASE must be one of: ${bases[*]}"
# shellcheck source=tools/dev/series/bases/6.12.sh
. "$dev/series/bases/$base.sh"

case ${STOCK:-0} in
0) side=patched ;;
1) side=stock ;;
*) die "STOCK must be 0 or 1" ;;
esac
config=${CONFIG:-default}
[ -f "$dev/vm/config/$config.config" ] || die "CONFIG must be default, debug or rt"

arch=${ARCH:-x86_64}
[ -f "$dev/vm/arch/$arch.sh" ] || die "ARCH must be x86_64 or arm64"
# shellcheck source=tools/dev/vm/arch/x86_64.sh
. "$dev/vm/arch/$arch.sh"
foreign=-$arch
[ "$arch" != x86_64 ] || { foreign='' && unset ARCH; } # even an empty one misleads kbuild

patches=$top/patches/$base
patched=$cache/$base/patched
repo=$patched/linux
stock_perf=$cache/$base/stock/perf/perf
built=$cache/$base/$side
tree=$built/linux
kernel_dir=$built/$config$foreign
bzImage=$kernel_dir/$image
perf=$built/perf/perf
static_perf=$built/static$foreign/perf
guest_perf=$perf
[ -z "$foreign" ] || guest_perf=$static_perf
selftests=$patched/selftests$foreign
results=$cache/results/$base-$side-$config$foreign

# Another's kernel for the guest: Debian's own, or any image.
case ${KERNEL:-} in
'') ;;
debian-6.1 | debian-6.12 | debian-6.12-rt | debian-7.3)
	kernel_dir=$cache/kernels/$KERNEL$foreign
	bzImage=$kernel_dir/vmlinuz
	results=$cache/results/$base-$side-$KERNEL$foreign
	;;
/*) bzImage=$KERNEL ;;
*) die "KERNEL must be debian-6.1, debian-6.12, debian-6.12-rt, debian-7.3 or an image's full path" ;;
esac

# The kernel's makefiles must not see the variables given to ours.
unset MAKEFLAGS MFLAGS MAKELEVEL
export LC_ALL=C PATH=$dev/bin:$PATH
export LANG=C.UTF-8 # ccache finds nothing that was compiled under another
export CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$cache CCACHE_NOHASHDIR=1
# No other build has objects for these, so it is not worth preprocessing to look for one.
[ "$config$foreign" = default ] || export CCACHE_DEPEND=1
export KBUILD_BUILD_TIMESTAMP=1970-01-01 KBUILD_BUILD_VERSION=1
export KBUILD_BUILD_USER=schedtrace KBUILD_BUILD_HOST=schedtrace

perf_options=(CC=perf-gcc PYTHON=/usr/bin/python3 NO_LIBLLVM=1
	NO_JVMTI=1 NO_LIBPERL=1 NO_LIBUNWIND=1 NO_RUST=1 NO_SHELLCHECK=1
	WERROR=0) # util/jitdump.c warns with glibc 2.36

# git, deaf to the user's configuration
plain_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git \
		-c user.name=schedtrace -c user.email=schedtrace@localhost \
		-c core.attributesFile=/dev/null -c core.excludesFile=/dev/null "$@"
}

repo_git() {
	plain_git -C "$repo" "$@"
}

# kernel_make TREE BUILD_DIR ARGUMENTS...: niced like perf_make, so as not to starve a guest.
kernel_make() {
	nice make -C "$1" O="$2" -j"$(nproc)" "${toolchain[@]}" LOCALVERSION= "${@:3}"
}

# perf_make TREE BUILD_DIR ARGUMENTS...
perf_make() {
	mkdir -p "$2"
	nice env -u ARCH make -C "$1/tools/perf" -f Makefile.perf O="$2" -j"$(nproc)" \
		"${perf_options[@]}" "${@:3}"
}

# logged NAME DESCRIPTION COMMAND...: keep a long step's noise in a log.
logged() {
	local log=$cache/logs/$1.log start=$SECONDS next=60 pid

	say "$2"
	mkdir -p "$cache/logs"
	"${@:3}" >"$log" 2>&1 &
	pid=$!
	# shellcheck disable=SC2064
	trap "pkill -P $pid; kill $pid; exit 130" INT TERM
	while kill -0 $pid 2>/dev/null; do
		sleep 0.2
		if ((SECONDS - start >= next)); then
			echo "   $((next / 60)) min: $(tail -n 1 "$log" | cut -c1-70)" >&2
			next=$((next + 60))
		fi
	done
	trap - INT TERM
	if ! wait $pid; then
		tail -n 25 "$log" >&2
		die "failed; the whole log is $log"
	fi
}
