#!/bin/sh
# perf sched waits: the forms of ftrace text
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

# Thread 10 runs for 1 s, sleeps on a pipe for 2 s until 20 wakes it, waits 0.5 s for the
# CPU, runs for 0.25 s and exits. Their names look like the text around them.
cat >trace <<END
# tracer: nop
#
# entries-in-buffer/entries-written: 7/7   #P:1
          <idle>-0       (-------) [000] d..2.   100.000000: sched_switch: \
prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R \
==> next_comm=a-1 [0] ==> b:2 next_pid=10 next_prio=120
 a-1 [0] ==> b:2-10      (     10) [000] d..2.   101.000000: sched_switch: \
prev_comm=a-1 [0] ==> b:2 prev_pid=10 prev_prio=120 prev_state=S \
==> next_comm=#x pid=1 prio=1 next_pid=20 next_prio=-1
 a-1 [0] ==> b:2-10      (     10) [000] d..2.   101.000001: <stack trace>
 => __schedule
 => schedule+0x27/0xf0
 => pipe_read
 #x pid=1 prio=1-20      (     19) [000] .....   102.000000: tracing_mark_write: sched_switch: no
 #x pid=1 prio=1-20      (     19) [000] d..3.   103.000000: sched_waking: \
comm=a-1 [0] ==> b:2 pid=10 prio=120 target_cpu=000
 #x pid=1 prio=1-20      (     19) [000] d..2.   103.500000: sched_switch: \
prev_comm=#x pid=1 prio=1 prev_pid=20 prev_prio=-1 prev_state=R+ \
==> next_comm=a-1 [0] ==> b:2 next_pid=10 next_prio=120
 a-1 [0] ==> b:2-10      (     10) [000] d..2.   103.750000: sched_switch: \
prev_comm=a-1 [0] ==> b:2 prev_pid=10 prev_prio=120 prev_state=Z \
==> next_comm=#x pid=1 prio=1 next_pid=20 next_prio=-1
END

# thread WHAT FILTER: must hold for thread 10 of the trace on standard input.
thread() {
	perf sched waits --json -i - >out.json 2>out.err || fail "$1: $(cat out.err)"
	holds "$1: $(jq -c '.threads[] | select(.tid == 10)' out.json)" out.json \
		"[.threads[] | select(.tid == 10)] | length == 1 and (.[0] | $2)"
}

warned() {
	grep -q -e "$1" out.err || fail "no warning of '$1': $(cat out.err)"
}

right='.comm == "a-1 [0] ==> b:2" and .running_ns == 125e7 and .runnable_ns == 5e8 and
       .blocked_ns == {pipe: 2e9} and .end_ns == 10375e7'
woken="${right}"' and .waits.pipe.by.tid == 20 and .waits.pipe.by.comm == "#x pid=1 prio=1"'

test_forms() {
	echo "Forms"
	thread "tracefs" "${woken} and .pid == 10" <trace
	[ ! -s out.err ] || fail "$(cat out.err)"

	sed 's/ ([- 0-9]*) / /' trace | thread "no TGID" "${woken}"
	sed 's/ ([- 0-9]*) \[000\] / 0/' trace | thread "latency columns" "${woken}"
	sed 's/ \[000\] \(....\)\. / [000] \1 /; s/target_cpu/success=1 &/
		s/prev_state=Z/prev_state=x/' trace | thread "an old kernel" "${woken}"
	sed 's/=R ==>/=0/; s/=S ==>/=1/; s/=R+ ==>/=4096/; s/=Z ==>/=64/' trace |
		thread "raw fields" "${woken}"
	prev='prev_comm=(.*) prev_pid=(.*) prev_prio=(.*) prev_state=(.).*'
	next='next_comm=(.*) next_pid=(.*) next_prio=(.*)'
	waking='comm=(.*) pid=(.*) prio=(.*) target_cpu='
	sed -E 's/'"${prev} ==> ${next}"'/  \1:\2 [\3] \4 ==> \5:\6 [\7]/
		s/sched_waking: '"${waking}"'/sched_waking:  \1:\2 [\3] CPU:/
		s/<stack trace>/kernel_stack:  <stack trace >/
		s/^ (=> [a-z_]*).*/\1 (ffffffff81000000)/' trace >report
	thread "trace-cmd" "${woken}" <report
	sed 's/ CPU:/<CANT'' FIND FIELD success>&/' report | thread "an old plugin" "${woken}"
	{
		echo '<!DOCTYPE html>'
		head -c 200000 /dev/zero | tr '\0' x
		printf '\n<script class="trace-data" type="application/text">\n'
		cat trace
		printf '  </script>\n</html>\n'
	} | thread "systrace" "${woken}"
	[ ! -s out.err ] || fail "$(cat out.err)"

	printf '\357\273\277$ adb shell atrace sched\r\nTRACE:\r\n%s' "$(sed 's/$/\r\r\n/' trace)" |
		thread "a pasted session" "${woken}"
	warned '1 line.* not understood.*line 1\.'
}

