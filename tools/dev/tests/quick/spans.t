=== the tail is told by its difference, not by what is largest
Each of 200 requests runs 1 ms and sleeps 9 on a timer. Two, the slowest hundredth, also wait 30
and 50 ms for the disk: 80 of 2,080 ms in all, and 40 each. p99 is the 198th, which takes 10.
>>> lib
# Lines of ftrace text. Times are in ms from 1 s, and a thread is NAME-TID.
at() { printf '%s [000] %s %d.%03d000: ' "$2" "${3:-d..2.}" $((1 + $1 / 1000)) $(($1 % 1000)); }
begins() { at "$1" "$2" .....; echo "tracing_mark_write: B|10|$3"; }
ends() { at "$1" "$2" .....; echo "tracing_mark_write: E|10"; }
# switch TIME THREAD STATE NEXT [FUNCTION]
switch() {
	at "$1" "$2"
	echo "sched_switch: prev_comm=${2%-*} prev_pid=${2##*-} prev_prio=120 prev_state=$3 ==>" \
		"next_comm=${4%-*} next_pid=${4##*-} next_prio=120"
	[ "$3" = R ] || { at "$1" "$2"; printf '<stack trace>\n => schedule\n => %s\n' "${5:-futex_wait}"; }
}
wakes() { at "$1" "$2" "$4"; echo "sched_waking: comm=${3%-*} pid=${3##*-} prio=120 target_cpu=000"; }
# sleeps FROM TO THREAD STATE FUNCTION
sleeps() {
	switch "$1" "$3" "$4" swapper-0 "$5"
	wakes "$2" swapper-0 "$3" d.h2.
	switch "$2" swapper-0 R "$3"
}
>>> requests
. ./lib
switch 0 swapper-0 R app-10
for ((i = 0, t = 0; i < 200; i++)); do
	begins $t app-10 request
	sleeps $((t + 1)) $((t + 10)) app-10 S do_nanosleep
	((t += 10, disk = i == 70 ? 30 : i == 140 ? 50 : 0))
	((disk == 0)) || sleeps $t $((t + disk)) app-10 D io_schedule
	ends $((t += disk)) app-10
done
switch $t app-10 S swapper-0
$ bash requests >requests.txt; perf sched why -i requests.txt --spans request
The slowest 2 of 200 request spans took 50.00 ms on average, and the median 10.00 ms. Most of the difference, 100%, was app waiting for the disk.

    median    slowest  difference  in each span
         -   40.00 ms   +40.00 ms  app waiting for the disk
   9.00 ms    9.00 ms           0  app asleep on a timer
   1.00 ms    1.00 ms           0  app running

p50 10.00 ms, p99 10.00 ms, max 60.00 ms, in app:10 from 2.430000 to 2.490000.

The slowest together, in ms:
   80  80%  disk  io_schedule
   18  18%  timer  do_nanosleep
    2   2%  running

In all: disk 80%, timer 18%, running 2%.
The spans from 1.700000 to 2.490000.
$ perf sched why -i requests.txt --spans request --json | in_ms '.spans, .tail[], .slowest[]'
{"name":"request","count":200,"p50_ns":10,"p99_ns":10,"max_ns":60,"median_count":20,"tail_count":2,"unfinished":0}
{"comm":"app","cause":"disk","median_ns":0,"tail_ns":40}
{"comm":"app","cause":"timer","median_ns":9,"tail_ns":9}
{"comm":"app","cause":"running","median_ns":1,"tail_ns":1}
{"name":"request","pid":-1,"tid":10,"comm":"app","start_ns":1430,"end_ns":1490}
{"name":"request","pid":-1,"tid":10,"comm":"app","start_ns":700,"end_ns":740}

=== --longest takes the slowest alone, and --time those that it touches
The slowest is from 1,430 to 1,490. From 5 to 25 ms are parts of the first three, which are alike.
$ perf sched why -i requests.txt --spans request --longest --json | in_ms '.tail[0]'
{"comm":"app","cause":"disk","median_ns":0,"tail_ns":50}
$ perf sched why -i requests.txt --spans request --time 1.005,1.025 | sed -n 1p
The slowest of 3 request spans took 10.00 ms, and the median 10.00 ms.
$ perf sched why -i requests.txt --spans request --folded
app;disk;io_schedule 80000
app;running 2000
app;timer;do_nanosleep 18000

=== slices that occur once, or a few times
The frames take 4, 6 and 30 ms. In the last, "ui" runs 2 + 1 ms, and between those waits for
"render", which runs 7 and is 20 behind "hog". The median, of 6 ms, only runs. "inflate" is
that wait. An end has no beginning, and "cut" has no end.
>>> frames
. ./lib
switch 0 swapper-0 R render-11
switch 1 render-11 S ui-10
ends 2 ui-10
begins 10 ui-10 'doFrame 1'; ends 14 ui-10
begins 20 ui-10 'doFrame 2'; ends 26 ui-10
begins 30 ui-10 'doFrame 3'
begins 32 ui-10 inflate
wakes 32 ui-10 render-11
switch 32 ui-10 S render-11
switch 35 render-11 R hog-12
switch 55 hog-12 S render-11
wakes 59 render-11 ui-10
switch 59 render-11 S ui-10
ends 59 ui-10
ends 60 ui-10
begins 70 ui-10 cut
begins 71 ui-10 '<a>&"b"'; ends 72 ui-10
switch 100 ui-10 S swapper-0
$ bash frames >frames.txt; perf sched why -i frames.txt --spans doFrame
The slowest of 3 doFrame spans took 30.00 ms, and the median 6.00 ms. Most of the difference, 83%, was render waiting for a CPU held by hog.

    median    slowest  difference  in each span
         -   20.00 ms   +20.00 ms  render waiting for a CPU held by hog
         -    7.00 ms    +7.00 ms  render running
   6.00 ms    3.00 ms    -3.00 ms  ui running

