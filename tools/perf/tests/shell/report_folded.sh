#!/bin/sh
# perf report --folded: stacks
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/folded.sh
. "${0%/*}/lib/folded.sh"

record -e cpu-clock -F 500 -g -o fp.data || exit 2
script_stacks -i fp.data > fp.txt
check "Frame pointers" same fp.txt --folded -i fp.data

check "JIT code" grep -Eq '^jit\.ted;(.*;)?jit<\[u8\. 4\], 0{250}0+>_7 [0-9]+$' out
check "Long name" test "$(grep '>_7 [0-9]*$' out | head -n 1 | wc -c)" -gt 5000
check "Nested symbol" grep -q ';nested [0-9]*$' out
check "Replaced code" grep -q '^first;.*lifecycle_first [0-9]*$' out
check "Replacing code" grep -q '^second;.*lifecycle_second [0-9]*$' out
check "Fork" grep -q '^child;.*lifecycle_second [0-9]*$' out
check "Exec" grep -q '^exe;.*lifecycle_first [0-9]*$' out

# The workload's code is three parts of 256 bytes. Name them anew, as other JITs would.
map=/tmp/perf-$(head -n 1 pids).map
start=0x$(awk 'NR == 1 { print $1 }' "$map")
printf '%x 100 stale\n%x 100 fresh\r\n%x 100 z' $((start)) $((start)) $((start + 512)) >> "$map"
perf report --folded -i fp.data -c 'jit;ted' -s sym --max-stack 1 > out
check "Later JIT symbols" test "$(grep -E '^(stale|fresh|nested|z|jit<)' out | cut -d';' -f1 |
	xargs)" = "fresh nested z"

record -e cpu-clock -F 500 -g -o - > pipe.data
script_stacks -i pipe.data > pipe.txt
check "Pipe" same pipe.txt --folded -i - < pipe.data

if perf check feature -q zstd; then
	record -e cpu-clock -F 500 -g -z -o zstd.data
	script_stacks -i zstd.data > zstd.txt
	check "Compressed" same zstd.txt --folded -i zstd.data
fi

record -e cpu-clock -F 500 -g --threads -o dir.data
script_stacks -i dir.data > dir.txt
check "Directory" same dir.txt --folded -i dir.data

perf test -w lifecycle leaderless &
while grep -qv ') Z ' /proc/$!/stat; do sleep 0.1; done
perf record -q -N --no-bpf-event -e cpu-clock -F 99 -o leaderless.data -p $! -- sleep 1
kill $!
perf report --folded -i leaderless.data > out
check "A main thread that has exited" grep -q ';lifecycle_first [0-9]*$' out

# Neither has a table of build ids.
replaced() {
	cp "$(command -v perf)" program
	perf record -q -N --no-bpf-event -e cpu-clock:u -F 99 "$@" -- ./program test -w noploop 1
	cp /bin/sh program
}
is_noticed() {
	perf report --folded -i replaced.data 2>&1 > /dev/null | grep -q '^ */.*/program$'
}
replaced -o - > replaced.data
check "Rebuilt, in a pipe" is_noticed
if perf check feature -q zstd; then
	replaced -z -o replaced.data
	check "Rebuilt, compressed" is_noticed
fi

# The program is in a container alone. One run of it stays, and a later one exits.
if unshare -m true 2> /dev/null; then
	mkdir box
	# shellcheck disable=SC2016
	perf record -q -N --no-bpf-event -e cpu-clock -F 99 -o box.data -- unshare -m sh -c '
		mount -t tmpfs none box && cp "$(command -v perf)" box/perf || exit
		box/perf test -w noploop 300 &
		echo $! > stays
		box/perf test -w noploop 1
		box/perf test -w noploop 1
		kill -STOP $!'
	perf report --folded -i box.data > out
	kill -KILL "$(cat stays)"
	check "Container" grep -q ';noploop [0-9]*$' out
fi

all_passed
