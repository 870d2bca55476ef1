#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# For a test of many cases, which goes on after one has failed. It ends with all_passed.

check_status=0

# check NAME COMMAND...
check() {
	check_name=$1
	shift
	if [ $# -gt 0 ] && "$@"; then
		echo "$check_name [Success]"
	else
		echo "$check_name [Failed]"
		check_status=1
	fi
}

# expect COMMAND...: a case that is its own name.
expect() {
	check "$*" "$@"
}

# skip_cases REASON: some cases cannot run here, so the test can at best be skipped.
skip_cases() {
	echo "$1 [Skip]"
	[ $check_status = 1 ] || check_status=2
}

all_passed() {
	return $check_status
}
