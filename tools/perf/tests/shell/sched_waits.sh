#!/bin/sh
# perf sched waits: causes, times and outputs (exclusive)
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
	perf sched record -o perf.data -g -- perf test -w waits 3 $(find_disk) >truth
	perf sched waits --json >all.json
	adds_up all.json
	agrees all.json truth

	holds "no kernel thread is idle" all.json 'any(.threads[]; .idle and .blocked_ns.idle > 0)'
	holds "perf itself counts as the command" all.json \
		'any(.threads[]; .comm == "perf" and (.command | not))'
	holds "the command has unknown time" all.json \
		'[.threads[] | select(.command).unknown_ns] | add < 1e8'
}

test_wakers() {
	echo "Wakers and preemptors"
	holds "wrong waker or preemptor" all.json '
		(.threads | map(select(.command)) | INDEX(.comm)) as $t |
		$t."pipe-read".waits.pipe.by.tid == $t.waits.tid and
		$t."tcp-epoll".waits.network.by.tid == $t.waits.tid and
		$t.waitpid.waits.child.by.comm == "sigstop" and
		$t.nanosleep.waits.timer.by.tid == 0 and
		$t.nanosleep.waits.timer.by.kind == "timer"'
	holds "the spinners do not blame each other" all.json --argjson cpus "$(nproc)" '
		(.threads | map(select(.command)) | INDEX(.comm)) as $t |
		all(["spin-a", "spin-b"] | ., reverse;
		    $t[.[1]].tid as $other | $t[.[0]].waits.cpu |
		    if $cpus > 1 then .by.tid == $other and .by.ns > .ns / 2
		    else any(.holders[]; .tid == $other) end)'
	holds "wrong longest wait" all.json \
		'.threads[] | select(.comm == "poll-timeout").waits.timer.longest_ns > 8e7'
}

test_table() {
	echo "Table"
	perf sched waits >table
	if grep '.\{101\}' table; then
		fail "the table is too wide"
	fi
	grep -m 1 -A 1 -e '^-----' table | grep -q '^waits .*threads)$' ||
		fail "the command is not first"
	grep -q '^  pipe-read .* pipe .* waits:[0-9]*$' table || fail "no line for pipe-read"
	grep -q '^  network  *[0-9.]*  *[0-9.]*%  *3 ' table || fail "no total for network"

	idle=$(jq '[.threads[] | select(.idle).tid][0]' all.json)
	if grep "^.\{17\} *${idle} " table; then
		fail "an idle kernel thread is shown"
	fi
	perf sched waits --all | grep -q "^.\{17\} *${idle} " || fail "--all hides ${idle}"
}

test_folded() {
	echo "Folded stacks"
	perf sched waits --folded >folded
	if grep -v '^[^;]*;[a-z]*\(;.*\)\? [1-9][0-9]*$' folded; then
		fail "malformed lines"
	fi
	grep -q '^pipe-read;pipe;.*pipe_read;.*schedule' folded || fail "no stack for pipe-read"

	us=$(awk '/^semaphore;futex/ { us += $NF } END { print us }' folded)
	holds "the stacks do not add up to ${us}" all.json --argjson us "${us}" \
		'.threads[] | select(.comm == "semaphore") |
		 .blocked_ns.futex / 1000 - $us | fabs < 10'
}

test_kallsyms() {
	echo "A kallsyms that came through a terminal"
	cat /proc/kallsyms >clean
	cp clean symbols
	perf sched waits --json --kallsyms symbols >clean.json
	{ echo '$ cat /proc/kallsyms'; sed 's/$/\r\n/' clean; } >symbols
	perf sched waits --json --kallsyms symbols | cmp - clean.json || fail "another result"
	holds "no causes" clean.json '.blocked_ns.pipe > 0'
}

test_causes
test_wakers
test_table
test_folded
test_kallsyms
