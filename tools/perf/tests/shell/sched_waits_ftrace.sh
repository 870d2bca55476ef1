#!/bin/sh
# perf sched waits: one workload in ftrace, trace-cmd and perf (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

instance=perf_test_$$
tracing=/sys/kernel/tracing/instances/${instance}

if ! command -v trace-cmd >/dev/null || ! mkdir "${tracing}"; then
	echo "[Skip] needs trace-cmd and tracefs"
	exit 2
fi
trap 'rmdir "${tracing}" 2>/dev/null || true; rm -rf "${waits_dir}"' EXIT

# start EVENT...: trace these afresh, with TGIDs.
start() {
	echo 0 >"${tracing}/tracing_on"
	: >"${tracing}/trace"
	echo 1 >"${tracing}/options/record-tgid"
	printf '%s\n' "$@" >"${tracing}/set_event"
	echo 1 >"${tracing}/tracing_on"
}

# Two tasks hold one pid in turn, and the first has two names.
test_identities() {
	echo "Renamed threads and recycled pids"
	start sched_switch sched_waking sched_wakeup_new
	(printf first >/proc/self/comm; sleep 0.2; printf second >/proc/self/comm; sleep 0.4; :) &
	pid=$!
	wait
	# It is reaped, and its pid is free, before it makes its last switch.
	for _ in $(seq 100); do
		! grep -q " prev_pid=${pid} .* prev_state=[XZ] " "${tracing}/trace" || break
		sleep 0.1
	done
	for _ in 1 2 3 4 5; do
		echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
		(printf third >/proc/self/comm; sleep 0.1; :) &
		wait
		[ $! != "${pid}" ] || break
	done
	echo 0 >"${tracing}/tracing_on"

	perf sched waits --json -i "${tracing}/trace" >out.json 2>/dev/null
	holds "not two threads with id ${pid}" out.json --argjson pid "${pid}" '
		[.threads[] | select(.tid == $pid)] | sort_by(.start_ns) |
		map(.comm) == ["second", "third"] and all(.pid == $pid) and
		.[0].end_ns < .[1].start_ns and .[0].end_ns - .[0].start_ns > 6e8'
	perf sched waits --json -i "${tracing}/trace" --comms first >out.json 2>/dev/null
	holds "the first name is forgotten" out.json --argjson pid "${pid}" \
		'[.threads[] | [.tid, .comm]] | any([$pid, "second"] == .)'
}

# With tracing off, it ends once it is empty.
test_trace_pipe() {
	echo "trace_pipe"
	start sched_switch sched_waking
	sleep 0.1
	echo 0 >"${tracing}/tracing_on"
	perf sched waits --json -i "${tracing}/trace_pipe" >out.json 2>out.err ||
		fail "$(cat out.err)"
	holds "no sleep" out.json 'any(.threads[]; .comm == "sleep" and (.blocked_ns | add) > 5e7)'
}

test_wrapped() {
	echo "A buffer that wrapped"
	echo 8 >"${tracing}/buffer_size_kb"
	start sched_switch sched_waking
	perf bench sched pipe -l 300 >/dev/null
	echo 0 >"${tracing}/tracing_on"
	perf sched waits -i "${tracing}/trace" 2>&1 >/dev/null | grep -q overwritten ||
		fail "no warning"
}

# same WHAT JSON OTHER_JSON NS [EXCEPTIONS]: the workload's threads, causes, wakers and times.
same() {
	jq -rn --slurpfile a "$2" --slurpfile b "$3" --rawfile truth ./truth --argjson ns "$4" '
		def find($tid): [.threads[] | select(.tid == $tid)] | last // {};
		def times: [.running_ns, .runnable_ns, (.blocked_ns // {} | add)] | map(. // 0);
		$truth | splits("\n") | select(test("^[a-z]")) | [splits(" +")] |
		.[0] as $name | (.[1] | tonumber) as $tid | .[2] as $cause |
		[$a[0], $b[0] | find($tid)] |
		select(any(.comm != $name or .waits[$cause] == null) or
		       ($name == "pipe-read" and any(.waits.pipe.by.comm != "waits")) or
		       ($name == "nanosleep" and any(.waits.timer.by.kind != "timer")) or
		       (map(times) | transpose | any(.[0] - .[1] | fabs > $ns))) |
		"\($name): \(map({comm, by: .waits[$cause].by.tid, running_ns, runnable_ns, blocked_ns}))"
	' >problems
	if [ "$(wc -l <problems)" -gt "${5:-0}" ]; then
		cat problems
		fail "$1 differ"
	fi
}

test_agreement() {
	echo "Three tracers"
	echo 8192 >"${tracing}/buffer_size_kb"
	echo 1 >"${tracing}/options/stacktrace"
	start sched_switch sched_waking sched_wakeup_new sched_migrate_task
	perf sched record -q -o perf.data -g -- perf test -w waits 1 >truth
	echo 0 >"${tracing}/tracing_on"
	[ "$(grep -c '^[a-z]' truth)" -ge 23 ] || fail "the workload failed"

	cat "${tracing}/trace" >trace.txt
	trace-cmd extract -B "${instance}" -o trace.dat >/dev/null 2>&1
	trace-cmd report -l -t -i trace.dat >report.txt

	for input in perf.data trace.txt trace.dat report.txt; do
		perf sched waits --json -i "${input}" >"${input}.json"
		adds_up "${input}.json"
	done

	# perf takes its own time stamps, and a virtual CPU can be stopped between the two.
	same "ftrace and perf" trace.txt.json perf.data.json 5e8
	same "the times of ftrace and perf" trace.txt.json perf.data.json 2e7 7

	# These differ only by the rounding to microseconds.
	same "the text and trace.dat" trace.txt.json trace.dat.json 2e5
	same "trace.dat and its report" trace.dat.json report.txt.json 0
}

test_identities
test_trace_pipe
test_wrapped
test_agreement
