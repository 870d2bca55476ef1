=== edge: before a thread's first event
"b" is first seen when it gets the CPU at 30, and may have been asleep or runnable before.
>>> edge.rec
thread 10 a
thread 11 b
0  a runs
30 a sleeps pipe next=b
50 b sleeps
$ states -t 11
["b",20,0,{},{"edge":30}]
$ table -t 11
1 thread on 1 CPU for 50.00 ms, from 1.000000 to 1.050000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
b                   11    20.0        -       -    30.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              20.0   40.0%
blocked                 -    0.0%
unknown              30.0   60.0%  before a thread's first event, or after its last

=== missing_wakeup: a sleeper gets the CPU, and nothing says when it was woken
"a" runs 0-10 and 40-50. The 30 between were blocked and then runnable.
>>> wakeup.rec
thread 10 a
0  a runs
10 a sleeps pipe
25 irq wakes a unseen
40 a runs
50 a sleeps
$ states
["a",20,0,{},{"missing_wakeup":30}]
$ table
1 thread on 1 CPU for 50.00 ms, from 1.000000 to 1.050000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    20.0        -       -    30.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              20.0   40.0%
blocked                 -    0.0%
unknown              30.0   60.0%  blocked or runnable: no wakeup was recorded

=== missing_wakeup: wakeups were not recorded, but a preemption needs none
"a" runs 0-10, 40-50 and 55-60. Only its sleep, 10-40, is unknown.
>>> no-wakeups.rec
without wakeups
thread 10 a
thread 11 b
0  a runs
10 a sleeps pipe next=b
25 b wakes a pipe
40 a runs
50 b runs
55 a runs
60 a sleeps
$ states -t 10
Warning: no wakeups were recorded, so it is unknown when each sleep ended.
         Record sched:sched_waking too, as 'perf sched record' does.
["a",25,5,{},{"missing_wakeup":30}]

=== missing_switch: the switch from one thread to another is not there
"a" is last seen on the CPU at 10, and "b" first at 40, so either may have had those 30 ms.
"a" runs 0-10 and 60-70, and is woken at 50, so nothing is known of it for 40.
"b" is woken at 0 and got the CPU at some time before 40. It runs until 60, and then sleeps.
>>> switch.rec
thread 10 a
thread 11 b
thread 12 c
0  a runs
0  a wakes b pipe
10 a wakes c pipe
20 a sleeps pipe next=b unseen
40 b wakes c pipe
50 b wakes a pipe
60 b sleeps pipe next=a
70 a sleeps
$ states -t 10,11
Warning: 1 switches do not follow from the one before, so the time around them
         is unknown. Record with -a and without a filter, as 'perf sched record' does.
["a",20,10,{},{"missing_switch":40}]
["b",20,0,{"pipe":10},{"missing_switch":40}]
$ table -t 10
Warning: 1 switches do not follow from the one before, so the time around them
         is unknown. Record with -a and without a filter, as 'perf sched record' does.
1 thread on 1 CPU for 70.00 ms, from 1.000000 to 1.070000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    20.0     10.0       -    40.0 cpu        20%    10.0 b:11 100%

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              20.0   28.6%
runnable             10.0   14.3%        1           1     10.0 a:10
blocked                 -    0.0%
unknown              40.0   57.1%  a context switch is missing from the recording

=== lost_events: between a CPU's events around the loss
The CPU's last event before the loss is at 10, and its next at 60. "a" runs before and after.
>>> lost.rec
thread 10 a
thread 11 b
0  a runs
10 a wakes b pipe
60 lost 7
60 a wakes b pipe
80 a sleeps
$ states -t 10
Warning: 7 events were lost.
         The time around them is unknown. Record with larger buffers (-m).
["a",30,0,{},{"lost_events":50}]
$ json .lost_events
Warning: 7 events were lost.
         The time around them is unknown. Record with larger buffers (-m).
7
$ table -t 10
Warning: 7 events were lost.
         The time around them is unknown. Record with larger buffers (-m).
1 thread on 1 CPU for 80.00 ms, from 1.000000 to 1.080000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    30.0        -       -    50.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              30.0   37.5%
blocked                 -    0.0%
unknown              50.0   62.5%  events were lost

=== not_recorded: a thread goes to a CPU that was not recorded
"a" runs 0-10 and 70-80 on CPU 0. It is woken and moved away at 20, and comes back runnable
at 70. It slept 10-20 for all that anyone saw.
>>> some.rec
cpus 2 recorded=1
thread 10 a
0  a runs
10 a sleeps timer
20 irq wakes a timer
20 a moves cpu=1
25 a runs
60 a sleeps timer
70 irq wakes a timer
70 a moves cpu=0
70 a runs
80 a sleeps
$ states
Warning: only some CPUs were recorded, so what threads did off them is unknown, and a
         wait may include runs there. Record all of them, with -a, unless the tasks are pinned.
["a",20,0,{"timer":10},{"not_recorded":50}]
$ table
Warning: only some CPUs were recorded, so what threads did off them is unknown, and a
         wait may include runs there. Record all of them, with -a, unless the tasks are pinned.
1 thread on 1 CPU for 80.00 ms, from 1.000000 to 1.080000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    20.0        -    10.0    50.0 timer      17%    10.0 [timer irq]

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              20.0   25.0%
blocked              10.0   12.5%
  timer              10.0   12.5%        1           1     10.0 a:10
unknown              50.0   62.5%  only some tasks or CPUs were recorded

=== a buffer that overwrites has lost what came before its first event
CPU 1 has nothing before 40, so the sleep of "a" from 10 may have been ended there.
Its wakeup shows that it was asleep 40-50. It runs 0-10 and 50-60.
>>> overwrite.rec
with overwrite
thread 10 a
thread 11 b cpu=1
0  a runs
10 a sleeps pipe
40 b runs
50 b wakes a pipe
50 a runs
60 a sleeps
$ states -t 10
Warning: older events may have been overwritten, so much before 1.040000 is unknown.
         Record with larger buffers to see further back.
["a",20,0,{"pipe":10},{"lost_events":30}]
