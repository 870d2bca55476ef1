=== every cause, from the chain of the sleep
Each thread sleeps from 0 to 10, on the cause that it is named after. The function is the
innermost one that has a rule, or for "other" and "idle" the one that called the scheduler.
>>> all.rec
thread 1 waker cpu=1
thread 10 disk
thread 11 memory
thread 12 network
thread 13 unix
thread 14 pipe
thread 15 eventfd
thread 16 ipc
thread 17 tty
thread 18 futex
thread 19 flock
thread 20 lock
thread 21 child
thread 22 timer
thread 23 signal
thread 24 stopped
thread 25 idle
thread 26 poll
thread 27 other
0  disk    runs
0  disk    sleeps disk next=memory
0  memory  sleeps reclaim_throttle,shrink_node state=D next=network
0  network sleeps network next=unix
0  unix    sleeps unix_stream_data_wait next=pipe
0  pipe    sleeps pipe next=eventfd
0  eventfd sleeps eventfd_read next=ipc
0  ipc     sleeps do_semtimedop next=tty
0  tty     sleeps wait_woken,n_tty_read next=futex
0  futex   sleeps futex next=flock
0  flock   sleeps locks_lock_inode_wait next=lock
0  lock    sleeps lock next=child
0  child   sleeps child next=timer
0  timer   sleeps timer next=signal
0  signal  sleeps signal next=stopped
0  stopped sleeps do_signal_stop state=T next=idle
0  idle    sleeps idle next=poll
0  poll    sleeps poll next=other
0  other   sleeps wait_woken,inotify_read
10 waker wakes disk
10 waker wakes memory
10 waker wakes network
10 waker wakes unix
10 waker wakes pipe
10 waker wakes eventfd
10 waker wakes ipc
10 waker wakes tty
10 waker wakes futex
10 waker wakes flock
10 waker wakes lock
10 waker wakes child
10 waker wakes timer
10 waker wakes signal
10 waker wakes stopped
10 waker wakes idle
10 waker wakes poll
10 waker wakes other
$ json '.threads | sort_by(.tid)[] | select(.tid > 1) | [.comm, .blocked_ns, .waits[].function]'
["disk",{"disk":10},"io_schedule"]
["memory",{"memory":10},"reclaim_throttle"]
["network",{"network":10},"sk_wait_data"]
["unix",{"unix":10},"unix_stream_data_wait"]
["pipe",{"pipe":10},"pipe_read"]
["eventfd",{"eventfd":10},"eventfd_read"]
["ipc",{"ipc":10},"do_semtimedop"]
["tty",{"tty":10},"n_tty_read"]
["futex",{"futex":10},"futex_wait"]
["flock",{"flock":10},"locks_lock_inode_wait"]
["lock",{"lock":10},"__mutex_lock"]
["child",{"child":10},"do_wait"]
["timer",{"timer":10},"do_nanosleep"]
["signal",{"signal":10},"sigsuspend"]
["stopped",{"stopped":10},"do_signal_stop"]
["idle",{"idle":10},"worker_thread"]
["poll",{"poll":10},"ep_poll"]
["other",{"other":10},"inotify_read"]

=== the innermost rule decides, but for a few outer ones
A mutex inside a read is a lock. The disk inside reclaim is memory, inside NFS the network, and
inside FUSE other. The mutex under a PI futex is the futex. An interruptible sleep is never the
disk, nor is state D alone. A compiler's suffix changes nothing. A stall that PSI counts is memory.
>>> nested.rec
thread 1 waker cpu=1
thread 10 lock
thread 11 memory
thread 12 network
thread 13 fuse
thread 14 pi
thread 15 interruptible
thread 16 in-d
thread 17 suffix
thread 18 refault
0  lock          runs
0  lock          sleeps lock,pipe next=memory
0  memory        sleeps disk,try_to_free_pages next=network
0  network       sleeps disk,nfs_file_read next=fuse
0  fuse          sleeps disk,fuse_file_read_iter next=pi
0  pi            sleeps rt_mutex_slowlock,rt_mutex_wait_proxy_lock,futex_lock_pi next=interruptible
0  interruptible sleeps io_schedule iowait next=in-d
0  in-d          sleeps some_driver state=D next=suffix
0  suffix        sleeps __mutex_lock.constprop.0 state=D next=refault
0  refault       sleeps disk memstall
10 waker wakes lock
10 waker wakes memory
10 waker wakes network
10 waker wakes fuse
10 waker wakes pi
10 waker wakes interruptible
10 waker wakes in-d
10 waker wakes suffix
10 waker wakes refault
$ json '.threads | sort_by(.tid)[] | select(.tid > 1) | [.comm, .blocked_ns, .waits[].function]'
["lock",{"lock":10},"__mutex_lock"]
["memory",{"memory":10},"try_to_free_pages"]
["network",{"network":10},"nfs_file_read"]
["fuse",{"other":10},"fuse_file_read_iter"]
["pi",{"futex":10},"rt_mutex_wait_proxy_lock"]
["interruptible",{"other":10},"io_schedule"]
["in-d",{"other":10},"some_driver"]
["suffix",{"lock":10},"__mutex_lock.constprop.0"]
["refault",{"memory":10},"io_schedule"]

