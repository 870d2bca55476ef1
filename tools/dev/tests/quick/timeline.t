=== Trace Event JSON: a slice for each interval, an arrow for each wakeup, and the CPUs
"a" runs 0-10, waits for the pipe 10-40 and for "b" to leave the CPU 40-50, runs 50-60, is
throttled 60-90, and runs 90-100. "b" is unknown until 10, runs until 50, and sleeps.
>>> pair.rec
thread 10 a cgroup=/web
thread 11 b
0   a runs
10  a sleeps pipe next=b
40  b wakes a pipe
50  b sleeps timer next=a
60  /web throttled
60  a sleeps state=R
90  /web unthrottled
90  a runs
100 a exits
$ perf sched timeline $in --sort pid --format json -o -
{"traceEvents":[
{"ph":"M","pid":10,"name":"num_cpus","args":{"number":1}},
{"ph":"M","pid":10,"tid":10,"name":"process_name","args":{"name":"a"}},
{"ph":"M","pid":10,"tid":10,"name":"process_sort_index","args":{"sort_index":0}},
{"ph":"M","pid":10,"tid":10,"name":"thread_name","args":{"name":"a"}},
{"ph":"M","pid":10,"tid":10,"name":"thread_sort_index","args":{"sort_index":0}},
{"ph":"M","pid":11,"tid":11,"name":"process_name","args":{"name":"b"}},
{"ph":"M","pid":11,"tid":11,"name":"process_sort_index","args":{"sort_index":1}},
{"ph":"M","pid":11,"tid":11,"name":"thread_name","args":{"name":"b"}},
{"ph":"M","pid":11,"tid":11,"name":"thread_sort_index","args":{"sort_index":0}},
{"ph":"M","pid":2000000000,"tid":2000000000,"name":"process_name","args":{"name":"CPUs"}},
{"ph":"M","pid":2000000000,"tid":2000000000,"name":"process_sort_index","args":{"sort_index":-1}},
{"ph":"M","pid":2000000000,"tid":2000000001,"name":"thread_name","args":{"name":"CPU 0"}},
{"ph":"M","pid":2000000000,"tid":2000000001,"name":"thread_sort_index","args":{"sort_index":0}},
{"ph":"X","pid":10,"tid":10,"ts":1000000.000,"dur":10000.000,"cat":"running","name":"running","cname":"good","args":{"cpu":0}},
{"ph":"X","pid":2000000000,"tid":2000000001,"ts":1000000.000,"dur":10000.000,"cat":"cpu","name":"a","args":{"tid":10}},
{"ph":"X","pid":11,"tid":11,"ts":1000000.000,"dur":10000.000,"cat":"unknown","name":"unknown","cname":"grey","args":{"cpu":0,"why":"edge"}},
{"ph":"X","pid":10,"tid":10,"ts":1010000.000,"dur":30000.000,"cat":"blocked","name":"pipe","cname":"terrible","args":{"cpu":0,"function":"pipe_read","waker_tid":11,"waker":"b"}},
{"ph":"X","pid":11,"tid":11,"ts":1010000.000,"dur":40000.000,"cat":"running","name":"running","cname":"good","args":{"cpu":0}},
{"ph":"X","pid":2000000000,"tid":2000000001,"ts":1010000.000,"dur":40000.000,"cat":"cpu","name":"b","args":{"tid":11}},
{"ph":"X","pid":10,"tid":10,"ts":1040000.000,"dur":10000.000,"cat":"runnable","name":"runnable","cname":"yellow","args":{"cpu":0,"why":"cpu","preemptor_tid":11,"preemptor":"b","preemptor_ns":10000000}},
{"ph":"X","pid":10,"tid":10,"ts":1050000.000,"dur":10000.000,"cat":"running","name":"running","cname":"good","args":{"cpu":0,"waker_tid":11,"waker":"b"}},
{"ph":"s","pid":11,"tid":11,"ts":1040000.000,"cat":"wakeup","name":"wakeup","id":1},
{"ph":"f","pid":10,"tid":10,"ts":1050000.000,"cat":"wakeup","name":"wakeup","id":1,"bp":"e"},
{"ph":"X","pid":2000000000,"tid":2000000001,"ts":1050000.000,"dur":10000.000,"cat":"cpu","name":"a","args":{"tid":10}},
{"ph":"X","pid":10,"tid":10,"ts":1060000.000,"dur":30000.000,"cat":"runnable","name":"throttled","cname":"generic_work","args":{"cpu":0,"why":"throttled","throttled_by":"/web"}},
{"ph":"X","pid":10,"tid":10,"ts":1090000.000,"dur":10000.000,"cat":"running","name":"running","cname":"good","args":{"cpu":0}},
{"ph":"X","pid":2000000000,"tid":2000000001,"ts":1090000.000,"dur":10000.000,"cat":"cpu","name":"a","args":{"tid":10}},
{"ph":"X","pid":11,"tid":11,"ts":1050000.000,"dur":50000.000,"cat":"blocked","name":"timer","cname":"terrible","args":{"cpu":0,"function":"do_nanosleep"}}
],"otherData":{"origin_s":0}}

