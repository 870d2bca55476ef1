=== a chain of wakers, to its root cause
The client waits 10-90 for the server. In that time the server is runnable 10-12, runs 12-20 and
80-90, and waits 20-80 for the journal. That runs 20-25 and 75-80, and waits 50 for the disk.
So the client's 100 are disk 50, running 20 + 18 + 10, and runnable 2.
>>> chain.rec
thread 10 client
thread 20 server cpu=1
thread 30 journal cpu=2
0   client runs
0   server sleeps network
0   journal sleeps futex
10  client wakes server network
10  client sleeps network user=recv,main
12  server runs
20  server wakes journal futex
20  journal runs
20  server sleeps futex
25  journal sleeps disk
75  irq wakes journal disk
75  journal runs
80  journal wakes server futex
80  server runs
80  journal sleeps futex
90  server wakes client network
90  client runs
90  server sleeps network
100 client exits
$ perf sched why $in -t 10
client:10 took 100 ms. The largest part, 50%, was journal:30 waiting for the disk in fsync().
   80  80%  network <- server:20
     60  60%  futex <- journal:30
       50  50%  disk  io_schedule in fsync()
       10  10%  running
     18  18%  running
      2   2%  runnable  CPU idle
   20  20%  running

In all: disk 50%, running 48%, runnable 2%.
The span from 1.000000 to 1.100000.
$ perf sched why $in -t 10 --folded
client;network;server;futex;journal;disk;fsync;io_schedule 50000
client;network;server;futex;journal;running 10000
client;network;server;runnable;[idle] 2000
client;network;server;running 18000
client;running 20000
$ perf sched why $in -t 10 --json
{"version": 1, "start_ns": 1000000000, "end_ns": 1100000000, "critical": false, "pid": 10, "tid": 10, "comm": "client", "path": [
{"start_ns": 1000000000, "end_ns": 1010000000, "pid": 10, "tid": 10, "comm": "client", "state": "running", "cpu": 0},
{"start_ns": 1010000000, "end_ns": 1012000000, "pid": 20, "tid": 20, "comm": "server", "state": "runnable", "cpu": 1, "runnable_why_ns": {"cpu": 0, "throttled": 0, "idle_cpu": 2000000}, "holders": []},
{"start_ns": 1012000000, "end_ns": 1020000000, "pid": 20, "tid": 20, "comm": "server", "state": "running", "cpu": 1},
{"start_ns": 1020000000, "end_ns": 1025000000, "pid": 30, "tid": 30, "comm": "journal", "state": "running", "cpu": 2},
{"start_ns": 1025000000, "end_ns": 1075000000, "pid": 30, "tid": 30, "comm": "journal", "state": "blocked", "cause": "disk", "function": "io_schedule", "syscall": "fsync"},
{"start_ns": 1075000000, "end_ns": 1080000000, "pid": 30, "tid": 30, "comm": "journal", "state": "running", "cpu": 2},
{"start_ns": 1080000000, "end_ns": 1090000000, "pid": 20, "tid": 20, "comm": "server", "state": "running", "cpu": 1},
{"start_ns": 1090000000, "end_ns": 1100000000, "pid": 10, "tid": 10, "comm": "client", "state": "running", "cpu": 0}
]}

=== --longest takes the longest wait, and --time any span
The first is 10-90. In the second, 50-85, the journal has 25 of the disk and runs 5, and the
server runs 5.
$ perf sched why $in -t 10 --longest
The longest wait of client:10 took 80.0 ms. Most of it, 62%, was journal:30 waiting for the disk in fsync().
  80.0 100%  network <- server:20
    60.0  75%  futex <- journal:30
      50.0  62%  disk  io_schedule in fsync()
      10.0  12%  running
    18.0  22%  running
     2.0   2%  runnable  CPU idle

In all: disk 62%, running 35%, runnable 2%.
The span from 1.010000 to 1.090000.
$ perf sched why $in -t 10 --time 1.05,1.085
client:10 took 35.0 ms. Most of it, 71%, was journal:30 waiting for the disk in fsync().
  35.0 100%  network <- server:20
    30.0  86%  futex <- journal:30
      25.0  71%  disk  io_schedule in fsync()
       5.0  14%  running
     5.0  14%  running

In all: disk 71%, running 29%.
The span from 1.050000 to 1.085000.

=== what a thread waited for, and what set the finishing time
"sh" starts two jobs at 10. It waits 10-70 for "short", and 70-100 for "long", which runs from
10 to 100. It runs 10 at either end. Only "long" is critical, with all its 90.
>>> jobs.rec
thread 10 sh command
thread 11 short cpu=1
thread 12 long cpu=2
0   sh runs
10  sh forks short
10  sh forks long
10  short runs
10  short execs short
10  long runs
10  long execs long
10  sh sleeps child
70  short wakes sh child
70  short exits
70  sh runs
70  sh sleeps child
100 long wakes sh child
100 long exits
100 sh runs
110 sh exits
$ perf sched why $in -t 10
sh:10 took 110 ms. Most of it, 55%, was short:11 running.
   60  55%  child <- short:11
     60  55%  running
   30  27%  child <- long:12
     30  27%  running
   20  18%  running

