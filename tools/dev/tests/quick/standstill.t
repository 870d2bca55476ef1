=== a deadlock that happens in the recording
It lasts from 30 ms, when the second thread blocks, to 2,000. Cause 8 is futex, 9 flock,
13 stopped and 1 disk; "on" 1 is a mutex, 3 a file lock, 4 a full pipe and 8 SIGCONT.
>>> during.rec
thread 10 main cpu=1
thread 11 plato pid=10
thread 12 kant pid=10
0    main runs
0    plato runs
20   plato sleeps futex=0x7000 next=kant
30   kant sleeps futex=0x7040
2000 main sleeps timer
2000 plato found 1 of=2 cause=8 on=1 holder=2 futex=0x7000 object=left stuck forever
2000 kant found 2 of=2 cause=8 on=1 holder=1 futex=0x7040 object=right stuck forever
$ json '.findings[] | [.kind, .ns, .comm, .text]'
["deadlock",1970,"plato","2 threads were deadlocked at the end, for 2.0 s: plato:11 waits for the mutex left, held by kant:12; kant:12 waits for the mutex right, held by plato:11."]
$ json '.hang | .deadlocks, (.threads[] | [.tid, .cause, .object, .holder.tid])'
[[11,12]]
[11,"futex","left",12]
[12,"futex","right",11]
$ perf sched why $in --json | in_ms '[.findings[].kind], [.paths[].tid]'
["deadlock"]
[11,12]

=== why tells of it when asked about one side
$ perf sched why $in --comms kant | sed -n 1,2p
* 2 threads were deadlocked at the end, for 2.0 s: plato:11 waits for the mutex left, held by
  kant:12; kant:12 waits for the mutex right, held by plato:11.

=== it counts within the selected time and threads
From 30 to 1,000 ms; not at all before 30; and not for a thread that waits for neither.
$ json '[.findings[].ns]' --time +0,+1
[970]
$ json '[.findings[].ns]' --time +0,+0.025
[]
$ json '[.findings[].ns]' --tid 10
[]

