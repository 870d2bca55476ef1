=== running time is split by who had the CPU
"loop" runs 0-100. A disk's interrupt takes 10-30 and 50-60, a softirq 60-64, and the host 2.
That leaves 100 - 30 - 4 - 2 = 64. The interrupt on the other CPU is not its loss.
>>> loop.rec
thread 10 loop
thread 11 other cpu=1
0   loop runs
0   other runs
30  irq took 20 24\x20nvme0q1
40  irq took 1 25\x20eth0 cpu=1
60  irq took 10 24\x20nvme0q1
64  softirq took 4 BLOCK
80  steal took 2
100 loop sleeps timer
$ json '.threads[] | [.comm, .running_ns, .running_why_ns, .interrupts]'
["loop",100,{"own":64,"irq":30,"softirq":4,"steal":2},[{"name":"[irq 24 nvme0q1]","ns":30},{"name":"[softirq BLOCK]","ns":4}]]
["other",100,{"own":99,"irq":1,"softirq":0,"steal":0},[{"name":"[irq 25 eth0]","ns":1}]]

=== that is a finding, with the interrupt's name
34 of 100, and 30 of those 34 are 88%.
$ json '.findings[] | [.kind, .ns, .comm, .text]'
["irq",34,"loop","loop lost 34 ms, 34% of its running time, to interrupts, 88% of that to [irq 24 nvme0q1]."]
$ perf sched why $in
* loop lost 34 ms, 34% of its running time, to interrupts, 88% of that to [irq 24 nvme0q1].

That running took 100 ms. Most of it, 100%, was loop:10 running, 30% of that lost to [irq 24 nvme0q1].
  100 100%  running  [irq 24 nvme0q1] (30%)

In all: running 100%.
The span from 1.000000 to 1.100000.
$ perf sched why $in -t 10 --folded
loop;running 64000
loop;running;[irq 24 nvme0q1] 30000
loop;running;[softirq BLOCK] 4000
loop;running;[steal] 2000
$ perf sched why $in -t 10 --json | in_ms '.path[].running_why_ns'
{"own":64,"irq":30,"softirq":4,"steal":2}

=== --time cuts an interrupt
From 25 to 62: 5 + 10 of the interrupts, and 2 of the softirq.
$ json '.threads[0].running_why_ns' -t 10 --time 1.025,1.062
{"own":20,"irq":15,"softirq":2,"steal":0}

=== an interrupt within a softirq counts once
The softirq spans 10-17, and has 5 of that. The interrupt is 13-15. Up to 14, that is 3 and 1.
>>> nested.rec
thread 10 a
0  a runs
15 irq took 2 local_timer
17 softirq took 5 NET_RX
20 a sleeps timer
$ json '.threads[0].running_why_ns'
{"own":13,"irq":2,"softirq":5,"steal":0}
$ json '.threads[0].running_why_ns' --time ,1.014
{"own":10,"irq":1,"softirq":3,"steal":0}

=== steal is a finding, and no thread gets more than it ran
"a" runs 0-100 and loses 20 + 20. The tick at 104 tells of 30 more, but "b" has run for only 4.
>>> steal.rec
thread 10 a
thread 11 b
0   a runs
30  steal took 20
70  steal took 20
100 a sleeps timer next=b
104 steal took 30
110 b sleeps timer
$ json '.threads[] | [.comm, .running_why_ns.own, .running_why_ns.steal]' --sort pid
["a",60,40]
["b",6,4]
$ json '.findings[] | [.kind, .ns, .comm, .text]' -t 10
["steal",40,"a","a lost 40 ms, 40% of its running time, to the host, which did not run the virtual CPU."]

=== a softirq that a thread's own call brings on is no finding
As when it sends to the loopback device: 40 of 100.
>>> own.rec
thread 10 a
0   a runs
50  softirq took 40 NET_RX in_call
100 a sleeps timer
$ json '[.findings, .threads[0].running_why_ns.softirq, .threads[0].interrupts]'
[[],40,[{"name":"[softirq NET_RX]","ns":40,"in_call":true}]]

