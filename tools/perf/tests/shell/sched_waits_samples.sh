#!/bin/sh
# perf sched record --waits samples running time (exclusive)
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

# rate OPTION...: that of the clock which is recorded, if any.
rate() {
	perf sched record --waits -q -B -N -o rate.data "$@" -- true
	perf evlist -i rate.data -F | sed -n 's/^cpu-clock.*sample_freq=//p' | xargs
}

[ "$(rate)" = 99 ] || fail "the default is not 99 Hz"
[ "$(rate -F 0)" = "" ] || fail "-F 0 still samples"
[ "$(rate -gF200 --tracepoints)" = 200 ] || fail "-F 200 is not obeyed"
perf evlist -i rate.data -F | grep -q 'sched_switch.*sample_period=1$' || fail "-F drops switches"
[ "$(rate --freq=200 -e cpu-clock)" = "200 200" ] || fail "-F is not for an added event too"
refused "takes a number" perf sched record --waits -F often -o rate.data -- true

perf sched record --waits -q -B -N -F 499 -o perf.data -- perf test -w thloop 1
perf sched why --json --comms perf >why.json
holds "test_loop has too little of the running time" why.json '
	[.. | .functions? // empty | .[]] | group_by(.name) | max_by(map(.ns) | add) |
	.[0].name == "test_loop"'
perf sched waits --folded --wall >wall.folded
grep -q '^perf;running;test_loop [0-9]*$' wall.folded || fail "test_loop has no line"
