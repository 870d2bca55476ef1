=== timehist: a line for each run
The head of data/shop.rec works out the times. "db" comes back at 52, after 42 off the CPU, 2 of
them since its wakeup, and runs 28.
<<< shop.rec
$ timehist --state --no-call-graph
           time    cpu  task name                       wait time  sch delay   run time  state
                        [tid/pid]                          (msec)     (msec)     (msec)
--------------- ------  ------------------------------  ---------  ---------  ---------  -----
       1.010000 [0000]  db[10]                              0.000      0.000     10.000      D
       1.020000 [0001]  web[20]                             0.000      0.000     20.000      S
       1.025000 [0000]  worker-1[11/10]                     0.000     10.000     15.000      S
       1.065000 [0001]  worker-2[21/20]                     0.000     20.000     45.000      S
       1.080000 [0000]  db[10]                             42.000      2.000     28.000      S
       1.091000 [0001]  web[20]                            50.000      0.000     21.000      S
       1.100000 [0000]  worker-1[11/10]                    55.000     20.000     20.000      S
       1.100000 [0001]  worker-2[21/20]                    26.000      3.000      9.000      S
$ timehist -t 10 --wakeups --next
           time    cpu  task name                       wait time  sch delay   run time
                        [tid/pid]                          (msec)     (msec)     (msec)
--------------- ------  ------------------------------  ---------  ---------  ---------
       1.000000 [0000]  swapper                                                          awakened: db[10]
       1.000000 [0000]  db[10]                                                           awakened: worker-1[11/10]
       1.010000 [0000]  db[10]                              0.000      0.000     10.000  next: worker-1[11]               io_schedule <- folio_wait_bit_common <- __x64_sys_fsync <- do_syscall_64
       1.050000 [0000]  swapper                                                          awakened: db[10]
       1.060000 [0000]  db[10]                                                           awakened: worker-1[11/10]
       1.070000 [0000]  db[10]                                                           awakened: web[20]
       1.080000 [0000]  db[10]                             42.000      2.000     28.000  next: worker-1[11]               do_nanosleep <- __x64_sys_clock_nanosleep <- do_syscall_64
       1.100000 [0000]  worker-1[11/10]                                                  awakened: db[10]

=== timehist: the summary
CPU 0 is idle 25-52, and CPU 1 65-70. Time off a CPU counts if the thread comes back, with its delay.
$ timehist -s

Runtime summary
                          comm  parent   sched-in     run-time    min-run     avg-run     max-run  stddev  migrations
                                          (count)       (msec)     (msec)      (msec)      (msec)       %
---------------------------------------------------------------------------------------------------------------------
                        db[10]       1          2       38.000     10.000      19.000      28.000   47.37       0
                       web[20]       1          2       41.000     20.000      20.500      21.000    2.44       0
               worker-1[11/10]      10          2       35.000     15.000      17.500      20.000   14.29       0
               worker-2[21/20]      20          2       54.000      9.000      27.000      45.000   66.67       0

Idle stats:
    CPU  0 idle for     27.000  msec  ( 27.00%)
    CPU  1 idle for      5.000  msec  (  5.00%)

    Total number of unique tasks: 4
Total number of context switches: 12
           Total run time (msec): 168.000
    Total scheduling time (msec): 100.000  (x 2)
$ timehist -s --state

Wait-time summary
                          comm  parent   sched-in     run-time      sleep      iowait     preempt       delay
                                          (count)       (msec)     (msec)      (msec)      (msec)       (msec)
---------------------------------------------------------------------------------------------------------------------
                        db[10]       1          2       38.000      0.000      42.000       0.000       2.000
                       web[20]       1          2       41.000     50.000       0.000       0.000       0.000
               worker-1[11/10]      10          2       35.000     55.000       0.000       0.000      30.000
               worker-2[21/20]      20          2       54.000     26.000       0.000       0.000      23.000

Idle stats:
    CPU  0 idle for     27.000  msec  ( 27.00%)
    CPU  1 idle for      5.000  msec  (  5.00%)

    Total number of unique tasks: 4
Total number of context switches: 12
           Total run time (msec): 168.000
    Total scheduling time (msec): 100.000  (x 2)

