=== the changes, the largest first
Both last 100 ms, and the ids differ. Before, "db" runs 80 and waits once, 20, for the disk.
After, it runs 30 and waits twice, 30 + 40. Its "log" runs 10 and then 25, and sleeps the rest.
>>> before.rec
thread 10 db cgroup=/db command
thread 11 log pid=10 cgroup=/db cpu=1
0   db runs
0   log runs
10  db sleeps disk
10  log sleeps pipe
30  irq wakes db disk
30  db runs
100 db exits
>>> after.rec
thread 50 db cgroup=/db command
thread 51 log pid=50 cgroup=/db cpu=1
0   db runs
0   log runs
10  db sleeps disk
25  log sleeps pipe
40  irq wakes db disk
40  db runs
50  db sleeps disk
90  irq wakes db disk
90  db runs
100 db exits
$ perf sched diff --kallsyms after.data.kallsyms before.data after.data
Before: 2 threads for 100.00 ms, in before.data
After:  2 threads for 100.00 ms, in after.data
Times are in ms, added up over threads.

Cause                                Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
disk                                   20.0     70.0     +50.0       1       2   20.00 ms   35.00 ms
running                                90.0     55.0     -35.0
pipe                                   90.0     75.0     -15.0       1       1   90.00 ms   75.00 ms

Threads                  Cause       Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
db                       running       80.0     30.0     -50.0
db                       disk          20.0     70.0     +50.0       1       2   20.00 ms   35.00 ms
log (db)                 pipe          90.0     75.0     -15.0       1       1   90.00 ms   75.00 ms
log (db)                 running       10.0     25.0     +15.0

Single waits                    p50      after        p99      after
----------------------------------------------------------------------------------------------------
disk                       20.00 ms   29.88 ms   20.00 ms   40.00 ms
pipe                       90.00 ms   75.00 ms   90.00 ms   75.00 ms
$ perf sched diff --kallsyms after.data.kallsyms before.data after.data --json
{"version": 1, "scaled": false, "set_aside": 0,
 "before": {"start_ns": 1000000000, "end_ns": 1100000000, "threads": 2, "lost_events": 0, "file": "before.data"},
 "after": {"start_ns": 1000000000, "end_ns": 1100000000, "threads": 2, "lost_events": 0, "file": "after.data"},
 "causes": [
  {"cause": "disk", "before_ns": 20000000, "before_count": 1, "before_p50_ns": 20000000, "before_p99_ns": 20000000, "after_ns": 70000000, "after_count": 2, "after_p50_ns": 29884416, "after_p99_ns": 40000000, "change_ns": 50000000, "follows_length": false},
  {"cause": "running", "before_ns": 90000000, "before_count": 0, "after_ns": 55000000, "after_count": 0, "change_ns": -35000000, "follows_length": false},
  {"cause": "pipe", "before_ns": 90000000, "before_count": 1, "before_p50_ns": 90000000, "before_p99_ns": 90000000, "after_ns": 75000000, "after_count": 1, "after_p50_ns": 75000000, "after_p99_ns": 75000000, "change_ns": -15000000, "follows_length": false}
 ],
 "changes": [
  {"cause": "running", "name": "db", "before_ns": 80000000, "before_count": 0, "before_threads": 1, "after_ns": 30000000, "after_count": 0, "after_threads": 1, "change_ns": -50000000, "follows_length": false},
  {"cause": "disk", "name": "db", "before_ns": 20000000, "before_count": 1, "before_threads": 1, "before_p50_ns": 20000000, "before_p99_ns": 20000000, "after_ns": 70000000, "after_count": 2, "after_threads": 1, "after_p50_ns": 29884416, "after_p99_ns": 40000000, "change_ns": 50000000, "follows_length": false},
  {"cause": "pipe", "name": "log", "process": "db", "before_ns": 90000000, "before_count": 1, "before_threads": 1, "before_p50_ns": 90000000, "before_p99_ns": 90000000, "after_ns": 75000000, "after_count": 1, "after_threads": 1, "after_p50_ns": 75000000, "after_p99_ns": 75000000, "change_ns": -15000000, "follows_length": false},
  {"cause": "running", "name": "log", "process": "db", "before_ns": 10000000, "before_count": 0, "before_threads": 1, "after_ns": 25000000, "after_count": 0, "after_threads": 1, "change_ns": 15000000, "follows_length": false}
 ]}

