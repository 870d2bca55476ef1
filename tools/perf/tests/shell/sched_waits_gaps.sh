#!/bin/sh
# perf sched waits: incomplete recordings
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

test_no_chains() {
	echo "No call chains"
	perf sched record -o perf.data -- sleep 2
	analyse "no kernel call chains"
	sleeper '.blocked_ns.other > 1.9e9 and .runnable_ns > 0'
}

test_partial() {
	echo "No wakeups; one task; one CPU; no switches"
	perf record -o perf.data -a -g -e sched:sched_switch -- sleep 2
	analyse "no wakeups"
	sleeper '.unknown_why_ns.missing_wakeup > 1.9e9 and .running_ns > 0'
	perf sched waits >table 2>/dev/null
	if grep '^sleep .* cpu  *100%' table; then
		fail "a sleep of unknown length passes for a wait for the CPU"
	fi

	# A task's own events do not show it arrive on a CPU, so it may never be seen to run.
	perf record -o perf.data -g -e sched:sched_switch -e sched:sched_waking -- sleep 2
	perf sched waits --json >out.json 2>out.err || fail "$(cat out.err)"
	grep -q "with -a" out.err || fail "no warning of 'with -a'"
	sleeper '.runnable_ns + .running_ns < .end_ns - .start_ns - 1.9e9'
	holds "tasks that were not recorded" out.json '.threads | length == 1'

	if [ "$(getconf _NPROCESSORS_ONLN)" -gt 1 ]; then
		taskset -c 0 perf sched record -o perf.data -C 0 -- sleep 2
		analyse "only some CPUs"
		sleeper '(.blocked_ns | add) > 1.9e9 and .running_ns > 0'

		taskset -c 0 perf sched record -o perf.data -C 0 -- taskset -c 1 sleep 2
		analyse "only some CPUs"
		holds "time on another CPU is known" out.json '[.threads[] | select(.command)] |
			length == 1 and .[0].unknown_why_ns.not_recorded > 1.9e9'
	else
		skip_cases "recording only some CPUs needs two"
	fi

	perf record -o perf.data -e dummy -- true
	refused "no sched_switch events" perf sched waits
}

test_lost() {
	echo "Lost events"
	# The recorder cannot drain its buffers while it is stopped.
	perf sched record -o perf.data -g -m 4 -- sh -c '
		kill -STOP $PPID
		for i in $(seq 15); do sleep 0.01; done
		kill -CONT $PPID
		sleep 0.1' &
	wait $!
	analyse "events were lost"
	holds "the loss is not unknown time" out.json '.lost_events > 0 and
		any(.threads[]; .comm == "sh" and .command and .unknown_why_ns.lost_events > 1e8)'
}

test_no_chains
test_partial
test_lost
all_passed