=== poll and other take the cause of their wakeup, and the rest keep their own
The first six are named after what wakes them. The futex wait times out, and the read from a
pipe gets a signal.
>>> woken.rec
thread 1 waker cpu=1
thread 10 pipe
thread 11 unix
thread 12 network
thread 13 timer
thread 14 signal
thread 15 child
thread 16 timed-out
thread 17 signalled
0  pipe      runs
0  pipe      sleeps poll next=unix
0  unix      sleeps poll next=network
0  network   sleeps poll next=timer
0  timer     sleeps poll next=signal
0  signal    sleeps some_driver next=child
0  child     sleeps signal next=timed-out
0  timed-out sleeps futex next=signalled
0  signalled sleeps pipe
10 waker wakes pipe poll,pipe
10 waker wakes unix poll,sock_def_readable,unix_stream_sendmsg
10 softirq wakes network poll,network
10 irq wakes timer timer
10 waker wakes signal signal
10 waker wakes child complete_signal,do_notify_parent
10 irq wakes timed-out timer
10 waker wakes signalled signal
$ json '.threads | sort_by(.tid)[] | select(.tid > 1) | [.comm, .blocked_ns]'
["pipe",{"pipe":10}]
["unix",{"unix":10}]
["network",{"network":10}]
["timer",{"timer":10}]
["signal",{"signal":10}]
["child",{"child":10}]
["timed-out",{"futex":10}]
["signalled",{"pipe":10}]

=== without chains, the state and the fields of sched_switch are what is left
Only iowait in state D is the disk.
>>> bare.rec
without chains
thread 1 waker cpu=1
thread 10 S
thread 11 D
thread 12 D-iowait
thread 13 S-iowait
thread 14 D-memstall
thread 15 T
thread 16 t
thread 17 I
thread 18 P
0  S          runs
0  S          sleeps next=D
0  D          sleeps state=D next=D-iowait
0  D-iowait   sleeps state=D iowait next=S-iowait
0  S-iowait   sleeps iowait next=D-memstall
0  D-memstall sleeps state=D iowait memstall next=T
0  T          sleeps state=T next=t
0  t          sleeps state=t next=I
0  I          sleeps state=I next=P
0  P          sleeps state=P
10 waker wakes S
10 waker wakes D
10 waker wakes D-iowait
10 waker wakes S-iowait
10 waker wakes D-memstall
10 waker wakes T
10 waker wakes t
10 waker wakes I
10 waker wakes P
$ json '.threads | sort_by(.tid)[] | select(.tid > 1) | [.comm, .blocked_ns, .waits[].function]'
Warning: there are no kernel call chains, so most causes show as 'other'.
         Record with 'perf sched record --waits', or with -g.
["S",{"other":10},null]
["D",{"other":10},null]
["D-iowait",{"disk":10},null]
["S-iowait",{"other":10},null]
["D-memstall",{"memory":10},null]
["T",{"stopped":10},null]
["t",{"stopped":10},null]
["I",{"idle":10},null]
["P",{"idle":10},null]

=== a stock kernel has only prev_state
Neither iowait nor a stall on memory shows.
>>> stock.rec
without chains fields
thread 1 waker cpu=1
thread 10 D-iowait
thread 11 D-memstall
thread 12 T
thread 13 I
0  D-iowait   runs
0  D-iowait   sleeps state=D iowait next=D-memstall
0  D-memstall sleeps state=D memstall next=T
0  T          sleeps state=T next=I
0  I          sleeps state=I
10 waker wakes D-iowait
10 waker wakes D-memstall
10 waker wakes T
10 waker wakes I
$ json '.threads | sort_by(.tid)[] | select(.tid > 1) | [.comm, .blocked_ns, .waits[].function]'
Warning: there are no kernel call chains, so most causes show as 'other'.
         Record with 'perf sched record --waits', or with -g.
["D-iowait",{"other":10},null]
["D-memstall",{"other":10},null]
["T",{"stopped":10},null]
["I",{"idle":10},null]

=== io_uring's completions come as task work, and are no signals
"a" waits 10 for a timeout, 20 for the disk, and 5 until other task work interrupts it.
>>> uring.rec
thread 1 waker cpu=1
thread 10 a
0  a runs
0  a sleeps io_cqring_wait
10 irq wakes a task_work_add,__io_req_task_work_add,io_timeout_fn,hrtimer_interrupt
10 a runs
10 a sleeps io_cqring_wait
30 irq wakes a task_work_add,io_req_normal_work_add,io_complete_rw,bio_endio
30 a runs
30 a sleeps io_cqring_wait
35 waker wakes a task_work_add,tsync
35 a runs
35 a exits
$ json '.threads[].blocked_ns | [.timer, .disk, .signal]' -t 10
[10,20,5]
