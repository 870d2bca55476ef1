=== two mutexes that are taken in either order are a deadlock
A mutex is its word, count, owner, users and kind. 128 is FUTEX_WAIT_PRIVATE. The
main thread joins "b": struct pthread has the id, and -32 six words on.
>>> abba.proc
thread 10 10 main
sleeps S futex_wait
calls futex 0x3000 265 12
memory 0x1000 2 0 11 1 0
memory 0x2000 2 0 12 1 0
memory 0x3000 12 0 0 0 0 0 -32 -1
thread 10 11 a
sleeps S futex_wait
calls futex 0x2000 128 2
thread 10 12 b
sleeps S futex_wait
calls futex 0x1000 128 2
thread 10 13 c
sleeps S futex_wait
calls futex 0x1000 128 2
thread 10 14 c
sleeps S futex_wait
calls futex 0x1000 128 2
thread 10 15 pool
sleeps S futex_wait
calls futex 0x4000 393 0
$ hang abba
5 threads have been stuck for 0.001 s or more.

Deadlock:
  a:11 waits for the mutex at futex 10:0x2000, held by b:12
  b:12 waits for the mutex at futex 10:0x1000, held by a:11
    c:13 and 1 more wait for the mutex at futex 10:0x1000, held by a:11
    main:10 waits for a thread to exit: b:12
$ hang abba --tid 13 --json
{"version": 1, "over_ns": 1000000, "examined": 1, "denied": 0, "blocked": 0,
 "deadlocks": [[11, 12]],
 "threads": [
  {"pid": 10, "tid": 11, "comm": "a", "state": "S", "stuck": true, "cause": "futex", "object": "futex 10:0x2000", "on": "mutex", "function": "futex_wait", "holder": {"pid": 10, "tid": 12, "comm": "b", "threads": 1, "processes": 1}},
  {"pid": 10, "tid": 12, "comm": "b", "state": "S", "stuck": true, "cause": "futex", "object": "futex 10:0x1000", "on": "mutex", "function": "futex_wait", "holder": {"pid": 10, "tid": 11, "comm": "a", "threads": 1, "processes": 1}},
  {"pid": 10, "tid": 13, "comm": "c", "state": "S", "stuck": true, "cause": "futex", "object": "futex 10:0x1000", "on": "mutex", "function": "futex_wait", "holder": {"pid": 10, "tid": 11, "comm": "a", "threads": 1, "processes": 1}}
 ]}

=== an idle thread gets one line, unless it is asked for
$ hang abba --comms pool
Nothing is stuck, of 1 thread.
$ hang abba --comms pool --idle
Nothing is stuck, of 1 thread.

pool:15 is asleep (futex) in futex_wait()

=== bad options
$ hang abba --pid 99
No thread matches the filters.
[1]
$ perf sched hang --pid 10 --over soon
Invalid --over 'soon': expected a time such as 200ms or 5s.
[1]
$ perf sched -i perf.data hang --pid 10
hang looks at the running system. For a recording, use 'perf sched waits'.
[1]
$ echo a >names; hang abba --comms file://names -o names 2>/dev/null; cat names
a

=== a wait with a timeout is in no deadlock
The fourth argument of "a" is its timeout.
$ sed 's/0x2000 128 2/0x2000 137 2 0x5000/' abba.proc >timed.proc; hang timed --tid 11
2 threads have been stuck for 0.001 s or more.

A cycle, which a timeout or another thread may yet break:
  a:11 waits for the mutex at futex 10:0x2000, held by b:12
  b:12 waits for the mutex at futex 10:0x1000, held by a:11
$ hang timed --json | jq -c .deadlocks
[]

