=== those who used the disk during the waits, the largest first
"db" waits from 10 to 500. In that time fio has 2 + 4 MB of its disk, writeback for /logs has 1, and
its own process 1: 6 of 8 is 75%. Bytes before, after and on another disk do not count.
>>> s.rec
with objects
thread 10 db cgroup=/shop
thread 11 helper pid=10 cgroup=/shop
thread 20 fio cgroup=/batch cpu=1
thread 21 fio cgroup=/batch cpu=1
thread 30 tar cpu=1
0   db runs
0   20 runs
1   20 sleeps disk next=30
5   30 used 9000000
10  db sleeps disk file=/data/db device=1
100 20 used 2000000
200 30 used 9000000 device=2
300 21 used 4000000
350 /logs used 1000000
500 helper used 1000000
500 irq wakes db disk disk=/dev/vda device=1
500 db runs
510 30 used 9000000
600 irq wakes 20 disk
600 20 runs
$ json '.threads[].waits.disk.competitors | map([.comm, .cgroup, .bytes])' -t 10
[["fio","/batch",6000000],["[writeback]","/logs",1000000]]
$ json '.threads[].waits.disk.competitors | map([.comm, .bytes])' -t 10 --time 1.2,1.32
[["fio",4000000]]

=== the finding leads, though the neighbour waited longer, and why has it too
$ perf sched waits $in --json | jq -r '.findings[].text'
db waited 490 ms of 600 for the disk, 100% of that for /data/db. Meanwhile 75% of the disk's bytes were for fio in /batch.
$ perf sched why $in | sed -n 1,2p
* db waited 490 ms of 600 for the disk, 100% of that for /data/db. Meanwhile 75% of the disk's bytes
  were for fio in /batch.
$ perf sched why $in --comms db | sed -n 2p
Meanwhile 75% of the disk's bytes were for fio in /batch.

=== writeback for its own cgroup, or for one above that, is no neighbour
>>> s.rec
with objects
thread 10 db cgroup=/shop/db
0   db runs
10  db sleeps disk file=/data/db device=1
100 /shop/db used 2000000
200 /shop used 2000000
500 db used 4096
500 irq wakes db disk disk=/dev/vda device=1
500 db runs
$ json '[.threads[].waits.disk.competitors, .findings[].text]'
[[],"db waited 490 ms of 500 for the disk, 100% of that for /data/db."]

=== a small user is listed, and not blamed
It has 1 MB of 10.
$ sed 's|^100 .*|100 /cron used 1000000|; s|^200 .*|200 db used 8995904|' s.rec >t; make-recording t s.data; json '[.threads[].waits.disk.competitors[].bytes, .findings[].text]'
[1000000,"db waited 490 ms of 500 for the disk, 100% of that for /data/db."]

=== a wait that spans more than is kept loses only a little of its start
Two neighbours take turns, with 3,000 and 1,000 bytes, 20,000 times each.
>>> many
printf '%s\n' 'with objects' 'thread 10 db' 'thread 20 a' 'thread 30 b' '0 db runs' '1 a used 7' '1 db sleeps disk file=/db device=1'
awk 'BEGIN { for (t = 2; t < 20002; t++) print t " a used 3000\n" t " b used 1000" }'
printf '%s\n' '20002 irq wakes db disk' '20002 db runs'
$ bash many >t; make-recording t s.data; json '.threads[].waits.disk.competitors | [.[0].bytes / 60e6, .[1].bytes / 20e6 | . > 0.95 and . <= 1]' -t 10
[true,true]
