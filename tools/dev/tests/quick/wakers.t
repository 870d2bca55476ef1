=== every kind of waker
All sleep from 0 to 10. The interrupts land on "waker", which is not blamed for them. It is for
the packet that it sends over loopback, though that is delivered in a softirq.
>>> kinds.rec
thread 1 waker cpu=1
thread 10 by-thread
thread 11 by-timer
thread 12 by-soft-timer
thread 13 by-disk
thread 14 by-network
thread 15 by-irq
thread 16 by-softirq
thread 17 by-loopback
0  by-thread     runs
0  by-thread     sleeps pipe next=by-timer
0  by-timer      sleeps timer next=by-soft-timer
0  by-soft-timer sleeps poll next=by-disk
0  by-disk       sleeps disk next=by-network
0  by-network    sleeps network next=by-irq
0  by-irq        sleeps some_driver next=by-softirq
0  by-softirq    sleeps some_driver next=by-loopback
0  by-loopback   sleeps network
10 waker wakes by-thread pipe
10 irq wakes by-timer timer cpu=1
10 softirq wakes by-soft-timer process_timeout,call_timer_fn cpu=1
10 irq wakes by-disk disk cpu=1
10 softirq wakes by-network network cpu=1
10 irq wakes by-irq some_handler cpu=1
10 softirq wakes by-softirq some_tasklet cpu=1
10 softirq wakes by-loopback tcp_data_queue,process_backlog,net_rx_action,do_softirq,__local_bh_enable_ip,__dev_queue_xmit,tcp_sendmsg cpu=1
$ json '.threads | sort_by(.tid)[] | select(.tid > 1) | [.comm, .waits[].by]'
["by-thread",{"tid":1,"comm":"waker","ns":10,"kind":"thread","cgroup":"/","cgroup_id":1}]
["by-timer",{"tid":0,"comm":"[interrupt]","ns":10,"kind":"timer"}]
["by-soft-timer",{"tid":0,"comm":"[interrupt]","ns":10,"kind":"timer"}]
["by-disk",{"tid":0,"comm":"[interrupt]","ns":10,"kind":"disk"}]
["by-network",{"tid":0,"comm":"[interrupt]","ns":10,"kind":"network"}]
["by-irq",{"tid":0,"comm":"[interrupt]","ns":10,"kind":"irq"}]
["by-softirq",{"tid":0,"comm":"[interrupt]","ns":10,"kind":"softirq"}]
["by-loopback",{"tid":1,"comm":"waker","ns":10,"kind":"thread","cgroup":"/","cgroup_id":1}]
$ table -c 'by-*' --sort pid
8 threads on 2 CPUs for 10.00 ms, from 1.000000 to 1.010000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
by-thread           10       -        -    10.0       - pipe      100%    10.0 waker:1
by-timer            11       -        -    10.0       - timer     100%    10.0 [timer irq]
by-soft-timer       12       -        -    10.0       - timer     100%    10.0 [timer irq]
by-disk             13       -        -    10.0       - disk      100%    10.0 [disk irq]
by-network          14       -        -    10.0       - network   100%    10.0 [network irq]
by-irq              15       -        -    10.0       - other     100%    10.0 in some_driver
by-softirq          16       -        -    10.0       - other     100%    10.0 in some_driver
by-loopback         17       -        -    10.0       - network   100%    10.0 waker:1

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running                 -    0.0%
blocked              80.0  100.0%
  other              20.0   25.0%        2           2     10.0 by-irq:15
  network            20.0   25.0%        2           2     10.0 by-network:14
  timer              20.0   25.0%        2           2     10.0 by-timer:11
  disk               10.0   12.5%        1           1     10.0 by-disk:13
  pipe               10.0   12.5%        1           1     10.0 by-thread:10

=== the main waker is the one that ended most time, not most waits
"b" ends two waits of 10, and "c" one of 60: 60 / 80 = 75%. The longest is 20-80.
>>> main.rec
thread 10 a
thread 11 b cpu=1
thread 12 c cpu=2 cgroup=/db
0  a sleeps pipe
10 b wakes a pipe
10 a runs
10 a sleeps pipe
20 b wakes a pipe
20 a runs
20 a sleeps pipe
80 c wakes a pipe
80 a runs
90 a sleeps
$ json '.threads[].waits.pipe' -t 10
{"ns":80,"count":3,"longest_ns":60,"longest_start_ns":20,"p50_ns":10.223616,"p99_ns":60,"function":"pipe_read","by":{"tid":12,"comm":"c","ns":60,"kind":"thread","cgroup":"/db","cgroup_id":2}}
$ table -t 10
1 thread on 3 CPUs for 90.00 ms, from 1.000000 to 1.090000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
a                   10    10.0        -    80.0       - pipe      100%    60.0 c:12 75%

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              10.0   11.1%
blocked              80.0   88.9%
  pipe               80.0   88.9%        1           3     60.0 a:10
