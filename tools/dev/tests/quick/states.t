=== a thread's life splits into running, blocked and runnable time
"a" runs from 0 to 10 ms, sleeps until "b" wakes it at 40, waits for the CPU until 60,
and runs to the end, at 100.
>>> life.txt
<idle>-0 [000] d..2. 1.000000: sched_switch: swapper/0:0 [120] R ==> a:10 [120]
a-10 [000] d..2. 1.010000: sched_switch: a:10 [120] S ==> b:11 [120]
a-10 [000] d..2. 1.010000: <stack trace>
 => pipe_read
b-11 [000] d..2. 1.040000: sched_waking: a:10 [120] CPU:000
b-11 [000] d..2. 1.060000: sched_switch: b:11 [120] S ==> a:10 [120]
a-10 [000] d..2. 1.100000: sched_switch: a:10 [120] S ==> swapper/0:0 [120]
$ perf sched waits -i life.txt -t 10 --json | jq -c '.threads[] | [.running_ns, .blocked_ns, .runnable_ns, .unknown_ns]'
[50000000,{"pipe":30000000},20000000,0]

=== the same life, from a perf.data file
>>> life.rec
thread 10 a
thread 11 b
0   a runs
10  a sleeps pipe next=b
40  b wakes a pipe
60  b sleeps next=a
100 a sleeps
$ perf sched waits $in -t 10 --json | jq -c '.threads[] | [.running_ns, .blocked_ns, .runnable_ns, .unknown_ns]'
[50000000,{"pipe":30000000},20000000,0]

=== a preempted thread is runnable at once, in user mode or in the kernel
"a" runs 0-10, 15-30 and 50-60, and so waits 5 + 20. "b" runs those 25, waits 15-30 and
50-60, and is first seen at 10.
>>> preempt.rec
thread 10 a
thread 11 b
0  a runs
10 b runs
15 a runs
30 b runs state=p
50 a runs
60 a sleeps next=b
$ states
["a",35,25,{},{}]
["b",25,25,{},{"edge":10}]

=== a life begins at the fork and ends at the exit, and a reused id is another thread
"first" lives 10-30: it waits 2 and runs 18. "second" lives 40-70: it waits 5 and runs 25.
Both keep the name of "sh", which runs 0-12, 30-45 and 70-80, and waits for them in between.
>>> reuse.rec
thread 10 sh
thread 20 first
thread 20 second
0  sh runs
10 sh forks first
12 sh sleeps child next=first
30 first wakes sh child
30 first exits next=sh
40 sh forks second
45 sh sleeps child next=second
70 second wakes sh child
70 second exits next=sh
80 sh sleeps
$ json '.threads | sort_by(.start_ns)[] | [.tid, .comm, .start_ns, .end_ns, .running_ns, .runnable_ns, .blocked_ns]'
[10,"sh",0,80,37,0,{"child":43}]
[20,"sh",10,30,18,2,{}]
[20,"sh",40,70,25,5,{}]

=== a wakeup of a thread that has not left its CPU starts no wait
"a" is woken at 5, while it runs, and sleeps only from 10 to 30.
>>> early.rec
thread 10 a
thread 11 b cpu=1
0  a runs
0  b runs
5  b wakes a pipe
10 a sleeps pipe
30 b wakes a pipe
30 a runs
40 a sleeps
$ states -t 10
["a",20,0,{"pipe":20},{}]

=== a wakeup that is under way outlasts a preemption
sched_waking fires before the waker has its target's run queue. "a" is woken at 5, is preempted
for 6-8, and leaves its CPU at 9. No other wakeup comes, so it is runnable for 9-12. Likewise if it
is woken while it is preempted, at 7. It runs for 0-6, 8-9 and 12-20.
>>> under-way.rec
thread 10 a
thread 11 b cpu=1
thread 12 c
0  a runs
0  b runs
5  b wakes a pipe
6  c runs state=p
8  c sleeps next=a
9  a sleeps pipe
12 a runs
20 a exits
$ states -t 10
["a",15,5,{},{}]
>>> later.rec
thread 10 a
thread 11 b cpu=1
thread 12 c
0  a runs
0  b runs
6  c runs state=p
7  b wakes a pipe
8  c sleeps next=a
9  a sleeps pipe
12 a runs
20 a exits
$ states -t 10
["a",15,5,{},{}]

=== but not a switch that the thread made itself, and none from its own CPU does
So the wakeup that ended the sleep from 9 is missing, and 9-12 is unknown.
$ sed 's/ state=p/ state=R/' under-way.rec >script && make-recording script later.data && states -t 10
["a",15,2,{},{"missing_wakeup":3}]
$ sed 's/b wakes/c wakes/' later.rec >script && make-recording script later.data && states -t 10
["a",15,2,{},{"missing_wakeup":3}]

=== a sleep that the recording's start or end cuts is counted as far as it shows
"a" was asleep until 30, on what its wakeup tells. It runs 30-40, and sleeps for the other 60.
>>> cut.rec
thread 10 a
thread 11 b cpu=1
0   b runs
30  b wakes a pipe
30  a runs
40  a sleeps timer
100 b sleeps
$ states -t 10
["a",10,0,{"pipe":30,"timer":60},{}]

=== the state dump shows the threads that never run
Each is as it was found for all 100 ms. A wchan that does not sleep in state D hides a lock.
>>> dump.rec
thread 10 perf
thread 20 reader
thread 21 syncer
thread 22 locked
thread 23 stalled
thread 24 stopped
thread 25 kworker kthread
0   perf runs
0   reader dumped pipe_read
0   syncer dumped folio_wait_bit_common state=D iowait
0   locked dumped pipe_read state=D
0   stalled dumped folio_wait_bit_common state=D memstall
0   stopped dumped do_signal_stop state=T
0   kworker dumped worker_thread state=I
100 perf sleeps
$ json '.threads | sort_by(.tid)[1:][] | [.comm, .idle, .blocked_ns, .waits[].function]'
["reader",false,{"pipe":100},"pipe_read"]
["syncer",false,{"disk":100},"folio_wait_bit_common"]
["locked",false,{"other":100},"pipe_read"]
["stalled",false,{"memory":100},"folio_wait_bit_common"]
["stopped",false,{"stopped":100},"do_signal_stop"]
["kworker",true,{"idle":100},"worker_thread"]

=== times are kept to the nanosecond
1,000,001 - 0 running, 3,000,004 - 1,000,001 blocked, 7 runnable, and 4,000,000 - 3,000,011 running.
>>> fine.rec
thread 10 a
0        a runs
1.000001 a sleeps timer
3.000004 irq wakes a timer
3.000011 a runs
4        a sleeps
$ perf sched waits $in --json | jq -c '.threads[] | [.running_ns, .blocked_ns, .runnable_ns]'
[1999990,{"timer":2000003},7]