=== a lock that changes hands between the looks holds nobody up
Both looks show the same cycle, but "a" and "b" have run in between: once a status is
opened, another takes its place that has one more switch.
>>> switch.pl
use POSIX;
for my $path (@ARGV) {
	my $text = `cat $path`;
	open my $next, '>', "$path.next";
	print $next $text =~ s/switches:\t1/switches:\t2/r;
	close $next;
	unlink $path;
	mkfifo $path, 0600;
	next if fork;
	alarm 60;
	open my $first, '>', $path;
	rename "$path.next", $path;
	print $first $text;
	exit;
}
$ make-proc busy <abba.proc; perl switch.pl busy/10/task/1[12]/status; hang busy
Nothing is stuck, of 6 threads.

=== but a signal to one side ends no deadlock
Only "a" has run. "b" has not, so it cannot have released what "a" wants.
$ make-proc signal <abba.proc; perl switch.pl signal/10/task/11/status; hang signal --json | jq -c .deadlocks
[[11,12]]

=== garbage in the owner's place blames nobody
Each lock has 21 there, but the first has no users, the second no kind of glibc's, and
the third is private to another process than 21's. The fourth is not mapped.
>>> garbage.proc
thread 21 21 innocent
thread 30 30 users
sleeps S futex_wait
calls futex 0x1000 128 2
memory 0x1000 2 0 21 0 0
memory 0x2000 2 0 21 1 0x5a5a
memory 0x3000 2 0 21 1 0
thread 30 31 kind
sleeps S futex_wait
calls futex 0x2000 128 2
thread 30 32 stranger
sleeps S futex_wait
calls futex 0x3000 128 2
thread 30 33 unmapped
sleeps S futex_wait
calls futex 0x9000 128 2
$ hang garbage
4 threads have been stuck for 0.001 s or more.

users:30 waits for the mutex at futex 30:0x1000, held by an unknown thread
kind:31 waits for the mutex at futex 30:0x2000, held by an unknown thread
unmapped:33 waits for the mutex at futex 30:0x9000, held by an unknown thread
stranger:32 waits for the mutex at futex 30:0x3000, whose owner 21 is gone, out of sight, or held it at a fork

=== a shared mutex's owner has its id in its own namespace, and the memory mapped
Both 41 and 42 are 7 inside. Only 42 maps inode 5, which has the mutex.
>>> shared.proc
thread 40 40 waiter
sleeps S futex_wait
calls futex 0x1000 0 2
memory 0x1000 2 0 7 1 128
map 1000-2000 rw-s 00000000 00:01 5 /dev/zero (deleted)
thread 41 41 namesake
has NSpid 41 7
map 1000-2000 rw-s 00000000 00:01 6 /dev/zero (deleted)
thread 42 42 owner
has NSpid 42 7
map 8000-9000 rw-s 00000000 00:01 5 /dev/zero (deleted)
$ hang shared
1 thread has been stuck for 0.001 s or more.

owner:42 is running
  waiter:40 waits for the mutex at futex 40:0x1000, held by owner:42

=== a file lock is held by whoever has its descriptor, not by who took it
50 took the lock for the shell, and its id has been reused. The shell waits for its
child, which is stopped. "second" is queued behind "first", but waits for the same.
>>> flock.proc
thread 50 50 reused
thread 51 51 shell
sleeps S do_wait
calls wait4 -1
fd 9 db w FLOCK ADVISORY WRITE 50 @db 0 EOF
thread 52 52 backup 51
sleeps T do_signal_stop
thread 53 53 first
sleeps S locks_lock_inode_wait
calls flock 3 2
fd 3 db w
thread 54 54 second
sleeps S locks_lock_inode_wait
calls flock 3 2
fd 3 db w
lock FLOCK ADVISORY WRITE 50 @db 0 EOF
lock -> FLOCK ADVISORY WRITE 53 @db 0 EOF
lock -> FLOCK ADVISORY WRITE 54 @db 0 EOF
$ hang flock --all
4 threads have been stuck for 0.001 s or more.

backup:52 is stopped by a signal
  shell:51 waits for a child: backup:52
    first:53 waits for a file lock on /db, held by shell:51
    second:54 waits for a file lock on /db, held by shell:51