=== why tells of a recorded command's deadlock, and follows the holders
"main" runs for 10 ms, and then joins "plato" (6 is a thread's end). That runs to 20 and
waits for "kant", which runs to 30 and waits for "plato": 10 + 10 + 10 + 1,970 ms.
>>> command.rec
thread 10 main cpu=1 command
thread 11 plato pid=10 command
thread 12 kant pid=10 command cpu=2
thread 20 other cpu=3
0    main runs
0    plato runs
0    kant runs
0    other runs
10   main sleeps futex=0x9000 op=265 val=11
20   plato sleeps futex=0x7000
30   kant sleeps futex=0x7040
2000 other sleeps timer
2000 main found 1 of=3 cause=8 on=6 holder=2 futex=0x9000 stuck forever
2000 plato found 2 of=3 cause=8 on=1 holder=3 futex=0x7000 object=left stuck forever
2000 kant found 3 of=3 cause=8 on=1 holder=2 futex=0x7040 object=right stuck forever
$ perf sched why $in | sed -n 1,2p
* 2 threads were deadlocked at the end, for 2.0 s: plato:11 waits for the mutex left, held by
  kant:12; kant:12 waits for the mutex right, held by plato:11.
$ perf sched why $in --json | in_ms '.path[] | [.comm, .state, .end_ns - .start_ns]'
["main","running",10]
["plato","running",10]
["kant","running",10]
["kant","blocked",1970]

=== so it does if they only look deadlocked, but not if they are none of the command's
$ w() { make-recording s d; perf sched why -i d --kallsyms d.kallsyms | sed -n '1s/\. .*//p'; }; grep -v found command.rec >s; w; sed 's/ command//; /^thread 20/s/$/ command/' command.rec >s; w; sed -i /found/d s; w
* 2 threads of process 10 look deadlocked
other:20 took 2,000 ms
other:20 took 2,000 ms

=== one that happened before gives the same finding
Neither thread has an event, and both have been asleep for all 2,000 ms.
>>> before.rec
thread 10 main cpu=1
thread 11 plato pid=10
thread 12 kant pid=10
0    main runs
2000 main sleeps timer
2000 plato found 1 of=2 cause=8 on=1 holder=2 futex=0x7000 object=left stuck forever dormant
2000 kant found 2 of=2 cause=8 on=1 holder=1 futex=0x7040 object=right stuck forever dormant
$ json '.findings[] | [.kind, .ns, .comm, .text]'
["deadlock",2000,"plato","2 threads were deadlocked at the end, for 2.0 s: plato:11 waits for the mutex left, held by kant:12; kant:12 waits for the mutex right, held by plato:11."]
$ states --comms kant
["kant",0,0,{"futex":2000},{}]
$ json '.threads[].waits.futex.objects' --comms kant
[{"name":"right","ns":2000,"count":1}]

=== known holders that form no cycle are no deadlock
Two threads wait for different mutexes to the end, but "main" has both. "plato" has waited
longest, from 20 ms.
>>> held.rec
thread 10 main cpu=1
thread 11 plato pid=10
thread 12 kant pid=10
0    main runs
0    plato runs
20   plato sleeps futex=0x7000 next=kant
30   kant sleeps futex=0x7040
2000 main renames main
2000 main found 1 of=3 state=R
2000 plato found 2 of=3 cause=8 on=1 holder=1 futex=0x7000 object=left stuck
2000 kant found 3 of=3 cause=8 on=1 holder=1 futex=0x7040 object=right stuck
$ json '.findings[] | [.kind, .ns, .text]'
["futex",1980,"2 threads were stuck at the end, for up to 2.0 s: plato:11 waits for the mutex left, held by main:10; main:10 is running."]

=== a wait that began only after the recording is not put into it
"plato" slept on a condition at another address, and "kant" has run since the census.
>>> after.rec
thread 10 main cpu=1
thread 11 plato pid=10
thread 12 kant pid=10
0    main runs
0    plato runs
20   plato sleeps futex=0x9000 op=137 val=0
2000 main renames main
2000 main found 1 of=3 state=R
2000 plato found 2 of=3 cause=8 on=1 holder=1 futex=0x7000 object=left stuck
2000 kant found 3 of=3 cause=1 state=D stuck
$ json '.findings, [.threads[].comm]'
[]
["main","plato"]

=== a stopped holder is named, but a pager's full pipe only if it is asked about
>>> stopped.rec
thread 10 main
thread 20 db
thread 30 backup
thread 40 git
thread 50 less
0    main runs
2000 main sleeps timer
2000 db found 1 of=4 cause=9 on=3 holder=2 object=/db stuck dormant
2000 backup found 2 of=4 cause=13 on=8 state=T stuck dormant
2000 git found 3 of=4 cause=3 on=4 holder=4 object=pipe:[1] stuck dormant
2000 less found 4 of=4 cause=6 dormant
$ json '.findings[] | [.kind, .text]'
["flock","1 thread was stuck at the end, for 2.0 s: db:20 waits for a file lock on /db, held by backup:30; backup:30 is stopped by a signal."]
$ json '.findings[].text' --comms git
"1 thread was stuck at the end, for 2.0 s: git:40 waits for room in a pipe, pipe:[1], read by less:50; less:50 is asleep (tty)."

=== a list that is cut short is left out, and one that is damaged is refused
$ grep -v 'kant found' before.rec >s; make-recording s d; perf sched waits -i d --kallsyms d.kallsyms --json | jq -c '[.findings, .hang]'
[[],null]
$ sed 's/holder=2/holder=3/' before.rec >s; make-recording s d; perf sched waits -i d --kallsyms d.kallsyms 2>&1 | sed -n 1p
The list of stuck threads at the end of the recording is damaged.
[1]

=== deadlocks that there is no room for are counted
Four pairs. The findings have two.
>>> pairs
for t in $(seq 10 17); do echo "thread $t t$t"; done
printf '%s\n' 'thread 20 other' '0 other runs' '2000 other sleeps timer'
for i in $(seq 8); do
	echo "2000 t$((i + 9)) found $i of=8 cause=8 on=1 holder=$((i % 2 ? i + 1 : i - 1)) futex=0x${i}000 object=m$i stuck forever dormant"
done
$ make-recording <(bash pairs) pairs.data
$ in='-i pairs.data --kallsyms pairs.data.kallsyms' json '(.hang.deadlocks | length), (.findings[].text | split(". ")[1])'
4
null
"'perf sched waits --json' has 2 more deadlocks, under 'hang'."
$ perf sched waits -i pairs.data --kallsyms pairs.data.kallsyms --locks | grep -i lock
No lock changed hands. For who is stuck on one, leave out --locks.
