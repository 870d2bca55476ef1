=== a lock is an object, by its symbol or by its process and address
"a" waits for ledger from 10 to 40 and from 70 to 75, and for 0x7000 from 50 to 60.
>>> s.rec
thread 10 a
thread 11 b pid=10 cpu=1
0  a runs
0  b runs
10 a sleeps futex=ledger user=update,main
40 b wakes a futex=ledger
40 a runs
50 a sleeps futex=0x7000
60 b wakes a futex=0x7000
60 a runs
70 a sleeps futex=ledger user=update,main
75 b wakes a futex=ledger
75 a runs
80 a sleeps disk
100 irq wakes a disk
100 a runs
$ perf sched waits $in --locks --json -t 10 | jq -c '.threads[].waits.futex.objects'
[{"name":"ledger","ns":35000000,"count":2},{"name":"futex 10:0x7000","ns":10000000,"count":1}]
$ perf sched waits $in --locks --json --top 3 -t 10 | jq -c '.longest[] | [.cause, .object]'
["futex","ledger"]
["disk",null]
["futex","futex 10:0x7000"]
$ perf sched waits $in --locks --json --by object 2>/dev/null | jq -c '.groups[] | [.name, .blocked_ns]'
["ledger",{"futex":35000000}]
["futex 10:0x7000",{"futex":10000000}]
$ perf sched timeline $in --format json -o - | jq -c '[.traceEvents[] | select(.dur == 10000) | .args.object // empty]'
["futex 10:0x7000"]

=== --cause keeps only those waits, and the threads that had one; shares stay true
The disk has 20 of the 65 ms that "a" did not run.
$ perf sched waits $in --cause disk --json | jq -c '.threads[] | [.comm, .running_ns, .blocked_ns, (.waits | keys)]'
["a",35000000,{"disk":20000000},["disk"]]
$ perf sched waits $in --cause disk | grep '^a '
a                   10    35.0        -    65.0       - disk       31%    20.0 [disk irq]
$ perf sched waits $in --cause futex --cause cpu,disk --folded | cut -d';' -f2 | uniq
disk
futex
$ perf sched waits $in --cause network
None of the selected threads waited for that --cause.
[1]
$ perf sched waits $in --cause disk, 2>&1 | cut -c1-46
Invalid --cause 'disk,': expected any of other
[1]

=== percentiles of single waits are within 5%
200 waits, of 1, 2, ... 200 ms: the 100th is the median, and the 198th the 99th percentile.
>>> many
echo "thread 10 a"
echo "0 a runs"
for ((i = 1, t = 1; i <= 200; t += i * 7 % 200 + 2, i++)); do
	echo "$t a sleeps disk"
	echo "$((t + i * 7 % 200 + 1)) irq wakes a disk"
	echo "$((t + i * 7 % 200 + 1)) a runs"
done
$ bash many >s; make-recording s d; perf sched waits -i d --kallsyms d.kallsyms --json | jq -c '.threads[].waits.disk | [.count, (.p50_ns / 100e6, .p99_ns / 198e6 | . > 0.968 and . < 1.032)]'
[200,true,true]

=== the first screen names a lock from the recording alone
See names.t: the waiter sleeps on "ledger" for 239.6 of the 251 ms that it has that name.
$ xz -dc $data/names.data.xz >names; perf sched waits -i names --json 2>/dev/null | jq -r '.findings[] | select(.kind == "futex").text'
waiter waited 240 ms of 251 for the lock ledger, held by names:186.

=== a wait for a lock is a single wait, even if it lasts to the end
"b" waits from 20 ms until the recording ends at 100.
>>> end.rec
thread 10 a
thread 11 b pid=10 cpu=1
0   a runs
0   b runs
20  b sleeps futex=0x7000
100 a sleeps timer
$ perf sched waits $in --min 50ms | grep -c ' >80.000  b  *11  futex'
1

=== why explains only the waits with a cause, if asked
In the first case of this file, "a" waits 20 ms for the disk, and 45 on futexes.
$ perf sched why -i s.data --kallsyms s.data.kallsyms -t 10 --cause disk --folded | cut -d';' -f1,2 | uniq
a;disk
$ perf sched why -i s.data --kallsyms s.data.kallsyms -t 10 --cause network
The span is empty: no selected thread had that --cause.
[1]

=== a recording does not differ from itself
$ perf sched diff --kallsyms s.data.kallsyms --json s.data s.data | jq .set_aside
0

=== a finding's command keeps the time that was selected
$ perf sched waits -i s.data --kallsyms s.data.kallsyms --time +0.01,+0.06 --json | jq -r '.findings[0].command'
perf sched why -i s.data --kallsyms s.data.kallsyms --tid 10 --time=+0.01,+0.06

