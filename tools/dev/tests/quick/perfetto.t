=== Perfetto's two forms of events give the same answer, compressed or not
On CPU 0 "ui" runs 0-10 and 32-40. It sleeps until "io" wakes it at 30, and waits 2 for the CPU.
On CPU 1 "io" runs 0-5, is in D until an interrupt at 25, waits 1, and runs 26-40.
>>> app
kernel 5.15.0
process 10 1 com.example.app
process 20 1 /system/bin/storaged
thread 21 20
bundle 0 FORM
0  swapper:0 switch ui:10 0
1  ui:10 print B|10|doFrame
10 ui:10 switch swapper:0 1
32 swapper:0 switch ui:10 0
39 ui:10 print E|10
40 ui:10 switch swapper:0 1
bundle 1 FORM cleared
0  swapper:0 switch io:21 0
5  io:21 switch swapper:0 2
25 swapper:0 waking io:21 1 0x09
25.001 swapper:0 blocked io:21 1 1
26 swapper:0 switch io:21 0
30 io:21 waking ui:10 0 0x01
40 io:21 switch swapper:0 1
symbol 1 folio_wait_bit_common
$ for z in plain deflate zstd; do for form in full compact; do sed s/FORM/$form/ app | make-perfetto $z >$z.pb; states -i $z.pb 2>err; done; done | sort | uniq -c
      6 ["io",19,1,{"disk":20},{}]
      6 ["ui",18,2,{"other":20},{}]
$ cat zstd.pb | states 2>err
["ui",18,2,{"other":20},{}]
["io",19,1,{"disk":20},{}]
$ cat err
Warning: Perfetto has no stack traces of sleeps, so most causes are unknown.

=== the process tree gives threads their processes, and names those whose main thread is unseen
$ json '.threads | sort_by(.tid)[] | [.tid, .pid, .process]' -i plain.pb 2>err
[10,10,"ui"]
[21,20,"storaged"]

=== why, timeline and diff read it
The 20 ms that "ui" sleeps are those of "io": 15 on the disk, 1 for the CPU and 4 running.
$ perf sched why -i plain.pb -t 10 2>err | sed -n 2,7p
  20.0  50%  other <- io:21
    15.0  38%  disk  folio_wait_bit_common
     4.0  10%  running
     1.0   2%  runnable  CPU idle
  18.0  45%  running
   2.0   5%  runnable  CPU idle
$ perf sched timeline -i plain.pb -o out.json &>err; jq -c '[.traceEvents[] | select(.name == "disk") | .dur]' out.json
[20000]
$ sed 's/FORM//; s/^32 /35 /' app | make-perfetto >later.pb; perf sched diff plain.pb later.pb -c ui --json 2>err | in_ms '.causes[] | select(.cause == "running") | [.before_ns, .after_ns]'
[18,15]

=== why explains a slice
doFrame lasts from 1 to 39. "ui" runs 9 + 7 ms of it, and the rest is as above.
$ perf sched why -i zstd.pb --spans doFrame 2>err | sed -n '3,8p; $p'
  20.0  53%  other <- io:21
    15.0  39%  disk  folio_wait_bit_common
     4.0  11%  running
     1.0   3%  runnable  CPU idle
  16.0  42%  running
   2.0   5%  runnable  CPU idle
The span from 1.001000 to 1.039000.

=== without flags nobody is named as the waker
$ sed 's/FORM/compact noflags/' app | make-perfetto >old.pb; json '.threads[] | select(.tid == 10) | .waits.other.by' -i old.pb
Warning: the wakeups have no flags, so a waker cannot be told from an interrupt.
         Ask for sched/sched_waking and compact_sched, or with an older Perfetto use atrace.
Warning: Perfetto has no stack traces of sleeps, so most causes are unknown.
null

=== the order of the file does not matter, nor that two writers have the same events
Each of 20,000 periods has "a" run 4 ms of 10 on CPU 0, and "b" 3 on CPU 1. The file has all of
CPU 1, then all of CPU 0, then that again from another writer, and then a guest's.
>>> a
bundle 0 compact
0 swapper:0 waking a:10 0 0x09
1 swapper:0 switch a:10 0
5 a:10 switch swapper:0 1
>>> b
bundle 1 seq=3
1 swapper:0 waking b:11 1
2 swapper:0 switch b:11 0
5 b:11 switch swapper:0 1
$ { make-perfetto plain 20000 10 <b; make-perfetto plain 20000 10 <a; sed '1s/$/ seq=4/' a | make-perfetto plain 20000 10; sed '1s/$/ machine=7/; s/a:10/g:12/' a | make-perfetto; } >long.pb
$ json '.threads | sort_by(.tid)[] | [.comm, .running_ns, .waits.cpu.count]' -i long.pb 2>err; grep -c 'order\|missing' err
["a",80000,19999]
["b",60000,20000]
0
[1]