In all: running 100%.
The span from 1.000000 to 1.110000.
$ perf sched why $in -t 10 --critical
sh:10 took 110 ms. Most of it, 82%, was long:12 running.
   90  82%  child <- long:12
     90  82%  running
   20  18%  running

In all: running 100%.
The critical path from 1.000000 to 1.110000.
$ perf sched why $in -t 10 --critical --json | in_ms '.critical, (.path[] | [.start_ns, .end_ns, .comm, .state])'
true
[0,10,"sh","running"]
[10,100,"long","running"]
[100,110,"sh","running"]

=== before a thread's birth, the path is its parent's
"reader" waits 0-50. Its waker is born at 30, to a parent that slept 0-20 and ran 20-30. It then
waits 5 for the CPU, and runs 15.
>>> fork.rec
thread 10 reader
thread 20 daemon cpu=1
thread 21 helper cpu=1
0  reader sleeps pipe
0  daemon sleeps timer
20 irq wakes daemon timer
20 daemon runs
30 daemon forks helper
35 daemon sleeps timer next=helper
35 helper renames helper
50 helper wakes reader pipe
50 reader runs
50 reader exits
$ perf sched why $in -t 10
reader:10 took 50.0 ms. The largest part, 40%, was daemon:20 asleep on a timer.
  50.0 100%  pipe <- helper:21
    30.0  60%  fork <- daemon:20
      20.0  40%  timer  do_nanosleep in clock_nanosleep()
      10.0  20%  running
    15.0  30%  running
     5.0  10%  runnable  behind daemon:20

In all: running 50%, timer 40%, runnable 10%.
The span from 1.000000 to 1.050000.

=== a kernel worker is followed only since it last had nothing to do
"a" waits 10-60 in fsync(). The worker's sleep until 20 and its run until 25 are another's work.
It is idle until 40, and runs 40-60. So 30 of the wait keep their own cause.
>>> worker.rec
thread 10 a
thread 30 kworker/1:0 kthread cpu=1
0  a runs
0  kworker/1:0 sleeps msleep,worker_thread,kthread state=D
10 a sleeps disk
20 irq wakes kworker/1:0 timer
20 kworker/1:0 runs
25 kworker/1:0 sleeps idle
40 irq wakes kworker/1:0 idle
40 kworker/1:0 runs
60 kworker/1:0 wakes a disk
60 a runs
70 a exits
$ perf sched why $in -t 10
a:10 took 70.0 ms. The largest part, 43%, was a:10 waiting for the disk in fsync().
  30.0  43%  disk  io_schedule in fsync()
  20.0  29%  running
  20.0  29%  disk <- kworker/1:0:30  for fsync()
    20.0  29%  running

In all: running 57%, disk 43%.
The span from 1.000000 to 1.070000.

=== a branch ends at the holders of a CPU, a quota, an idle CPU, or unknown time
"a" waits 0-40 behind two jobs, 45-170 for its quota, and 175-185 on an idle CPU. The wakeup from
its sleep at 190 is missing, until 200. It runs three times for 5.
>>> ends.rec
thread 10 a cgroup=/web
thread 21 job
thread 22 job
0  a runs
0  21 runs
25 21 exits next=22
40 22 exits next=a
45 /web throttled
45 a sleeps state=R
170 /web unthrottled
170 a runs
175 a sleeps state=R
185 a runs
190 a sleeps pipe
200 a runs
200 a exits
$ perf sched why $in -t 10
a:10 took 200 ms. Most of it, 62%, was a:10 throttled by a CPU quota in /web.
  125  62%  throttled  /web
   50  25%  runnable  behind 2 x job (80%), CPU idle (20%)
   15   8%  running
   10   5%  unknown  missing_wakeup

In all: throttled 62%, runnable 25%, running 8%, unknown 5%.
The span from 1.000000 to 1.200000.
$ perf sched why $in -t 10 --folded
a;runnable;[idle] 10000
a;runnable;job 40000
a;running 15000
a;throttled;/web 125000
a;unknown 10000
$ perf sched why $in -t 10 --json | in_ms '.path[] | del(.pid, .tid, .comm)'
{"start_ns":0,"end_ns":40,"state":"runnable","cpu":0,"runnable_why_ns":{"cpu":40,"throttled":0,"idle_cpu":0},"holders":[{"pid":21,"tid":21,"comm":"job","cgroup":"/","cgroup_id":1,"ns":25},{"pid":22,"tid":22,"comm":"job","cgroup":"/","cgroup_id":1,"ns":15}]}
{"start_ns":40,"end_ns":45,"state":"running","cpu":0}
{"start_ns":45,"end_ns":170,"state":"runnable","cpu":0,"runnable_why_ns":{"cpu":0,"throttled":125,"idle_cpu":0},"throttled_by":"/web","throttled_by_id":2,"holders":[]}
{"start_ns":170,"end_ns":175,"state":"running","cpu":0}
{"start_ns":175,"end_ns":185,"state":"runnable","cpu":0,"runnable_why_ns":{"cpu":0,"throttled":0,"idle_cpu":10},"holders":[]}
{"start_ns":185,"end_ns":190,"state":"running","cpu":0}
{"start_ns":190,"end_ns":200,"state":"unknown","unknown_why":"missing_wakeup"}

