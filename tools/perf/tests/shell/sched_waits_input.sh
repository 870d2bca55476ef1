#!/bin/sh
# perf sched waits: unusual recordings
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "$(dirname "$0")"/lib/sched_waits.sh
waits_setup

# analyse WARNING [OPTION...]
analyse() {
	warning=$1
	shift
	perf sched waits --json "$@" >out.json 2>out.err || fail "$(cat out.err)"
	adds_up out.json
	if [ -n "${warning}" ]; then
		grep -q -e "${warning}" out.err || fail "no warning of '${warning}'"
	elif [ -s out.err ]; then
		fail "$(cat out.err)"
	fi
}

# sleeper FILTER: must hold for the recorded 'sleep 0.2'.
sleeper() {
	holds "not true of sleep: $1" out.json \
		"[.threads[] | select(.command and .comm == \"sleep\")] | length == 1 and (.[0] | $1)"
}

test_pipe() {
	echo "A pipe"
	perf sched record -g -o - -- sleep 0.2 | analyse "" -i -
	sleeper '.blocked_ns.timer > 1.9e8'
}

test_names() {
	echo "Odd names"
	write_odd_names
	perf sched record -o perf.data -g -- sh odd.sh
	analyse ""
	holds "names are mangled" out.json '[.threads[].comm] |
		index("q\"\\<&>]]>;x 1") and index("c\n\u001b[2J\t") and index("caf\u00e9\\xff\\xc3")'

	perf sched waits >table
	grep -q '^c\\x0a\\x1b' table || fail "control characters are not escaped"
	perf sched waits --folded >folded
	grep -q '^q"\\<&>]]>:x 1;child;' folded || fail "a name splits a frame"
}

test_symbols() {
	echo "Hidden symbols"
	sed 's/^[0-9a-f]*/0000000000000000/' /proc/kallsyms >hidden
	analyse "symbols are hidden" --kallsyms hidden
	holds "causes without symbols" out.json '.blocked_ns | has("child") | not'
}

test_no_chains() {
	echo "No call chains"
	perf sched record -o perf.data -- sleep 0.2
	analyse "no kernel call chains"
	sleeper '.blocked_ns.other > 1.9e8 and .runnable_ns > 0'
}

test_partial() {
	echo "No wakeups; one task; no switches"
	perf record -o perf.data -a -g -e sched:sched_switch -- sleep 0.2
	analyse "no wakeups"
	sleeper '.unknown_why_ns.missing_wakeup > 1.9e8 and .running_ns > 0'

	perf record -o perf.data -g -e sched:sched_switch -e sched:sched_waking -- sleep 0.2
	analyse "with -a"
	sleeper '.runnable_ns + .running_ns < .end_ns - .start_ns - 1.9e8'
	holds "tasks that were not recorded" out.json '.threads | length == 1'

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

test_namespace() {
	echo "A pid namespace"
	if ! unshare --pid --fork --mount-proc true; then
		echo "Not supported"
		return
	fi
	unshare --pid --fork --mount-proc perf sched record -o perf.data -g -- sleep 0.2
	analyse ""
	sleeper '.ns_tid == 2 and .tid > 2 and .pid == .tid and .blocked_ns.timer > 1.9e8'
}

test_pipe
test_names
test_symbols
test_no_chains
test_partial
test_lost
test_namespace
