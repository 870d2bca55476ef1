=== on a quiet machine nothing stands out, and a sleep is nobody's subject
>>> p
#!/bin/bash
exec perf sched "$@" --kallsyms k
>>> mk
#!/bin/bash
make-recording s perf.data && cp perf.data.kallsyms k
>>> s
thread 10 sleep command
thread 20 cron cpu=1
0    sleep runs
0    cron runs
1    sleep sleeps timer
2    cron sleeps timer
1000 irq wakes sleep timer
1000 sleep runs
$ chmod +x p mk; ./mk; ./p waits | sed -n 3,5p
* Nothing stands out.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
$ ./p why
* Nothing stands out.
To ask about a thread, give --tid, --pid or --comms.
$ ./p why --json | jq -c '[.paths, .findings]'
[[],[]]

=== a convoy leads, though its pool has more threads that sleep, and why explains it
ledger-0 holds the mutex, asleep, until 400 ms, and ledger-1 until 800. So ledger-1 waits
for 390 ms and ledger-2 for 780: 1,170 of the three threads' 3,000.
>>> s
thread 10 sleep command cpu=1
thread 20 ledger-0
thread 21 ledger-1 pid=20
thread 22 ledger-2 pid=20
thread 30 cruncher cpu=2
0    sleep runs
0    cruncher runs
0    ledger-0 runs
0    sleep sleeps timer
0    ledger-0 sleeps timer next=ledger-1
10   ledger-1 sleeps futex=0x7000 next=ledger-2
20   ledger-2 sleeps futex=0x7000
400  irq wakes ledger-0 timer
400  ledger-0 runs
400  ledger-0 wakes ledger-1 futex=0x7000
400  ledger-0 sleeps timer next=ledger-1
400  ledger-1 sleeps timer
800  irq wakes ledger-1 timer
800  ledger-1 runs
800  ledger-1 wakes ledger-2 futex=0x7000
800  ledger-1 sleeps timer next=ledger-2
800  ledger-2 sleeps timer
1000 irq wakes sleep timer
$ ./mk; ./p waits | sed -n 3,9p
* 2 of the 3 ledger-* threads waited 1.2 s in all, 39% of their time, for the lock at 0x7000, which
  they held in turn.
  More: perf sched why --kallsyms k --pid 20 --comms 'ledger-*' --cause futex

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
ledger-0            20    20.0        -  2970.0    10.0 (3 threads)
$ ./p why
* 2 of the 3 ledger-* threads waited 1.2 s in all, 39% of their time, for the lock at 0x7000, which
  they held in turn.

Those waits took 1,170 ms in all. Most of it, 100%, was 2 threads named ledger-* asleep on a timer, holding the lock at 0x7000.
  1,170 100%  futex <- 2 x ledger-*  holding the lock at 0x7000
    1,170 100%  timer  do_nanosleep in clock_nanosleep()

In all: timer 100%.
The spans from 1.000000 to 2.000000.
$ ./p waits --json | jq -c '.findings[] | [.kind, .ns, .comm]'
["futex",1170000000,"ledger-*"]

=== several threads have one tree, and a path each
Of their 3,000 ms, the 1,170 above; 1,800 on their own timers; 20 running; 10 unknown.
$ ./p why --comms 'ledger-*'
3 threads named ledger-* took 3,000 ms in all. Most of it, 99%, was 3 threads named ledger-* asleep on a timer.
  1,800  60%  timer  do_nanosleep in clock_nanosleep()
  1,170  39%  futex <- 2 x ledger-*  holding the lock at 0x7000
    1,170  39%  timer  do_nanosleep in clock_nanosleep()

In all: timer 99%.
The spans from 1.000000 to 2.000000. --all shows the smaller parts.
$ ./p why --comms 'ledger-*' --json | jq -c '[.paths[].tid]'
[20,21,22]

=== a program in one container is behind its namesake in another
The one in /shop waits from 100 to 800 ms, and the one in /batch for the other 300.
>>> s
thread 10 python3 cgroup=/shop
thread 20 python3 cgroup=/batch
0    10 runs
0    irq wakes 20 timer
100  20 runs
800  10 runs
1000 10 sleeps timer next=20
1000 20 sleeps timer
$ ./mk; ./p waits | sed -n 3,5p
* python3 in /shop waited 700 ms of 1000 for a CPU, 100% of that behind python3:20 in /batch.
  More: perf sched why --kallsyms k --tid 10

$ sed -i 's/batch/shop/' s; ./mk; ./p waits | sed -n 3p
* The 2 python3 threads waited 1.0 s in all, 50% of their time, for a CPU, 100% of that behind each

