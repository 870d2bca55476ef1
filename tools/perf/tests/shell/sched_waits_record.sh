#!/bin/sh
# perf sched waits: record --waits (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

test_causes() {
	echo "Causes and times"
	# shellcheck disable=SC2046
	perf sched record -o perf.data --waits -- perf test -w waits 3 $(find_disk) >truth
	analyse ""
	agrees out.json truth
	holds "a loopback sender is taken for an interrupt" out.json \
		'.threads[] | select(.comm == "tcp-read").waits.network.by.comm == "waits"'

	perf evlist -v >events
	grep -q 'sched_switch.*exclude_callchain_user' events || fail "user frames without -g"
	if grep sched_stat events; then
		fail "needless events"
	fi
}

# This shell waits for perf from before the recording until after it.
test_statedump() {
	echo "State dump"
	tracefs=$(awk '$3 == "tracefs" { print $2; exit }' /proc/mounts)
	if [ -e "${tracefs}/task_statedump" ] || grep -q sched:batches events; then
		holds "a thread that never ran is missing" out.json --argjson pid $$ '
			(.end_ns - .start_ns) as $all |
			any(.threads[]; .pid == $pid and .blocked_ns.child == $all)'
	elif grep task_statedump events; then
		fail "a state dump that the kernel does not have"
	fi
}

test_options() {
	echo "Options"
	perf sched record -o other.data --waits -g sleep 0.1
	perf evlist -v -i other.data >events
	if grep 'sched_stat\|sched_switch.*exclude_callchain_user' events; then
		fail "-g does not add user frames"
	fi
	perf sched waits -i other.data --folded --comms sleep >folded
	grep -q '^sleep;timer;.*do_nanosleep' folded || fail "no stack for sleep"

	grep -q 'sched_waking.*CALLCHAIN' events || fail "wakers have no chains"
	if grep 'sched_waking.*exclude_callchain_user' events; then
		fail "-g does not add the wakers' user frames"
	fi
	perf buildid-list -i other.data --with-hits | grep -q '^[0-9a-f].*/libc[.-]' ||
		fail "perf archive would leave out the C library"

	perf sched record -h 2>&1 | grep -q -e '^ *--waits  ' || fail "-h omits --waits"

	# This one is the command's.
	perf sched record -o perf.data -q echo --waits >said
	grep -q -e --waits said || fail "an argument of the command was taken"
	perf evlist | grep -q sched_stat_runtime || fail "plain recording has changed"
}

# The sleeper wakes many times while the events are off.
test_control() {
	echo "A pause"
	mkfifo control ack
	perf sched record --waits -q -o paused.data --control fifo:control,ack -- sh -c '
		say() { echo "$1" >control; head -c 5 ack >/dev/null; }
		mkfifo never
		bash -c "printf napper >/proc/self/comm; while :; do read -t 0.1 <>never; done" &
		sleep 1; say disable; sleep 2; say enable; sleep 1; kill $!'
	perf sched waits -i paused.data --json >paused.json 2>/dev/null
	holds "the pause passes for a wait" paused.json \
		'any(.threads[]; .comm == "napper" and .unknown_ns > 1.9e9)'
}

test_causes
test_statedump
test_options
test_control
