# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2086,SC2154
# Short forms for the cases. They read the recording that $in names.

# table OPTION...: what "perf sched waits" prints, less its findings.
table() {
	perf sched waits $in "$@" | sed '/^\* /,/^$/d'
}

# json FILTER OPTION...: that part of its JSON, with each time in ms.
json() {
	perf sched waits $in --json "${@:2}" | in_ms "$1"
}

# states OPTION...: each thread's name, and its time running, runnable, blocked and unknown.
states() {
	json '.threads | sort_by(.tid, .start_ns)[] |
		[.comm, .running_ns, .runnable_ns, .blocked_ns, .unknown_why_ns]' "$@"
}

# in_ms FILTER: of the JSON on stdin. A moment is given as in a script, from 1 s.
in_ms() {
	jq -c 'reduce paths(numbers) as $p (.; ($p | map(strings)) as $keys |
		if $keys[-1] | test("(start|end)_ns$") then setpath($p; getpath($p) / 1e6 - 1000)
		elif $keys | any(test("(^|_)ns$")) then setpath($p; getpath($p) / 1e6)
		else . end) | '"$1"
}

# The next two leave out what differs between the bases' layouts.

# timehist OPTION...: without the rows of the idle task.
timehist() {
	perf sched timehist $in "$@" | sed '/<idle>/d; s/ *$//'
}

# latency FILE: each thread's run time, number of delays, their mean and maximum, and when that was.
latency() {
	perf sched latency -p -i "$1" | sed -nE 's/(avg|max|max start|max end)://g; s/ 0 ns/ 0.000 ms/g
		s/ +0\.000000 s//g; s/[ |]+/ /g; s/ $//; s/^ (.*:)/\1/p'
}

# hang NAME OPTION...: "perf sched hang" on the /proc that make-proc makes of NAME.proc.
hang() {
	[ -d "$1" ] || make-proc "$1" <"$1.proc" || return
	PROCFS_PATH=$PWD/$1 perf sched hang --over 1ms "${@:2}" | sed 's|\.\./\.\./files/|/|'
}