test_unknowns() {
	echo "What a trace cannot tell"
	sed 's/d\.\.3\./d.h3./' trace | thread "an interrupt" "${right} and .waits.pipe.by.tid == 0"

	sed 's/ \[000\] ..... / [000] /' trace |
		thread "no flags" "${right} and .waits.pipe.by == null"
	warned "no column of flags"

	sed 's/sched_waking/sched_wakeup/' trace |
		thread "sched_wakeup" "${right} and .waits.pipe.by.tid == 20"
	warned "only sched_wakeup"

	grep -v sched_waking trace |
		thread "no wakeups" '.running_ns == 125e7 and .unknown_ns == 25e8'
	warned "no wakeups"
}

test_android() {
	echo "sched_blocked_reason"
	reason='x-20 [000] d..3 103.000000: sched_blocked_reason: pid=10 iowait=1 caller=f+0x1/0x2'
	disk='.blocked_ns == {disk: 2e9} and .waits.disk.function == "f"'
	grep -v '^ =>' trace | sed 's/prev_state=S/prev_state=D/' >android

	sed "/sched_waking/a ${reason}" android | thread "after sched_waking" "${disk}"
	sed "s/sched_waking/sched_wakeup/; /sched_wakeup/i ${reason}" android |
		thread "before sched_wakeup" "${disk}"
	sed "/101.000000/i x-10 [000] d..3 101.000000${reason#*103.000000}" android |
		thread "before the switch" "${disk}"
}

test_holes() {
	echo "Holes"
	for loss in 'CPU:0 [LOST 5 EVENTS]' 'CPU:0 [5 EVENTS DROPPED]'; do
		sed "/sched_waking/i ${loss}" trace |
			thread "${loss}" \
				'.unknown_why_ns == {lost_events: 1e9} and .runnable_ns == 5e8'
		warned "5 events were lost"
	done

	# Until CPU 1's buffer begins, the sleeper may have run there.
	sed 's|7/7   #P:1|8/99   #P:2|
		/102.000000/i <idle>-0 [001] d..2. 102.000000: cpu_idle: state=1' trace >wrapped
	thread "wrapped" '(.blocked_ns | add) == 1e9' <wrapped
	warned "overwritten"

	# The same, where that is further on than perf looks ahead.
	awk '/102.000000: cpu_idle/ {
		for (i = 0; i < 70000; i++)
			printf "x-20 [000] d..2. 101.%06d: sched_stat_runtime: \n", i + 9
	     } { print }' wrapped >long
	sed '' long | thread "wrapped, long" '(.blocked_ns | add) == 1e9'
	thread "wrapped, long, in a file" '(.blocked_ns | add) == 1e9' <long

	grep -v cpu_idle long >silent
	thread "a CPU without records" '(.blocked_ns | add) == 2e9' <silent
	warned "only 1 of 2 CPUs"
}

test_refusals() {
	echo "Refusals"
	sed 's/\(10[0-9]\)\.\([0-9]*:\)/\1\2/' trace >counter
	refused "counter" perf sched waits -i counter
	grep -v sched_switch trace >none
	refused "Enable sched:sched_switch" perf sched waits -i none
	printf '\377\376#\0 \0' >utf-16
	refused "UTF-16" perf sched waits -i utf-16
	tr '\n' '\r' <trace >mac
	refused "CR alone" perf sched waits -i mac
	tr '\0' x </dev/zero | refused "at most 65536 bytes" perf sched waits -i -
	printf '\027\010Dtracing6\0' >cut.dat
	refused "cut short" perf sched waits -i cut.dat
}

test_forms
test_unknowns
test_android
test_holes
test_refusals
