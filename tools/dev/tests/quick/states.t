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
