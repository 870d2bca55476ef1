#!/bin/sh
# perf report --folded: DWARF and inlines
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/folded_chains.sh
. "${0%/*}/lib/folded_chains.sh"
# shellcheck source=lib/folded.sh
. "${0%/*}/lib/folded.sh"

perf check feature -q libdw-dwarf-unwind || exit 2
command -v cc objcopy > /dev/null || exit 2
case $(uname -m) in
x86_64 | aarch64) ;;
*) exit 2 ;;
esac

fold() {
	perf report --folded -i perf.data "$@" > out 2> msg
}

# Wherever perf's own unwinder gets to the root, the frames are the same.
like_perf_script() {
	script_stacks -i perf.data | grep '^[^;]*;_start;' |
		grep -v ';misleading;' | sed 's/ [0-9]*$//' > theirs
	fold --no-inline && sed 's/ [0-9]*$//' out | sort | comm -13 - theirs > differ &&
		grep -q ';plain;middle;touch$' theirs && ! grep . differ
}

same_with_jobs() {
	fold --jobs 1 && mv out one && fold --jobs 5 && cmp one out
}

survives() {
	fold && test "$(total out)" = "$samples"
}

write_chains
cc -O2 -g -fomit-frame-pointer -fasynchronous-unwind-tables chains.c -o chains -ldl &&
	cc -O2 -fomit-frame-pointer -shared -fPIC -o plugin.so plugin.c &&
	objcopy --only-keep-debug chains stripped.debug &&
	objcopy --strip-all --add-gnu-debuglink=stripped.debug chains stripped || exit 1

perf record -q -N --no-bpf-event -m 1024 -e page-faults:u -c 1 --call-graph dwarf -o perf.data -- \
	./stripped ./chains || exit 2
samples=$(perf script -i perf.data -G -F event | wc -l)

check "Every sample" survives
check_chains "Stripped, with a debug file"
check "vDSO" grep -Eq ';_start;.*;main;timing;[^;]*clock_getres[^;]*;[^;]*(getres|unknown)' out
check "Exec" grep -q '^chains;_start;.*;main;after_exec;touch 1$' out

check "Cut by the dump" grep -q '^stripped;large;touch 1$' out
check "Its warning" grep -E "^[1-9][0-9]* of $samples stacks .* dump ends.*dwarf,SIZE" msg
check "Cut by depth" grep -E "^1 of $samples stacks .* Raise --max-stack" msg
fold --max-stack 300
check "Deeper" has_chain 'deep;(recurse;){201}touch'
fold --ignore-callees '^middle$'
check "Callees ignored" has_chain 'plain;middle'
fold --parent '^inner$' --exclude-other
check "Inlined parent" test "$(total out)" = 1
fold --no-inline
check "No inlines" has_chain 'inlining;touch'

check "Same as perf script" like_perf_script
check "Jobs" same_with_jobs

# The unwind tables are not part of the build id. Shifted, they are nonsense.
objcopy -O binary -j .eh_frame stripped table
at=$(objdump -h stripped | awk '$2 == ".eh_frame" { print $6 }')
dd if=table of=stripped bs=1 skip=101 seek=$((0x$at + 100)) conv=notrunc 2> /dev/null
check "Damaged CFI" survives
check "It shows" test "$(grep -c ';main;plain;middle;touch' out)" = 0

mv stripped.debug stripped
check "Only the debug file" survives

rm stripped
check "Missing binary" survives
check "Its name" grep -x "  $(pwd -P)/stripped" msg
check "No guess in it" test "$(grep -c '^stripped;.*\[unknown\];\[unknown\];\[unknown\]' out)" = 0

all_passed
