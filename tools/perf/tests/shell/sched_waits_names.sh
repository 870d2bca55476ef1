#!/bin/sh
# perf sched waits: a recording stands alone (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

# With these, perf finds no kernel symbols and no programs.
mkdir empty
away() {
	perf "$@" --kallsyms /dev/null --symfs empty
}

record() {
	perf sched record --waits -q -N -g "$@" -- perf test -w convoy 2
}

# The workload's own words: its threads queue for convoy_ledger, and sleep holding it.
has_names() {
	away sched waits -i "$1" --locks >locks 2>said
	grep -q convoy_ledger locks || fail "$1 does not name the lock: $(cat locks said)"
	if grep 'kernel symbols' said; then
		fail "$1 lacks the kernel's names"
	fi

	away sched waits -i "$1" --folded >folded
	grep -q ';timer;.*nanosleep.*;do_nanosleep;' folded || fail "$1 lacks frames of waits"
	away report -i "$1" --folded -q >folded
	grep -q 'nanosleep.*;do_syscall_64;.*;do_nanosleep;\|nanosleep.*;el0_svc;' folded ||
		fail "$1 lacks frames of samples"
}

echo "A file"
record -o file.data >/dev/null
has_names file.data

echo "The names are those that perf finds here"
perf script -i file.data -F ip,sym | awk 'NF > 1 { print $2 }' | sort -u >here
for event in sched:sched_switch sched:sched_waking; do
	away report -i file.data --folded -q -s '' --event "${event}"
done | sed 's/ [0-9]*$//' | tr ';' '\n' | sort -u | comm -23 - here >strange
[ ! -s strange ] || fail "perf script has none of $(cat strange)"

echo "A directory"
record -o threads.data --threads >/dev/null
has_names threads.data

echo "Buffers that overwrite"
perf test -w convoy 200 >/dev/null &
perf sched record --waits -q -N -g -o overwrite.data --overwrite -- sleep 2
kill $!
has_names overwrite.data

echo "A pipe"
record -o - >pipe.data 2>/dev/null
has_names pipe.data
# shellcheck disable=SC2002 # it must not be able to seek
cat pipe.data | away sched waits -i - --locks | grep -q convoy_ledger || fail "names come too late"

if perf check feature -q zstd; then
	echo "Compressed"
	record -o zstd.data -z >/dev/null
	has_names zstd.data
	record -o - -z >zstd-pipe.data 2>/dev/null
	has_names zstd-pipe.data
fi

echo "A file that is renamed"
record -o stamped --timestamp-filename >/dev/null
has_names stamped.*
