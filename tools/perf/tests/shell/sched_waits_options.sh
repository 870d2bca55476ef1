#!/bin/sh
# perf sched waits: options and errors (exclusive)
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

test_filters() {
	echo "Filters and sorting"
	# Without call chains there are no symbols to load, which saves time.
	perf sched record -o perf.data -- perf test -w waits 0.5 >truth
	perf sched waits --json >all.json
	tid=$(awk '$1 == "semaphore" { print $2 }' truth)
	pid=$(awk '$1 == "sigstop" { print $2 }' truth)

	perf sched waits --json --tid "${tid},${pid}" --pid "${pid}" >out.json
	holds "--tid and --pid" out.json '[.threads[].comm] == ["sigstop"]'
	perf sched waits --json --comms semaphore,spin-a --sort running >out.json
	holds "--comms and --sort" out.json '.threads |
		(map(.comm) | sort) == ["semaphore", "spin-a"] and
		.[0].running_ns > .[1].running_ns'

	# The parts of a thread's time make up the whole.
	middle=$(jq '(.start_ns + .end_ns) / 2e9 * 1000 | floor / 1000' all.json)
	perf sched waits --json --time ",${middle}" >part1.json
	perf sched waits --json --time "${middle}," >part2.json
	adds_up part1.json
	parts='map([.threads[] | select(.command) | .running_ns, .blocked_ns[]] | add // 0) |
	       .[1] > 0 and .[1] < .[0] and .[0] == .[1] + .[2]'
	cat all.json part1.json part2.json >out.json
	holds "--time" out.json -s "${parts}"

	perf sched waits --json --time ,50% >part1.json
	perf sched waits --json --time +0.25,-0.125 >part2.json
	cat all.json part1.json part2.json >out.json
	holds "--time in percent" out.json -s '
		.[1].end_ns - (.[0].start_ns + .[0].end_ns) / 2 | fabs < 1000'
	holds "--time from either end" out.json -s '
		(.[2].start_ns - .[0].start_ns - 25e7 | fabs) < 1000 and
		(.[0].end_ns - .[2].end_ns - 125e6 | fabs) < 1000'

	if [ "$(jq .cpus all.json)" -gt 1 ]; then
		perf sched waits --json --cpu 0 >part1.json
		perf sched waits --json --cpu "1-$(($(nproc --all) - 1))" >part2.json
		cat all.json part1.json part2.json >out.json
		holds "--cpu" out.json -s "${parts}"
	else
		skip_cases "--cpu needs two CPUs"
	fi
}

test_errors() {
	echo "Errors"
	refused "No thread matches" perf sched waits --comms nobody
	refused "selects nothing" perf sched waits --time 0.001,0.002
	refused "Invalid --sort" perf sched waits --sort size
	refused "Invalid --cpu" perf sched waits --cpu 0-99999999
	refused "Invalid --top" perf sched waits --top -1
	refused "only one can be read" perf sched waits -i perf.data -i all.json
	refused "end is not known" perf sched waits -i - --time 10%,
	refused "No space left" perf sched waits --json -o /dev/full
	refused "overwrite the recording" perf sched waits -o perf.data

	echo old >kept
	refused "Cannot write" sh -c 'ulimit -f 1; exec perf sched waits --json -o kept'
	[ "$(cat kept*)" = old ] || fail "a failed run changed its output file"
}

test_filters
test_errors
all_passed
