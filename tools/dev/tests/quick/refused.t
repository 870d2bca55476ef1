=== the command that a refusal gives makes the trace readable, in any format
In each of them "a" runs for 10 + 40 ms.
>>> trace.txt
<idle>-0 [000] d..2. 1.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=a next_pid=10 next_prio=120
a-10 [000] d..2. 1.010000: sched_switch: prev_comm=a prev_pid=10 prev_prio=120 prev_state=S ==> next_comm=b next_pid=11 next_prio=120
b-11 [000] d..2. 1.040000: sched_waking: comm=a pid=10 prio=120 target_cpu=000
b-11 [000] d..2. 1.060000: sched_switch: prev_comm=b prev_pid=11 prev_prio=120 prev_state=S ==> next_comm=a next_pid=10 next_prio=120
a-10 [000] d..2. 1.100000: sched_switch: prev_comm=a prev_pid=10 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120
>>> same.rec
thread 10 a
thread 11 b
0   a runs
10  a sleeps pipe next=b
40  b wakes a pipe
60  b sleeps next=a
100 a sleeps
>>> ran
perf sched waits --json -t 10 "$@" 2>err | jq '.threads[].running_ns / 1e6'
>>> follow
sh -c "$(perf sched waits -i "$1" 2>&1 | sed -n "s/.*onvert it first: //; T; s/FILE/$1/p")" && sh ran -i OUT
$ for z in gzip xz zstd bzip2 lz4 'lz4 -l'; do for f in trace.txt same.data; do $z -c <$f >packed; sh follow packed; done; done | uniq -c
     12 50
$ perf sched waits -i packed
packed is compressed. Convert it first: lz4 -dc FILE >OUT
[1]
$ zip -q a.zip same.data; sh follow a.zip; iconv -t UTF-16 trace.txt >wide; sh follow wide
50
50
$ for o in -c --tab; do jq $o -Rs '{traceEvents: [], systemTraceEvents: .}' trace.txt >embedded.json; sh follow embedded.json; done
50
50
$ { printf 'capturing trace... done\nTRACE:\n'; perl -MCompress::Zlib -0777 -ne 'print compress($_)' trace.txt; } >atrace.z; sh follow atrace.z
50

=== trace-cmd report with the clock boot, or with --ts-diff
$ { echo cpus=1; sed -E 's/ 1\.([0-9]+):/ 1\1000:/' trace.txt; } >boot.txt; sh ran -i boot.txt; head -2 err
50
Warning: the time stamps have no unit, and are taken as nanoseconds, as of the clock boot.
         That is wrong for x86-tsc. The trace.dat itself tells its clock.
$ for f in trace.txt boot.txt; do sed 's/: sched/: (+358)   sched/' $f | sh ran; done
50
50

=== a count that cannot be nanoseconds is refused
The kernel itself prints a count only for other clocks. uptime has 100 a second.
$ sed 1d boot.txt >tsc.txt; perf sched waits -i tsc.txt
tsc.txt, line 1: the time stamp is not in seconds, as with the clocks counter, uptime and x86-tsc.
Set trace_clock to local, global, mono or boot.
[1]
$ for t in 1698 1000001698; do { echo cpus=1; for i in 1 2 3 4; do sed -E "s/ 1\.[0-9]+:/ $t:/" trace.txt; done; } | perf sched waits 2>&1 | grep -c 'not in seconds'; done
1
1
[1]

=== the option fields is read, and those that hide the events are named
$ perl -pe 's/ ==>//; s/state=R/state=0/; s/state=S/state=1/; s/=(\d+)/sprintf "=0x%x (%d)", $1, $1/ge' trace.txt >fields.txt; in= states -i fields.txt -t 10 2>err
["a",50,20,{"other":30},{}]
$ echo '  a      10   0 1 00000002 00000001 [0101a5a8] 58.961ms (+0.264ms): sched_switch: prev_comm=a' >verbose.txt; perf sched waits -i verbose.txt
verbose.txt is the text of an ftrace buffer, but it was printed with the option verbose. Set noverbose, and read the trace again.
[1]
$ echo '169 0 16885159504 type: 310' >raw.txt; perf sched waits -i raw.txt
raw.txt is the text of an ftrace buffer, but it was printed with the option raw or hex. Set noraw and nohex, and read the trace again.
[1]
$ cut -d: -f2- trace.txt >bare.txt; perf sched waits -i bare.txt
bare.txt is the text of an ftrace buffer, but its events lack their time and CPU, as without the option context-info.
[1]

=== a text with fewer records than its header counts
$ { echo '# entries-in-buffer/entries-written: 5/5   #P:1'; cat trace.txt; } >whole.txt; sh ran -i whole.txt; grep header err; head -4 whole.txt | sh ran; grep header err
50
10
Warning: the trace has 3 of the 5 records that its header counts. It was cut short, or filtered.

