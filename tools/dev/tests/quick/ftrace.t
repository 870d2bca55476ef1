=== a trace on standard input is read, though there is a perf.data
In the text "a" runs for 10 + 40 ms. In the perf.data "old" runs for 7, and in new.data "new" for 9.
>>> trace.txt
<idle>-0 [000] d..2. 1.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=a next_pid=10 next_prio=120
a-10 [000] d..2. 1.010000: sched_switch: prev_comm=a prev_pid=10 prev_prio=120 prev_state=S ==> next_comm=b next_pid=11 next_prio=120
b-11 [000] d.h2. 1.040000: sched_waking: comm=a pid=10 prio=120 target_cpu=000
b-11 [000] d..2. 1.060000: sched_switch: prev_comm=b prev_pid=11 prev_prio=120 prev_state=S ==> next_comm=a next_pid=10 next_prio=120
a-10 [000] d..2. 1.100000: sched_switch: prev_comm=a prev_pid=10 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120
>>> perf.rec
thread 10 old
0 old runs
7 old sleeps
>>> new.rec
thread 10 new
0 new runs
9 new sleeps
>>> ran
perf sched waits --json -t 10 "$@" 2>err | jq -r '.threads[] | "\(.comm) \(.running_ns / 1e6)"'
$ sh ran <trace.txt; cat trace.txt | sh ran; sh ran <new.data; sh ran
a 50
a 50
new 9
old 7
$ { echo '$ cat trace'; sleep 0.1; cat trace.txt; } | sh ran
a 50
$ perf sched why -t 10 <trace.txt 2>err | grep -o '^a:10 took [0-9.]* ms'
a:10 took 100 ms
$ perf sched timeline -o out.json <trace.txt &>err; jq -c '[.traceEvents[] | select(.name == "thread_name") | .args.name | select(test("^(a|old)"))] | map(.[:1]) | unique' out.json
["a"]

=== a file on standard input can be read twice, for a time that counts from its end
"a" runs throughout the last 30 ms.
$ sh ran --time=-0.03, <trace.txt
a 30

=== a loop's list of names is left alone, in a pipe or a file
>>> names
one
two
three
$ cat names | while read -r name; do echo "$name: $(sh ran)"; done; grep input err
one: old 7
two: old 7
three: old 7
Standard input is empty, so perf.data is read.
$ while read -r name; do echo "$name: $(sh ran)"; done <names
one: old 7
two: old 7
three: old 7

=== Perfetto's states: a switch counts whatever its letter
$ for state in N DN '?'; do sed "2s/state=S/state=$state/" trace.txt | perf sched waits --json -t 10 2>err | jq -c '.threads[] | [.running_ns, .blocked_ns, .runnable_ns]'; done
[50000000,{"other":30000000},20000000]
[50000000,{"idle":30000000},20000000]
[50000000,{"other":30000000},20000000]

=== flags tell a waker from an interrupt, as letters or as a number, but not as mere dots
The wakeup is in a hard interrupt, which is 0x08 in trace-cmd report -R. 0x10 is a soft one.
>>> waker
sed -E "$1" trace.txt | perf sched waits --json -t 10 2>err | jq -r '.threads[].waits.other.by.comm'
$ sh waker ''; sh waker 's/d.h2./d..2./'
[interrupt]
b
$ for flags in 9 11 1; do sh waker "s/\[000\] d.h2./0-0x$flags/"; done
[interrupt]
[interrupt]
b
$ sh waker 's/ d..2. / .... /; s/ d.h2. / .... /'; grep -c 'a blank one' err
null
1

=== a trace.dat counts the events that a full buffer dropped
It is of "trace-cmd record -b 8 -O nooverwrite", and "report --stat" has 96 for CPU 1.
$ xz -dc "$data/dropped.dat.xz" >dropped.dat
$ perf sched waits -i dropped.dat --json 2>err >out.json; jq .lost_events out.json; grep lost err
96
Warning: 96 events were lost.

=== they can only be missing between two pages
"report --debug" shows two such places of over 1 ms in the life of thread 197: from 25.593926670
to 25.596627365, and from 25.608100049 to 25.612251360. That is 2700695 + 4151311 ns.
$ jq '.threads[] | select(.tid == 197) | .unknown_why_ns.lost_events' out.json
6852006

