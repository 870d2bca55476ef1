#!/bin/sh
# Task states agree with ftrace (exclusive)
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/check.sh
. "${0%/*}/lib/check.sh"

tracefs=$(awk '$3 == "tracefs" { print $2; exit }' /proc/mounts)
perf check feature -q libtraceevent || exit 2
[ -w "$tracefs/instances" ] || exit 2

tmp=$(mktemp -d /tmp/__perf_test.sched_states.XXXXX)
instance=$tracefs/instances/${tmp##*/}
trap 'rm -rf "$tmp"; rmdir "$instance"' EXIT
trap 'exit 1' INT TERM

# Turn either layout of sched_switch into lines of "CPU STATE NEXT_PID".
cpu='.* \[0*([0-9]+)\] .*sched_switch:.*'
switches() {
	sed -nE -e "s/$cpu prev_state=([^ ]+) ==> .* next_pid=([0-9]+) .*/\1 \2 \3/p" \
		-e "s/${cpu}[0-9]\] ([^ ]+) ==> .*:([0-9]+) \[-?[0-9]+\]\$/\1 \2 \3/p"
}

# ftrace ran for longer, so each CPU's switches must be an unbroken part of its.
agrees_with_ftrace() {
	[ "$(wc -l <"$tmp/$1")" -eq "$nr_switches" ] &&
	awk 'NR == FNR { ftrace[$1] = ftrace[$1] $2 " " $3 ","; next }
	     { perf[$1] = perf[$1] $2 " " $3 "," }
	     END { for (cpu in perf) if (!index(ftrace[cpu], perf[cpu])) exit 1 }' \
		"$tmp/ftrace" "$tmp/$1"
}

# provoked COMM STATE
provoked() {
	grep -q "prev_comm=$1 .* prev_state=$2 " "$tmp/trace"
}

report_has_state() {
	perf report -i "$tmp/data" --stdio -s trace | grep -Eq "ts-busy.*[ =]R\+ ==> "
}

# counts_as COMM KIND: the 200 ms or more that it waits are "sleep" or "iowait".
counts_as() {
	perf sched timehist -i "$tmp/data" --state -s | awk -v comm="$1[" -v kind="$2" '
		index($1, comm) == 1 { msec = kind == "sleep" ? $5 : $6 }
		END { exit msec < 190 }'
}

direct_read_is_iowait() {
	perf record -q -B -e sched:sched_switch -a -o "$tmp/io.data" -- \
		dd if="$1" of=/dev/null iflag=direct bs=1M count=200 status=none
	perf sched timehist -i "$tmp/io.data" --state -s |
		awk '/ dd\[/ { msec = $6 } END { exit !(msec > 0) }'
}

# Each task also starts with a sleep.
replay_sleeps_only_when_blocked() {
	perf sched replay -i "$tmp/data" -f -r 1 >"$tmp/replay" &&
	awk -v blocked="$(grep -vc ' R' "$tmp/script")" '
		/^nr_sleep_events:/ { sleeps = $2 }
		/^task / { tasks++ }
		END { exit sleeps != tasks + blocked }' "$tmp/replay"
}

# How often ts-busy left the CPU while it was runnable.
nr_preemptions() {
	grep -c 'prev_comm=ts-busy .* prev_state=R' "$tmp/trace"
}

latency_counts_preemptions() {
	perf sched latency -i "$tmp/data" | awk -F '|' -v least="$(nr_preemptions)" '
		/ ts-busy:/ { count = $3 } END { exit count < least }'
}

timechart_draws_preemptions() {
	perf timechart -i "$tmp/data" -o "$tmp/svg" -T -p ts-busy &&
	[ "$(grep -c '<title>#[0-9]* waiting' "$tmp/svg")" -ge "$(nr_preemptions)" ]
}

mkdir "$instance"
echo 4096 >"$instance/buffer_size_kb"
echo 1 >"$instance/events/sched/sched_switch/enable"
perf record -q -B -e sched:sched_switch -a -m 1024 -o "$tmp/data" -- perf test -w taskstates
echo 0 >"$instance/tracing_on"
cat "$instance/trace" >"$tmp/trace"
switches <"$tmp/trace" >"$tmp/ftrace"
nr_switches=$(perf script -i "$tmp/data" -F cpu | wc -l)

expect provoked ts-sleep S
expect provoked ts-vfork D
expect provoked ts-stop T
expect provoked ts-traced t
expect provoked ts-thread X
expect provoked ts-leader Z
expect provoked ts-busy R+

perf script -i "$tmp/data" | switches >"$tmp/script"
expect agrees_with_ftrace script
expect report_has_state

# libtraceevent has no switch to turn its plugins off, so hide them.
# shellcheck disable=SC2016
unshare -m sh -ec '
	for dir in /usr/lib*/traceevent /usr/lib/*/traceevent /usr/local/lib*/traceevent; do
		[ ! -d "$dir" ] || mount -t tmpfs none "$dir"
	done
	perf script -i "$1"' sh "$tmp/data" | grep prev_state= | switches >"$tmp/no-plugin"
expect agrees_with_ftrace no-plugin

perf sched timehist -i "$tmp/data" --state --next |
	sed -nE 's/^ *[0-9.]+ \[0*([0-9]+)\] .* ([^ ]+) +next: .*\[([0-9]+)\] *$/\1 \2 \3/p' \
	>"$tmp/timehist"
expect agrees_with_ftrace timehist

if grep -q prev_iowait "$instance/events/sched/sched_switch/format"; then
	expect counts_as ts-vfork sleep
else
	expect counts_as ts-vfork iowait
fi
if [ "$(cat /proc/sys/kernel/io_uring_disabled 2>/dev/null)" = 0 ]; then
	expect provoked ts-ring S
	expect counts_as ts-ring sleep
else
	skip_cases "io_uring is not available"
fi
disk=$(find /dev/vda /dev/sda /dev/nvme0n1 -type b 2>/dev/null | head -n 1)
if [ -n "$disk" ]; then
	expect direct_read_is_iowait "$disk"
else
	skip_cases "there is no disk to read"
fi

expect replay_sleeps_only_when_blocked
expect latency_counts_preemptions
expect timechart_draws_preemptions

all_passed
