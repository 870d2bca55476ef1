# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks of perf sched share. They run in their scratch folder.
# shellcheck source=tools/dev/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tests/lib.sh"
shopt -s inherit_errexit

(($# == 3)) || die "usage: ${0##*/} STOCK_PERF OUR_PERF SCRATCH_DIR"
# shellcheck disable=SC2034
stock=$(realpath "$1") ours=$(realpath "$2")
mkdir -p "$3"
cd "$3" || exit

# seconds COMMAND...: the least CPU time of five runs.
seconds() {
	local TIMEFORMAT='%3U %3S'

	for _ in 1 2 3 4 5; do
		{ time "$@" >/dev/null 2>log; } 2>&1 || exit 1
	done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }' ||
		die "$(cat log)"
}

# megabytes COMMAND...: the most anonymous memory seen in use, which leaves out the mapped file.
megabytes() {
	"$@" >/dev/null 2>log &
	while grep RssAnon "/proc/$!/status" 2>/dev/null; do
		sleep 0.002
	done | awk '$2 > most { most = $2 } END { printf "%.1f\n", most / 1024 }'
	wait $! || die "$(cat log)"
}

# row WHAT OTHER OURS TARGET [CONDITION], where the condition is on "ours" or "ratio".
row() {
	[[ $2 == *[1-9]* && $3 == *[1-9]* ]] || die "no figure for: $1"
	awk -v what="$1" -v other="$2" -v ours="$3" -v target="$4" "BEGIN {
		ratio = ours / other
		if (\"${5:-}\")
			target = target ((${5:-1}) ? \": met\" : \": MISSED\")
		printf \"%s\\t%g\\t%g\\t%.2f\\t%s\\n\", what, other, ours, ratio, target
	}"
}

# record_real DIR COMMAND: a guest's recording, as DIR/perf.data, with its kallsyms.
record_real() {
	[ ! -s "$1/perf.data" ] || return 0
	"$dev/build" kernel >&2
	"$dev/vm/boot" -t 1800 "$1" "cp /proc/kallsyms .
		perf sched record --waits -q -o /tmp/perf.data -- $2 && cp /tmp/perf.data ." >&2
}

record_ping_pong() {
	record_real ../ping-pong 'perf bench sched pipe -l 300000'
}

# make_up OPTION...: the same files, in this folder, from sched-gen.
make_up() {
	[ -x sched-gen ] || cc -O2 -o sched-gen "$tools"/{sched-gen,perf-file}.c
	./sched-gen "$@" perf.data >/dev/null
	mv perf.data.kallsyms kallsyms
}