=== the disk stands out in a pool, of which one at a time waits for it
db-0 waits for 800 ms, which is 16% of the five threads' time.
>>> s
thread 10 db-0
thread 11 db-1
thread 12 db-2
thread 13 db-3
thread 14 db-4
0    db-1 runs
0    db-1 sleeps network next=db-2
0    db-2 sleeps network next=db-3
0    db-3 sleeps network next=db-4
0    db-4 sleeps network next=db-0
100  db-0 sleeps disk iowait
900  irq wakes db-0 disk
900  db-0 runs
1000 db-0 sleeps network
$ ./mk; ./p waits --json | jq -r '.findings[].text'
1 of the 5 db-* threads waited 800 ms in all, 16% of their time, for the disk.

=== a quota goes before the lock whose holder it stops
w-0 is throttled for 600 ms, and w-1 and w-2 wait for it for 700 each.
>>> s
thread 10 w-0 cgroup=/svc
thread 11 w-1 pid=10 cgroup=/svc
thread 12 w-2 pid=10 cgroup=/svc
0   w-1 runs
0   w-1 sleeps futex=0x7000 next=w-2
0   w-2 sleeps futex=0x7000 next=w-0
50  /svc throttled
50  w-0 sleeps state=R
650 /svc unthrottled
650 w-0 runs
700 w-0 wakes w-1 futex=0x7000
700 w-0 wakes w-2 futex=0x7000
$ ./mk; ./p waits --json | jq -c '.findings[] | [.kind, .ns / 1e6]'
["throttled",600]
["futex",1400]

=== two threads that wait for different mutexes to the end look deadlocked
Both wait from 30 to 2,000 ms.
>>> s
thread 10 main cpu=1
thread 11 plato pid=10
thread 12 kant pid=10
0    main runs
0    plato runs
20   plato sleeps futex=0x7000 next=kant
30   kant sleeps futex=0x7040
2000 main sleeps timer
$ ./mk; ./p waits --json | jq -c '.findings[] | [.kind, .ns / 1e6, .text]'
["deadlock",1970,"2 threads of process 10 look deadlocked. For 2.0 s, nobody released what they wait for: plato:11 for the lock at 0x7000, kant:12 for the lock at 0x7040."]

=== those that wait for one mutex, or on conditions, do not
$ cp s two; sed 's/0x7040/0x7000/' two >s; ./mk; ./p waits --json | jq -c '[.findings[].kind]'
["futex"]
$ sed 's/0x70[04]0/& op=393 val=0/' two >s; ./mk; ./p waits --json | jq -c '[.findings[].kind]'
[]

=== a wait that an edge or --time cuts is a lower bound
plato's is cut by the end. kant's is whole, unless the window ends in it.
$ sed '$i 1000 main wakes kant futex=0x7040' two >s; ./mk; ./p waits -t 11,12 --top 2 | tail -n 2
1.020000   >1980.000  plato                 11  futex     in futex_wait
1.030000     970.000  kant                  12  futex     main:10 in futex_wait
$ ./p waits -t 11,12 --top 2 --json | jq -c '[.longest[].cut]'
[true,null]
$ ./p waits -t 12 --top 1 --time ,+0.5 --json | jq -c '[.longest[].cut]'
[true]
$ ./p waits -t 11 | grep '^  plato'
  plato             11    20.0        -  1980.0       - futex     100% >1980.0 in futex_wait

=== a name that a shell would not take as it is stays out of the suggested command
>>> s
thread 10 a';rm\x20x
thread 11 a';rm\x20x pid=10
0    10 runs
0    10 sleeps disk iowait next=11
0    11 sleeps disk iowait
1000 irq wakes 10 disk
$ ./mk; ./p waits --json | jq -r '.findings[].command'
perf sched why --kallsyms k --pid 10

=== threads that mostly wait for a CPU are not put down to a lock
Four jobs share a CPU for 100 ms, and one of them waits for a mutex from 25 to 55. They
run for 100 ms in all, so they wait 400 - 100 - 30 = 270 ms for the CPU: nine times as long.
>>> crowd.rec
thread 10 job
thread 11 job pid=10
thread 12 job pid=10
thread 13 job pid=10
0   10 runs
0   10 wakes 11
0   10 wakes 12
0   10 wakes 13
25  10 sleeps futex=0x7000 next=11
55  11 wakes 10 futex=0x7000
55  12 runs
80  13 runs
100 10 runs
$ perf sched waits $in --json | jq -c '[.findings[] | [.kind, .ns / 1e6]]'
[["cpu",270]]
