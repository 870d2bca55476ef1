=== one holder
"a" waits 10-50. "hog" has the CPU for 30 of that, 75%, and "cron" for 10.
>>> one.rec
thread 10 a
thread 11 hog cgroup=/batch
thread 12 cron
0  a runs
10 hog runs
40 hog sleeps timer next=cron
50 cron sleeps timer next=a
60 a sleeps
$ json '.threads[] | .runnable_why_ns, .waits.cpu' -t 10
{"cpu":40,"throttled":0,"idle_cpu":0}
{"ns":40,"count":1,"longest_ns":40,"longest_start_ns":10,"p50_ns":40,"p99_ns":40,"by":{"tid":11,"comm":"hog","ns":30,"cgroup":"/batch","cgroup_id":2},"holders":[{"tid":11,"comm":"hog","ns":30,"cgroup":"/batch","cgroup_id":2},{"tid":12,"comm":"cron","ns":10,"cgroup":"/","cgroup_id":1}]}
$ table -t 10
1 thread on 1 CPU for 60.00 ms, from 1.000000 to 1.060000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    20.0     40.0       -       - cpu       100%    40.0 hog:11 75%

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              20.0   33.3%
runnable             40.0   66.7%        1           1     40.0 a:10
blocked                 -    0.0%

=== a quarter is enough if it is twice as much as any other
"a" waits 0-100. "big" has 40, and three others 20 each.
>>> quarter.rec
thread 10 a
thread 11 big
thread 12 x
thread 13 y
thread 14 z
0   a runs
0   big runs
40  x runs
60  y runs
80  z runs
100 a runs
100 a sleeps
$ json '.threads[].waits.cpu.by' -t 10
{"tid":11,"comm":"big","ns":40,"cgroup":"/","cgroup_id":1}

=== nobody stands out
As before, but "big" has 39, which is less than twice the 21 of "x". "z" has under a tenth.
>>> nobody.rec
thread 10 a
thread 11 big
thread 12 x
thread 13 y
thread 14 w
thread 15 z
0   a runs
0   big runs
39  x runs
60  y runs
78  w runs
95  z runs
100 a runs
100 a sleeps
$ json '.threads[].waits.cpu | .by, [.holders[] | .comm, .ns]' -t 10
null
["big",39,"x",21,"y",18,"w",17]
$ table -t 10
1 thread on 1 CPU for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10       -    100.0       -       - cpu       100%   100.0 (several)

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running                 -    0.0%
runnable            100.0  100.0%        1           1    100.0 a:10
blocked                 -    0.0%

=== the threads of one name
Three named "job" have 25 each of 100, and so 75%. "cron" has the rest.
>>> name.rec
thread 10 a
thread 21 job cgroup=/batch
thread 22 job cgroup=/batch
thread 23 job cgroup=/batch
thread 30 cron
0   a runs
0   21 runs
25  22 runs
50  23 runs
75  cron runs
100 a runs
100 a sleeps
$ json '.threads[].waits.cpu.by' -t 10
{"tid":-1,"comm":"job","ns":75,"threads":3,"cgroup":"/batch","cgroup_id":2}
$ table -t 10
1 thread on 1 CPU for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10       -    100.0       -       - cpu       100%   100.0 3 job 75%

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running                 -    0.0%
runnable            100.0  100.0%        1           1    100.0 a:10
blocked                 -    0.0%

=== the threads of one cgroup
The same, with three names.
>>> cgroup.rec
thread 10 a
thread 21 cc cgroup=/build
thread 22 as cgroup=/build
thread 23 ld cgroup=/build
thread 30 cron
0   a runs
0   cc runs
25  as runs
50  ld runs
75  cron runs
100 a runs
100 a sleeps
$ json '.threads[].waits.cpu.by' -t 10
{"tid":-1,"comm":"[several]","ns":75,"threads":3,"cgroup":"/build","cgroup_id":2}
$ table -t 10
1 thread on 1 CPU for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10       -    100.0       -       - cpu       100%   100.0 cgroup /build 75%

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running                 -    0.0%
runnable            100.0  100.0%        1           1    100.0 a:10
blocked                 -    0.0%

