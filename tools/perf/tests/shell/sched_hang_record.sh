#!/bin/sh
# perf sched waits: who is stuck at the end (exclusive)
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
# shellcheck source=lib/sched_hang.sh
. "${0%/*}/lib/sched_hang.sh"
waits_setup
trap 'end_play; rm -rf "${waits_dir}"' EXIT

cat >planted <<END
deadlock plain-a plain-b
plain-a futex hangs_second plain-b
plain-b futex hangs_first plain-a
plain-main futex - plain-b
stopped-main flock ${PWD}/stopped stopped-b
stopped-b stopped - -
END

cat >told <<END
2 threads were deadlocked at the end, for N s: plain-a:N waits for the mutex hangs_second, \
held by plain-b:N; plain-b:N waits for the mutex hangs_first, held by plain-a:N.
END

# tells FILE: both commands lead with the deadlock, and the holders are those planted.
tells() {
	perf sched waits -i "$1" --json >waits.json &&
		perf sched why -i "$1" --json >why.json || return
	for json in waits.json why.json; do
		jq -r '.findings[0].text' ${json} | sed -E 's/:[0-9]+/:N/g; s/[0-9.]+ m?s:/N s:/' |
			diff told - || return
	done
	jq .hang waits.json >hang.json
	stuck hang.json | grep -E 'plain|stopped' | diff expected -
}

# The recorder's command starts the threads, and ends once they are stuck.
mkfifo begin end
play sh -c ': <begin; exec perf test -w hangs plain stopped'
perf sched record --waits -q -o during.data -- sh -c ': >begin; : <end' &
expect comes_to planted perf sched hang --comms 'plain-*,stopped-*'
: >end
wait $!
check "a deadlock that happens" tells during.data

perf sched record --waits -q -o before.data -- sleep 1
check "one that happened before" tells before.data
check "a stopped holder" \
	grep -q '"text": "1 thread was stuck.*; stopped-b:[0-9]* is stopped' waits.json
check "a thread that never ran" [ "$(perf sched waits -i before.data --comms plain-a --json |
	jq '.threads[0].blocked_ns.futex == .end_ns - .start_ns')" = true ]

perf sched record --waits -q -o - -- sleep 1 >pipe.data
check "in a pipe" tells pipe.data
check "which other readers accept" sh -c 'perf script -i pipe.data >script'

all_passed