=== the numbers of symbols are used again
Number 1 is a wait for the disk in the first sleep, 10 ms, and for a lock in the second, 20 ms.
>>> symbols
bundle 0 cleared
0  swapper:0 switch a:10 0
10 a:10 switch swapper:0 2
20 swapper:0 waking a:10 0
20.001 swapper:0 blocked a:10 0 1
symbol 1 jbd2_log_wait_commit
bundle 0 cleared
21 swapper:0 switch a:10 0
30 a:10 switch swapper:0 2
50 swapper:0 waking a:10 0
50.001 swapper:0 blocked a:10 0 1
51 swapper:0 switch a:10 0
symbol 1 __lock_sock
$ make-perfetto <symbols | states 2>err
["a",19,2,{"disk":10,"lock":20},{}]

=== lost data is unknown time, whether the kernel or Perfetto lost it
"a" seems to run from 20 to 60, but events are missing there. It does run 0-10 and 70-80.
In the compact form, the switch at 60 does not say who left.
>>> lossy
bundle 0 dropped
0  swapper:0 switch a:10 0
10 a:10 switch b:11 0
20 b:11 switch a:10 0
bundle 0 LOSS
60 a:10 switch b:11 0
70 b:11 switch a:10 0
80 a:10 switch b:11 0
$ for loss in none lost dropped 'lost compact'; do sed "s/LOSS/$loss/" lossy | make-perfetto | states -t 10 2>err; done
["a",60,20,{},{}]
["a",20,20,{},{"lost_events":40}]
["a",20,20,{},{"lost_events":40}]
["a",20,10,{},{"lost_events":50}]

=== a full buffer cuts each CPU at another time
"a" is last seen on CPU 0 at 10, and the trace goes on to 50. "b" leaves CPU 1 at 30.
If the start was overwritten, or CPU 0 is unknown from 10, then so is where "b" was until then.
>>> full
bundle 0
0  swapper:0 switch a:10 0
10 a:10 waking c:12 0
bundle 1
30 b:11 switch swapper:0 1
50 swapper:0 waking b:11 1
$ for how in '' 'buffer overwritten' 'buffer discarded'; do { cat full; echo $how; } | make-perfetto | json '[.threads | sort_by(.tid)[] | select(.tid < 12) | .running_ns]' --all 2>err; done
[50,30]
[50,0]
[10,0]

=== the state 0x40 is parked on a later kernel, and dead on an earlier
$ for v in 4.9.1 4.19.1; do printf 'kernel %s\nbundle 0\n0 i:0 switch a:10 0\n5 a:10 switch i:0 64\n9 i:0 switch b:11 0\n' $v | make-perfetto | states -t 10 2>err; done
["a",5,0,{},{}]
["a",5,0,{"idle":4},{}]

=== a bad trace is refused, and the advice for one that is cut works
The last packet is CPU 1's, so the rest has "ui" run 18 ms.
$ head -c -3 plain.pb >cut.pb; perf sched waits -i cut.pb 2>&1 | sed -E 's/[0-9]+/N/'
cut.pb is a Perfetto trace, but its packet at byte N is cut short.
To read the rest, keep only what comes before it: head -c N
[1]
$ $(perf sched waits -i cut.pb 2>&1 | sed -n 's/.*: head/head/p') cut.pb | json '.threads[] | select(.tid == 10) | .running_ns' 2>err
18
$ { cat plain.pb; echo garbage; } >bad.pb; perf sched waits -i bad.pb 2>&1 | sed "s/$(wc -c <plain.pb)/END/"
bad.pb is a Perfetto trace, but its packet at byte END is damaged.
[1]
$ printf '\n\3\n\5\10' >bad.pb; perf sched waits -i bad.pb
bad.pb is a Perfetto trace, but its packet at byte 0 is damaged.
[1]
$ printf '\n\5\222\3\2xx' >bad.pb; perf sched waits -i bad.pb
bad.pb is a Perfetto trace, but its packet at byte 0 does not decompress.
[1]
$ printf '\n\201\200\200\40\10\1' >big.pb; perf sched waits -i big.pb
big.pb is a Perfetto trace, but its packet at byte 0 is past the limit of 64 MiB.
[1]
$ head -c 70M /dev/zero | zstd -1 >zeros; perl -0777 -ne 'sub len { my $n = length $_[0]; chr($n & 127 | 128) . chr($n >> 7) . $_[0] } print "\n" . len("\xaa\x08" . len($_))' zeros >big.pb; perf sched waits -i big.pb
big.pb is a Perfetto trace, but its packet at byte 0 is past the limit of 64 MiB.
[1]
$ printf 'bundle 0\n0 a:10 switch b:5000000 1\n' | make-perfetto >bad.pb; perf sched waits -i bad.pb
bad.pb is a Perfetto trace, but damaged: a thread id is not in the range of 1 to 4194304.
[1]
$ grep -v 'switch' app | make-perfetto >none.pb; perf sched waits -i none.pb
none.pb is a Perfetto trace without sched_switch events.
Ask linux.ftrace for sched/sched_switch and sched/sched_waking, or give perfetto the category sched.
[1]