=== a file, a peer, a pipe and a device, in every view
"db" waits 400 ms for its log, 100 in epoll for a peer, 50 for a pipe, and 30 for a disk with no
file. "client" waits for it from 0 to 420.
>>> s.rec
with objects
thread 10 db
thread 20 client cpu=1
0   db runs
0   client runs
0   client sleeps network socket=tcp\x20[::1]:80
10  db sleeps disk file=/data/wal\x1b device=1
410 irq wakes db disk disk=/dev/vda device=1
410 db runs
420 db wakes client network
420 client runs
420 db sleeps poll
520 softirq wakes db network socket=tcp\x2010.0.0.7:5432
520 db runs
520 db sleeps pipe pipe=pipe:[7]
570 client wakes db pipe
570 db runs
570 db sleeps disk
600 irq wakes db disk disk=/dev/vda device=1
600 db runs
$ json '.threads[] | select(.tid == 10).waits | map_values(.objects)'
{"disk":[{"name":"/data/wal\u001b","ns":400,"count":1},{"name":"/dev/vda","ns":30,"count":1}],"network":[{"name":"tcp 10.0.0.7:5432","ns":100,"count":1}],"pipe":[{"name":"pipe:[7]","ns":50,"count":1}]}
$ perf sched waits $in --json | jq -r '.findings[].text'
db waited 430 ms of 600 for the disk, 93% of that for /data/wal\x1b.
$ table -t 10 | grep -E '/data|tcp|pipe:'
db                  10    20.0        -   580.0       - disk       74%   400.0 /data/wal\x1b
                                                        network    17%   100.0 tcp 10.0.0.7:5432
                    400.0   66.7%  /data/wal\x1b
                    100.0   16.7%  tcp 10.0.0.7:5432
                     50.0    8.3%  pipe:[7]
$ table --by object | tail -n 5
    420.0 network        1        1 420.00 ms 420.00 ms  tcp [::1]:80
    400.0 disk           1        1 400.00 ms 400.00 ms  /data/wal\x1b
    100.0 network        1        1 100.00 ms 100.00 ms  tcp 10.0.0.7:5432
     50.0 pipe           1        1  50.00 ms  50.00 ms  pipe:[7]
     30.0 disk           1        1  30.00 ms  30.00 ms  /dev/vda
$ perf sched waits $in --top 2 -t 10 | sed -n 's/^  *for //p'
/data/wal\x1b
tcp 10.0.0.7:5432
$ perf sched why $in -t 20 | sed -n 1,3p
client:20 took 600 ms. Most of it, 67%, was db:10 waiting for the disk in fsync() on /data/wal\x1b.
  420  70%  network <- db:10  on tcp [::1]:80
    400  67%  disk  io_schedule in fsync()  on /data/wal\x1b
$ perf sched timeline $in --format json -o - | jq -c '[.traceEvents[].args.object // empty] | sort'
["/data/wal\u001b","/dev/vda","pipe:[7]","tcp 10.0.0.7:5432","tcp [::1]:80"]
$ sed 's/^10  db/210 db/' s.rec >t; make-recording t t.data; perf sched diff --kallsyms s.data.kallsyms t.data s.data | grep /data
disk         200.0    400.0    +200.0  /data/wal\x1b

=== an object that does not fit the cause is not what the wait was for
In turn: a read of a pipe that waits for memory, a write that faults on its buffer, a poll that
times out, and a sleep that a timer ends just after a disk's request. Only the fault on /lib counts.
>>> s.rec
with objects
thread 10 a
0  a runs
0  a sleeps reclaim_throttle,pipe state=D pipe=pipe:[7]
10 irq wakes a timer
10 a runs
10 a sleeps io_schedule,filemap_fault,handle_mm_fault,vfs_write state=D file=/out
20 irq wakes a
20 a runs
20 a sleeps poll
30 irq wakes a timer socket=tcp\x2010.0.0.7:80
30 a runs
30 a sleeps timer
40 irq wakes a timer disk=/dev/vda device=1
40 a runs
40 a sleeps io_schedule,filemap_fault,handle_mm_fault state=D fault=/lib
50 irq wakes a
50 a runs
$ json '[.threads[].waits[].objects[]?]'
[{"name":"/lib","ns":10,"count":1}]

=== a journal's thread passes on the disk that it has just waited for, and no older one
>>> s.rec
with objects
thread 10 a
thread 20 jbd2 kthread cpu=1
0  a runs
0  jbd2 runs
0  a sleeps jbd2_log_wait_commit state=D
0  jbd2 sleeps disk
10 irq wakes jbd2 disk disk=/dev/vda device=1
10 jbd2 runs
11 jbd2 wakes a
11 a runs
11 a sleeps jbd2_log_wait_commit state=D
11 jbd2 sleeps idle
20 irq wakes jbd2 timer
20 jbd2 runs
30 jbd2 wakes a
30 a runs
$ json '.threads[].waits.disk | [.ns, .objects]' -t 10
[30,[{"name":"/dev/vda","ns":11,"count":1}]]