=== by process and by cgroup
The two threads together ran 90 and then 55.
$ perf sched diff --kallsyms after.data.kallsyms before.data after.data --by process
Before: 2 threads for 100.00 ms, in before.data
After:  2 threads for 100.00 ms, in after.data
Times are in ms, added up over threads.

Cause                                Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
disk                                   20.0     70.0     +50.0       1       2   20.00 ms   35.00 ms
running                                90.0     55.0     -35.0
pipe                                   90.0     75.0     -15.0       1       1   90.00 ms   75.00 ms

Processes                Cause       Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
db                       disk          20.0     70.0     +50.0       1       2   20.00 ms   35.00 ms
db                       running       90.0     55.0     -35.0
db                       pipe          90.0     75.0     -15.0       1       1   90.00 ms   75.00 ms

Single waits                    p50      after        p99      after
----------------------------------------------------------------------------------------------------
disk                       20.00 ms   29.88 ms   20.00 ms   40.00 ms
pipe                       90.00 ms   75.00 ms   90.00 ms   75.00 ms
$ perf sched diff --kallsyms after.data.kallsyms before.data after.data --by cgroup --json | in_ms '.changes[] | [.name, .cause, .before_ns, .after_ns]'
["/db","disk",20,70]
["/db","running",90,55]
["/db","pipe",90,75]

=== selectors and --time apply to both
In the first half, "db" waits 20 and then 30 for the disk.
$ perf sched diff --kallsyms after.data.kallsyms before.data after.data -c db --time ,50% --json | in_ms '.causes | sort_by(.cause)[] | [.cause, .before_ns, .after_ns]'
["disk",20,30]
["running",30,20]

=== without files, perf.data.old is before perf.data
$ cp before.data perf.data.old; cp after.data perf.data; perf sched diff --kallsyms after.data.kallsyms --json | in_ms '.causes[] | select(.cause == "disk") | .change_ns'
50

=== a steady load in a longer recording is marked, and --scale takes the length out
"poller" runs 10 in every 50, for 100 ms and then for 200. "reader" waits for the disk for 10 in
the first and 80 in the second, which scales to 40. It runs the rest: 90, and 120 or 60. Without
--all, the three marked changes are set aside.
>>> short.rec
thread 10 poller
thread 11 reader cpu=1
0   poller runs
0   reader sleeps disk
10  poller sleeps timer
10  irq wakes reader disk
10  reader runs
50  irq wakes poller timer
50  poller runs
60  poller sleeps timer
100 reader exits
>>> long.rec
thread 10 poller
thread 11 reader cpu=1
0   poller runs
0   reader sleeps disk
10  poller sleeps timer
50  irq wakes poller timer
50  poller runs
60  poller sleeps timer
80  irq wakes reader disk
80  reader runs
100 irq wakes poller timer
100 poller runs
110 poller sleeps timer
150 irq wakes poller timer
150 poller runs
160 poller sleeps timer
200 reader exits
$ perf sched diff --kallsyms long.data.kallsyms short.data long.data --all
Before: 2 threads for 100.00 ms, in short.data
After:  2 threads for 200.00 ms, in long.data
Times are in ms, added up over threads.

Cause                                Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
timer                                  80.0    160.0     +80.0~      2       4   40.00 ms   40.00 ms
disk                                   10.0     80.0     +70.0       1       1   10.00 ms   80.00 ms
running                               110.0    160.0     +50.0~

