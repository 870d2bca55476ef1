=== samples share a thread's running time
"a" runs 0-40 and 62-102: 80 ms, with 8 samples, so each is 10. "parse" has 4, "lex" 2, the kernel
1, and one has no symbol. It sleeps 40-60, and waits 2 for the CPU. In all, 102 ms.
>>> start.rec
thread 10 a command
with clock=10
0   a runs
5   a sampled user=parse,load,main
15  a sampled user=parse,load,main
25  a sampled user=parse,main
35  a sampled clear_page,do_fault user=lex,main
40  a sleeps do_nanosleep user=pause,main
60  irq wakes a timer
62  a runs
65  a sampled user=parse,load,main
75  a sampled user=lex,main
85  a sampled user=lex,main
95  a sampled user=?,main
102 a exits
$ perf sched waits $in --folded --wall
a;runnable;main;pause;do_nanosleep;schedule;__schedule 2000
a;running;main;[unknown] 10000
a;running;main;lex 20000
a;running;main;lex;do_fault;clear_page 10000
a;running;main;load;parse 30000
a;running;main;parse 10000
a;timer;main;pause;do_nanosleep;schedule;__schedule 20000

=== without --wall, they change nothing
$ perf sched waits $in --folded
a;runnable;main;pause;do_nanosleep;schedule;__schedule 2000
a;timer;main;pause;do_nanosleep;schedule;__schedule 20000
$ states
["a",80,2,{"timer":20},{}]

=== why names the main functions
Of the 80: 40 is 50%, 20 is 25%, and 10 is 12.5%.
$ perf sched why $in
a:10 took 102 ms. Most of it, 78%, was a:10 running.
   80  78%  running  parse (50%), lex (25%), clear_page (12%)
   20  20%  timer  do_nanosleep
    2   2%  runnable  CPU idle

In all: running 78%, timer 20%, runnable 2%.
The critical path from 1.000000 to 1.102000.
$ perf sched why $in --folded
a;runnable;[idle] 2000
a;running 10000
a;running;clear_page 10000
a;running;lex 20000
a;running;parse 40000
a;timer;do_nanosleep 20000
$ perf sched why $in --json | in_ms '.path[] | select(.state == "running") | [.start_ns, .functions]'
[0,[{"name":"parse","ns":30,"samples":3},{"name":"clear_page","ns":10,"samples":1}]]
[62,[{"name":"lex","ns":20,"samples":2},{"name":"parse","ns":10,"samples":1}]]

=== --time takes only the samples within it
From 70 to 90 there are two, both in "lex". They are too few for why to name it.
$ perf sched waits $in --folded --wall --time 1.07,1.09
a;running;main;lex 20000
$ perf sched why $in --folded --time 1.07,1.09
a;running 20000

=== one function with most of the time is in the sentence, also for a waker
"b" has 4 samples in its 40 ms, 3 in "crunch". Those of "c", on another CPU, are not on the path.
>>> waker.rec
thread 10 a
thread 11 b
thread 12 c cpu=1
with clock=10
0  a runs
0  c runs
0  a sleeps pipe next=b
5  b sampled user=crunch
5  c sampled user=other
15 b sampled user=crunch
15 c sampled user=other
25 b sampled user=reply
25 c sampled user=other
35 b sampled user=crunch
40 b wakes a pipe
40 b exits next=a
40 a exits
$ perf sched why $in -t 10
a:10 took 40.0 ms. Most of it, 100%, was b:11 running, mostly in crunch.
  40.0 100%  pipe <- b:11
    40.0 100%  running  crunch (75%), reply (25%)

In all: running 100%.
The span from 1.000000 to 1.040000.

=== a sample stands for three periods at most
"a" runs for 1 s, but has only 3 samples of 10 ms: 90 ms are known, and 910 are not. "b" has none.
>>> few.rec
thread 10 a
thread 11 b
with clock=10
without chains
0    a runs
5    a sampled user=f
15   a sampled user=f
25   a sampled schedule
1000 a exits next=b
1004 b exits
$ perf sched waits $in --folded --wall 2>/dev/null
a;running 910000
a;running;f 60000
a;running;schedule 30000
b;running 4000

=== where only user mode is sampled, the kernel's time goes to no function
2 samples of 10 ms, in 50.
>>> user.rec
thread 10 a
with user-clock=10
0  a runs
5  a sampled user=f
15 a sampled user=f
50 a sleeps timer
$ perf sched waits $in --folded --wall
a;running 30000
a;running;f 20000

=== each name has its own samples, and a name stays text
10 ms as "sh", and 20 as "cc".
>>> exec.rec
thread 10 sh
thread 11 b cpu=1
with clock=10
0  sh runs
1  sh wakes b
5  sh sampled user=spawn
10 sh execs cc
15 sh sampled user=a;b\x1b[2J
25 sh sampled user=a;b\x1b[2J
30 sh exits
$ perf sched waits $in --folded --wall -t 10
cc;running;a.b.[2J 20000
sh;running;spawn 10000

=== where a program has no symbol, its file is named
3 samples of 10 ms in 30, two of them in stripped code.
>>> bare.rec
thread 10 a
with clock=10
0  a runs
5  a sampled user=-,main
15 a sampled user=-,main
25 a sampled user=f,main
30 a sleeps timer
$ perf sched waits $in --folded --wall
a;running;main;[bare.data.elf] 20000
a;running;main;f 10000
$ perf sched why $in -t 10 --folded
a;running;[bare.data.elf] 20000
a;running;f 10000

=== a sample that no switch accounts for changes no time
The clock starts before the switches do, and ends after them: the recording is still 10-30.
>>> edges.rec
thread 10 a
thread 11 b
with clock=10
0  b sampled user=early
10 a runs
15 a sampled user=f
30 a sleeps timer next=b
45 b sampled user=late
$ perf sched waits $in --folded --wall -t 10
a;running;f 20000
$ perf sched why $in --json -t 11 | in_ms '[.start_ns, .end_ns]'
[10,30]

=== a recording without samples still adds up, and says what it lacks
>>> none.rec
thread 10 a
0  a runs
10 a sleeps timer
30 irq wakes a timer
30 a runs
35 a exits
$ perf sched waits $in --folded --wall
Warning: the recording has no samples, so running time has no stacks.
         Record with 'perf sched record --waits -g'.
a;running 15000
a;timer;do_syscall_64;__x64_sys_clock_nanosleep;do_nanosleep;schedule;__schedule 20000
$ perf sched waits $in --wall 2>&1 | grep Error
  Error: --wall needs --folded
[129]
