#!/bin/sh
# perf sched hang: locks, pipes, children and deadlocks (exclusive)
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
# shellcheck source=lib/sched_hang.sh
. "${0%/*}/lib/sched_hang.sh"
waits_setup

cgroup=/sys/fs/cgroup/perf_test_hang.$$
trap 'end_play; rmdir "${cgroup}" 2>/dev/null || true; rm -rf "${waits_dir}"' EXIT

# What tests/workloads/hangs.c sets up. The scenes "busy" and "idle" have no stuck thread.
cat >planted <<END
deadlock inherit-a inherit-b
deadlock mixed-b mixed-main
deadlock pipe-b pipe-main
deadlock plain-a plain-b
deadlock recursive-a recursive-b
deadlock robust-a robust-b
flock-main flock ${PWD}/flock flock-b
garbage-main futex hangs_garbage -
gone-main futex hangs_first -
mixed-b futex ADDRESS mixed-main
mixed-main flock ${PWD}/mixed mixed-b
ofd-main flock ${PWD}/ofd ofd-b
pipe-b pipe PIPE pipe-main
pipe-main child - pipe-b
posix-main flock ${PWD}/posix posix-b
rwlock-a futex hangs_table rwlock-main
rwlock-b futex hangs_table rwlock-main
stopped-b stopped - -
stopped-main flock ${PWD}/stopped stopped-b
END
for scene in plain recursive inherit robust timed; do
	echo "${scene}-a futex hangs_second ${scene}-b"
	echo "${scene}-b futex hangs_first ${scene}-a"
	echo "${scene}-main futex - ${scene}-b"
done >>planted
scenes='*-a,*-b,*-main'

play perf test -w hangs
check "each holder and deadlock" comes_to planted perf sched hang --comms "${scenes}"

perf sched hang --comms "${scenes}" >text
check "deadlocks come first" [ "$(sed -n 3p text)" = Deadlock: ]
check "what a holder is doing" grep -q '^flock-b:[0-9]* is asleep (timer)' text
perf sched hang --comms 'busy-*,idle-*' >text
check "a busy lock and idle threads" [ "$(cat text)" = "Nothing is stuck, of 9 threads." ]

if [ -e /sys/fs/cgroup/cgroup.controllers ] && mkdir "${cgroup}"; then
	jq '.threads[] | select(.comm == "flock-b").pid' hang.json >"${cgroup}/cgroup.procs"
	echo 1 >"${cgroup}/cgroup.freeze"
	{ grep ^flock planted; echo "flock-b stopped /${cgroup##*/} -"; } >frozen
	check "a frozen holder" comes_to frozen perf sched hang --comms flock-main
else
	skip_cases "freezing needs cgroup v2"
fi
end_play

# Owners are written as the ids inside.
play unshare --pid --kill-child perf test -w hangs
check "in a pid namespace" comes_to planted perf sched hang --comms "${scenes}"
end_play

rm flock mixed ofd posix stopped
chmod 777 .
nobody="setpriv --reuid 65534 --regid 65534 --clear-groups"
cp "$(command -v perf)" perf

# Of root's threads, only /proc/locks tells.
play perf test -w hangs flock plain
echo "flock-main flock INODE flock-b" >visible
# shellcheck disable=SC2086
check "another user's" comes_to visible ${nobody} ./perf sched hang --comms "${scenes}"
check "what was hidden is counted" [ "$(jq .denied hang.json)" = 5 ]
end_play
rm flock

if [ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" = 0 ]; then
	# shellcheck disable=SC2086
	play ${nobody} ./perf test -w hangs
	# shellcheck disable=SC2086
	check "a user's own" comes_to planted ${nobody} ./perf sched hang --comms "${scenes}"
else
	skip_cases "Yama hides a user's own processes"
fi

all_passed
