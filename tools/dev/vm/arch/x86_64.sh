# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# x86-64: the guest runs the host's own programs.

image=arch/x86/boot/bzImage
toolchain=(CC='ccache gcc')
guest_root=/
debian_arch=amd64
triplet=x86_64-linux-gnu
cross=''

arch_setup() {
	:
}

# arch_machine ACCEL: add to the arrays qemu and words, the kernel's command line.
arch_machine() {
	local khz=1000000 cpu=qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt

	# On a busy host the guest cannot time its TSC, and would stamp events in jiffies.
	[ "$1" = icount ] || khz=$(awk '/^bogomips/ { printf "%d", $3 * 500; exit }' /proc/cpuinfo)
	case $1 in
	kvm) cpu=host ;;
	icount) cpu=qemu64 ;;
	esac
	words+=(reboot=t no_timer_check tsc=reliable "tsc_early_khz=$khz")
	qemu+=(qemu-system-x86_64 -cpu "$cpu")
	serial=isa-serial
}