=== samples share only the thread's own time
Of 100 ms, 40 are an interrupt's. Of the other 60, "f" has 2 samples in 3.
>>> sampled.rec
thread 10 a
with clock=10
0   a runs
5   a sampled user=f
15  a sampled user=f
25  a sampled user=g
70  irq took 40 eth0
100 a sleeps timer
$ perf sched why $in -t 10 --folded
a;running;[irq eth0] 40000
a;running;f 40000
a;running;g 20000
$ perf sched waits $in -t 10 --folded --wall
a;running;[irq eth0] 40000
a;running;f 40000
a;running;g 20000
$ perf sched why $in -t 10 --json | in_ms '.path[0].functions[] | [.name, .ns]'
["f",40]
["g",20]

=== an interrupt is named and counted, however many others there are
Twenty take 0.9 ms each, once. Then eth0 takes 0.8 ms 500 times, in turn with the tick's 0.01.
That is 18 + 400 + 5 = 423 of 1,100, or 38%, and eth0 has 95% of it.
>>> many
printf 'thread 10 a\n0 a runs\n'
for t in $(seq 20); do echo "$t irq took 0.9 rare$t"; done
for t in $(seq 22 2 1020); do printf '%s\n' "$t irq took 0.8 eth0" "$((t + 1)) irq took 0.01 tick"; done
echo '1100 a sleeps timer'
$ make-recording <(bash many) many.data
$ in='-i many.data --kallsyms many.data.kallsyms' json '.findings[0].text, .threads[0].interrupts[0]'
"a lost 423 ms, 38% of its running time, to interrupts, 95% of that to [irq eth0]."
{"name":"[irq eth0]","ns":400}

=== a long run keeps all its interrupts
20,000 of 0.1 ms, one each ms: 2 s of 20.001. That is more than are kept at a time.
$ { printf 'thread 10 a\n0 a runs\n'; seq -f '%g irq took 0.1 tick' 20000; echo '20001 a sleeps timer'; } >long.rec
$ make-recording long.rec long.data
$ in='-i long.data --kallsyms long.data.kallsyms' json '.threads[0].running_why_ns'
{"own":18001,"irq":2000,"softirq":0,"steal":0}

=== a real-time thread whose timer an interrupt held up is late, and the busy task is innocent
"rt" sleeps at 1, until 6. An interrupt has the CPU 5-25, and then the timer's own, 25-25.8, which
wakes it at 25.6. It runs at 26: 20 late, 19.6 of that before the wakeup, and 19 (95%) behind eth0.
Of its 0.4 as runnable, 0.2 are the timer's interrupt, and 0.2 nobody's. Kernel prio 19 is 80.
>>> late.rec
thread 10 rt prio=19
thread 11 busy
0    rt runs
1    rt sleeps timer next=busy
25   irq took 20 30\x20eth0
25.6 irq took 0.6 local_timer
25.6 irq wakes rt timer late=19.6
25.8 irq took 0.2 local_timer
26   rt runs
27   rt exits next=busy
$ json '.threads[0] | [.waits.timer.ns, .waits.timer.late_ns, .waits.cpu.holders, .most_late]' -t 10
[24.6,19.6,[{"tid":0,"comm":"[irq local_timer]","ns":0.2}],{"start_ns":6,"ns":20,"timer_ns":19.6,"priority":80,"by":{"tid":0,"comm":"[irq 30 eth0]","ns":19}}]
$ json '.findings[] | [.kind, .ns, .text, .command]' -t 10
["irq",20,"rt, at real-time priority 80, was late by up to 20.0 ms, 95% of that behind [irq 30 eth0]. Its timer fired 19.6 ms late.","perf sched why -i late.data --kallsyms late.data.kallsyms --tid 10 --time 1.006000,1.026000"]
$ perf sched why $in -t 10
rt:10 took 27.0 ms. Most of it, 73%, was rt:10 waiting for a timer that was late, 97% of that behind [irq 30 eth0].
  19.6  73%  late  behind [irq 30 eth0] (97%)
   5.0  19%  timer  do_nanosleep in clock_nanosleep()
   2.0   7%  running
   0.4   1%  runnable  behind [irq local_timer] (50%)

In all: late 73%, timer 19%, running 7%, runnable 1%.
The span from 1.000000 to 1.027000.
$ perf sched why $in -t 10 --json | in_ms '.path[1:3][] | [.state, .late_ns, .priority, .interrupts]'
["blocked",19.6,null,[{"name":"[irq 30 eth0]","ns":19},{"name":"[irq local_timer]","ns":0.6}]]
["runnable",null,80,[{"name":"[irq local_timer]","ns":0.2}]]

