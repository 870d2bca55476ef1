# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Linux 6.12.y: long-term, and the default.

# Prints the path of Debian's source, once it is there.
base_source() {
	"$dev/packages" source
	echo /usr/src/linux-source-6.12.tar.xz
}

perf_features=(libtraceevent libelf dwarf zstd libpython bpf_skeletons)
