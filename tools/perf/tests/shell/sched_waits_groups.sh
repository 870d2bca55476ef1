#!/bin/sh
# perf sched waits: groups, single waits and findings (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

# Without call chains there are no symbols to load, which saves time.
test_screen() {
	echo "Many threads"
	cat >many.sh <<-'END'
	# The child begins to sleep only once its parent waits for it.
	nap() {
		read -r parent _ </proc/self/stat
		(until read -r _ _ state _ <"/proc/$parent/stat" && [ "$state" = S ]; do :; done
		 exec sleep "$1")
	}
	mkfifo gate
	i=0
	while [ $i -lt 60 ]; do
		(printf "worker-$i" >/proc/self/comm; read -r _ <&3) 3<>gate &
		i=$((i + 1))
	done
	(printf early >/proc/self/comm; nap 1; printf late >/proc/self/comm; nap 0.5; :)
	seq 60 >gate
	wait
	END
	perf sched record -o perf.data -- sh many.sh
	perf sched waits >table 2>/dev/null
	[ "$(wc -l <table)" -le 48 ] || fail "the table does not fit a screen: $(cat table)"
	grep -q '^worker-\* *60 ' table || fail "the pool is not one row: $(cat table)"

	perf sched waits --by thread >table 2>/dev/null
	[ "$(grep -c '^worker-[0-9]' table)" = 60 ] || fail "--by thread leaves some out"
}

test_groups() {
	echo "Groups and single waits"
	analyse "call chains" --by comm --comms 'ear?y' --top 2

	holds "a renamed thread is not one entry" out.json \
		'[.threads[].comm] | sort == ["late", "sleep"]'
	holds "the groups do not add up to the threads" out.json '
		def sums: [.running_ns, .runnable_ns, .unknown_ns, (.blocked_ns | add // 0)];
		[.threads, .groups | map(sums) | transpose | map(add)] | .[0] == .[1]'
	holds "a wait is not under the name of its moment" out.json '
		.groups | INDEX(.name) | map_values(.blocked_ns | add) |
		.early > 1e9 and .late > 5e8 and .late < .early'
	holds "the longest waits are not those for the second's sleep" out.json '
		.longest | map(.comm) == ["early", "sleep"] and .[1].ns > 9.5e8 and
		.[0].start_ns < .[1].start_ns'

	analyse "call chains" --by process --comms early --min 400ms
	holds "--min" out.json '[.longest[].comm] == ["early", "sleep", "late"]'
	holds "--by process" out.json '[.groups[].pid] == [.threads[].pid]'
}

# All on one CPU: three hogs, their victim, and a decoy that wakes often and briefly.
test_neighbours() {
	echo "Neighbours"
	cat >crowd.sh <<-'END'
	spin() {
		printf "$1" >/proc/self/comm
		while [ ! -e stop ]; do :; done
	}
	mkfifo never
	spin hog & spin hog & spin hog & spin victim &
	bash -c 'printf decoy >/proc/self/comm
		 until [ -e stop ]; do read -rt 0.1 <>never; done' &
	sleep 3
	: >stop
	wait
	END
	cpu=$(sed -n 's/^Cpus_allowed_list:.*[-,[:space:]]//p' /proc/self/status)
	perf sched record -o perf.data -- taskset -c "${cpu}" sh crowd.sh

	analyse "call chains" --comms victim
	holds "the hogs are not named together" out.json '.threads[0].waits.cpu |
		.by.comm == "hog" and .by.tid == -1 and .by.threads == 3 and .by.ns > .ns * 0.6 and
		([.holders[] | select(.comm == "hog")] | length == 3)'

	perf sched waits --comms victim >table 2>/dev/null
	grep -q '^victim .* cpu .* 3 hog [0-9]*%$' table || fail "no share in $(cat table)"
	tr -s '\n ' ' ' <table | grep -q '\* victim waited .* behind 3 hog threads' ||
		fail "no finding in $(cat table)"
	if grep decoy table; then
		fail "the decoy is named"
	fi
}

test_screen
test_groups
test_neighbours
