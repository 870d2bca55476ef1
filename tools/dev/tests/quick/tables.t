=== a row for each thread, under its process
The head of data/shop.rec works out the times. A cause's share is of the time that the thread
did not run: for db, 40 / 62 = 65% and 20 / 62 = 32%, while 2 / 62 is under a tenth. The totals
are of 400 ms. Of the two waits of 20 for a CPU, worker-2 began its own first.
<<< shop.rec
$ table --by thread --sort pid
4 threads on 2 CPUs for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
db                  10    73.0     32.0    95.0       - (2 threads)
  db                10    38.0      2.0    60.0       - disk       65%    40.0 [disk irq]
                                                        timer      32%    20.0 [timer irq]
  worker-1          11    35.0     30.0    35.0       - futex      54%    35.0 db:10
                                                        cpu        46%    20.0 db:10 100%
web                 20    95.0     23.0    82.0       - (2 threads)
  web               20    41.0        -    59.0       - network   100%    50.0 db:10 85%
  worker-2          21    54.0     23.0    23.0       - timer      50%    23.0 [timer irq]
                                                        cpu        50%    20.0 web:20 100%

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running             168.0   42.0%
runnable             55.0   13.8%        3           5     20.0 worker-2:21
blocked             177.0   44.2%
  network            59.0   14.8%        1           2     50.0 web:20
  timer              43.0   10.8%        2           2     23.0 worker-2:21
  disk               40.0   10.0%        1           1     40.0 db:10
  futex              35.0    8.8%        1           1     35.0 worker-1:11

=== --all gives the small causes too
$ table --all -t 10
1 thread on 2 CPUs for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
db                  10    38.0      2.0    60.0       - disk       65%    40.0 [disk irq]
                                                        timer      32%    20.0 [timer irq]
                                                        idle_cpu    3%     2.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              38.0   38.0%
runnable              2.0    2.0%        1           1      2.0 db:10
  idle_cpu            2.0    2.0%  its CPU was idle: mostly the time to wake it up
blocked              60.0   60.0%
  disk               40.0   40.0%        1           1     40.0 db:10
  timer              20.0   20.0%        1           1     20.0 db:10

=== by process and by cgroup, which here are the same
db: 38 + 35 running, 2 + 30 runnable, 60 + 35 blocked. web: 41 + 54, 23, and 59 + 23.
$ table --by process --sort pid
4 threads on 2 CPUs for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

Process          Threads Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
db:10                  2    73.0     32.0    95.0       - disk       31%    40.0 [disk irq]
                                                          futex      28%    35.0 db:10
                                                          cpu        24%    20.0 db:10 100%
                                                          timer      16%    20.0 [timer irq]
web:20                 2    95.0     23.0    82.0       - network    56%    50.0 db:10 85%
                                                          timer      22%    23.0 [timer irq]
                                                          cpu        22%    20.0 web:20 100%
$ table --by cgroup --sort running
4 threads on 2 CPUs for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

Cgroup           Threads Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
/web                   2    95.0     23.0    82.0       - network    56%    50.0 db:10 85%
                                                          timer      22%    23.0 [timer irq]
                                                          cpu        22%    20.0 web:20 100%
/db                    2    73.0     32.0    95.0       - disk       31%    40.0 [disk irq]
                                                          futex      28%    35.0 db:10
                                                          cpu        24%    20.0 db:10 100%
                                                          timer      16%    20.0 [timer irq]
$ json '.groups[] | [.name, .threads, .running_ns, .runnable_ns, .blocked_ns]' --by process --sort pid
["db",2,73,32,{"disk":40,"futex":35,"timer":20}]
["web",2,95,23,{"network":59,"timer":23}]
$ json '.groups[0]' --by cgroup --sort running
{"name":"/web","cgroup":"/web","cgroup_id":3,"threads":2,"command":false,"running_ns":95,"runnable_ns":23,"unknown_ns":0,"blocked_ns":{"network":59,"timer":23},"unknown_why_ns":{},"runnable_why_ns":{"cpu":23,"throttled":0,"idle_cpu":0},"waits":{"network":{"ns":59,"count":2,"longest_ns":50,"longest_start_ns":20,"p50_ns":9.17504,"p99_ns":50,"function":"sk_wait_data","by":{"tid":10,"comm":"db","ns":50,"kind":"thread","cgroup":"/db","cgroup_id":2}},"timer":{"ns":23,"count":1,"longest_ns":23,"longest_start_ns":65,"p50_ns":23,"p99_ns":23,"function":"do_nanosleep","by":{"tid":0,"comm":"[interrupt]","ns":23,"kind":"timer"}},"cpu":{"ns":23,"count":2,"longest_ns":20,"longest_start_ns":0,"p50_ns":2.94912,"p99_ns":20,"by":{"tid":20,"comm":"web","ns":23,"cgroup":"/web","cgroup_id":3},"holders":[{"tid":20,"comm":"web","ns":23,"cgroup":"/web","cgroup_id":3}]}}}