=== sched_wakeup names a waker unless another CPU may have queued it
"a" sleeps 10-40. Its wakeup is on its own CPU, and surely from "b" only in the first case. In an
interrupt it is a device's if it is for another CPU.
>>> by
perf sched waits --json -t 10 "$@" 2>err | jq -c '.threads[].waits | del(.cpu)[] | .by.comm'
$ sed s/sched_waking/sched_wakeup/ trace.txt >old.txt; sh by -i old.txt; head -2 err
"b"
Warning: the trace has only sched_wakeup, which tells of no waker on another CPU.
         Enable sched:sched_waking too.
$ sed '3s/d..2./d.h2./' old.txt | sh by; sed 's/\bb\b/migration\/0/g' old.txt | sh by; sed '3s/d..2. //' old.txt | sh by
null
null
null
$ sed '3s/d..2./d.h2./; 3s/cpu=000/cpu=001/' old.txt | sh by
"[interrupt]"
$ perf sched why -i old.txt -t 10 2>err | sed -n 3p
   30  30%  other <- b:11

=== a first sched_waking that comes late
After 70,000 other events, "b" wakes "a" as above, and a sched_wakeup in an interrupt follows.
$ { head -1 old.txt; echo 'a-10 [000] d..2. 1.000000: sched_wakeup: comm=c pid=12 prio=120 target_cpu=001'; seq 70000 | sed 's/.*/a-10 [000] d..2. 1.000000: sched_stat_runtime:/'; sed '1d; 3{p; s/waking/wakeup/; s/d..2./d.h2./}' trace.txt; } >late.txt; sh by -i late.txt
"b"
$ grep -v sched_waking trace.txt | perf sched why -t 10 2>&1 | tail -2
The recording has no wakeups, so there is no path to follow.
Enable sched:sched_waking too.
[1]

=== a --kallsyms with blanks is read, and one that cannot be is named
$ sed 's/$/ \t /' same.data.kallsyms >blanks; perf sched waits -i same.data --kallsyms blanks -t 10 --json | in_ms '.threads[].blocked_ns'
{"pipe":30}
$ gzip -k blanks; perf sched waits -i same.data --kallsyms blanks.gz
blanks.gz is not the plain text that --kallsyms takes. If it is compressed, unpack it.
[1]
$ cat blanks | perf report --folded -i same.data --kallsyms /dev/stdin
/dev/stdin is a pipe, but --kallsyms is read more than once. Save it as a file.
[234]

=== percentages of time need no times in the header
The switches are at 0, 10, 60 and 100 ms.
$ for t in 0%-50% 0%-70%; do perf report --folded $in --time $t 2>err | awk '{ n += $NF } END { print n }'; done
2
3

=== waits in RAID, f2fs, btrfs and a frozen queue are for the disk, and a VMA's lock is a lock
Each sleep lasts 10 ms. nfsd's own nfs4_*() wait for a disk, a timer and something else.
>>> rules.rec
thread 1 raid5
thread 2 md
thread 3 f2fs
thread 4 queue
thread 5 btrfs
thread 6 fork
thread 7 nfsd-disk
thread 8 nfsd-timer
thread 9 nfsd-other
thread 10 client
thread 11 reexport
thread 12 last
0 raid5 sleeps raid5_get_active_stripe,raid5_make_request state=D next=md
0 md sleeps md_write_start state=D next=f2fs
0 f2fs sleeps wait_for_completion,f2fs_issue_checkpoint state=D next=queue
0 queue sleeps __bio_queue_enter state=D next=btrfs
0 btrfs sleeps handle_reserve_ticket state=D next=fork
0 fork sleeps __vma_start_exclude_readers,__vma_start_write,dup_mmap,kernel_clone state=D next=nfsd-disk
0 nfsd-disk sleeps io_schedule,nfs4_get_vfs_file state=D next=nfsd-timer
0 nfsd-timer sleeps msleep,nfs4_check_deleg,nfsd4_open,nfsd,kthread state=D next=nfsd-other
0 nfsd-other sleeps nfs4_put_stid,nfsd4_close state=D next=client
0 client sleeps nfs4_wait_clnt_recover state=D next=reexport
0 reexport sleeps rpc_wait_bit_killable,nfs4_do_open,nfsd_open state=D next=last
10 last sleeps
$ json '.threads | sort_by(.tid)[] | select(.tid < 12) | [.comm, .blocked_ns]' --all
["raid5",{"disk":10}]
["md",{"disk":10}]
["f2fs",{"disk":10}]
["queue",{"disk":10}]
["btrfs",{"disk":10}]
["fork",{"lock":10}]
["nfsd-disk",{"disk":10}]
["nfsd-timer",{"timer":10}]
["nfsd-other",{"other":10}]
["client",{"network":10}]
["reexport",{"network":10}]

=== a vCPU's empty chain is explained
>>> kvm.rec
thread 10 vcpu
0  vcpu runs
10 vcpu sleeps guest
30 irq wakes vcpu timer
$ states
Warning: 1 sleep has an empty call chain, so only a wakeup can tell the cause.
         The kernel gives none for a thread that is running a KVM guest.
["vcpu",10,0,{"timer":20},{}]