=== across a migration
"a" waits 10-20 behind "near" and 20-50 behind "far". "near" runs on, but no longer in its way.
>>> moved.rec
thread 10 a
thread 11 near
thread 12 far cpu=1
0  a runs
0  far runs
10 near runs
20 a moves cpu=1
50 a runs
60 a sleeps
60 near sleeps
$ json '.threads[].waits.cpu | .ns, .count, [.holders[] | .comm, .ns]' -t 10
40
1
["far",30,"near",10]
$ table -t 10
1 thread on 2 CPUs for 60.00 ms, from 1.000000 to 1.060000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    20.0     40.0       -       - cpu       100%    40.0 far:12 75%

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              20.0   33.3%
runnable             40.0   66.7%        1           1     40.0 a:10
blocked                 -    0.0%

=== an idle CPU
"a" is woken at 10, waits 4 for "b" to leave, and 16 more while the CPU is idle.
>>> idle.rec
thread 10 a
thread 11 b
0  a sleeps pipe next=b
10 b wakes a pipe
14 b sleeps pipe
30 a runs
40 a sleeps
$ json '.threads[] | .runnable_why_ns, [.waits.cpu.holders[] | .comm, .ns]' -t 10
{"cpu":4,"throttled":0,"idle_cpu":16}
["b",4]
$ table -t 10
1 thread on 1 CPU for 40.00 ms, from 1.000000 to 1.040000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    10.0     20.0    10.0       - idle_cpu   53%    16.0
                                                        pipe       33%    10.0 b:11
                                                        cpu        13%     4.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              10.0   25.0%
runnable             20.0   50.0%        1           1     20.0 a:10
  idle_cpu           16.0   40.0%  its CPU was idle: mostly the time to wake it up
blocked              10.0   25.0%
  pipe               10.0   25.0%        1           1     10.0 a:10

=== throttled: whoever has the CPU meanwhile is innocent
"a" waits 10-80: 60 for its quota, and then 10 behind "decoy".
>>> quota.rec
thread 10 a cgroup=/web
thread 11 decoy
0  a runs
10 /web throttled
10 decoy runs
70 /web unthrottled
80 a runs
90 a sleeps
$ json '.threads[] | .runnable_why_ns, .throttled_by, .throttled_by_id, [.waits.cpu.holders[] | .comm, .ns]' -t 10
{"cpu":10,"throttled":60,"idle_cpu":0}
"/web"
2
["decoy",10]
$ table -t 10
1 thread on 1 CPU for 90.00 ms, from 1.000000 to 1.090000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    20.0     70.0       -       - throttled  86%    60.0 /web
                                                        cpu        14%    10.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              20.0   22.2%
runnable             70.0   77.8%        1           1     70.0 a:10
  throttled          60.0   66.7%  a CPU quota had run out
blocked                 -    0.0%

=== a quota holds only its own cgroup, on its own CPU, while the thread is runnable
/web is throttled on CPU 0 from 10 to 70. "sleeper" is woken only at 50, so it loses 20.
"elsewhere" waits on CPU 1 and "webby" is in /webby. "urgent" is real-time. Each waits 10-70.
>>> others.rec
thread 10 sleeper cgroup=/web
thread 11 elsewhere cgroup=/web cpu=1
thread 12 webby cgroup=/webby
thread 13 urgent cgroup=/web prio=50
thread 20 hog0 prio=10
thread 21 hog1 cpu=1
0  sleeper sleeps timer next=webby
0  elsewhere runs
10 /web throttled
10 urgent runs
10 hog0 runs
10 hog1 runs
50 irq wakes sleeper timer
70 /web unthrottled
70 elsewhere runs
70 hog0 sleeps next=urgent
70 urgent sleeps next=webby
70 webby sleeps next=sleeper
$ json '.threads | sort_by(.tid)[] | [.comm, .runnable_why_ns]' -t 10,11,12,13
["sleeper",{"cpu":0,"throttled":20,"idle_cpu":0}]
["elsewhere",{"cpu":60,"throttled":0,"idle_cpu":0}]
["webby",{"cpu":60,"throttled":0,"idle_cpu":0}]
["urgent",{"cpu":60,"throttled":0,"idle_cpu":0}]

