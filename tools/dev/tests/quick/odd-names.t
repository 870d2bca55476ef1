=== a name stays one piece of text in the table
Each thread waits 10 ms for a pipe. Their waker's name has markup and a quote.
>>> odd.rec
thread 9  <b>&"' cpu=1 cgroup=/a\x20b
thread 10 a;b
thread 11 pool\x2012\x2034
thread 12 new\x0aline
thread 13 \x1b[31mred
thread 14 bad\xff\xc3
thread 15 \xe6\x97\xa5\xe6\x9c\xac
thread 16 x,y\z
0  9 runs
0  10 sleeps pipe_read user=f<[u8;\x204]>,main next=11
0  11 sleeps pipe_read next=12
0  12 sleeps pipe_read next=13
0  13 sleeps pipe_read next=14
0  14 sleeps pipe_read next=15
0  15 sleeps pipe_read next=16
0  16 sleeps pipe_read
10 9 wakes 10
10 9 wakes 11
10 9 wakes 12
10 9 wakes 13
10 9 wakes 14
10 9 wakes 15
10 9 wakes 16
$ table --by thread --sort pid
8 threads on 2 CPUs for 10.00 ms, from 1.000000 to 1.010000. Times are in ms.

Thread             TID Running Runnable Blocked Unknown Waits for      Longest Waker or holder
----------------------------------------------------------------------------------------------------
<b>&"'               9    10.0        -       -       -
a;b                 10       -        -    10.0       - pipe      100%    10.0 <b>&"':9
pool 12 34          11       -        -    10.0       - pipe      100%    10.0 <b>&"':9
new\x0aline         12       -        -    10.0       - pipe      100%    10.0 <b>&"':9
\x1b[31mred         13       -        -    10.0       - pipe      100%    10.0 <b>&"':9
bad\xff\xc3         14       -        -    10.0       - pipe      100%    10.0 <b>&"':9
日本                15       -        -    10.0       - pipe      100%    10.0 <b>&"':9
x,y\z               16       -        -    10.0       - pipe      100%    10.0 <b>&"':9

Totals               Time   Share  Threads       Waits  Longest in thread
----------------------------------------------------------------------------------------------------
running              10.0   12.5%
blocked              70.0   87.5%
  pipe               70.0   87.5%        7           7     10.0 a;b:10

=== in JSON
$ perf sched waits $in --json --sort pid | grep -oE '"(comm|cgroup)": "([^"\\]|\\.)*"' | sort -u
"cgroup": "/"
"cgroup": "/a b"
"comm": "<b>&\"'"
"comm": "\u001b[31mred"
"comm": "a;b"
"comm": "bad\\xff\\xc3"
"comm": "new\u000aline"
"comm": "pool 12 34"
"comm": "x,y\\z"
"comm": "日本"

=== in folded lines
$ perf sched waits $in --folded
.[31mred;pipe;pipe_read;schedule;__schedule 10000
a.b;pipe;main;f<[u8. 4]>;pipe_read;schedule;__schedule 10000
bad..;pipe;pipe_read;schedule;__schedule 10000
new.line;pipe;pipe_read;schedule;__schedule 10000
pool 12 34;pipe;pipe_read;schedule;__schedule 10000
x,y\z;pipe;pipe_read;schedule;__schedule 10000
日本;pipe;pipe_read;schedule;__schedule 10000
$ perf sched why $in -t 12 --folded
new.line;pipe;<b>&"';running 10000

=== in a tree, and in a difference
In the second recording, the waits take 4.
$ perf sched why $in -t 12
new\x0aline:12 took 10.0 ms. Most of it, 100%, was <b>&"':9 running.
  10.0 100%  pipe <- <b>&"':9
    10.0 100%  running

In all: running 100%.
The span from 1.000000 to 1.010000.
$ { sed 's/^10 /4 /' odd.rec && echo 10 9 sleeps; } >fast.rec && make-recording fast.rec fast.data
$ perf sched diff --kallsyms odd.data.kallsyms odd.data fast.data --all | grep ' pipe '
\x1b[31mred              pipe          10.0      4.0      -6.0       1       1   10.00 ms    4.00 ms
a;b                      pipe          10.0      4.0      -6.0       1       1   10.00 ms    4.00 ms
bad\xff\xc3              pipe          10.0      4.0      -6.0       1       1   10.00 ms    4.00 ms
new\x0aline              pipe          10.0      4.0      -6.0       1       1   10.00 ms    4.00 ms
pool 12 34               pipe          10.0      4.0      -6.0       1       1   10.00 ms    4.00 ms
x,y\z                    pipe          10.0      4.0      -6.0       1       1   10.00 ms    4.00 ms
日本                     pipe          10.0      4.0      -6.0       1       1   10.00 ms    4.00 ms

=== in the timeline
$ perf sched timeline $in --sort pid --format json -o - | jq -ac '[.traceEvents[] | select(.name == "thread_name" and .pid < 20) | .args.name] | sort'
["\u001b[31mred","<b>&\"'","a;b","bad\\xff\\xc3","new\nline","pool 12 34","x,y\\z","\u65e5\u672c"]
$ perf sched timeline $in --all --sort pid --format svg -o - | xmllint --xpath '//*[@class = "process"]/text()' -
&lt;b&gt;&amp;"'
a;b
pool 12 34
new\x0aline
\x1b[31mred
bad\xff\xc3
日本
x,y\z

=== in a selector
$ json '[.threads[].tid] | sort' --comms 'a;b,x\,y*,pool 12*'
[10,11,16]
