#!/bin/sh
# perf sched diff: changes between two recordings (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

# record FILE SECONDS: 'job' sleeps for that long, and 'steady' for half a second.
record() {
	perf sched record --waits -q -o "$1" -- sh -c "./job $2; ./steady 0.5"
}

test_speedup() {
	echo "A speed-up"
	cp "$(command -v sleep)" job
	cp job steady
	record slow.data 2.5
	record fast.data 0.5
	perf sched diff --json slow.data fast.data >out.json

	# By shares, the job's would fall by one second, and the steady one would grow by one.
	holds "the job's sleep did not fall by two seconds" out.json '
		first(.changes[] | select(.cause == "timer")) |
		.name == "job" and .before_threads == 1 and .after_threads == 1 and
		.change_ns > -2.3e9 and .change_ns < -1.7e9'
	holds "a sleep that took a larger share counts as changed" out.json '
		.changes[] | select(.name == "steady" and .cause == "timer") |
		.before_ns > 4e8 and (.change_ns | fabs) < 3e8'
	holds "the largest changes are not the sleep and the wait for it" out.json \
		'[.causes[:2][].cause] | sort == ["child", "timer"]'
	holds "the totals are not those of the changes" out.json '
		.changes as $all | all(.causes[]; .cause as $cause |
			.change_ns == ([$all[] | select(.cause == $cause).change_ns] | add))'
}

test_table() {
	echo "Table"
	perf sched diff --comms job,steady fast.data slow.data >table
	grep -q '^job  *timer  *[0-9.]*  *[0-9.]*  *+[12][0-9][0-9][0-9]\.' table ||
		fail "no line for the job: $(cat table)"
	if grep '.\{101\}' table; then
		fail "the table is too wide"
	fi
}

test_errors() {
	echo "Errors"
	refused "name two recordings" perf sched diff slow.data
	refused "Invalid --by" perf sched diff --by thread slow.data fast.data
	refused "Nothing to compare in none.data" perf sched diff none.data fast.data
	refused "overwrite the recording" perf sched diff -o slow.data slow.data fast.data
}

test_speedup
test_table
test_errors
