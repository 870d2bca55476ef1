=== silence alone is no gap
"trace NAME" turns the script NAME into ftrace's text, in NAME.txt. A line has the time in ms,
the CPU, its thread ("-" is idle), and "wakes THREAD CPU", "moves THREAD FROM TO", or the
state in which it leaves and the next thread. "ms FILE" prints each thread's times.

Here "a" runs for 5 s with no event anywhere, while "c" sleeps from 30 until "b" wakes it.
>>> trace
awk 'BEGIN { split("a b c d migration/0", n); for (i in n) id[n[i]] = 9 + i; id["-"] = 0 }
/^#|^CPU/ { print; next }
{ printf "%s-%d [%03d] d..2. %.6f: ", $3, id[$3], $2, 1 + $1 / 1000 }
$4 == "wakes" { printf "sched_waking: %s:%d [120] CPU:%d\n", $5, id[$5], $6; next }
$4 == "moves" { printf "sched_migrate_task: comm=%s pid=%d prio=120 orig_cpu=%d dest_cpu=%d\n",
		$5, id[$5], $6, $7; next }
$4 == "runs" { print "sched_stat_runtime: "; next }
{ printf "sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%s", $3, id[$3], $4
  printf " ==> next_comm=%s next_pid=%d next_prio=120\n", $5, id[$5] }' "$1" >"$1.txt"
>>> ms
perf sched waits --json -i "$@" 2>err | jq -r '.threads | sort_by(.tid)[] | .comm + " " + (
	{running: .running_ns, runnable: .runnable_ns, blocked: (.blocked_ns | add)} + .unknown_why_ns |
	[to_entries[] | select(.value > 0) | "\(.key)=\(.value / 1e6)"] | join(" "))'
grep ^Warning err | grep -v -e 'stack traces' -e 'kernel symbols' || true
>>> quiet
0 0 - R a
0 1 - R c
30 1 c S b
4990 1 b wakes c 1
5000 0 a S -
5000 1 b R c
$ sh trace quiet && sh ms quiet.txt
a running=5000
b running=4970 edge=30
c running=30 runnable=10 blocked=4960

=== tracing_on was 0: another thread is on a CPU after a silence on all
Nothing is recorded from 20 to 3000, when CPU 1 has "d" in place of "b". "a" may have left
CPU 0 meanwhile, and "c" may have run: it is known to be asleep for 10-20 and 3000-3010.
>>> paused
0 0 - R c
0 1 - R b
10 0 c S a
20 0 a runs
20 1 b runs
3000 0 a runs
3000 1 d runs
3010 0 a wakes c 0
3020 0 a S c
$ sh trace paused && sh ms paused.txt
a running=30 edge=10 missing_switch=2980
b running=20 missing_switch=3000
c running=10 runnable=10 blocked=20 missing_switch=2980
d running=20
Warning: events are missing after 1.020000, with no loss reported. That time is unknown.

=== the same threads are on the CPUs after the pause, but one that was woken is woken again
So "c" has run between 20 and 3000. It waits for 10-20, and from 3010 to 3020.
>>> rewoken
0 0 - R a
10 0 a wakes c 0
20 0 a runs
3000 0 a runs
3010 0 a wakes c 0
3020 0 a S c
$ sh trace rewoken && sh ms rewoken.txt
a running=40 missing_switch=2980
c runnable=20 blocked=20 missing_switch=2980
Warning: events are missing after 1.020000, with no loss reported. That time is unknown.

=== a CPU's buffer is full: a thread is woken twice for it, and it records no switch
CPU 1 ends at 20, with "b" on it. CPU 0 goes on, so "a" is still known to run.
>>> full
0 0 - R a
0 1 - R c
20 1 c S b
100 0 a wakes c 1
200 0 a wakes c 1
500 0 a S -
$ sh trace full && sh ms full.txt
a running=500
b edge=20 missing_switch=480
c running=20 missing_switch=480
Warning: events are missing after 1.020000, with no loss reported. That time is unknown.

=== one wakeup shows nothing: "b" may keep the CPU
$ grep -v '^200 ' full >starved && sh trace starved && sh ms starved.txt
a running=500
b running=480 edge=20
c running=20 runnable=400 blocked=80

=== nor do wakeups after the last switch, since events are disabled one by one
>>> ending
0 0 - R a
0 1 - R c
20 1 c S b
500 0 a S -
501 0 - wakes c 1
505 0 - wakes c 1
510 0 - wakes a 0
$ sh trace ending && sh ms ending.txt | grep -v ^c
a running=500 blocked=10
b running=490 edge=20

=== the gap is known in time, though more events follow than perf looks ahead
"d" sleeps from 10, and the 100,000 events on CPU 0 begin with its wakeup at 300.
$ { sed '$d; 2a 5 0 a R d\n10 0 d S a' full; echo 300 0 a wakes d 0; seq -f '%.3f 0 a runs' 300.001 0.001 400; echo 500 0 a S d; } >long
$ sh trace long && sh ms long.txt | grep ^d
d running=5 blocked=10 edge=5 missing_switch=480

=== a full buffer whose threads are never named again
CPU 1 has 200 events up to 100 ms. At 300 "a" runs with no wakeup, so it was woken from there.
$ { echo 0 0 a S -; seq -f '%.1f 1 b runs' 0.5 0.5 100; echo 100 0 - wakes c 0; echo 100 0 - R c; echo 100 0 c S -; echo 300 0 - R a; echo 310 0 a wakes c 0; echo 400 0 a S c; } >busiest
$ sh trace busiest && sh ms busiest.txt | grep ^b
b running=100 missing_switch=300