=== an instance has its own clock
Each is of "trace-cmd record -B inst ... sleep 0.1". In the first, the instance counts cycles.
$ xz -dc "$data/instance-tsc.dat.xz" >tsc.dat; perf sched waits <tsc.dat 2>&1 | sed 's/clock.*x86-tsc/clock x86-tsc/; s/with a/with the/'
- was recorded with the clock x86-tsc, which does not count nanoseconds.
Record with -C local, global, mono or boot.
[1]

=== and it may count nanoseconds where the top buffer does not
By "trace-cmd report", thread 214 sleeps from 41693582088 to 41793868318.
$ xz -dc "$data/instance-mono.dat.xz" >mono.dat
$ perf sched waits -t 214 --top 1 --json <mono.dat 2>err | jq '.longest[0].ns'
100286230

=== version 6, and zstd, hold the same
They are mono.dat and dropped.dat, after "trace-cmd convert".
$ xz -dc "$data/version-6.dat.xz" >six.dat
$ perf sched waits -t 214 --top 1 --json <six.dat 2>err | jq '.longest[0].ns'
100286230
$ xz -dc "$data/zstd.dat.xz" >zstd.dat
$ perf sched waits -i zstd.dat --json 2>err | jq .threads | cmp - <(jq .threads out.json)

=== so do zlib, and a big-endian machine's
The first is mono.dat after "trace-cmd convert", with compress2() for its compressor. The second
is dropped.dat as version 6 with each number swapped, of which "trace-cmd report" prints the same.
$ xz -dc "$data/zlib.dat.xz" >zlib.dat
$ perf sched waits -t 214 --top 1 --json <zlib.dat 2>err | jq '.longest[0].ns'
100286230
$ xz -dc "$data/big-endian.dat.xz" >big.dat
$ perf sched waits -i big.dat --json 2>err | jq .threads | cmp - <(jq .threads out.json)

=== its options convert the time
A section of 55 bytes is linked in at the end, 0x9103. It has an offset of 1,000 ns, a date of
2 us, and cycles of 3/2 ns. So the sleep starts at 41693582088 * 3/2 + 3000, for 100286230 * 3/2.
>>> poke
printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
$ cp mono.dat time.dat; bash poke time.dat 36961 '\x03\x91'; head -c 71 /dev/zero >>time.dat
$ bash poke time.dat 37131 '\x37\0\0\0\0\0\0\0\7\0\5\0\0\0\x31000\0\1\0\2\0\0\0\x32\0\xe\0\x10\0\0\0\3\0\0\0\1'
$ bash poke time.dat 37182 '\x8'
$ perf sched waits -t 214 --top 1 --json <time.dat 2>err | jq -c '.longest[0] | [.start_ns, .ns]'
[62540376132,150429345]

=== a page tells of events that were overwritten
CPU 1's last page in dropped.dat is at 184320, with 16 + 148 bytes. Bits 31 and 30 of its length
say that the number follows those: 7, beside the 96.
$ cp dropped.dat lost.dat; bash poke lost.dat 184331 '\xc0'; bash poke lost.dat 184484 '\7\0\0\0\0\0\0\0'
$ perf sched waits --json <lost.dat 2>err | jq .lost_events
103

=== a trace.dat that is cut short is refused, wherever that is
$ for f in mono six zstd; do for n in 12 20 300 5000 15000 19000; do head -c $n $f.dat >cut.dat; perf sched waits -i cut.dat 2>&1; done; done | uniq -c
     18 cut.dat is a trace.dat, but cut short or damaged.
[1]

=== so is one whose lengths do not fit, or whose sections form a loop
A page has 0xff00 bytes; a record has less than its own header; the last options lead to the first, at 0x3ca3.
$ for how in '32776 \0\xff' '32784 \x20\0\0\0\0\0\0\0' '36961 \xa3\x3c'; do cp mono.dat bad.dat; bash poke bad.dat $how; perf sched waits -i bad.dat 2>&1; done | uniq -c
      3 bad.dat is a trace.dat, but cut short or damaged.
[1]
