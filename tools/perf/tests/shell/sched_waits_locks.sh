#!/bin/sh
# perf sched waits: locks and the stacks of wakers (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
case $(uname -m) in
x86_64 | aarch64) ;;
*)
	echo "[Skip] needs x86-64 or arm64"
	exit 2
	;;
esac
waits_setup

test_convoy() {
	echo "A convoy beside an idle pool"
	perf sched record --waits -q -o perf.data -- perf test -w convoy >truth
	read -r address ms <truth
	perf sched waits --locks --json --comms worker,pool >locks.json

	holds "the mutex is not first" locks.json --arg address "${address}" \
		'.locks[0] | .address == $address and .name == "convoy_ledger" and .count >= 12'
	holds "the workers did not wait ${ms} ms" locks.json --argjson ms "${ms}" \
		'.locks[0].ns / 1e6 - $ms | fabs <= 0.15 * $ms'
	holds "wrong waiters or releasers" locks.json '.threads[0].pid as $pid | .locks[0] |
		.pid == $pid and
		all(.waiters, .releasers; map(.comm) == ["worker"] and .[0].threads > 2)'
	holds "the pool is not set apart" locks.json '
		(.idle_locks[0].name | startswith("convoy_no_work")) and
		.idle_locks[0].waiters[0].threads == 8 and .idle_locks[0].ns > .locks[0].ns'

	perf sched waits --locks --comms worker,pool >table
	grep -A 2 '^Contended locks' table | grep -q '^convoy_ledger ' || fail "$(cat table)"

	# The copy has no names of its own.
	mkdir empty
	perf inject -i perf.data -o copy.data
	perf --buildid-dir empty sched waits -i copy.data --locks --json --comms worker \
		--symfs empty --kallsyms /proc/kallsyms >locks.json
	holds "--symfs is ignored" locks.json --arg address "${address}" \
		'.locks[0] | .address == $address and .name == null'
}

test_functions() {
	echo "The functions that take and release it"
	perf sched record --waits -g -q -o perf.data -- perf test -w convoy 2 >truth
	perf sched waits --locks --json --comms worker >locks.json

	# A C library without frame pointers hides its direct caller.
	holds "wrong functions" locks.json '.locks[0] |
		all(.waiters[0], .releasers[0]; .function | test("^(update_ledger|convoy_worker)"))'
}

test_wakers() {
	echo "Off-wake stacks"
	perf sched waits --folded --comms worker >plain
	perf sched waits --folded --wakers --comms worker >wakers

	sleeper='worker;futex;.*convoy_worker;.*futex_wait.*'
	grep -q "^${sleeper};--;.*futex_wake;.*convoy_worker;.*worker [0-9]*\$" wakers ||
		fail "no worker wakes another: $(cat wakers)"
	grep -q '^worker;timer;.*;--;.*hrtimer.*;\[interrupt\] [0-9]*$' wakers ||
		fail "no timer wakes a worker: $(cat wakers)"
	if grep ';--;.*idle.*;\[interrupt\]' wakers; then
		fail "an interrupt's stack goes on into what it landed on"
	fi

	sed 's/;--;.* / /' wakers | awk '
		{ us[$1] += FILENAME == "plain" ? $NF : -$NF }
		END { for (stack in us) if (us[stack] > 50 || us[stack] < -50) exit 1 }' plain - ||
		fail "the wakers change the sleepers' times"
}

test_convoy
test_functions
test_wakers
