=== all threads
The head of data/shop.rec works out their times.
<<< shop.rec
$ states
["db",38,2,{"disk":40,"timer":20},{}]
["worker-1",35,30,{"futex":35},{}]
["web",41,0,{"network":59},{}]
["worker-2",54,23,{"timer":23},{}]

=== by id and by name
Selectors of different kinds must all hold.
$ json '[.threads[].tid] | sort' --tid 11,20
[11,20]
$ json '[.threads[].tid] | sort' --pid 20
[20,21]
$ json '[.threads[].tid] | sort' --comms 'worker-*,db'
[10,11,21]
$ json '[.threads[].tid] | sort' --comms 'worker-*' --pid 10
[11]
$ table --comms nobody
No thread matches the filters.
If there was such a thread, it never ran during the recording, which has no state
dump to list those that slept throughout.
[1]

=== by CPU
The process "db" never leaves CPU 0, nor "web" CPU 1.
$ states --cpu 1
["web",41,0,{"network":59},{}]
["worker-2",54,23,{"timer":23},{}]

=== --time in seconds, from either end, and in percent
All four are 20 to 70 ms. "db" has 30 of its wait for the disk in that, 2 runnable and 18 running.
$ states -t 10 --time 1.02,1.07
["db",18,2,{"disk":30},{}]
$ states -t 10 --time +0.02,+0.07
["db",18,2,{"disk":30},{}]
$ states -t 10 --time +0.02,-0.03
["db",18,2,{"disk":30},{}]
$ states -t 10 --time 20%,70%
["db",18,2,{"disk":30},{}]
$ table -t 10 --time 20%,70%
1 thread on 2 CPUs for 50.00 ms, from 1.020000 to 1.070000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
db                  10    18.0      2.0    30.0       - disk       94%   >30.0 [disk irq]

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              18.0   36.0%
runnable              2.0    4.0%        1           1      2.0 db:10
  idle_cpu            2.0    4.0%  its CPU was idle: mostly the time to wake it up
blocked              30.0   60.0%
  disk               30.0   60.0%        1           1    >30.0 db:10

=== --time with an open end
Up to 30, "db" runs 10 and waits 20 for the disk. The rest is the other 20, 2, 28 and the timer.
$ states -t 10 --time ,1.03
["db",10,0,{"disk":20},{}]
$ states -t 10 --time 1.03,
["db",28,2,{"disk":20,"timer":20},{}]
$ table --time 2,3
--time selects nothing: the recording runs from 1.000000 to 1.100000.
[1]

=== --sort
The load is the time in R or D: 38 + 2 + 40 = 80 for db, 65, 41 and 77 for the others in turn.
Their longest waits are 40, 35, 50 and 23. Threads stay with their process, and processes go by
their sums: db and web have a load of 145 and 118, run 73 and 95, are runnable for 32 and 23,
blocked for 95 and 82, and on a timer for 20 and 23.
$ for key in load running runnable blocked longest pid timer; do json "[\"$key\", .threads[].comm][:if \"$key\" == \"timer\" then 3 else 5 end]" --sort $key; done
["load","db","worker-1","worker-2","web"]
["running","worker-2","web","db","worker-1"]
["runnable","worker-1","db","worker-2","web"]
["blocked","db","worker-1","web","worker-2"]
["longest","web","worker-2","db","worker-1"]
["pid","db","worker-1","web","worker-2"]
["timer","worker-2","web"]

=== --sort by throttled and by unknown time
"held" is throttled for 20, and "late" is unknown for 30. "busy" has most load.
>>> sort.rec
thread 10 busy cpu=1
thread 11 held cgroup=/q
thread 12 late
0  busy runs
0  held runs
5  /q throttled
5  held sleeps state=R
25 /q unthrottled
25 held runs
30 held sleeps timer next=late
40 busy sleeps
$ for key in load throttled unknown; do json '.threads[0].comm' --sort $key; done
"busy"
"held"
"late"

=== --cpu follows a thread that moves
"a" runs 0-10 on CPU 0 and sleeps there until 30. On CPU 1 it waits 30-35 and runs 35-60.
>>> moves.rec
thread 10 a
0  a runs
10 a sleeps timer
30 irq wakes a timer
30 a moves cpu=1
35 a runs
60 a sleeps
$ states --cpu 0
["a",10,0,{"timer":20},{}]
$ states --cpu 1
["a",25,5,{},{}]

=== --comms takes a thread that ever had the name, for its whole life
It is born as "sh" at 10 and becomes "cc" at 25. It waits 10-20, and runs 20-50.
>>> exec.rec
thread 10 sh
thread 11 child
0  sh runs
10 sh forks child
20 sh sleeps child next=child
25 child execs cc
50 child exits
$ states --comms cc
["cc",30,10,{},{}]
$ json '[.threads[].tid] | sort' --comms sh
[10,11]

=== a file that is given without -i is refused by name
$ perf sched waits my.data
Unexpected argument 'my.data'.
Usage: perf sched waits [<options>]
Files are named by options; -h lists those.
[129]
