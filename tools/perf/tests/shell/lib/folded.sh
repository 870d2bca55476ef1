#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Shared by the tests of folded stacks, which then run in a scratch directory.

# shellcheck source=check.sh
. "${0%/*}/lib/check.sh"

export LC_ALL=C
dir=$(mktemp -d /tmp/__perf_test.folded.XXXXX)

cleanup() {
	if [ -f "$dir/pids" ]; then
		while read -r pid; do
			rm -f "/tmp/perf-$pid.map"
		done < "$dir/pids"
	fi
	rm -rf "$dir"
}
trap cleanup EXIT
trap 'exit 1' TERM INT

# The directory of perf may be on the PATH as a relative one.
PATH=$(cd "$(dirname "$(command -v perf)")" && pwd):$PATH
cd "$dir" || exit 1

# record OPTIONS...: records the lifecycle workload.
record() {
	# shellcheck disable=SC2016
	perf record -q -N --no-bpf-event "$@" -- \
		sh -c 'echo $$ >> pids; exec perf test -w lifecycle'
}

# script_stacks OPTIONS...: the stacks that perf script shows, folded here.
script_stacks() {
	perf script --no-inline -F comm,ip,sym "$@" | awk '
		function clean(name) {
			gsub(/;/, ".", name)
			return name
		}
		function flush() {
			if (comm != "")
				count[comm stack]++
			comm = stack = ""
		}
		/^\t/ {
			sub(/^\t *[0-9a-f]+ /, "")
			if (match($0, / [0-9]+$/))
				$0 = substr($0, 1, RSTART - 1) "_" substr($0, RSTART + 1)
			stack = ";" clean($0) stack
			next
		}
		{
			flush()
			gsub(/^ +| +$/, "")
			comm = clean($0)
		}
		END {
			flush()
			for (line in count)
				print line, count[line]
		}' | sort
}

# same FILE OPTIONS...: perf report prints the lines of FILE, in any order.
same() {
	same_file=$1
	shift
	test -s "$same_file" && perf report "$@" > out && sort out | diff "$same_file" -
}

# refused MESSAGE OPTIONS...
refused() {
	refused_message=$1
	shift
	! perf report "$@" > out 2> msg && test ! -s out && grep -e "$refused_message" msg
}

# The sum of the last column.
total() {
	awk '{ sum += $NF } END { printf "%.0f\n", sum }' "$@"
}
