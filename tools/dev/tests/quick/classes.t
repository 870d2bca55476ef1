=== a deadline thread past its runtime is throttled
It runs for 20 ms in each 100, and is passed over for 2 x 80.
>>> why
#!/bin/bash
make-recording s d
perf sched waits -i d --kallsyms d.kallsyms -t 10 --json 2>/dev/null | jq -c '
	(.threads[] | [(.runnable_why_ns | map_values(. / 1e6)), .throttled_by, [.waits.cpu.holders[].comm]]),
	.findings[].text'
>>> s
thread 10 dl prio=-1
thread 11 other
0   dl runs
20  dl sleeps state=R
100 dl runs
120 other runs
200 dl runs
220 dl sleeps timer
$ chmod +x why; ./why
[{"cpu":0,"throttled":160,"idle_cpu":0},"SCHED_DEADLINE",[]]
"dl was throttled for 160 ms of 220 by the end of its SCHED_DEADLINE runtime."

=== so is a real-time one that gives way to an ordinary task
Only a kernel's version can tell which limit that was.
>>> t.txt
<idle>-0 [000] d..2. 1.000000: sched_switch: swapper/0:0 [120] R ==> rt:10 [89]
rt-10 [000] d..2. 1.950000: sched_switch: rt:10 [89] R ==> busy:11 [120]
busy-11 [000] d..2. 1.960000: sched_waking: x:12 [120] CPU:000
busy-11 [000] d..2. 2.000000: sched_switch: busy:11 [120] R ==> rt:10 [89]
$ perf sched why -i t.txt -t 10 --longest 2>/dev/null | head -n 2
The longest wait of rt:10 took 50.0 ms. Most of it, 100%, was rt:10 throttled by rt_limit.
  50.0 100%  throttled  rt_limit

=== the fair server leaves no CPU idle, so that is sched_rt_runtime_us
>>> s
thread 10 rt prio=89
0    rt runs
950  rt sleeps state=R
1000 rt runs
$ ./why
[{"cpu":0,"throttled":50,"idle_cpu":0},"sched_rt_runtime_us",[]]
"rt was throttled for 50 ms of 1000 by the sysctl kernel.sched_rt_runtime_us."

=== a real-time thread that is late is not behind an ordinary task
Woken at 10 ms, it gets the CPU at 30. Later it waits for 40 ms behind one that outranks it.
>>> s
thread 10 rt prio=89
thread 11 busy
thread 12 higher prio=49
0  busy runs
10 irq wakes rt timer
30 rt runs
35 higher runs
75 higher sleeps timer next=rt
80 rt sleeps timer next=busy
$ ./why | head -n 1
[{"cpu":60,"throttled":0,"idle_cpu":0},null,["higher"]]
$ perf sched why -i d --kallsyms d.kallsyms -t 10 --folded | grep runnable
rt;runnable 20000
rt;runnable;higher 40000

=== a throttle is not forgotten, however many others follow within the wait
The first takes 1,000 ms. Then another cgroup is throttled 5,000 times, in 500 ms.
>>> many
printf '%s\n' 'thread 10 a cgroup=/a' 'thread 11 hog' 'thread 12 b cgroup=/b' '0 a runs' '1 /a throttled' '1 hog runs' '1001 /a unthrottled'
awk 'BEGIN { for (t = 10010; t < 15010; t++) printf "%.2f /b throttled\n%.2f /b unthrottled\n", t / 10, t / 10 + 0.05 }'
echo '1501 a runs'
$ bash many >s; ./why | head -n 1
[{"cpu":500,"throttled":1000,"idle_cpu":0},"/a",["hog"]]

=== nor are those who outrank a thread, however often they take turns
"low" waits for 1,000 ms, in which "h1" has 0.06 and "h2" 0.04 of each 0.1. Of so many
turns, the oldest few percent go to nobody.
>>> many
printf '%s\n' 'thread 10 low prio=49' 'thread 11 h1 prio=9' 'thread 12 h2 prio=8' '0 low runs' '1 h1 runs'
awk 'BEGIN { for (t = 10; t < 10010; t++)
	printf "%.2f irq wakes h2\n%.2f h2 runs\n%.2f h2 sleeps timer next=h1\n", t / 10 + 0.05, t / 10 + 0.06, t / 10 + 0.1 }'
printf '%s\n' '1001 h1 sleeps timer next=low' '1002 low sleeps timer'
$ make-recording <(bash many) many.data
$ in='-i many.data --kallsyms many.data.kallsyms' json '[.threads[0].waits.cpu.holders[] | .comm, (.ns / 50 | round * 50)]' -t 10
["h1",600,"h2",400]
