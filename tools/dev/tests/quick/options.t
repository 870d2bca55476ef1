=== a list that is given twice has the members of both
>>> t.txt
<idle>-0 [000] d..2. 1.000000: sched_switch: swapper/0:0 [120] R ==> a:10 [120]
a-10 [000] d..2. 1.010000: sched_switch: a:10 [120] S ==> b:11 [120]
a-10 [000] d..2. 1.010000: <stack trace>
 => pipe_read
b-11 [000] d..2. 1.020000: sched_switch: b:11 [120] S ==> c:12 [120]
c-12 [000] d..2. 1.040000: sched_waking: a:10 [120] CPU:000
$ perf sched waits -i t.txt --json --comms a --comms c | jq -c '[.threads[].comm] | sort'
["a","c"]
$ perf sched waits -i t.txt --json -t 11 -t 12 | jq -c '[.threads[].tid] | sort'
[11,12]

=== any other option is not given two values
$ perf sched waits -i t.txt --by comm --by process
--by was given twice, as 'comm' and as 'process'.
[129]
$ perf sched why -i t.txt --time +0,+1 --time +0,+2
--time was given twice, as '+0,+1' and as '+0,+2'.
[129]
$ perf sched timeline -i t.txt -o a.svg -o b.svg
--output was given twice, as 'a.svg' and as 'b.svg'.
[129]

=== an option that would have no effect is refused
$ for o in --top=1 --min=1ms --locks --folded; do perf sched waits -i t.txt --sort pid $o 2>&1 | grep Error; done
  Error: --sort is for the table of threads, which --top replaces
  Error: --sort is for the table of threads, which --min replaces
  Error: --sort is for the table of threads, which --locks replaces
  Error: --sort is for the table of threads, which --folded replaces
[129]
$ perf sched timeline -i t.txt -o t.json --rows 5 2>&1 | grep Error; ls t.json
  Error: --rows is for an SVG; JSON has every thread
ls: cannot access 't.json': No such file or directory
[2]
