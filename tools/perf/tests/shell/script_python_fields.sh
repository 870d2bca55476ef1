#!/bin/bash
# perf script Python handlers with fewer fields than the event
# SPDX-License-Identifier: GPL-2.0

set -e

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
err=0

# run PARAMETERS EXPRESSION: print EXPRESSION from a handler of sched_switch.
run() {
	cat >"$tmp/handler.py" <<-EOF
	def sched__sched_switch(name, context, cpu, secs, nsecs, pid, comm, $1):
	    print($2)
	EOF
	perf script -i "$tmp/data" -s "$tmp/handler.py" >"$tmp/got" 2>"$tmp/err"
}

# check NAME PARAMETERS EXPRESSION: EXPRESSION is the CPU of every sample.
check() {
	if run "$2" "$3" && cmp "$tmp/cpus" "$tmp/got"; then
		echo "ok $1"
	else
		echo "not ok $1"
		cat "$tmp/err"
		err=1
	fi
}

perf record -q -B -e sched:sched_switch -a -o "$tmp/data" -- sh -c 'sleep 0.1; sleep 0.1'
perf script -i "$tmp/data" -F cpu | tr -d '[]' | awk '{ print $1 + 0 }' >"$tmp/cpus"
[ -s "$tmp/cpus" ]

prev='prev_comm, prev_pid, prev_prio, prev_state'
sample_cpu='perf_sample_dict["sample"]["cpu"]'

check "trailing fields are dropped" "chain, $prev" 'cpu if prev_pid == pid else -1'
check "no field at all" "chain" cpu
check "the dict follows the fields" "chain, $prev, perf_sample_dict" "$sample_cpu"
check "the dict in place of next_prio" \
	"chain, $prev, next_comm, next_pid, perf_sample_dict" "$sample_cpu"
check "*args gets every field" "chain, *args" 'cpu if len(args) >= 7 else -1'

# The handler aborts perf.
ulimit -c 0
if run "$prev" prev_pid || ! grep -q TypeError "$tmp/err"; then
	echo "not ok a handler without common_callchain got shifted fields"
	err=1
fi

if perf script -i "$tmp/data" -s "$PERF_EXEC_PATH/scripts/python/task-analyzer.py" >"$tmp/got" &&
   grep -qw sleep "$tmp/got"; then
	echo "ok task-analyzer.py"
else
	echo "not ok task-analyzer.py"
	err=1
fi

[ $err = 0 ]
