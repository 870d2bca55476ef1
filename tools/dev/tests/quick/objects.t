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