=== the JSON, as it is written
$ perf sched waits $in --json -p 10 --sort pid | grep '^  {"pid"'
  {"pid": 10, "tid": 10, "comm": "db", "process": "db", "cgroup": "/db", "cgroup_id": 2, "command": false, "idle": false, "start_ns": 1000000000, "end_ns": 1100000000, "running_ns": 38000000, "runnable_ns": 2000000, "unknown_ns": 0, "blocked_ns": {"disk": 40000000, "timer": 20000000}, "unknown_why_ns": {}, "runnable_why_ns": {"cpu": 0, "throttled": 0, "idle_cpu": 2000000}, "waits": {"disk": {"ns": 40000000, "count": 1, "longest_ns": 40000000, "longest_start_ns": 1010000000, "p50_ns": 40000000, "p99_ns": 40000000, "function": "io_schedule", "by": {"tid": 0, "comm": "[interrupt]", "ns": 40000000, "kind": "disk"}}, "timer": {"ns": 20000000, "count": 1, "longest_ns": 20000000, "longest_start_ns": 1080000000, "p50_ns": 20000000, "p99_ns": 20000000, "function": "do_nanosleep", "by": {"tid": 0, "comm": "[interrupt]", "ns": 20000000, "kind": "timer"}}, "cpu": {"ns": 2000000, "count": 1, "longest_ns": 2000000, "longest_start_ns": 1050000000, "p50_ns": 2000000, "p99_ns": 2000000, "holders": []}}},
  {"pid": 10, "tid": 11, "comm": "worker-1", "process": "db", "cgroup": "/db", "cgroup_id": 2, "command": false, "idle": false, "start_ns": 1000000000, "end_ns": 1100000000, "running_ns": 35000000, "runnable_ns": 30000000, "unknown_ns": 0, "blocked_ns": {"futex": 35000000}, "unknown_why_ns": {}, "runnable_why_ns": {"cpu": 30000000, "throttled": 0, "idle_cpu": 0}, "waits": {"futex": {"ns": 35000000, "count": 1, "longest_ns": 35000000, "longest_start_ns": 1025000000, "p50_ns": 35000000, "p99_ns": 35000000, "function": "futex_wait", "by": {"tid": 10, "comm": "db", "ns": 35000000, "kind": "thread", "cgroup": "/db", "cgroup_id": 2}}, "cpu": {"ns": 30000000, "count": 2, "longest_ns": 20000000, "longest_start_ns": 1060000000, "p50_ns": 10223616, "p99_ns": 20000000, "by": {"tid": 10, "comm": "db", "ns": 30000000, "cgroup": "/db", "cgroup_id": 2}, "holders": [{"tid": 10, "comm": "db", "ns": 30000000, "cgroup": "/db", "cgroup_id": 2}]}}}
$ json '[.version, .start_ns, .end_ns, .lost_events, .cpus, .blocked_ns]'
[1,0,100,0,2,{"disk":40,"network":59,"futex":35,"timer":43}]

=== the longest single waits
50 (web, from 20), 40 (db, from 10), 35 (worker-1, from 25) and 23 (worker-2, from 65).
$ table --top 3
4 threads on 2 CPUs for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

   Start        Wait  Thread               TID  Waits for Waker or holder
----------------------------------------------------------------------------------------------------
1.020000      50.000  web                   20  network   db:10 in sk_wait_data
1.010000      40.000  db                    10  disk      [disk irq] in io_schedule
1.025000      35.000  worker-1              11  futex     db:10 in futex_wait

