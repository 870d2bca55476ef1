#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Shared by the tests of 'perf sched hang'.

player=

# play COMMAND...: run it until end_play.
play() {
	"$@" >/dev/null &
	player=$!
}

end_play() {
	[ -n "${player}" ] || return 0
	kill -KILL "${player}"
	wait "${player}" 2>/dev/null || true
	player=
}

# stuck FILE: the deadlocks, and each stuck thread's cause, object and holder, by name.
stuck() {
	jq -r '(.threads | map({key: "\(.tid)", value: .comm}) | from_entries) as $names |
		(.deadlocks[] | "deadlock " + (map($names["\(.)"]) | sort | join(" "))),
		(.threads[] | select(.stuck) |
			"\(.comm) \(.cause) \(.object // "-") \(.holder.comm // "-")")' "$1" |
		sed 's/futex [0-9]*:0x[0-9a-f]*/ADDRESS/; s/pipe:\[[0-9]*\]/PIPE/
		     s/inode [0-9a-f:]*/INODE/' | sort
}

# comes_to FILE COMMAND...: once the threads have got stuck, it finds what FILE lists.
comes_to() {
	sort "$1" >expected
	shift
	for _ in $(seq 20); do
		"$@" --json >hang.json 2>hang.err && stuck hang.json | cmp -s expected - && return
	done
	cat hang.err
	stuck hang.json | diff expected -
}