=== set_event_pid, or grep: only the chosen thread is known, and nobody is blamed for its wait
In the whole trace "b" and "d" share CPU 1, and "a" waits behind "c" from 100 to 110.
>>> all
0 0 - R a
0 1 - R b
10 0 a S -
20 1 b R d
50 0 - R c
90 1 d R b
100 1 b wakes a 0
110 0 c S a
120 0 a S -
130 0 - R c
200 1 b wakes a 0
210 0 c S a
220 0 a S -
$ sh trace all && grep -w a all.txt >a.txt && sh ms a.txt
a running=30 runnable=20 blocked=170
b not_recorded=220
c not_recorded=220
Warning: the trace has only the switches of some tasks, so what the others did is unknown.
$ perf sched waits -i a.txt -t 10 --json 2>err | jq -c '.threads[].waits | map_values(.by.comm)'
{"other":"b","cpu":null}

=== the chosen thread has a CPU to itself, and its partner never switches
"a" wakes "b" again and again, though "b" seems to run throughout.
>>> alone
0 0 - R a
1 1 b runs
10 0 a wakes b 1
10 0 a S -
100 1 b wakes a 0
100 0 - R a
110 0 a wakes b 1
110 0 a S -
200 1 b wakes a 0
200 0 - R a
210 0 a wakes b 1
210 0 a S -
$ sh trace alone && sh ms alone.txt
a running=30 blocked=180
b not_recorded=210
Warning: the trace has only the switches of some tasks, so what the others did is unknown.

=== trace-cmd record -F: two threads follow each other on a CPU that has no switch
>>> children
0 0 - R a
10 0 a S -
20 1 b wakes a 0
20 0 - R a
30 0 a S -
80 1 c wakes a 0
80 0 - R a
90 0 a S -
$ sh trace children && sh ms children.txt
a running=30 blocked=60
b not_recorded=90
c not_recorded=90
Warning: the trace has only the switches of some tasks, so what the others did is unknown.

=== tracing_cpumask: a busy thread is moved to a CPU that has no records
"a" runs for 0-100 and 600-700, and is away in between. "b" only ever waits for CPU 0.
>>> mask
0 0 b R a
100 0 a R migration/0
100 0 migration/0 moves a 0 1
100 0 migration/0 S b
600 0 b R a
700 0 a R b
$ sh trace mask && sh ms mask.txt | grep -v -e ^mig -e wakeups
a running=200 not_recorded=500
b running=500 runnable=200
Warning: only some CPUs were recorded, so what threads did off them is unknown, and a

=== the same without sched_migrate_task, where the header counts the CPUs
$ sed '/moves/d; 1i # entries-in-buffer/entries-written: 5/5   #P:2' mask >unmoved
$ sh trace unmoved && sh ms unmoved.txt | grep ^a
a running=200 not_recorded=500

=== a CPU without records that nothing points to was idle
$ sed '1i # entries-in-buffer/entries-written: 6/6   #P:4' quiet >spare && sh trace spare && sh ms spare.txt | grep -v ^[ab]
c running=30 runnable=10 blocked=4960
Warning: only 2 of 4 CPUs have records. Nothing shows that the others were used, so

=== --overwrite: a thread with no wakeup has not waited for a CPU that was idle
CPU 1 begins at 85. "a" gets the idle CPU 0 at 1000, so its wakeup is missing, and came late.
"c" gets the busy CPU 1 at 200, and has been waiting at least since 85.
>>> wrapped.rec
thread 10 a
thread 11 b cpu=1
thread 12 c cpu=1
with overwrite
0    a runs
10   a sleeps
20   b runs unseen
85   b renames b
85   irq wakes b cpu=1
200  b sleeps next=c
1000 a runs
1010 a sleeps
$ sh ms wrapped.data | grep '^[ac]'
a running=20 lost_events=990
c running=810 runnable=115 lost_events=85

=== a sleep is followed between 256 losses, so that the cost is not threads times losses
"a" sleeps from 0. Each second from 2 to 600 begins with a loss of 100 ms, and CPU 0 idles for
the rest. Known are the first 2 s, 256 stretches of 900 ms, and the last 900 ms.
$ { echo 0 0 a S -; for s in $(seq 2 600); do echo "${s}000 0 - runs"; echo 'CPU:0 [LOST 1 EVENTS]'; echo "${s}100 0 - runs"; done; echo 601000 0 - wakes a 0; } >losses
$ sh trace losses && sh ms losses.txt
a blocked=233300 lost_events=367700
Warning: 599 events were lost.

=== a recording says that it was limited to a cgroup, though it has no command line
"a" is seen to leave at 10 and 40, but not to come back in between.
>>> cgroup.rec
thread 10 a
thread 11 other
with only=web
10 a sleeps timer next=other
30 a runs unseen
40 a sleeps timer next=other
$ perf sched waits $in 2>&1 | grep -A1 'some cgroups'
Warning: only some cgroups were recorded, so when their tasks got a CPU is unknown.
         Record all tasks, with -a and without -G.
$ perf sched latency -i cgroup.data 2>&1 | grep -c 'without -G'
1
