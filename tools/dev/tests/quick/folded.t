=== a line for each stack, in microseconds, with equal ones added up
"a" waits for the pipe 10-30 and 40-45 in one place: 25 ms. It waits for the CPU 30-32 after the
first, and 50-53 when preempted in "compute". The timer is 60-90. One frame has no symbol.
>>> stacks.rec
thread 10 a
thread 11 b cpu=1
0   a runs
0   b runs
10  a sleeps pipe_read user=read,get,main
30  b wakes a pipe_write user=write,put,main
32  a runs
40  a sleeps pipe_read user=read,get,main
45  b wakes a pipe_write user=write,flush,main
45  a runs
50  a sleeps state=R user=compute,main
53  a runs
60  a sleeps do_nanosleep user=?,main
90  irq wakes a hrtimer_wakeup,hrtimer_interrupt cpu=1 user=bystander
90  a runs
100 a exits
$ perf sched waits $in --folded -t 10
a;pipe;main;get;read;pipe_read;schedule;__schedule 25000
a;runnable;main;compute;schedule;__schedule 3000
a;runnable;main;get;read;pipe_read;schedule;__schedule 2000
a;timer;main;[unknown];do_nanosleep;schedule;__schedule 30000

=== --wakers puts the waker's stack on top, without what an interrupt landed on
The pipe's 25 split into 20 from "put" and 5 from "flush".
$ perf sched waits $in --folded --wakers -t 10
a;pipe;main;get;read;pipe_read;schedule;__schedule;--;try_to_wake_up;pipe_write;write;flush;main;b 5000
a;pipe;main;get;read;pipe_read;schedule;__schedule;--;try_to_wake_up;pipe_write;write;put;main;b 20000
a;runnable;main;compute;schedule;__schedule 3000
a;runnable;main;get;read;pipe_read;schedule;__schedule 2000
a;timer;main;[unknown];do_nanosleep;schedule;__schedule;--;try_to_wake_up;hrtimer_wakeup;hrtimer_interrupt;[interrupt] 30000

=== --time cuts a wait
20-30 and 40-42 of the pipe, and the 2 between.
$ perf sched waits $in --folded -t 10 --time 1.02,1.042
a;pipe;main;get;read;pipe_read;schedule;__schedule 12000
a;runnable;main;get;read;pipe_read;schedule;__schedule 2000
