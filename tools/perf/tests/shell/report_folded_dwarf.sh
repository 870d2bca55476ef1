#!/bin/sh
# perf report --folded: DWARF and inlines
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/folded.sh
. "${0%/*}/lib/folded.sh"

perf check feature -q dwarf-unwind || exit 2
command -v addr2line > /dev/null || exit 2
perf record -q -N --no-bpf-event -e cpu-clock:u -F 200 --call-graph dwarf -o perf.data -- \
	perf test -w lifecycle inline || exit 2

# perf script shows no frame for a sample that it cannot unwind at all.
unwound() {
	perf report --folded -i perf.data > out && test "$(total out)" = "$(total all.txt)" &&
		grep ';.*;' out | sort > ours.txt && grep ';.*;' all.txt | diff - ours.txt
}

script_stacks -i perf.data > all.txt
check "Same as perf script" unwound
check "Inlined frame" grep -q ';lifecycle_inlined (inlined);lifecycle_spin' out

all_passed