=== --time takes only the late part that is within it
Up to 10, the sleep is 9, and 4 of that late.
$ json '.threads[0].waits.timer | [.ns, .late_ns]' -t 10 --time ,1.01
[9,4]
$ perf sched why $in -t 10 --time 1.002,1.01 --folded
rt;late;[irq 30 eth0] 4000
rt;timer;clock_nanosleep;do_nanosleep 4000

=== why explains the worst lateness, and a CPU in an interrupt is not idle
"rt" is woken on time at 10, but the interrupt goes on until 13, and it runs at 13.5. The second
time, it waits for only 1.5.
>>> idle.rec
thread 10 rt prio=49
0    rt runs
1    rt sleeps timer
10   irq wakes rt timer
13   irq took 3.5 local_timer
13.5 rt runs
14   rt sleeps timer
20   irq wakes rt timer
21.5 rt runs
22   rt exits
$ json '.threads[0] | [.runnable_why_ns, .waits.timer.late_ns]'
[{"cpu":3,"throttled":0,"idle_cpu":2},0]
$ perf sched why $in
* rt, at real-time priority 50, was late by up to 3.5 ms, 86% of that behind [irq local_timer].

Those waits took 3.50 ms. Most of it, 100%, was rt:10 waiting for a CPU, 86% of that behind [irq local_timer].
  3.50 100%  runnable  behind [irq local_timer] (86%), CPU idle (14%)

In all: runnable 100%.
The span from 1.010000 to 1.013500.

=== a thread of higher priority is named with that
"low" is woken at 10, and "high" has the CPU until 14. Kernel prio 9 is 90, and 49 is 50.
This takes no record of interrupts.
>>> prio.rec
thread 10 low prio=49
thread 11 high prio=9
0   low runs
1   low sleeps timer
8   irq wakes high timer
8   high runs
10  irq wakes low timer
14  high sleeps timer next=low
15  low sleeps timer
$ json '.findings[] | [.kind, .ns, .text]'
["cpu",4,"low, at real-time priority 50, was late by up to 4.0 ms, 100% of that behind high:11 at priority 90."]
$ perf sched why $in
* low, at real-time priority 50, was late by up to 4.0 ms, 100% of that behind high:11 at priority
  90.

Those waits took 4.00 ms. Most of it, 100%, was low:10 waiting for a CPU held by high:11 at priority 90.
  4.00 100%  runnable  behind high:11 at priority 90

In all: runnable 100%.
The span from 1.010000 to 1.014000.
$ json '.threads[] | select(.comm == "low") | [.most_late.by_priority, .running_why_ns]'
[90,null]

=== a priority that changes without a switch shows in the interrupts
"busy" takes priority 90 at 3, and keeps "rt" waiting 6-10. It gives that up at 15, so it is
innocent of 20-22.
>>> raised.rec
thread 10 rt prio=19
thread 11 busy
0  rt runs
1  rt sleeps timer next=busy
3  busy takes prio=9
6  irq took 0.1 local_timer
6  irq wakes rt timer
10 busy takes prio=120
10 rt runs
11 rt sleeps timer next=busy
12 busy takes prio=9
13 irq took 0.1 local_timer
15 busy takes prio=120
20 irq took 0.1 local_timer
20 irq wakes rt timer
22 rt runs
23 rt exits next=busy
$ json '.threads[0] | [.runnable_why_ns, .waits.cpu.holders[0].ns, .most_late.by_priority]' -t 10
[{"cpu":6,"throttled":0,"idle_cpu":0},4,90]

=== where nothing ran in its way, nobody is blamed
The timer fires 3 late, and the switch takes 1 more.
>>> stall.rec
thread 10 rt prio=19
thread 11 busy
with interrupts
0  rt runs
1  rt sleeps timer next=busy
9  irq wakes rt timer late=3
10 rt runs
11 rt exits next=busy
$ json '.findings[] | [.kind, .ns, .text]'
["timer",4,"rt, at real-time priority 80, was late by up to 4.0 ms. Its timer fired 3.0 ms late. Nothing ran in its way for most of that, so the kernel had interrupts or preemption off, or the CPU itself stalled."]

=== an interrupt's name stays text
>>> odd.rec
thread 10 a
0   a runs
50  irq took 30 x;\x1b[2J"
100 a sleeps timer
$ perf sched why $in --folded
a;running 70000
a;running;[irq x..[2J"] 30000
$ json '.threads[0].interrupts'
[{"name":"[irq x;\u001b[2J\"]","ns":30}]