=== a parent that waits before it reads is in a deadlock with its child
>>> pipe.proc
thread 60 60 parent
sleeps S do_wait
calls wait4 61
fd 3 pipe:[1] r
thread 61 61 child 60
sleeps S pipe_write
calls write 1
fd 1 pipe:[1] w
thread 62 62 sibling 60
$ hang pipe
2 threads have been stuck for 0.001 s or more.

Deadlock:
  parent:60 waits for a child: child:61
  child:61 waits for room in a pipe, pipe:[1], read by parent:60

=== but not if it waits for any child, and another runs
$ sed 's/wait4 61/wait4 -1/' pipe.proc >any.proc; hang any
1 thread has been stuck for 0.001 s or more.

parent:60 waits for a child
  child:61 waits for room in a pipe, pipe:[1], read by parent:60

=== nor if another of its threads may yet read
$ { cat pipe.proc; echo thread 60 63 reader; } >reader.proc; hang reader
2 threads have been stuck for 0.001 s or more.

A cycle, which a timeout or another thread may yet break:
  parent:60 waits for a child: child:61
  child:61 waits for room in a pipe, pipe:[1], read by one of the 2 threads of process 60, such as parent:60

=== a healthy machine
A pipeline that waits for input, a pipe that a process has to itself, a job in the
background, a zombie, and a thread that vanished once it was listed.
>>> healthy.proc
thread 70 70 tail
sleeps S hrtimer_nanosleep
fd 1 pipe:[2] w
thread 71 71 grep
sleeps S pipe_read
calls read 0
fd 0 pipe:[2] r
thread 72 72 daemon
sleeps S pipe_read
calls read 3
fd 3 pipe:[3] r
fd 4 pipe:[3] w
thread 73 73 editor
sleeps T do_signal_stop
thread 74 74 zombie
sleeps Z do_exit
thread 75 75 gone
$ make-proc healthy <healthy.proc; rm healthy/75/task/75/*; hang healthy
Nothing is stuck, of 4 threads.

=== in state D, only some frames tell the cause
The pipe's mutex is left out of the stack, so "locker" is not waiting for data. "forker"
waits on another semaphore than a file system's.
>>> d.proc
thread 80 80 writer
sleeps D percpu_rwsem_wait vfs_write ksys_write
calls write 1
fd 1 log w
thread 81 81 forker
sleeps D percpu_rwsem_wait cgroup_can_fork copy_process
thread 82 82 locker
sleeps D pipe_read vfs_read
thread 83 83 syncer
sleeps D jbd2_log_wait_commit ext4_sync_file
calls fsync 1
fd 1 log w
$ hang d
4 threads have been stuck for 0.001 s or more.

locker:82 is in uninterruptible sleep in pipe_read()
syncer:83 is in uninterruptible sleep (disk) in jbd2_log_wait_commit() on /log
forker:81 is in uninterruptible sleep (lock) in percpu_rwsem_wait()
writer:80 waits for a frozen file system, to write /log

=== a process whose memory blocks its reader is left behind
Opening a FIFO blocks as a stuck mmap_lock does. The mutexes of the other are still read.
$ { cat abba.proc; sed -n '/30 30/,/calls/p' garbage.proc | sed 's/30 30/9 9/'; } | make-proc late
$ rm late/9/mem; mkfifo late/9/mem; hang late --tid 9,11
3 threads have been stuck for 0.001 s or more. Reading about 1 blocked, as it does behind a stuck mmap_lock.

Deadlock:
  a:11 waits for the mutex at futex 10:0x2000, held by b:12
  b:12 waits for the mutex at futex 10:0x1000, held by a:11

users:9 waits for the mutex at futex 9:0x1000, held by an unknown thread

=== a name stays text
$ printf 'thread 90 90 a\\nb\033[m\nsleeps D msleep\n' >name.proc; hang name | tail -n 1
a\x0ab\x1b[m:90 is in uninterruptible sleep (timer) in msleep()
