#!/bin/bash
# perf script Python handlers with fewer fields than the event
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/check.sh
. "${0%/*}/lib/check.sh"

perf check feature -q libtraceevent || exit 2
perf check feature -q libpython || exit 2
[ "$(id -u)" = 0 ] || exit 2

perfdir=$(dirname "$0")/../..
if [ -e "$perfdir/scripts/python/Perf-Trace-Util" ]; then
	export PERF_EXEC_PATH="$perfdir"
fi
export ASAN_OPTIONS=detect_leaks=0

tmp=$(mktemp -d /tmp/__perf_test.python_fields.XXXXX)
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' INT TERM

# run PARAMETERS EXPRESSION: print EXPRESSION from a handler of sched_switch.
run() {
	cat >"$tmp/handler.py" <<-EOF
	def sched__sched_switch(name, context, cpu, secs, nsecs, pid, comm, $1):
	    print($2)
	EOF
	perf script -i "$tmp/data" -s "$tmp/handler.py" >"$tmp/got" 2>"$tmp/err"
}

# gives_cpus PARAMETERS EXPRESSION: EXPRESSION is the CPU of every sample.
gives_cpus() {
	run "$1" "$2" || { cat "$tmp/err"; return 1; }
	cmp "$tmp/cpus" "$tmp/got"
}

# The handler aborts perf.
is_refused() {
	ulimit -c 0
	! run "$1" "$2" && grep -q TypeError "$tmp/err"
}

analyzes_tasks() {
	perf script -i "$tmp/data" -s "$PERF_EXEC_PATH/scripts/python/task-analyzer.py" \
		>"$tmp/got" && grep -qw sleep "$tmp/got"
}

perf record -q -B -e sched:sched_switch -a -o "$tmp/data" -- sh -c 'sleep 0.1; sleep 0.1'
perf script -i "$tmp/data" -F cpu | tr -d '[]' | awk '{ print $1 + 0 }' >"$tmp/cpus"
[ -s "$tmp/cpus" ]

prev='prev_comm, prev_pid, prev_prio, prev_state'
sample_cpu='perf_sample_dict["sample"]["cpu"]'

check "trailing fields are dropped" gives_cpus "chain, $prev" 'cpu if prev_pid == pid else -1'
check "no field at all" gives_cpus "chain" cpu
check "the dict follows the fields" gives_cpus "chain, $prev, perf_sample_dict" "$sample_cpu"
check "the dict in place of next_prio" gives_cpus \
	"chain, $prev, next_comm, next_pid, perf_sample_dict" "$sample_cpu"
check "*args gets every field" gives_cpus "chain, *args" 'cpu if len(args) >= 7 else -1'
check "no shifted fields without common_callchain" is_refused "$prev" prev_pid
check task-analyzer.py analyzes_tasks

all_passed
