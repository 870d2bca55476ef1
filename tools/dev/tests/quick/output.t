=== a report does not replace a recording, a trace or symbols
>>> t.txt
<idle>-0 [000] d..2. 1.000000: sched_switch: swapper/0:0 [120] R ==> a:10 [120]
a-10 [000] d..2. 1.010000: sched_switch: a:10 [120] S ==> swapper/0:0 [120]
a-10 [000] d..2. 1.010000: <stack trace>
 => pipe_read
<idle>-0 [000] d.h2. 1.040000: sched_waking: a:10 [120] CPU:000
$ printf "PERFILE2h\0\0\0" >other.data; cp t.txt other.txt; gzip -k t.txt; echo 'ffffffff81000000 T _stext' >syms; md5sum other.* t.txt* syms >sums
$ perf sched waits -i t.txt -o other.data
Refusing to overwrite the recording, trace or other data in other.data. To read it, use -i.
[1]
$ perf sched why -i t.txt -t 10 -o other.txt
Refusing to overwrite the recording, trace or other data in other.txt. To read it, use -i.
[1]
$ perf sched timeline -i t.txt --format svg -o t.txt.gz
Refusing to overwrite the recording, trace or other data in t.txt.gz. To read it, use -i.
[1]
$ perf sched diff -o syms t.txt t.txt
Refusing to overwrite the recording, trace or other data in syms. To read it, use -i.
[1]
$ md5sum --quiet -c sums

=== nor any other file that it reads
$ echo a >names; ln -s names link; perf sched waits -i t.txt --comms file://names -o link
Refusing to overwrite link, which is an input.
[1]
$ perf sched waits -i t.txt --kallsyms names -o names; cat names
Refusing to overwrite names, which is an input.
a

=== it replaces an earlier report, and only its owner can read it
$ umask 022; perf sched waits -i t.txt -o report && chmod 644 report && perf sched waits -i t.txt --json -o report
$ umask 022; perf sched timeline -i t.txt 2>/dev/null; stat -c '%a %n' report timeline.svg; jq .version report
600 report
600 timeline.svg
1
