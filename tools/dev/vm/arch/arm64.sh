# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# arm64: the kernel, the selftests and a static perf are cross-built, and the guest runs
# Debian's programs for arm64.

image=arch/arm64/boot/Image
toolchain=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- CC='ccache aarch64-linux-gnu-gcc')
guest_root=$cache/arm64
debian_arch=arm64
triplet=aarch64-linux-gnu
cross=$triplet-

arch_setup() (
	local programs=(busybox-static bash dash coreutils diffutils findutils grep make mawk mount
		procps sed util-linux jq kmod e2fsprogs xfsprogs btrfs-progs binutils libstdc++6)

	"$dev/packages" arm64
	exec 5>"$guest_root.lock"
	flock 5
	[ "$(cat "$guest_root/ready" 2>/dev/null)" != "${programs[*]}" ] || return 0
	"$dev/debian" root "$guest_root" "${programs[@]}"
	mkdir -p "$guest_root/etc/alternatives"
	ln -sf mawk "$guest_root/usr/bin/awk"
	ln -sf busybox "$guest_root/usr/bin/which"
	touch "$guest_root/etc/ld.so.cache"
	echo "${programs[*]}" >"$guest_root/ready"
)

# arch_machine ACCEL: add to the arrays qemu and words, the kernel's command line.
arch_machine() {
	local cpu=cortex-a57

	# Debian's kernels sign return addresses, where the CPU can.
	[[ ${KERNEL:-} != debian-* ]] || cpu=max,pauth-impdef=on,sve=off,lpa2=off
	qemu+=(qemu-system-aarch64 -M virt -cpu "$cpu")
	serial=pci-serial
}
