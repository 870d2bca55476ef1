=== watch refuses bad options before it makes a directory
$ for o in '--over 0' '--over soon' '--keep 0' '--keep 2x' '--size 1K' '--size 5MB' '--span a:b --cause disk'; do perf sched watch -o d $o 2>&1 || echo $?; done; perf sched watch 2>&1; test ! -e d
Invalid --over '0': expected a time from 1ms to 86400s.
1
Invalid --over 'soon': expected a time from 1ms to 86400s.
1
Invalid --keep '0': expected a number from 1.
1
Invalid --keep '2x': expected a number from 1.
1
Invalid --size '1K': expected 64K or more, such as 100M or 1G.
1
Invalid --size '5MB': expected 64K or more, such as 100M or 1G.
1
A span has no one cause or CPU, so --span excludes --cause and --cpu.
1
Give a directory for the snapshots, with -o.