p50 6.00 ms, p99 30.00 ms, max 30.00 ms, in ui:10 from 1.030000 to 1.060000.

The slowest, in ms:
  27.0  90%  futex <- render:11
    20.0  67%  runnable  behind hog:12
     7.0  23%  running
   3.0  10%  running

In all: runnable 67%, running 33%.
The span from 1.030000 to 1.060000.
$ perf sched why -i frames.txt --spans inflate
The one inflate span took 27.00 ms. Most of it, 74%, was render waiting for a CPU held by hog.

  27.0 100%  futex <- render:11
    20.0  74%  runnable  behind hog:12
     7.0  26%  running

In all: runnable 74%, running 26%.
The span from 1.032000 to 1.059000.
$ for name in 'doFrame 2' 'doFrame *' '*a*'; do perf sched why -i frames.txt --spans "$name" --json | in_ms '.spans | [.count, .p50_ns, .max_ns, .median_count]'; done
[1,6,6,0]
[3,6,30,1]
[5,6,30,1]

=== a name that is not there gets those that are
$ perf sched why -i frames.txt --spans draw
No span is called 'draw'. The recording has these:
     count    slowest  name
         3   30.00 ms  doFrame *
         1   27.00 ms  inflate
         1    1.00 ms  <a>&"b"
         1          -  cut
[1]
$ perf sched why -i frames.txt --spans cut
No span called 'cut' is whole: 1 began, and no end was seen.
[1]
$ perf sched why -i frames.txt --spans inflate --tid 11
No span called 'inflate' is in the selected threads and time.
[1]
$ grep -v mark_write frames.txt | perf sched why -i - --spans inflate
The recording has no spans. Mark them with 'perf sched record --waits --span BINARY:FUNCTION',
and see that the function is called. On Android, trace with atrace's categories.
[1]

=== a span that lost events cut is left out
The end at 26 could be that of any span that began in the gap.
$ sed '/doFrame 2/a CPU:0 [LOST 5 EVENTS]' frames.txt | perf sched why -i - --spans doFrame --json 2>err | in_ms '.spans | [.count, .unfinished]'
[2,1]

=== the threads of a pool count as one
Each request waits for another worker, which runs 5, 5 and 8 ms: 3 more, and not 8.
>>> pool
. ./lib
switch 0 swapper-0 R app-10
t=0
for job in 1:5 2:5 3:8; do
	worker=work${job%:*}-2${job%:*}
	begins $t app-10 request
	wakes $t app-10 "$worker"; switch $t app-10 S "$worker"
	((t += ${job#*:}))
	wakes $t "$worker" app-10; switch $t "$worker" S app-10
	ends $t app-10
done
$ bash pool | perf sched why -i - --spans request --json | in_ms '.tail[]'
{"comm":"work*","cause":"running","median_ns":5,"tail_ns":8}

=== a timeline has the spans
The picture's 936 pixels are 100 ms, from x=200, and it has only the outermost.
$ perf sched timeline -i frames.txt --format json -o - | jq -c '.traceEvents[] | select(.cat == "span") | [.name, .ts / 1000 - 1000, .dur / 1000, .args.tid]'
["doFrame 1",10,4,10]
["doFrame 2",20,6,10]
["doFrame 3",30,30,10]
["inflate",32,27,10]
["<a>&\"b\"",71,1,10]
$ perf sched timeline -i frames.txt -o - | xmllint - | sed -n 's/.*"span" x="\([^"]*\)".* width="\([^"]*\)" height.*<title>\(.*\)<.title>.*/\1 \2 \3/p'
293.60 37.44 doFrame 1: 4.00 ms
387.20 56.16 doFrame 2: 6.00 ms
480.80 280.80 doFrame 3: 30.00 ms
864.56 9.36 &lt;a&gt;&amp;"b": 1.00 ms
$ perf sched timeline -i frames.txt --time 1.040,1.065 --format json -o - | jq -c '.traceEvents[] | select(.cat == "span") | [.name, .ts / 1000 - 1000, .dur / 1000]'
["doFrame 3",40,20]
["inflate",40,19]

=== a wrong --span is refused before anything is recorded
$ perf sched record --waits --span perf; perf sched record --waits --span=a:b,c,d; perf sched record --waits --span ./none:f; ls perf.data
Invalid --span 'perf': expected BINARY:FUNCTION or BINARY:START,END.
Invalid --span 'a:b,c,d': expected BINARY:FUNCTION or BINARY:START,END.
Cannot find ./none: No such file or directory.
ls: cannot access 'perf.data': No such file or directory
[2]
$ { perf sched record --waits --span lib:f || echo refused; } 2>&1 | sed 's|^/.*/||'
lib is not a 64-bit program or library for this machine.
refused

=== spans have no finishing time to ask about
$ perf sched why -i frames.txt --spans frame --critical 2>&1 | grep -o 'Error.*'
Error: --critical and --spans exclude each other
[129]
