# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Linux 7.3.y: current, and where maintainers take patches.

# Prints the path of Debian's source, once it is there.
base_source() {
	local version

	version=$("$dev/debian" versions linux-source-7.3 | tail -n 1)
	"$dev/debian" source 7.3 "$version"
}

perf_features=(libtraceevent libelf dwarf zstd libpython bpf_skeletons)