=== the picture of the same
The plot starts at x = 200, and 10 ms are 93.6 wide. The CPU is busy for 70.
$ perf sched timeline $in --sort pid -o pair.svg && xmllint --noout pair.svg && cat pair.svg
Wrote pair.svg. Open it in a web browser.
<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="211" viewBox="0 0 1280 211">
<style>
text{font:12px sans-serif;fill:#222}
.title{font-size:15px;font-weight:bold}.process,.cpu{font-weight:bold}
.note{fill:#666;font-size:11px}.end{text-anchor:end}.mid{text-anchor:middle}
.cause,.holder{fill:#fff;font-size:10px;text-anchor:middle;pointer-events:none}
.running{fill:#2ca02c}.runnable{fill:#f5cb1b}.throttled{fill:#c23fd6}
.blocked{fill:#8b1a1a}.unknown{fill:#c4c4c4}.idle{fill:#f7f8fa}.others{fill:#4d5259}
.n0{fill:#3b7dd8}.n1{fill:#f28e2b}.n2{fill:#2bb5b0}.n3{fill:#e8769f}
.n4{fill:#a07850}.n5{fill:#23317a}.n6{fill:#9485d9}
.span{fill:#0b3d91}.band{fill:#f0f2f5}.grid{stroke:#d5d8dc;fill:none}
.arrow{stroke:#2b95ff;fill:none;marker-end:url(#head);pointer-events:none}
.veil{fill:#fff;fill-opacity:.72;fill-rule:evenodd;pointer-events:none}
.path{stroke:#0050d0;stroke-width:1.2;fill:none;pointer-events:none}
#plot{shape-rendering:crispEdges}#plot>*:hover{opacity:.65}
</style>
<defs><marker id="head" markerWidth="6" markerHeight="6" refX="5" refY="3" orient="auto">
<path d="M0 0L6 3L0 6z" fill="#2b95ff"/></marker></defs>
<rect width="100%" height="100%" fill="#fff"/>
<text class="title" x="12" y="23">Where each thread's time went: 100.00 ms on 1 CPU</text>
<text class="note end" x="1274" y="96">main wait</text>
<text class="cpu" x="12" y="117">CPU 0</text>
<text class="wait" x="1142" y="117">busy</text>
<text class="note end" x="1274" y="117">70%</text>
<rect class="band" y="131" width="1280" height="18"/>
<text class="process" x="12" y="144">a</text>
<text class="note end" x="192" y="144">10</text>
<text class="wait" x="1142" y="144">pipe</text>
<text class="note end" x="1274" y="144">30.00 ms</text>
<text class="process" x="12" y="162">b</text>
<text class="note end" x="192" y="162">11</text>
<text class="wait" x="1142" y="162">timer</text>
<text class="note end" x="1274" y="162">50.00 ms</text>
<path class="grid" d="M200.0 100V167"/><text class="note mid" x="200.0" y="96">1.00 s</text>
<path class="grid" d="M293.6 100V167"/><text class="note mid" x="293.6" y="96">1.01 s</text>
<path class="grid" d="M387.2 100V167"/><text class="note mid" x="387.2" y="96">1.02 s</text>
<path class="grid" d="M480.8 100V167"/><text class="note mid" x="480.8" y="96">1.03 s</text>
<path class="grid" d="M574.4 100V167"/><text class="note mid" x="574.4" y="96">1.04 s</text>
<path class="grid" d="M668.0 100V167"/><text class="note mid" x="668.0" y="96">1.05 s</text>
<path class="grid" d="M761.6 100V167"/><text class="note mid" x="761.6" y="96">1.06 s</text>
<path class="grid" d="M855.2 100V167"/><text class="note mid" x="855.2" y="96">1.07 s</text>
<path class="grid" d="M948.8 100V167"/><text class="note mid" x="948.8" y="96">1.08 s</text>
<path class="grid" d="M1042.4 100V167"/><text class="note mid" x="1042.4" y="96">1.09 s</text>
<path class="grid" d="M1136.0 100V167"/><text class="note mid" x="1136.0" y="96">1.10 s</text>
<rect class="unknown" x="200.00" y="106" width="936" height="14"/>
<g id="plot">
<rect class="running" x="200.00" y="133" width="93.6" height="14"><title>running
10.00 ms from 1.000000
on CPU 0</title></rect>
<rect class="n1" x="200.00" y="106" width="93.6" height="14"><title>a:10
10.00 ms from 1.000000</title></rect>
<text class="holder" x="246.8" y="116">a</text>
<rect class="unknown" x="200.00" y="151" width="93.6" height="14"><title>unknown: edge
10.00 ms from 1.000000</title></rect>
<rect class="blocked" x="293.60" y="133" width="280.8" height="14"><title>blocked: pipe
30.00 ms from 1.010000
in pipe_read
woken by b:11</title></rect>
<text class="cause" x="434.0" y="143">pipe</text>
<rect class="running" x="293.60" y="151" width="374.4" height="14"><title>running
40.00 ms from 1.010000
on CPU 0</title></rect>
<rect class="n0" x="293.60" y="106" width="374.4" height="14"><title>b:11
40.00 ms from 1.010000</title></rect>
<text class="holder" x="480.8" y="116">b</text>
<rect class="runnable" x="574.40" y="133" width="93.6" height="14"><title>runnable
10.00 ms from 1.040000
on CPU 0
100% behind b:11</title></rect>
<rect class="running" x="668.00" y="133" width="93.6" height="14"><title>running
10.00 ms from 1.050000
on CPU 0
woken by b:11</title></rect>
<rect class="n1" x="668.00" y="106" width="93.6" height="14"><title>a:10
10.00 ms from 1.050000</title></rect>
<text class="holder" x="714.8" y="116">a</text>
<rect class="idle" x="761.60" y="106" width="280.8" height="14"><title>idle
30.00 ms from 1.060000</title></rect>
<rect class="throttled" x="761.60" y="133" width="280.8" height="14"><title>throttled
30.00 ms from 1.060000
on CPU 0
by the quota of /web</title></rect>
<text class="cause" x="902.0" y="143">throttled</text>
<rect class="running" x="1042.40" y="133" width="93.6" height="14"><title>running
10.00 ms from 1.090000
on CPU 0</title></rect>
<rect class="n1" x="1042.40" y="106" width="93.6" height="14"><title>a:10
10.00 ms from 1.090000</title></rect>
<text class="holder" x="1089.2" y="116">a</text>
<rect class="blocked" x="668.00" y="151" width="468" height="14"><title>blocked: timer
50.00 ms from 1.050000
in do_nanosleep</title></rect>
<text class="cause" x="902.0" y="161">timer</text>
</g>
<path class="arrow" d="M574.4 158L668.0 147"/>
<text class="note" x="12" y="47">A thread is</text>
<rect class="running" x="200" y="36" width="14" height="14"/><text class="key" x="219" y="47">running</text>
<rect class="runnable" x="284" y="36" width="14" height="14"/><text class="key" x="303" y="47">runnable: waits for a CPU</text>
<rect class="throttled" x="476" y="36" width="14" height="14"/><text class="key" x="495" y="47">throttled by a CPU quota</text>
<rect class="blocked" x="662" y="36" width="14" height="14"/><text class="key" x="681" y="47">blocked, with the cause</text>
<rect class="unknown" x="842" y="36" width="14" height="14"/><text class="key" x="861" y="47">unknown</text>
<path class="arrow" d="M926 43h16"/><text class="key" x="947" y="47">wakeup</text>
<text class="note" x="12" y="67">A CPU runs</text>
<rect class="n0" x="200" y="56" width="14" height="14"/><text class="key" x="219" y="67">b</text>
<rect class="n1" x="248" y="56" width="14" height="14"/><text class="key" x="267" y="67">a</text>
<rect class="idle" x="296" y="56" width="14" height="14" stroke="#c4c4c4"/><text class="key" x="315" y="67">nothing</text>
<text class="note" x="12" y="185">Point at a bar for details.</text>
<text class="note" x="12" y="201"></text>
</svg>

=== selectors and --time cut the slices
$ perf sched timeline $in -t 10 --time 1.02,1.055 --format json -o - | jq -c '.traceEvents[] | select(.ph == "X" and .tid == 10) | [.name, .ts, .dur]'
["pipe",1020000,20000]
["runnable",1040000,10000]
["running",1050000,5000]

=== --why adds the path
It is on "b" for the 30 ms of the pipe.
$ perf sched timeline $in -t 10 --why --format json -o - | jq -c '.traceEvents | (.[] | select(.args.name == "Why").pid) as $why | .[] | select(.ph == "X" and .pid == $why) | [.name, .ts, .dur]'
["a",1000000,10000]
["b",1010000,30000]
["a",1040000,60000]

=== --rows keeps the busiest
"a" is in state R for 70 and "b" for 40.
$ perf sched timeline $in --rows 1 --format svg -o - | xmllint --xpath '//*[@class = "process"]/text()' -
Drawing 1 of 2 threads. Select others, or use --rows.
a

=== a reused id gets a track of its own
The first thread 20 runs 10-20, and the second 30-45.
>>> reuse.rec
thread 10 sh
thread 20 first pid=10 cpu=1
thread 20 second pid=10 cpu=1
0  sh runs
10 sh forks first
10 first runs
20 first exits
30 sh forks second
30 second runs
45 second exits
45 sh sleeps
$ perf sched timeline $in -t 20 --format json -o - | jq -c '.traceEvents[] | select(.pid == 10 and (.name == "running" or .name == "thread_name")) | [.tid, .args.name // .dur]'
[10000002,"sh (20)"]
[20,"sh"]
[20,10000]
[10000002,15000]
