#!/bin/sh
# perf sched timeline: JSON and SVG (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

if ! command -v xmllint >/dev/null; then
	echo "[Skip] needs xmllint"
	exit 2
fi

# count SVG ELEMENT CONDITION
count() {
	xmllint --xpath "count(//*[local-name() = '$2'][$3])" "$1" || fail "$1 is not XML"
}

test_json() {
	echo "JSON"
	write_odd_names
	perf sched record -o perf.data --waits -- sh -c 'sh odd.sh; sleep 2 | cat'
	perf sched waits --json >waits.json
	perf sched timeline -o out.json

	# Part of a wait for a CPU can be named "throttled", as for PREEMPT_RT's own threads.
	holds "slices do not agree with the totals" out.json --slurpfile totals waits.json '
		(.traceEvents | map(select(.ph == "X")) | group_by(.tid) |
		 INDEX(.[0].tid)) as $slices |
		def ns(which): [$slices[.tid | tostring][] | select(which) |
				.dur * 1000 | round] | add // 0;
		all($totals[0].threads[];
		    ns(.name == "running") == .running_ns and
		    ns(.name == "runnable" or .name == "throttled") == .runnable_ns and
		    ns(.name == "pipe") == (.blocked_ns.pipe // 0) or (debug | false))'

	holds "the CPUs' slices are not the threads' runs" out.json --slurpfile totals waits.json '
		[.traceEvents[] | select(.cat == "cpu")] as $slices |
		all($totals[0].threads[] | select(.command); .tid as $tid | .running_ns ==
		    ([$slices[] | select(.args.tid == $tid) | .dur * 1000 | round] | add))'

	holds "no long timer slice" out.json \
		'any(.traceEvents[]; .cat == "blocked" and .name == "timer" and .dur > 1900000)'
	holds "names are mangled" out.json '
		[.traceEvents[] | select(.name == "thread_name").args.name] |
		index("q\"\\<&>]]>;x 1") and index("caf\u00e9\\xff\\xc3")'
	holds "no arrow from sleep to cat" out.json '
		(.traceEvents | map(select(.name == "thread_name")) | INDEX(.tid)) as $names |
		.traceEvents | map(select(.cat == "wakeup")) | group_by(.id) |
		all(map(.ph) == ["s", "f"] and .[0].ts <= .[1].ts) and
		any(map($names[.tid | tostring].args.name) == ["sleep", "cat"])'
}

test_svg() {
	echo "SVG"
	perf sched timeline
	for text in "'cat'" "'q\"\\<&>]]>;x 1'" "'running'"; do
		[ "$(count timeline.svg text ". = ${text}")" -gt 0 ] || fail "no text ${text}"
	done
	[ "$(count timeline.svg text "@class = 'cause' and . = 'pipe'")" -gt 0 ] ||
		fail "no cause on a bar"
	[ "$(count timeline.svg title "contains(., 'woken by sleep:')")" -gt 0 ] ||
		fail "no details"
	[ "$(count timeline.svg text "@class = 'cpu'")" = "$(jq .cpus waits.json)" ] ||
		fail "not a row for each CPU"

	perf sched timeline --comms cat --format svg -o - >one.svg
	[ "$(count one.svg text "@class = 'process'")" = 1 ] || fail "--comms draws other rows"
}

# The one sleep uses the least CPU of all, and there is no room for all.
test_waterfall() {
	echo "Waterfall"
	perf sched record -o many.data -- sh -c '
		for i in $(seq 12); do
			(printf "job-$i" >/proc/self/comm; j=$((i * 100));
				until [ $((j -= 1)) = 0 ]; do :; done)
		done
		sleep 1; :'
	perf sched timeline -i many.data --comms 'job-*' -o many.svg 2>/dev/null
	order=$(sed -n 's/^<text class="process".*>job-\([0-9]*\)<.*/\1/p' many.svg)
	[ "${order}" = "$(seq 12)" ] || fail "not in order of birth: ${order}"

	perf sched timeline -i many.data --rows 2 -o many.svg 2>/dev/null
	[ "$(count many.svg text "@class = 'process' and . = 'sleep'")" = 1 ] ||
		fail "the long sleep is dropped"
}

test_why() {
	echo "A path"
	perf sched timeline --why -o why.json
	holds "the path does not lead through the long sleep" why.json '
		[.traceEvents[] | select(.cat == "path")] |
		(max_by(.dur) | .name == "sleep" and .dur > 1900000) and
		([.[:-1], .[1:]] | transpose | all(.[0].ts + .[0].dur - .[1].ts | fabs < 0.002))'
	perf sched timeline --why --comms cat -o why.svg
	[ "$(count why.svg path "@class = 'veil'")" = 1 ] || fail "no path is drawn"
	[ "$(count why.svg text "@class = 'process' and . = 'sleep'")" -gt 0 ] ||
		fail "the waker has no row"
}

test_size() {
	echo "Size"
	perf sched record --waits -o long.data -- perf bench sched pipe -l 10000 >/dev/null
	perf sched timeline -i long.data -o long.svg
	[ "$(count long.svg title "contains(., 'intervals')")" -gt 0 ] || fail "nothing is merged"
	[ "$(wc -c <long.svg)" -lt 4000000 ] || fail "the picture is too large"
}

test_errors() {
	echo "Errors"
	echo old >kept.svg
	refused "Unknown format" perf sched timeline -o out.png
	refused "must be from" perf sched timeline --rows 1001
	refused "must be from" perf sched timeline --rows 4294967297
	refused "No space left" perf sched timeline --format json -o /dev/full
	refused "No thread matches" perf sched timeline --comms nobody -o kept.svg
	[ "$(cat kept.svg*)" = old ] || fail "a failed run changed its output file"

	{ perf sched timeline -i long.data --format json -o - 2>pipe.err || touch failed; } | true
	[ -e failed ] || fail "a closed pipe is no error"
	if grep -i 'pipe\|write' pipe.err; then
		fail "a closed pipe is complained of"
	fi
}

# A loop that does not fork sees the writing begin. If perf still ends first, try again.
test_interrupt() {
	echo "Interrupt"
	for _ in 1 2 3 4 5; do
		rm -f cut.json
		perf sched timeline -i long.data -o cut.json &
		set -- cut.json.*
		until [ -e "$1" ] || [ -e cut.json ] || ! kill -0 $!; do
			set -- cut.json.*
		done
		kill -TERM $! || true

		status=0
		wait $! || status=$?
		[ -e cut.json ] || break
	done
	[ "${status}" = 143 ] || fail "perf ended with status ${status}, not by the signal"
	[ "$(echo cut.json*)" = 'cut.json*' ] || fail "a file is left behind"
}

test_json
test_svg
test_waterfall
test_why
test_size
test_errors
test_interrupt
