# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the scripts that run in the guest. They start in tracefs.
set -uo pipefail
# shellcheck source=tools/dev/tests/verdicts.sh
. "$(dirname "${BASH_SOURCE[0]}")/../verdicts.sh"
cd /sys/kernel/tracing || exit

# A copy, since exec over 9p would be most of what a workload does.
cp "$SELFTESTS"/ftrace/*_workload /tmp

markers() {
	/tmp/identity_workload marker "$@" >/dev/null
}

# judge FILE...: sets right, unknown and wrong.
judge() {
	read -r right unknown wrong <<<"$(judge-lines "$@")"
	echo "# ${*##*/}: $right right, $unknown unknown, $wrong wrong"
}

# all_right MINIMUM: stdin has that many lines to judge, and every one is right.
all_right() {
	local right unknown wrong

	judge /dev/stdin
	((right >= $1 && unknown == 0 && wrong == 0))
}

# The memory in use, less a constant. Free pages also wait on each CPU's lists.
used_kb() {
	awk '/^MemFree:/ { used -= $2 } /^ +count:/ { used -= 4 * $2 } END { print used }' \
		/proc/meminfo /proc/zoneinfo
}

# stat_of NAME: that count from the head of saved_tasks.
stat_of() {
	awk -v name="$1" '!/^#/ { exit } index($0, "# " name ":") == 1 { n = $NF } END { print n + 0 }' \
		saved_tasks
}

# failslab_range {require|reject} FUNCTION: fail only, or never, with that function on the stack.
failslab_range() {
	local start end

	read -r start end < <(grep -A 1 " $2$" /proc/kallsyms | cut -d' ' -f1 | xargs)
	echo "0x$start" >"/sys/kernel/debug/failslab/$1-start"
	echo "0x$end" >"/sys/kernel/debug/failslab/$1-end"
}

# fail_refills PERCENT: of the allocations by which a history grows, and no others.
fail_refills() {
	local dir=/sys/kernel/debug/failslab

	# The injector draws random numbers. Unseeded, they take a lock that sleeps on PREEMPT_RT.
	head -c 1 /dev/random >/dev/null

	failslab_range require task_table_refill
	# kmemleak allocates too. Each failure drains its reserve, and then it turns itself off.
	[ ! -e /sys/kernel/debug/kmemleak ] || failslab_range reject kmemleak_alloc
	echo 0 >$dir/verbose
	echo -1 >$dir/times
	echo "$1" >$dir/probability
}

# kmemleak reports an object once it is 5 s old and two scans have missed it.
no_leaks() {
	local leaks=/sys/kernel/debug/kmemleak

	sleep 6
	echo scan >$leaks
	echo scan >$leaks
	! grep . $leaks
}