Not shown without --all or a filter: idle threads, and sleeps that span the start or the end.
$ table --min 23ms
4 threads on 2 CPUs for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

   Start        Wait  Thread               TID  Waits for Waker or holder
----------------------------------------------------------------------------------------------------
1.020000      50.000  web                   20  network   db:10 in sk_wait_data
1.010000      40.000  db                    10  disk      [disk irq] in io_schedule
1.025000      35.000  worker-1              11  futex     db:10 in futex_wait
1.065000      23.000  worker-2              21  timer     [timer irq] in do_nanosleep

Not shown without --all or a filter: idle threads, and sleeps that span the start or the end.
$ json '.longest[]' --top 2
{"start_ns":20,"ns":50,"tid":20,"comm":"web","cause":"network","function":"sk_wait_data","by":{"tid":10,"comm":"db","ns":50,"kind":"thread","cgroup":"/db","cgroup_id":2}}
{"start_ns":10,"ns":40,"tid":10,"comm":"db","cause":"disk","function":"io_schedule","by":{"tid":0,"comm":"[interrupt]","ns":40,"kind":"disk"}}

=== a single wait for a CPU has its holder, its quota, or an idle CPU
"a" waits 10-40 behind "hog", 50-70 for its quota, and 80-90 on an idle CPU.
>>> waits.rec
thread 10 a cgroup=/web
thread 11 hog
0   a runs
10  hog runs
40  hog sleeps timer next=a
50  /web throttled
50  a sleeps state=R
70  /web unthrottled
70  a runs
75  a sleeps timer
80  irq wakes a timer
90  a runs
100 a sleeps
$ table -t 10 --min 6ms
1 thread on 1 CPU for 100.00 ms, from 1.000000 to 1.100000. Times are in ms.

   Start        Wait  Thread               TID  Waits for Waker or holder
----------------------------------------------------------------------------------------------------
1.010000      30.000  a                     10  cpu       hog:11 100%
1.050000      20.000  a                     10  throttled quota of /web
1.080000      10.000  a                     10  idle_cpu
$ json '.longest[]' -t 10 --min 6ms
{"start_ns":10,"ns":30,"tid":10,"comm":"a","cause":"cpu","why":"cpu","by":{"tid":11,"comm":"hog","ns":30,"cgroup":"/","cgroup_id":1}}
{"start_ns":50,"ns":20,"tid":10,"comm":"a","cause":"cpu","why":"throttled","throttled_by":"/web","throttled_by_id":2}
{"start_ns":80,"ns":10,"tid":10,"comm":"a","cause":"cpu","why":"idle_cpu"}

=== --by comm gives each name a row
Each runs for 10 and exits. All are runnable from 0, so the pool waits 0 + 10 + 20 + 30, and the
others 40, 50 and 60.
>>> pool.rec
thread 11 pool-1
thread 12 pool-2
thread 13 pool-3
thread 14 pool-10
thread 21 io1
thread 22 io2
thread 23 io3
0  io3 runs
0  io2 runs
0  io1 runs
0  pool-10 runs
0  pool-3 runs
0  pool-2 runs
0  pool-1 runs
10 pool-1 exits next=pool-2
20 pool-2 exits next=pool-3
30 pool-3 exits next=pool-10
40 pool-10 exits next=io1
50 io1 exits next=io2
60 io2 exits next=io3
70 io3 sleeps
$ table --by comm --sort running
7 threads on 1 CPU for 70.00 ms, from 1.000000 to 1.070000. Times are in ms.

Name             Threads Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
pool-1                 1    10.0        -       -       -
pool-2                 1    10.0     10.0       -       - cpu       100%    10.0 pool-1:11 100%
pool-3                 1    10.0     20.0       -       - cpu       100%    20.0 pool-1:11 50%
pool-10                1    10.0     30.0       -       - cpu       100%    30.0 (several)
io1                    1    10.0     40.0       -       - cpu       100%    40.0 (several)
io2                    1    10.0     50.0       -       - cpu       100%    50.0 (several)
io3                    1    10.0     60.0       -       - cpu       100%    60.0 (several)
$ json '.groups | sort_by(.name)[] | [.name, .threads, .running_ns, .runnable_ns]' --by comm
["io1",1,10,40]
["io2",1,10,50]
["io3",1,10,60]
["pool-1",1,10,0]
["pool-10",1,10,30]
["pool-2",1,10,10]
["pool-3",1,10,20]

