=== a stored recording of batches has the events and stacks that the tracepoints had
See the README beside the recordings.
>>> again
cp "$data"/../../batches-1/*.xz . && unxz ./*.xz
$ bash again
$ compare-recorders perf batches.data tracepoints.data
# 57 events and 41 stacks compared, 0 differ

=== it gives the waits that the program made
>>> waits
perf sched waits -i "$1" --comms scene,locker,reader,spinner --json | jq -c '.threads | sort_by(.tid)[] |
	[.comm, (.waits | {timer, pipe, futex} | map_values(select(.ns > 1e8) | [.count, (.ns / 1e8 | round)])),
	 .runnable_why_ns.throttled > 1e8]'
$ bash waits batches.data
["scene",{"timer":[4,4]},false]
["locker",{"futex":[1,4]},false]
["reader",{"pipe":[4,4]},false]
["spinner",{},true]

=== the lock has its name, and the waiter its user frames
$ perf sched waits -i batches.data --locks --json | jq -c '.locks[0] | [.name, .count, .waiters[0].comm, .releasers[0].comm]'
["gate",1,"locker","scene"]
$ perf sched waits -i batches.data --folded --comms locker | grep -c '^locker;futex;.*start_thread;.*;futex_wait;.*;__schedule'
1

=== the first process never ran, and waited for a child throughout
$ perf sched waits -i batches.data -t 1 --json | jq '.threads[0].blocked_ns.child == .end_ns - .start_ns'
true

=== timehist, latency, map and script read it as they read the tracepoints
The thread "reader", whose id is 186, gets a CPU five times, sleeps four times and exits. The map
names it once.
>>> count
perf sched timehist -i "$1" --no-call-graph --state -t 186 | awk '$3 ~ /\[186/ { printf "%s", $NF }'
perf sched latency -p -i "$1" | awk -F '|' '$1 ~ /reader:186/ { printf " %d", $3 }'
perf sched map -i "$1" | grep -c '=> reader:186' | xargs printf ' %d'
perf script -i "$1" -G | grep -cE 'sched_switch: .*186( \[|.*prev_prio).*==>' | xargs printf ' %d\n'
$ bash count tracepoints.data 2>/dev/null
SSSSX 5 1 5
$ bash count batches.data 2>/dev/null
SSSSX 5 1 5

=== perf inject keeps the batches, also into a pipe
$ perf inject -i batches.data -o - | perf script -i - -G -F tid,event 2>/dev/null | grep -cE '^ *186 +sched:sched_switch'
5

=== a damaged batch is refused
The first batch is at 0xce0, and has 72 bytes before its records.
>>> poke
cp batches.data poked.data
printf "$2" | dd of=poked.data bs=1 seek=$(($1)) conv=notrunc status=none
$ bash poke 0xce0+80 '\377'; perf sched waits -i poked.data 2>&1 | sed -n 1p
The batch of scheduler events at offset 0xce0 is damaged: its checksum is wrong.
[1]
$ perf sched timehist -i poked.data 2>&1 >/dev/null | sed -n 1p
The batch of scheduler events at offset 0xce0 is damaged: its checksum is wrong.
[234]

=== so is one whose size does not fit, which is at 56
$ bash poke 0xce0+56 '\1\1'; perf sched waits -i poked.data 2>&1 | sed -n 1p
The batch of scheduler events at offset 0xce0 is damaged: it is cut short.
[1]

=== a later layout is refused
The attributes are at 0xf8. Their config1 is 56 bytes in, and has the version in its second half-word.
$ bash poke 0xf8+56+2 '\2'; perf sched waits -i poked.data
The recording's scheduler events have layout 2, and this perf reads 1. Use a later perf.
[1]

=== a file whose recorder was killed is read as far as its records are whole
The size of the data, at 48, is still 0, and the file ends inside the batch at 0x19ef0. The samples
before that offset are counted in the whole file.
$ bash poke 48 '\0\0\0\0'; truncate -s $((0x19ef0 + 100)) poked.data
$ perf sched waits -i poked.data --json 2>said | jq '.end_ns > .start_ns'; head -n 2 said
true
Warning: poked.data is unfinished: its recorder was killed, failed or is still running.
         It is read as far as it was written.
$ perf script -i poked.data -G -F event 2>/dev/null | wc -l
1533
$ perf report -D -i batches.data 2>/dev/null | awk '/PERF_RECORD_SAMPLE/ && (length($3) < 7 || $3 "" < "0x19ef0")' | wc -l
1533

=== a file that is merely cut is still refused
$ head -c 100000 batches.data >cut.data; perf sched waits -i cut.data
cut.data is cut short: it ends after 100000 bytes, before the end of its records.
[1]