=== latency
The delays are 0 and 2 for db, 10 and 20 for worker-1, twice 0 for web, and 20 and 3 for worker-2.
$ latency shop.data
worker-1:11 35.000 ms 2 15.000 ms 20.000 ms 1.060000 s 1.080000 s
worker-2:21 54.000 ms 2 11.500 ms 20.000 ms 1.000000 s 1.020000 s
db:10 38.000 ms 2 1.000 ms 2.000 ms 1.050000 s 1.052000 s
web:20 41.000 ms 2 0.000 ms 0.000 ms
TOTAL: 168.000 ms 8

=== map
$ perf sched map -i shop.data | tr -s ' ' | sed 's/ $//'
 *A0 1.000000 secs A0 => db:10
 A0 *B0 1.000000 secs B0 => web:20
 *C0 B0 1.010000 secs C0 => worker-1:11
 C0 *D0 1.020000 secs D0 => worker-2:21
 *. D0 1.025000 secs . => swapper:0
 *A0 D0 1.052000 secs
 A0 *. 1.065000 secs
 A0 *B0 1.070000 secs
 *C0 B0 1.080000 secs
 C0 *D0 1.091000 secs
 *. D0 1.100000 secs
 . *. 1.100000 secs

=== threads that exit keep their rows, and so does each user of one id
"first" waits 2 and runs 18. "second" waits 5, runs 10, is preempted for 3 and runs 12.
"sh" runs 12 + 15 + 3 + 5. It is away for 18 + 10 asleep, and 22 in iowait, the last 5 on an idle CPU.
>>> reuse.rec
with runtime
thread 10 sh
thread 20 first pid=10
thread 20 second pid=10
0  irq wakes sh
0  sh runs
10 sh forks first
12 sh sleeps futex next=first
12 first renames first
30 first wakes sh futex
30 first exits next=sh
40 sh forks second
45 sh sleeps futex next=second
45 second renames second
55 second wakes sh futex
55 sh runs state=p
58 sh sleeps state=D iowait next=second
70 second exits
75 irq wakes sh
80 sh runs
85 sh exits
$ timehist --state --no-call-graph -S
           time    cpu  task name                       wait time  sch delay   run time  state
                        [tid/pid]                          (msec)     (msec)     (msec)
--------------- ------  ------------------------------  ---------  ---------  ---------  -----
       1.012000 [0000]  sh[10]                              0.000      0.000     12.000      S
       1.030000 [0000]  first[20/10]                        0.000      2.000     18.000      X
       1.045000 [0000]  sh[10]                             18.000      0.000     15.000      S
       1.055000 [0000]  second[20/10]                       0.000      5.000     10.000     R+
       1.058000 [0000]  sh[10]                             10.000      0.000      3.000      D
       1.070000 [0000]  second[20/10]                       3.000      3.000     12.000      X
       1.085000 [0000]  sh[10]                             22.000      5.000      5.000      Z

Wait-time summary
                          comm  parent   sched-in     run-time      sleep      iowait     preempt       delay
                                          (count)       (msec)     (msec)      (msec)      (msec)       (msec)
---------------------------------------------------------------------------------------------------------------------
                        sh[10]       1          4       35.000     28.000      22.000       0.000       5.000
                  first[20/10]      10          1       18.000      0.000       0.000       0.000       2.000
                 second[20/10]      10          2       22.000      0.000       0.000       3.000       8.000

Idle stats:
    CPU  0 idle for     10.000  msec  ( 11.76%)

    Total number of unique tasks: 3
Total number of context switches: 9
           Total run time (msec): 75.000
    Total scheduling time (msec): 85.000  (x 1)
$ latency reuse.data
second:20 22.000 ms 2 4.000 ms 5.000 ms 1.040000 s 1.045000 s
first:20 18.000 ms 1 2.000 ms 2.000 ms 1.010000 s 1.012000 s
sh:10 35.000 ms 4 1.250 ms 5.000 ms 1.075000 s 1.080000 s
TOTAL: 75.000 ms 7
$ perf sched map -i reuse.data | tr -s ' ' | sed 's/ $//'
 *A0 1.000000 secs A0 => sh:10
 *B0 1.012000 secs B0 => sh:20
 *A0 1.030000 secs
 *C0 1.045000 secs C0 => sh:20
 *A0 1.055000 secs
 *C0 1.058000 secs C0 => second:20
 *. 1.070000 secs . => swapper:0
 *A0 1.080000 secs
 *. 1.085000 secs