=== a crowd is listed by name, and four that differ only in their numbers share a row
200 named pool-N and three named ioN each run for 1 ms and then sleep until the end, at 203.
The pool sleeps 202 + ... + 3 = 20,500, and is unknown before it runs: 0 + ... + 199 = 19,900.
>>> crowd
name() { (($1 < 200)) && echo "pool-$1" || echo "io$(($1 - 200))"; }
for i in {0..202}; do echo "thread $((i + 10)) $(name $i)"; done
for i in {0..202}; do echo "$i $(name $i) runs" && echo "$((i + 1)) $(name $i) sleeps pipe"; done
$ bash crowd >crowd.rec && make-recording crowd.rec crowd.data
$ in='-i crowd.data --kallsyms crowd.data.kallsyms' table --sort blocked
203 threads on 1 CPU for 203.00 ms, from 1.000000 to 1.203000. Times are in ms.

Thread           Threads Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
pool-*               200   200.0        - 20500.0 19900.0 pipe       51%  >202.0 in pipe_read
io0                    1     1.0        -     2.0   200.0 pipe        1%    >2.0 in pipe_read
io1                    1     1.0        -     1.0   201.0 pipe        0%    >1.0 in pipe_read
io2                    1     1.0        -       -   202.0

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running             203.0    0.5%
blocked           20503.0   49.8%
  pipe            20503.0   49.8%      202         202   >202.0 pool-0:10
unknown           20503.0   49.8%  before a thread's first event, or after its last

Rows go by the name at the time, which until an exec is the parent's. --by thread lists each thread.

=== time goes to the name and the cgroup that a thread had then
It runs 0-10 as "sh" in /a, sleeps 10-30, and then runs 30-70 as "cc" in /b.
>>> change.rec
thread 10 sh cgroup=/a
0  sh runs
10 sh sleeps timer
30 irq wakes sh timer
30 sh runs
30 sh joins /b
30 sh execs cc
70 sh sleeps
$ json '.groups | sort_by(.name)[] | [.name, .running_ns, .blocked_ns]' --by comm
["cc",40,{}]
["sh",10,{"timer":20}]
$ json '.groups | sort_by(.name)[] | [.name, .running_ns, .blocked_ns]' --by cgroup
["/a",10,{"timer":20}]
["/b",40,{}]
$ json '.threads[] | [.comm, .process, .cgroup, .running_ns]'
["cc","cc","/b",50]

=== the recorded command and its children come first, and idle kernel threads only with --all
"make" runs 0-10 and 60-70. "cc" waits 5-10, runs until 60 and exits. "hog" runs throughout.
>>> command.rec
thread 10 make command
thread 11 cc
thread 20 hog cpu=1
thread 30 kworker/0:1 kthread
0  kworker/0:1 sleeps idle next=make
0  hog runs
5  make forks cc
10 make sleeps child next=cc
10 cc execs cc
60 cc wakes make child
60 cc exits next=make
70 make exits
$ json '.threads | sort_by(.tid)[] | [.comm, .command, .idle]'
["make",true,false]
["cc",true,false]
["hog",false,false]
["kworker/0:1",false,true]
$ table
4 threads on 2 CPUs for 70.00 ms, from 1.000000 to 1.070000. Times are in ms.

Recorded command   TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
cc                  11    50.0      5.0       -       - cpu       100%     5.0 make:10 100%
make                10    20.0        -    50.0       - child     100%    50.0 cc:11

Its totals           Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              70.0   56.0%
runnable              5.0    4.0%        1           1      5.0 make:11
blocked              50.0   40.0%
  child              50.0   40.0%        1           1     50.0 make:10

Other threads      TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
hog                 20    70.0        -       -       -

Not shown without --all: 1 idle kernel thread.
$ table --all | grep kworker
kworker/0:1         30       -        -    70.0       - idle      100%   >70.0 in worker_thread
  idle               70.0   50.0%        1           1    >70.0 kworker/0:1:30