Threads                  Cause       Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
poller                   timer         80.0    160.0     +80.0~      2       4   40.00 ms   40.00 ms
reader                   disk          10.0     80.0     +70.0       1       1   10.00 ms   80.00 ms
reader                   running       90.0    120.0     +30.0~
poller                   running       20.0     40.0     +20.0~

Single waits                    p50      after        p99      after
----------------------------------------------------------------------------------------------------
timer                      40.00 ms   40.00 ms   40.00 ms   40.00 ms
disk                       10.00 ms   80.00 ms   10.00 ms   80.00 ms

~ The lengths of the recordings would explain this change: it need be no gain, and no loss.
If both recordings are samples of a steady load, compare them with --scale.
$ perf sched diff --kallsyms long.data.kallsyms short.data long.data --all --scale
Before: 2 threads for 100.00 ms, in short.data
After:  2 threads for 200.00 ms, in long.data
Times are in ms, added up over threads, and scaled to the length of the first recording.

Cause                                Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
running                               110.0     80.0     -30.0
disk                                   10.0     40.0     +30.0       1       1   10.00 ms   40.00 ms
timer                                  80.0     80.0      +0.0       2       2   40.00 ms   40.00 ms

Threads                  Cause       Before    After    Change   Waits   after  Mean wait      after
----------------------------------------------------------------------------------------------------
reader                   running       90.0     60.0     -30.0
reader                   disk          10.0     40.0     +30.0       1       1   10.00 ms   40.00 ms
poller                   timer         80.0     80.0      +0.0       2       2   40.00 ms   40.00 ms
poller                   running       20.0     20.0      +0.0

Single waits                    p50      after        p99      after
----------------------------------------------------------------------------------------------------
disk                       10.00 ms   80.00 ms   10.00 ms   80.00 ms
timer                      40.00 ms   40.00 ms   40.00 ms   40.00 ms
$ perf sched diff --kallsyms long.data.kallsyms short.data long.data --json | in_ms '.set_aside, (.changes[] | [.name, .cause, .change_ns])'
3
["reader","disk",70]

=== each reason for not getting a CPU has its own waits and mean
"a" waits for the CPU from 10 to 14, behind "b", and from 20 to 50, of which it is throttled
from 22 on. So it has two waits behind "b", of 4 and 2, and one throttled, of 28. Before, it
has only the first.
>>> free.rec
thread 10 a cgroup=/q command
thread 20 b
0  a runs
10 b runs
14 a runs
60 a exits
>>> limited.rec
thread 10 a cgroup=/q command
thread 20 b
0  a runs
10 b runs
14 a runs
20 b runs
22 /q throttled
50 /q unthrottled
50 a runs
60 a exits
$ perf sched diff --kallsyms limited.data.kallsyms -c a free.data limited.data 2>err | sed '/^Threads/,$d' | grep '^cpu\|^throttled'
throttled                               0.0     28.0     +28.0       0       1          -   28.00 ms
cpu                                     4.0      6.0      +2.0       1       2    4.00 ms    3.00 ms

=== perf's own sleeps are no change
Both last 100 ms. "perf" and "cron" each sleep ten times, for 8 ms before and for 2 ms after.
>>> naps
printf 'thread 10 perf\nthread 20 cron cpu=1\n0 perf runs\n0 cron runs\n'
for at in 0 10 20 30 40 50 60 70 80 90; do
	printf '%s %s sleeps timer\n' $at perf $at cron
	for name in perf cron; do
		printf '%s irq wakes %s timer\n%s %s runs\n' $((at + $1)) $name $((at + $1)) $name
	done
done
echo '100 perf exits'
>>> timers.jq
[.changes[] | select(.cause == "timer") | [.name, .change_ns / 1e6]] | sort
$ for ms in 8 2; do sh naps $ms >script && make-recording script $ms.data; done
$ perf sched diff --kallsyms 8.data.kallsyms --json 8.data 2.data | jq -cf timers.jq
[["cron",-60]]
$ perf sched diff --kallsyms 8.data.kallsyms --json --all 8.data 2.data | jq -cf timers.jq
[["cron",-60],["perf",-60]]