=== lines under 1% need --all
Of 1,000 ms, 5 are a wait for a pipe.
>>> small.rec
thread 10 a
0    a runs
100  a sleeps pipe
105  irq wakes a
105  a runs
1000 a exits
$ perf sched why $in -t 10
a:10 took 1,000 ms. Most of it, 100%, was a:10 running.
    995 100%  running

In all: running 100%.
The span from 1.000000 to 2.000000. --all shows the smaller parts.
$ perf sched why $in -t 10 --all
a:10 took 1,000 ms. Most of it, 100%, was a:10 running.
    995 100%  running
      5   0%  pipe  pipe_read in read()

In all: running 100%.
The span from 1.000000 to 2.000000.

=== wakers of one name are merged
"sh" waits 0-30 and 30-50 for two named "cc", which run all that time.
>>> merged.rec
thread 10 sh
thread 11 cc cpu=1
thread 12 cc cpu=2
0  sh sleeps child
0  11 runs
0  12 runs
30 11 wakes sh child
30 sh runs
30 sh sleeps child
50 12 wakes sh child
50 sh runs
50 sh exits
$ perf sched why $in -t 10
sh:10 took 50.0 ms. Most of it, 100%, was 2 threads named cc running.
  50.0 100%  child <- 2 x cc
    50.0 100%  running

In all: running 100%.
The span from 1.000000 to 1.050000.

=== a long chain is shown for 8 hops, and then by its last
Each of twelve threads waits from 0 for the next. "l" runs until 100, and each of the others
then runs for 10 before it wakes the one before it. So "b" took 200, "c" 190, and so on.
>>> long.rec
thread 10 a
thread 11 b
thread 12 c
thread 13 d
thread 14 e
thread 15 f
thread 16 g
thread 17 h
thread 18 i
thread 19 j
thread 20 k
thread 21 l
0   a sleeps pipe next=b
0   b sleeps pipe next=c
0   c sleeps pipe next=d
0   d sleeps pipe next=e
0   e sleeps pipe next=f
0   f sleeps pipe next=g
0   g sleeps pipe next=h
0   h sleeps pipe next=i
0   i sleeps pipe next=j
0   j sleeps pipe next=k
0   k sleeps pipe next=l
100 l wakes k pipe
100 l exits next=k
110 k wakes j pipe
110 k exits next=j
120 j wakes i pipe
120 j exits next=i
130 i wakes h pipe
130 i exits next=h
140 h wakes g pipe
140 h exits next=g
150 g wakes f pipe
150 g exits next=f
160 f wakes e pipe
160 f exits next=e
170 e wakes d pipe
170 e exits next=d
180 d wakes c pipe
180 d exits next=c
190 c wakes b pipe
190 c exits next=b
200 b wakes a pipe
200 b exits next=a
210 a exits
$ perf sched why $in -t 10
a:10 took 210 ms. The largest part, 48%, was l:21 running.
  200  95%  pipe <- b:11
    190  90%  pipe <- c:12
      180  86%  pipe <- d:13
        170  81%  pipe <- e:14
          160  76%  pipe <- f:15
            150  71%  pipe <- g:16
              140  67%  pipe <- h:17
                130  62%  pipe <- i:18
                  120  57%  ... by way of others
                    100  48%  pipe <- l:21
                      100  48%  running
                     10   5%  pipe <- j:19
                       10   5%  running
                     10   5%  pipe <- k:20
                       10   5%  running
                   10   5%  running
                 10   5%  running
               10   5%  running
             10   5%  running
           10   5%  running

In all: running 100%.
The span from 1.000000 to 1.210000. --all shows the smaller parts.
$ perf sched why $in -t 10 --all | grep -c "pipe <-"
11

=== a holder is not credited with the time that the CPU was idle
"a" is runnable from 10 to 60 of its 100 ms: behind "b" for 40, and on an idle CPU for 10.
>>> part.rec
thread 10 a
thread 11 b
0   a runs
10  b runs
50  b sleeps timer
60  a runs
80  a sleeps timer
100 irq wakes a timer
$ perf sched why $in -t 10 | sed -n 1p
a:10 took 100 ms. The largest part, 50%, was a:10 waiting for a CPU mostly held by b:11.
