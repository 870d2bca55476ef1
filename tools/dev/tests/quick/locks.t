=== whoever sends a signal has not held the mutex
"a" waits from 10 to 30 ms, when "noise" signals it, and from 31 to 80, when "b" releases it.
>>> locks
#!/bin/bash
perf sched waits -i "$1" --kallsyms "$1.kallsyms" --locks --json "${@:2}" | jq -c '
	def parties: map("\(.comm) \(.ns / 1e6)") | join(", ");
	(.locks[] | [.name, .pid, .address, .ns / 1e6, .count, (.releasers | parties)]),
	(.idle_locks[] | [if .undecided then "undecided" else "idle" end, .name // .address, .ns / 1e6])'
>>> s
thread 10 a
thread 11 b pid=10 cpu=1
thread 12 noise pid=10
0  a runs
0  b runs
10 a sleeps futex=0x7000 next=noise
30 noise wakes a signal
30 noise sleeps timer next=a
31 a sleeps futex=0x7000
80 b wakes a futex=0x7000
80 a runs
$ chmod +x locks; make-recording s d; ./locks d
[null,10,"0x7000",69,2,"b 49"]
$ perf sched why -i d --kallsyms d.kallsyms -t 10 --folded
a;futex;b;running 49000
a;futex;futex;futex_wait 20000
a;running 11000

=== nor a file lock or a kernel lock, as when the process exits
>>> s
thread 10 a
thread 11 b pid=10
thread 12 main pid=10 cpu=1
0  a runs
0  main runs
10 a sleeps flock_lock_inode_wait next=b
20 b sleeps rwsem_down_write_slowpath,down_write_killable,__vm_munmap state=D
50 main wakes a signal
60 main wakes b zap_other_threads,do_group_exit
$ make-recording s d; perf sched waits -i d --kallsyms d.kallsyms -t 10,11 --json | jq -c '.threads[] | [.comm, (.waits | del(.cpu) | map_values([.ns / 1e6, .by]))]'
["b",{"lock":[40,null]}]
["a",{"flock":[40,null]}]

=== a mutex that processes share is one lock, under the lowest pid
Each waits for 20 ms, at an address of its own. Process 30 has a private one at 0x9040.
>>> s
thread 20 x
thread 10 y cpu=1
thread 30 z cpu=2
thread 31 w pid=30 cpu=3
0  x runs
0  y runs
0  z runs
0  w runs
5  z sleeps futex=0x9040
10 x sleeps futex=0x7040 op=0
10 w wakes z futex=0x9040
30 y wakes x futex=0x9040 op=1
30 x runs
40 y sleeps futex=0x9040 op=0
60 x wakes y futex=0x7040 op=1
$ make-recording s d; ./locks d
[null,10,"0x9040",40,2,"x 20, y 20"]
[null,30,"0x9040",5,1,"w 5"]

=== an rwlock is one lock, and two plain mutexes side by side are two
A reader waits for 20 ms on one word, and a writer for 30 on the next.
>>> s
thread 10 owner cpu=1
thread 11 reader pid=10
thread 12 writer pid=10
0  owner runs
0  reader runs
10 reader sleeps futex=0x7008 op=393 val=3 next=writer
20 writer sleeps futex=0x700c op=393 val=3
30 owner wakes reader futex=0x7008 val=2147483647
50 owner wakes writer futex=0x700c
60 reader runs
61 reader sleeps futex=0x8000 next=writer
62 writer sleeps futex=0x8004
65 owner wakes reader futex=0x8000
65 owner wakes writer futex=0x8004
$ make-recording s d; ./locks d
[null,10,"0x7008",50,2,"owner 50"]
[null,10,"0x8000",4,1,"owner 4"]
[null,10,"0x8004",3,1,"owner 3"]

=== mmap_lock is one lock for each process, whoever takes it
10 ms in a fault and 20 in munmap() in process 10, and 5 in process 20.
>>> s
thread 10 a cpu=1
thread 11 b pid=10
thread 20 c
thread 21 d pid=20 cpu=2
0  a runs
0  d runs
0  b runs
10 b sleeps rwsem_down_read_slowpath,down_read_killable,lock_mm_and_find_vma state=D next=c
12 c sleeps rwsem_down_write_slowpath,down_write_killable,__vm_munmap state=D
17 d wakes c rwsem_wake,up_write,vm_mmap_pgoff
20 a wakes b rwsem_wake,up_write,vm_mmap_pgoff
20 b runs
30 b sleeps rwsem_down_write_slowpath,down_write_killable,__vm_munmap state=D
50 a wakes b rwsem_wake,up_read,__mm_populate
$ make-recording s d; ./locks d
["mmap_lock",10,null,30,2,"a 20, a 10"]
["mmap_lock",20,null,5,1,"d 5"]

=== another kernel lock is one if a function that takes it releases another's waiter
"a" waits for 30 ms in write_it(), and then releases "b", which has waited 10 in truncate_it().
>>> s
thread 10 a
thread 11 b cpu=1
0  a runs
0  b runs
10 a sleeps rwsem_down_write_slowpath,down_write,write_it state=D
40 b wakes a rwsem_wake,up_write,truncate_it
40 a runs
50 b sleeps rwsem_down_write_slowpath,down_write,truncate_it state=D
60 a wakes b rwsem_wake,up_write,write_it
$ make-recording s d; ./locks d
["write_it",-1,null,40,2,"b 30, a 10"]

=== futex_waitv() waits on the word that woke it
>>> s
thread 10 a
thread 11 b pid=10 cpu=1
0  a runs
0  b runs
10 a sleeps futex_wait_multiple,__do_sys_futex_waitv
40 b wakes a futex=bell
$ make-recording s d; ./locks d
["undecided","bell",30]

=== a condition that its waiters hand to each other is a lock, as Python's GIL is
Two threads take turns of 10 ms, ten times. Each wait times out after 5 ms, on one of
the condition's words, and is ended on the other 4 ms later: 10 x 9 ms in 20 waits. From
the seventh turn on it is known to be a lock, and a timeout goes to the thread that has it.
>>> turns
#!/bin/bash
# turns WAKE_COUNT WAKER [WAITER_FRAMES WAKER_FRAMES]: the waker is "peer" or "boss".
printf 'thread %s\n' '10 t0' '11 t1 pid=10 cpu=1' '12 boss pid=10 cpu=2'
printf '0 %s runs\n' t0 t1 boss
for i in {0..9}; do
	t=$((10 * i)) waiter=t$((i % 2)) waker=${2/peer/t$((1 - i % 2))} word=$((0x7028 + ${APART:-0} * (i % 2)))
	echo "$((t + 1)) $waiter sleeps futex=$word op=137 val=0 ${3:+user=$3}"
	echo "$((t + 6)) irq wakes $waiter timer"
	echo "$((t + 6)) $waiter runs"
	echo "$((t + 6)) $waiter sleeps futex=$((word + 4)) op=137 val=0 ${3:+user=$3}"
	echo "$((t + 10)) $waker wakes $waiter futex=$((word + 4)) val=$1 ${4:+user=$4}"
	echo "$((t + 10)) $waiter runs"
done
$ chmod +x turns; ./turns 1 peer >s; make-recording s d; ./locks d
[null,10,"0x7028",90,20,"t0 30, t1 30"]

=== a barrier is none, as it wakes all at once
$ ./turns 2147483647 peer >s; make-recording s d; ./locks d
["idle","0x7028",90]

=== nor is a pool that gets its work from outside
$ ./turns 1 boss >s; make-recording s d; ./locks d
["idle","0x7028",90]

=== waiters with a word each are undecided
$ APART=256 ./turns 1 peer >s; make-recording s d; ./locks d
["undecided","0x7028",45]
["undecided","0x7128",45]

=== until their frames show HotSpot's monitor, or PostgreSQL's LWLock
$ APART=256 ./turns 1 peer park,ObjectMonitor::EnterI,ObjectMonitor::enter >s; make-recording s d; ./locks d
["ObjectMonitor",10,"0x7028",90,20,"t0 20, t1 20"]
$ APART=256 ./turns 1 peer PGSemaphoreLock,LWLockAcquireOrWait,XLogFlush >s; make-recording s d; ./locks d
["LWLock in XLogFlush",10,"0x7028",90,20,"t0 20, t1 20"]

=== the waker's frames will do, but for each thread's first timeout
$ APART=256 ./turns 1 peer futex_wait sem_post,LWLockRelease,XLogFlush >s; make-recording s d; ./locks d | head -n 1
["LWLock in XLogFlush",10,"0x7028",80,18,"t0 20, t1 20"]

=== Object.wait() is no wait for the monitor
$ APART=256 ./turns 1 boss park,ObjectMonitor::wait ObjectMonitor::ExitEpilog >s; make-recording s d; ./locks d
["idle","0x7028",45]
["idle","0x7128",45]

=== a timed wait on a condition that began before the recording is one
"a" times out at 30 ms, and from 31 on waits again. "b" goes back to a plain sleep.
>>> s
thread 10 a
thread 11 b cpu=1
thread 12 c cpu=2
0  c runs
30 irq wakes a timer
30 a runs
31 a sleeps futex=0x7028 op=137 val=0
40 irq wakes b timer
40 b runs
41 b sleeps timer
90 c sleeps timer
$ make-recording s d; perf sched waits -i d --kallsyms d.kallsyms -t 10,11 --json | jq -c '.threads[] | [.comm, .blocked_ns]'
["a",{"futex":89000000}]
["b",{"timer":89000000}]
