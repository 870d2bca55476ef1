#!/bin/sh
# perf sched why: chains, critical paths and errors (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
if ! command -v make >/dev/null || ! command -v bash >/dev/null; then
	echo "[Skip] needs make and bash"
	exit 2
fi
waits_setup

DEFS='def ms(which): [.path[] | select(which) | .end_ns - .start_ns] | (add // 0) / 1e6;
      def near($want): ($want - . | fabs) <= 0.15 * $want;'

# ask OPTION...: the answer is in why.json, and each of its paths tiles its span.
ask() {
	perf sched why --json "$@" >why.json || fail "why $*"
	holds "a path of why $* does not tile its span" why.json '
		.version == 1 and all((.paths // [.])[];
			all(.path[]; .start_ns < .end_ns) and
			[.start_ns, .path[].end_ns] == [.path[].start_ns, .end_ns])'
}

# so WHAT [JQ_OPTION...] FILTER: must hold for the last answer.
so() {
	what=$1
	shift
	holds "${what}" why.json "$@"
}

# told NAME COLUMN: what the workload printed.
told() {
	awk -v name="$1" -v column="$2" '$1 == name { print $column }' truth
}

test_chain() {
	echo "A chain of four threads, and a decoy"
	perf sched record --waits -q -o perf.data -- perf test -w wakechain >truth

	ask --comms client
	for name in server worker store; do
		so "${name} does not have its $(told "${name}" 3) ms" \
			"${DEFS} ms(.comm == \"${name}\") | near($(told "${name}" 3))"
	done
	so "the store is not asleep" "${DEFS}"' ms(.comm == "store") as $all |
		ms(.comm == "store" and .state == "blocked" and .cause == "timer") | near($all)'
	so "the decoy is on the path" 'all(.path[]; .comm != "decoy")'

	perf sched waits --json --comms decoy,server >waits.json
	holds "the decoy is not busy" waits.json '.threads | max_by(.running_ns).comm == "decoy"'

	ask
	so "the command's critical path misses the store" \
		"${DEFS} .critical and (ms(.comm == \"store\") | near($(told store 3)))"
	so "the decoy is on the critical path" \
		"${DEFS}"' ms(.comm == "decoy" and .state == "running") < 100'
}

test_tree() {
	echo "The tree, and folded lines"
	perf sched why --comms client >tree
	took='client:[0-9]* took [0-9,]* ms\.'
	head -n 1 tree | grep -q "^${took}"' .* was store:[0-9]* asleep on a timer\.$' ||
		fail "the sentence is: $(head -n 1 tree)"
	sed -n 's/  on .*//; 2,5s/.*% *//p' tree | tr -d '0-9\n' |
		grep -q '^unix <- server:futex <- worker:pipe <- store:timer' || fail "$(cat tree)"

	perf sched why --comms client --folded >folded
	grep -q '^client;unix;server;futex;worker;pipe;store;timer;.* [0-9]*$' folded ||
		fail "$(cat folded)"
	ask --comms client
	so "the lines do not add up to the span" \
		--argjson us "$(awk '{ us += $NF } END { print us }' folded)" \
		'(.end_ns - .start_ns) / 1000 - $us | fabs < 100'
}

test_spans() {
	echo "Narrower spans, and several threads"
	perf sched waits --json --comms client >waits.json
	ask --comms client --longest
	so "--longest is not the longest wait" --slurpfile waits ./waits.json '
		([$waits[0].threads[0].waits[]] | max_by(.longest_ns)) as $wait |
		.start_ns == $wait.longest_start_ns and .end_ns - .start_ns == $wait.longest_ns'

	# Both ends are inside the store's sleep, and so inside the waits of all the others.
	ask --comms client --time "$(jq -r '[.path[] |
		select(.comm == "store" and .cause == "timer")][0] |
		"\(.start_ns + 1e7) \(.end_ns - 1e7)"' why.json |
		awk '{ printf "%.6f,%.6f", $1 / 1e9, $2 / 1e9 }')"
	so "a span inside a wait does not lead to its waker" \
		'.path | map(.comm, .cause) == ["store", "timer"]'

	ask --comms client,worker
	so "there is not a path for each thread" \
		'.paths | map(.comm) | sort == ["client", "worker"]'
}

test_errors() {
	echo "Errors"
	refused "No thread matches" perf sched why --comms nobody-at-all
	refused "selects nothing" perf sched why --comms client --time 0.000001,0.000002
	refused "span is empty" perf sched why --comms client --time +0,+0.000001
	refused "cannot narrow" perf sched why --cpu 0

	perf record -q -a -e sched:sched_switch -o switches.data -- true
	echo kept >kept
	refused "has no wakeups" perf sched why -i switches.data -o kept
	[ "$(cat kept)" = kept ] || fail "a failure overwrote the output"
}

test_holders() {
	echo "A wait for a CPU"
	taskset -c 0 perf sched record --waits -q -o perf.data -- \
		sh -c 'timeout 1.5 md5sum /dev/zero & timeout 1 yes >/dev/null; wait'
	ask --comms yes
	so "yes did not wait behind md5sum" "${DEFS}"'
		ms(.comm == "yes" and .state == "runnable") as $ms |
		[.path[] | select(.comm == "yes").holders[]? | select(.comm == "md5sum").ns] |
		$ms > 100 and add / 1e6 > $ms / 2 and add / 1e6 <= $ms'

	perf sched record -q -o plain.data -- taskset -c 0 \
		sh -c 'timeout 1.5 md5sum /dev/zero & timeout 1 nice -n 5 yes >/dev/null; wait'
	perf sched why -i plain.data --comms yes 2>/dev/null | grep -q 'quota would not show' ||
		fail "a holder is named as if no quota could be at fault"
}

test_exec() {
	echo "A name that comes later"
	perf sched record --waits -q -o perf.data -- \
		bash -c 'until ((SECONDS > 2)); do :; done; exec true'
	perf sched why | head -n 1 >tree
	grep -q 'was bash:[0-9]* running' tree || fail "the sentence is: $(cat tree)"
}

# A filter: the path has the job's sleep, which lies between what it asked for and measured.
slept() {
	echo "${DEFS} ms(.tid == $(told "$1" 2) and .cause == \"timer\") as \$ms |
		\$ms >= 0.85 * 1000 * $(told "$1" 3) and \$ms <= 1.01 * $(told "$1" 4)"
}

test_make() {
	echo "The critical path of make -j"
	mkfifo silent
	cat >job <<-'END'
	start=${EPOCHREALTIME/[.,]}
	read -r -t "$2" <>silent
	echo "$1 $$ $2 $(((${EPOCHREALTIME/[.,]} - start) / 1000))" >>truth
	END
	cat >Makefile <<-'END'
	link: quick slow ; @bash job $@ 0.7
	quick: first ; @bash job $@ 1.5
	slow: first ; @bash job $@ 3
	first: ; @bash job $@ 0.7
	END
	: >truth
	MAKEFLAGS='' perf sched record --waits -q -o perf.data -- make -s -j2

	ask
	for job in first slow link; do
		so "${job} does not have its $(told "${job}" 4) ms" "$(slept "${job}")"
	done
	so "the quick job is on the critical path" \
		"all(.path[]; .tid != $(told quick 2) or .cause != \"timer\")"

	# That is not to say that make never waited for it.
	ask --tid "$(jq .tid why.json)"
	so "make did not wait for the quick job" \
		"any(.path[]; .tid == $(told quick 2) and .cause == \"timer\")"
}

test_chain
test_tree
test_spans
test_errors
test_holders
test_exec
test_make