=== nested quotas: time is counted once, and the one that held it longest is named
/pod/app is throttled 10-30 and /pod 20-90, so "a" is from 10 to 90. Its sibling "b" is only
from 20. Before that, it waits 10 behind "a", and 10 on an idle CPU.
>>> nested.rec
thread 10 a cgroup=/pod/app
thread 11 b cgroup=/pod/side
0  b runs
0  a runs
10 /pod/app throttled
10 a sleeps state=R
20 /pod throttled
30 /pod/app unthrottled
90 /pod unthrottled
90 a runs
90 a sleeps next=b
$ json '.threads | sort_by(.tid)[] | [.comm, .runnable_why_ns, .throttled_by]'
["a",{"cpu":0,"throttled":80,"idle_cpu":0},"/pod"]
["b",{"cpu":10,"throttled":70,"idle_cpu":10},"/pod"]
$ table --sort pid
2 threads on 1 CPU for 90.00 ms, from 1.000000 to 1.090000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    10.0     80.0       -       - throttled 100%    80.0 /pod
b                   11       -     90.0       -       - throttled  78%    70.0 /pod
                                                        cpu        11%    10.0
                                                        idle_cpu   11%    10.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              10.0    5.6%
runnable            170.0   94.4%        2           2     90.0 b:11
  throttled         150.0   83.3%  a CPU quota had run out
blocked                 -    0.0%

=== a throttle that began before the recording
Only its end shows, at 50. "a" has been runnable since 0.
>>> before.rec
thread 10 a cgroup=/web
thread 11 b
0  a runs
0  b runs
50 /web unthrottled
50 a runs
50 a sleeps
$ json '.threads[] | .runnable_why_ns' -t 10
{"cpu":0,"throttled":50,"idle_cpu":0}

=== where quotas were not recorded, the wait is for whoever had the CPU
The same 10-80 as above.
>>> unseen.rec
without quotas
thread 10 a cgroup=/web
thread 11 decoy
0  a runs
10 /web throttled
10 decoy runs
70 /web unthrottled
80 a runs
80 a sleeps
$ json '.threads[] | .runnable_why_ns, .waits.cpu.by.comm' -t 10
{"cpu":70,"throttled":0,"idle_cpu":0}
"decoy"

=== one wait across many throttles is split at each, in every view
"a" waits 10-210. In each 10 ms of that, its quota is out for the first 7, and "hog" has the
CPU for all. So 20 throttles take 140 and "hog" gets 60, in 40 parts. Of 15-42, the throttles
have 2 + 7 + 7 + 2, in 7 parts.
>>> many
printf '%s\n' 'thread 10 a cgroup=/a' 'thread 11 hog' '0 a runs' '10 /a throttled' '10 hog runs' '17 /a unthrottled'
for t in $(seq 20 10 200); do printf '%s\n' "$t /a throttled" "$((t + 7)) /a unthrottled"; done
printf '%s\n' '210 a runs' '220 a sleeps timer'
>>> parts
perf sched why -i many.data --kallsyms many.data.kallsyms -t 10 --json "$@" |
	jq -c '[.path[] | select(.state == "runnable")] |
	       [length, (map(.runnable_why_ns.throttled), map(.holders[].ns) | add / 1e6)]'
$ make-recording <(bash many) many.data
$ bash parts; bash parts --time 1.015,1.042
[40,140,60]
[7,18,9]
$ perf sched why -i many.data --kallsyms many.data.kallsyms --folded
a;throttled;/a 140000
$ perf sched timeline -i many.data --kallsyms many.data.kallsyms -t 10 --format json -o - | jq -c '[.traceEvents[] | select(.tid == 10 and .ph == "X")] | group_by(.name)[] | [.[0].name, length, (map(.dur) | add / 1e3)]'
["runnable",20,60]
["running",2,20]
["throttled",20,140]
