=== a recording from arm64 has the planted causes
BPF made it on Debian's 6.12, as the first command of guest/bare-commands. The workload
printed these as the causes of its threads.
$ xz -dc "$data/arm64.data.xz" >perf.data
$ perf sched waits --json --comms '*-*,nanosleep,sig*,waitpid' | jq -r '.threads[] | select(.command and .comm != "perf") | "\(.comm)=\(.blocked_ns | to_entries | max_by(.value).key)"' | sort | xargs -n 6
disk-read=disk epoll-rearm=poll eventfd-read=eventfd file-lock=flock kernel-mutex=lock nanosleep=timer
netlink-read=other pipe-poll=pipe pipe-read=pipe pipe-write=pipe poll-timeout=timer sigstop=stopped
sigwait=signal spin-a=timer spin-b=timer tcp-epoll=network tcp-read=network tcp-write=network
tty-read=tty unix-read=unix unix-select=unix unix-write=unix waitpid=child

=== its registers name the lock
The workload printed 0xd90488, and 993.1 ms by its own clocks.
$ perf sched waits --locks --json --comms worker | jq -c '.locks[0] | [.name, .address, (.ns / 993.1e6 - 1 | fabs < 0.01)]'
["convoy_ledger","0xd90488",true]

=== its stacks end in the scheduler, not in BPF
The file has bpf_trace_run4() and __bpf_trace_sched_switch() on top of each, and likewise of a waker's.
$ perf sched waits --folded --wakers --comms nanosleep | grep '^nanosleep;timer;' | grep -o 'do_nanosleep;.*;wake_up_process' | sort -u
do_nanosleep;schedule;__schedule;--;try_to_wake_up;wake_up_process

=== a tracepoint's first frame, which arm64 gives twice, is there once
>>> twice.rec
thread 10 a
0  a runs
10 a sleeps do_nanosleep
30 irq wakes a try_to_wake_up,hrtimer_wakeup,hrtimer_interrupt
30 a runs
40 a exits
$ perf sched waits $in --folded --wakers -t 10
a;timer;do_nanosleep;schedule;__schedule;--;try_to_wake_up;hrtimer_wakeup;hrtimer_interrupt;[interrupt] 20000
