#!/bin/bash
# Cut, unfinished and foreign recordings are refused (exclusive)
# SPDX-License-Identifier: GPL-2.0

set -e

perf check feature -q libtraceevent || exit 2
[ "$(id -u)" = 0 ] || exit 2

tmp=$(mktemp -d /tmp/__perf_test.bad_input.XXXXX)
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' INT TERM
cd "$tmp"
err=0
exec {out}>/dev/null

# refused MESSAGE COMMAND...: perf fails with MESSAGE, and neither crashes nor hangs.
refused() {
	local message=$1 status=0

	shift
	timeout 30 perf "$@" 1>&"$out" 2>err || status=$?
	# perf exits with a negated errno, which is above what a signal gives.
	if ((status == 1 || status > 160)) && grep -q "$message" err; then
		echo "ok $*: $message"
	else
		echo "not ok $*: $message: status $status"
		cat err
		err=1
	fi
}

# u64 FILE OFFSET
u64() {
	od -An -tu8 -j "$2" -N 8 "$1" | tr -d ' '
}

record() {
	perf record -q -B -a -e sched:sched_switch "$@" -- sleep 0.05
}

record -o good
perf sched timehist -i good >/dev/null 2>&1
data_offset=$(u64 good 40)
data_end=$((data_offset + $(u64 good 48)))

for size in 4 50 $((data_offset - 8)) $((data_end - 8)) $((data_end + 8)) $((data_end + 1000)); do
	head -c $size good >cut-$size
	refused "cut short" sched timehist -i cut-$size
done
head -c -1 good >cut-last
refused "cut short" sched latency -i cut-last
refused "cut short" report --stdio -i cut-last

cp good unfinished
dd if=/dev/zero of=unfinished bs=1 seek=48 count=8 conv=notrunc status=none
refused "is unfinished" sched latency -i unfinished

: >empty
refused "zero-sized" sched latency -i empty

seq 1000 >foreign
refused "not a perf.data" sched latency -i foreign

refused "is empty" sched latency -i - <empty
refused "not a perf.data" sched latency -i - <foreign
refused "name the file" sched latency -i - <good

# An mmap record's length follows its header, ids and start.
at=$(perf report -D -i good 2>/dev/null | awk '/RECORD_MMAP2? / && !n++ { print $3 }')
cp good wraps
printf '\377%.0s' {1..8} | dd of=wraps bs=1 seek=$((at + 24)) conv=notrunc status=none
perf report --stdio -i wraps >/dev/null 2>err
grep "corrupt mmap record" err

# The stream ends with a record of 8 bytes, PERF_RECORD_FINISHED_ROUND.
record -o - >stream
perf report --stdio -i - <stream >/dev/null 2>&1
tracing_data=$(grep -abo header_page stream | head -n 1 | cut -d : -f 1)
for size in 16 "$tracing_data" -3 -11; do
	head -c "$size" stream >"stream$size"
	refused "cut short" report --stdio -i - <"stream$size"
done
refused "cut short" report --stdio -i stream-11

# perf's own messages are skipped, wherever they come.
perf record -B -a -e sched:sched_switch -o - -- sh -c 'sleep 0.05; echo hi' >noisy 2>&1
perf script -F event -i - <noisy >events 2>err
grep -m 1 sched_switch events
grep "text among its records" err

# The word either asks for deferred chains, or is refused.
if perf record -q -B -N -e cpu-clock --call-graph fp,defer -o deferred true 2>err; then
	perf evlist -v -i deferred | grep defer_callchain
fi

if perf check feature -q zstd; then
	record -z -o - >zstream
	perf report --stdio -i zstream >/dev/null 2>&1
	head -c -11 zstream >zstream-11
	refused "cut short" report --stdio -i zstream-11
fi

record --threads -o dir
truncate -s -3 "$(find dir -name 'data.*' -size +0 | head -n 1)"
refused "cut short" sched latency -i dir

record --filter 'prev_pid < 0' -o no-samples
refused "no sched_switch samples" sched latency -i no-samples
refused "cut short" sched timehist -i - <stream-11
refused "cut short" sched latency -i - <stream-3

exec {out}>/dev/full
refused "No space left" sched timehist -i good
refused "No space left" sched latency -i good

# A pipe whose reader has gone, where SIGPIPE does not end the writer.
trap '' PIPE
mkfifo pipe
exec {reader}<>pipe
exec {out}>pipe {reader}<&-
refused "Broken pipe" sched timehist -i good
refused "Broken pipe" sched latency -i good

[ $err = 0 ]
