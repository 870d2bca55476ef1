#!/bin/sh
# Recordings of a later perf and of simpleperf
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/check.sh
. "${0%/*}/lib/check.sh"

tmp=$(mktemp -d /tmp/__perf_test.other_files.XXXXX)
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' INT TERM
cd "$tmp"

# Each sample as its tid and call chain.  Some perfs show a cookie that found no chain.
chains() {
	perf script -F tid,ip "$@" >out 2>err &&
	awk -v RS= '{ gsub(/\[unknown]|\(cookie)/, ""); $1 = $1; print }' out |
		sed 's/^104 d1 9$/104 d1/' | sort | cmp - want
}

cat >want <<END
101 a1 100 101
101 a2 100 101
102 b1 200 201
103 c1 300
104 d1
END

reads() {
	perf test -w otherfile "$@" >data && chains -i data &&
	perf report --stdio -i data >out 2>err && grep -q '^# Samples: 5 ' out
}

# shellcheck disable=SC2002 # it has to be a pipe
reads_stdin() {
	perf test -w otherfile pipe "$@" >data && cat data | chains -i -
}

survives_inject() {
	perf test -w otherfile "$@" >data &&
	perf inject -i data -o injected 2>err && chains -i injected
}

# warns MESSAGE OPTION...: it reads every sample all the same.
warns() {
	message=$1
	shift
	perf test -w otherfile "$@" >data && chains -i data && grep -q "$message" err
}

# fails COMMAND...: with $message, and not by a signal.
fails() {
	"$@" -i data >out 2>err && return 1
	status=$?
	{ [ $status -le 128 ] || [ $status -gt 192 ]; } && grep -q "$message" err
}

# refuses MESSAGE OPTION...
refuses() {
	message=$1
	shift
	perf test -w otherfile "$@" >data &&
	fails perf script -F tid,ip && fails perf report --stdio
}

# A record that perf itself wrote, and not the kernel, may be skipped.
refuses_or_warns() {
	refuses "$@" || warns "$@"
}

expect reads
expect reads pipe
expect reads_stdin
expect survives_inject
expect survives_inject pipe
if perf check feature -q zstd; then
	expect reads zstd
	expect reads_stdin zstd
else
	skip_cases "perf was built without zstd"
fi

expect refuses 'Unknown record type 45' type=45
expect refuses_or_warns 'type 120' type=120
expect refuses_or_warns 'type 32772' type=32772
expect refuses 'fields that this perf does not know' fields

expect reads simpleperf
expect warns "skipping simpleperf's own records" simpleperf
expect refuses "a record of simpleperf's own" simpleperf tracepoint

all_passed
