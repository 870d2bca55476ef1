=== a mutex, a kernel lock and an idle pool
ledger: w1 waits 10-40 and w2 20-60, so 70 in two waits. "boss" releases the first, and w1 the
second: 30 / 70 = 43% and 57%. The heap's lock: boss waits 50-65. The mutex in ext4_rename: w2
waits 70-90. The pool waits on a condition from 0 to 95.
>>> locks.rec
thread 10 boss
thread 11 w1 pid=10 cpu=1
thread 12 w2 pid=10 cpu=2
thread 13 pool pid=10 cpu=3
0  boss runs
0  pool sleeps futex=no_work+0x28 op=137 val=0 user=pthread_cond_wait,idler
10 w1 sleeps futex=ledger user=__lll_lock_wait,pthread_mutex_lock,deposit,main
20 w2 sleeps futex=ledger user=__lll_lock_wait,pthread_mutex_lock,withdraw,main
40 boss wakes w1 futex=ledger user=pthread_mutex_unlock,audit,main
40 w1 runs
50 boss sleeps futex=0x7f0012345000 user=pthread_mutex_lock,grow
60 w1 wakes w2 futex=ledger user=pthread_mutex_unlock,deposit,main
60 w2 runs
65 w1 wakes boss futex=0x7f0012345000 user=pthread_mutex_unlock,shrink
65 boss runs
70 w2 sleeps lock,ext4_rename
90 w1 wakes w2 lock,ext4_unlink
90 w2 runs
95 boss wakes pool futex=no_work+0x28 user=pthread_cond_signal,main
95 pool runs
$ table --locks
4 threads on 4 CPUs for 95.00 ms, from 1.000000 to 1.095000. Times are in ms.
Contended locks                              Process                 Waited, ms     Waits    Longest
----------------------------------------------------------------------------------------------------
ledger                                       boss:10                       70.0         2       40.0
  waiters     57%  w2:12 in withdraw
              43%  w1:11 in deposit
  releasers   57%  w1:11 in deposit
              43%  boss:10 in audit
ext4_rename                                  [kernel]                      20.0         1       20.0
  waiters    100%  w2:12 in ext4_rename
  releasers  100%  w1:11 in ext4_unlink
0x7f0012345000                               boss:10                       15.0         1       15.0
  waiters    100%  boss:10 in grow
  releasers  100%  w1:11 in shrink

Idle: conditions, semaphores, joins          Process                 Waited, ms     Waits    Longest
----------------------------------------------------------------------------------------------------
no_work+0x28                                 boss:10                       95.0         1       95.0
  waiters    100%  pool:13 in idler
$ json '.locks[]' --locks
{"pid":10,"kind":"futex","address":"0x555555556100","name":"ledger","ns":70,"count":2,"longest_ns":40,"longest_start_ns":20,"waiters":[{"threads":1,"tid":12,"comm":"w2","function":"withdraw","ns":40,"count":1},{"threads":1,"tid":11,"comm":"w1","function":"deposit","ns":30,"count":1}],"releasers":[{"threads":1,"tid":11,"comm":"w1","function":"deposit","ns":40,"count":1},{"threads":1,"tid":10,"comm":"boss","function":"audit","ns":30,"count":1}]}
{"pid":-1,"kind":"kernel","address":null,"name":"ext4_rename","ns":20,"count":1,"longest_ns":20,"longest_start_ns":70,"waiters":[{"threads":1,"tid":12,"comm":"w2","function":"ext4_rename","ns":20,"count":1}],"releasers":[{"threads":1,"tid":11,"comm":"w1","function":"ext4_unlink","ns":20,"count":1}]}
{"pid":10,"kind":"futex","address":"0x7f0012345000","name":null,"ns":15,"count":1,"longest_ns":15,"longest_start_ns":50,"waiters":[{"threads":1,"tid":10,"comm":"boss","function":"grow","ns":15,"count":1}],"releasers":[{"threads":1,"tid":11,"comm":"w1","function":"shrink","ns":15,"count":1}]}
$ json '.idle_locks[] | [.name, .ns, .count]' --locks
["no_work+0x28",95,1]

=== only the selected threads' waits, within the selected time
w2 waits for the ledger 20-60, of which 30 are after 30.
$ json '.locks[] | [.name, .ns, .count]' --locks -t 12
["ledger",40,1]
["ext4_rename",20,1]
$ json '.locks[] | [.name, .ns, .count]' --locks -t 12 --time 1.03,1.065
["ledger",30,1]

=== the operation and the value tell a lock from a condition
Each waits once, for 10. A mutex expects 2, or its owner with the high bit set; a PI futex has an
operation of its own. A semaphore expects 0, a join a tid, and a parked thread -1.
>>> kinds.rec
thread 10 main cpu=1
thread 11 a pid=10
thread 12 b pid=10
thread 13 c pid=10
thread 14 d pid=10
thread 15 e pid=10
thread 16 f pid=10
0  a sleeps futex=mutex next=b
0  b sleeps futex=robust val=0x8000000a next=c
0  c sleeps futex=pi op=134 val=0 next=d
0  d sleeps futex=semaphore op=137 val=0 next=e
0  e sleeps futex=join op=265 val=4242 next=f
0  f sleeps futex=parked val=0xffffffff
10 main wakes a futex=mutex
10 main wakes b futex=robust
10 main wakes c futex=pi op=135
10 main wakes d futex=semaphore
10 main wakes e futex=join
10 main wakes f futex=parked
$ json '([.locks[].name] | sort), ([.idle_locks[].name] | sort)' --locks
["mutex","pi","robust"]
["join","parked","semaphore"]

=== private futexes at one address in two processes are two locks
They are waited for 0-10 and 0-30.
>>> two.rec
thread 10 x cpu=1
thread 11 x1 pid=10
thread 20 y cpu=2
thread 21 y1 pid=20
0  x1 sleeps futex=ledger next=y1
0  y1 sleeps futex=ledger
10 x wakes x1 futex=ledger
30 y wakes y1 futex=ledger
$ json '.locks[] | [.pid, .name, .ns]' --locks
[20,"ledger",30]
[10,"ledger",10]
