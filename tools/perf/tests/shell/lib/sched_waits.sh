#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Shared by the tests of 'perf sched waits' and 'perf sched timeline'.

# shellcheck source=check.sh
. "${0%/*}/lib/check.sh"

# Skip unless the tests can run, and move to a new directory.
waits_setup() {
	if [ "$(id -u)" != 0 ] || ! command -v jq >/dev/null ||
	   ! perf check feature -q libtraceevent; then
		echo "[Skip] needs root, jq and libtraceevent"
		exit 2
	fi

	waits_dir=$(mktemp -d /tmp/__perf_test.sched_waits.XXXXX)
	trap 'rm -rf "${waits_dir}"' EXIT
	trap 'exit 1' INT TERM
	cd "${waits_dir}" || exit 1

	# perf would take a pipe here for its input.
	exec </dev/null
}

fail() {
	echo "[Failed] $*"
	exit 1
}

# holds WHAT FILE [JQ_OPTION...] FILTER
holds() {
	what=$1
	file=$2
	shift 2
	jq -e "$@" <"${file}" >/dev/null || fail "${what}"
}

# refused MESSAGE COMMAND...
refused() {
	message=$1
	shift
	if "$@" 2>refused.err; then
		fail "$* succeeded"
	fi
	grep -q -e "${message}" refused.err || fail "$* said: $(cat refused.err)"
}

# adds_up JSON: each thread's states fill its life, and not just as unknown time.
adds_up() {
	holds "the states in $1 do not add up" "$1" '
		(.threads | length > 0) and all(.threads[];
			.running_ns + .runnable_ns + .unknown_ns + (.blocked_ns | add // 0) ==
			.end_ns - .start_ns)'
	holds "no thread in $1 ever ran" "$1" 'any(.threads[]; .running_ns > 0)'
}

# analyse WARNING [OPTION...]
analyse() {
	warning=$1
	shift
	perf sched waits --json "$@" >out.json 2>out.err || fail "$(cat out.err)"
	adds_up out.json
	# A virtual CPU can stall in the middle of a sample.
	sed -i '/ events came out of order/,+1d' out.err
	if [ -n "${warning}" ]; then
		grep -q -e "${warning}" out.err || fail "no warning of '${warning}'"
	elif [ -s out.err ]; then
		fail "$(cat out.err)"
	fi
}

# sleeper FILTER: must hold for the recorded 'sleep 2'.
sleeper() {
	holds "not true of sleep: $1" out.json \
		"[.threads[] | select(.command and .comm == \"sleep\")] |
		 length == 1 and (.[0] | $1)"
}

# A block device for the workload to read, if there is one.
find_disk() {
	for dev in /sys/block/*; do
		if [ -e "${dev}/device" ] && [ "$(cat "${dev}/size")" -ge 1024 ] &&
		   [ -b "/dev/${dev##*/}" ] && head -c 1 "/dev/${dev##*/}" >/dev/null 2>&1; then
			echo "/dev/${dev##*/}"
			return
		fi
	done
}

# agrees JSON TRUTH: compare with what 'perf test -w waits' said of itself.
#
# Each thread's main cause must be the right one, and its time off the CPU within
# 10% of its life. Most threads run for far less than that, and the kernel puts
# the cost of a traced switch elsewhere than the trace does. So running time must
# be within a factor of two for two threads in three, within 25% for the
# spinners, and never nothing. The kernel's account of runnable time can include
# a sleep whose dequeue was delayed, so blocked time counts for three in four.
agrees() {
	jq -r --rawfile truth "$2" '
		def close($a; $b; $life): ($a / 1e6 - $b | fabs) <= $life / 10;
		.threads as $threads |
		[$truth | splits("\n") | select(test("^[a-z]")) | [splits(" +")] |
		 .[0] as $name | (.[1] | tonumber) as $tid | .[2] as $cause |
		 (.[3:] | map(tonumber)) as [$blocked, $running, $runnable] |
		 ($blocked + $running + $runnable) as $life |
		 ([$threads[] | select((.ns_tid // .tid) == $tid and .comm == $name)][0] // {}) |
		 (.blocked_ns // {}) as $ns | ($ns | add // 0) as $sum |
		 # It may wait for a CPU once more after it has reported.
		 ([((.end_ns // 0) - (.start_ns // 0)) / 1e6 - $life, 0] | max) as $tail |
		 {problem: (
			if .command != true then "missing from the command"
			elif ($ns[$cause] // 0) <= 0 or
			     (($ns | del(.lock) | [.[]] | max // 0) > $ns[$cause])
			then "not blocked on \($cause): \($ns)"
			elif .running_ns == 0 or (close(.running_ns; $running; $life) | not) or
			     (($name | test("^spin-")) and
			      (.running_ns / 1e6 / $running - 1 | fabs) > 0.25)
			then "ran for \(.running_ns) ns, not \($running) ms"
			elif close($sum + .runnable_ns; $blocked + $runnable + $tail / 2;
				   $life + $tail * 5) | not
			then "waited for \($sum + .runnable_ns) ns, not \($blocked + $runnable) ms"
			else null end),
		  name: $name, close: close($sum; $blocked; $life),
		  ran: ((.running_ns // 0) / 1e6 | . > $running / 2 and . < $running * 2)}] |
		(.[] | select(.problem) | "\(.name): \(.problem)"),
		if length < 23 then "only \(length) threads reported"
		elif (map(select(.close)) | length) * 4 < length * 3
		then "blocked times differ for \(map(select(.close | not).name))"
		elif (map(select(.ran)) | length) * 3 < length * 2
		then "running times differ for \(map(select(.ran | not).name))"
		else empty end' "$1" >problems || fail "cannot compare $1 with $2"

	if [ -s problems ]; then
		cat problems
		fail "$1 disagrees with the workload"
	fi
}

# A script that sleeps under names that are special in JSON, XML, folded stacks
# and terminals, the last of which is not UTF-8.
write_odd_names() {
	cat >odd.sh <<-'END'
	for name in 'q"\\<&>]]>;x 1' 'c\n\033[2J\t' 'caf\303\251\377\303'; do
		(printf "$name" >/proc/self/comm; sleep 0.05; :) &
	done
	wait
	END
}
