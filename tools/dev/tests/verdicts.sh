# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The "ok" and "not ok" lines that tests/run counts, for the host and the guest.
# $subject, if set, comes before each name.
failed=0

# verdict NAME COMMAND...
verdict() {
	if "${@:2}"; then
		echo "ok ${subject:+$subject: }$1"
	else
		echo "not ok ${subject:+$subject: }$1"
		failed=1
	fi
}

# check NAME COMMAND...: likewise, in a subshell that stops at its first error.
# The caller must not have set -e.
check() {
	(set -e; "${@:2}") # not in an "if", which would switch set -e off
	verdict "$1" test $? = 0
}
