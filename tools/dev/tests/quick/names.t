=== a recording from another machine names its lock
data/names.c says how these were made. By "perf script --ns", the waiter sleeps at
16.334459385 and is woken at 16.574093971; in the pipe, at 25.464776257 and 25.698349843.
>>> lock
#!/bin/bash
perf sched waits --locks --json "$@" 2>said | jq -c '.locks[] | [.name, .ns]'
sed '/at the kernel.s limit on frames/d' said
$ chmod +x lock; for f in names names-pipe names-none; do xz -dc $data/$f.data.xz >$f; done
$ ./lock -i names
["ledger",239634586]
$ cat names-pipe | ./lock -i -
["ledger",233573586]

=== and the frames of its program, and of a module that was loaded meanwhile
The commit is waited for from 16.359392939 to 16.372375589. save() is missing, since
fdatasync() keeps no frame pointer.
$ perf sched waits -i names --folded --comms names 2>/dev/null | grep '^names;disk.*jbd2_log_wait'
names;disk;__libc_start_call_main;main;fdatasync;entry_SYSCALL_64_after_hwframe;do_syscall_64;__x64_sys_fdatasync;do_fsync;ext4_sync_file;jbd2_log_wait_commit;schedule;__schedule 12983
$ cat names-pipe | perf report -i - --folded --event sched:sched_switch --comms names 2>/dev/null | grep -o '.*;ext4_sync_file;' | uniq
names;__libc_start_call_main;main;fdatasync;entry_SYSCALL_64_after_hwframe;do_syscall_64;__x64_sys_fdatasync;do_fsync;ext4_sync_file;
$ perf report -i names --folded --event sched:sched_switch --dsos '[kernel.kallsyms]' --comms waiter -s dso --max-stack 1
[kernel.kallsyms];__schedule 1

=== its own names win
$ echo 'ffffffff80000000 T _text' >wrong; mkdir empty; ./lock -i names --kallsyms wrong --symfs empty
["ledger",239634586]

=== damaged names are an error
They are two records at the end of the file, the last of 40 bytes, with its version at 24.
>>> poke
#!/bin/bash
cp names bad
printf "$2" | dd of=bad bs=1 seek=$(($(stat -c %s names) - $1)) conv=notrunc status=none
$ chmod +x poke; ./poke 1000 '\377'; perf sched waits -i bad
The names of functions in the recording are damaged.
[1]
$ ./poke 16 '\2'; perf report --folded -i bad
The names of functions in the recording have version 2, and this perf reads 1.
[234]
$ head -c -40 names >bad; perf sched why -i bad
The names of functions in the recording are cut short.
[1]

=== a task's own switch events and sched_switch give times and causes
Each sleep lasts from its sched_switch to the next SWITCH IN. "names" has the disk from
30.095271049 to 30.096723568 and its timer from 30.096905359 to 30.299038187; "waiter" has
the mutex from 30.087299159 to 30.299793329.
$ perf sched waits -i names-none --kallsyms $data/names-none.kallsyms --json | jq -c '.threads | sort_by(.tid)[] | [.comm, (.blocked_ns | .disk, .timer), .unknown_ns]'
Warning: no wakeups were recorded, so blocked time includes the wait for a CPU after one.
         For more, run 'perf sched record --waits' as root.
["names",1452519,202132828,0]
["waiter",null,null,0]
$ perf sched waits -i names-none --kallsyms $data/names-none.kallsyms --json 2>/dev/null | jq '.threads[] | select(.comm == "waiter").blocked_ns.futex'
212494170

=== without names of its own, symbols that do not fit are not used
On another boot, modules lie elsewhere: here, 64 KiB lower.
>>> sync
#!/bin/bash
perf report --folded -i names-none --symfs empty "$@" 2>said | grep -o 'do_fsync;[^;]*' | sort -u
grep '^Kernel' said
perf sched waits -i names-none "$@" 2>&1 >/dev/null | sed -n '/do not match/ { n; p }'
$ chmod +x sync; ./sync --kallsyms $data/names-none.kallsyms
do_fsync;ext4_sync_file
$ while read -r at rest; do [[ $rest == *] ]] && at=$(printf %x $((0x$at - 0x10000))); echo "$at $rest"; done <$data/names-none.kallsyms >moved; ./sync --kallsyms moved
do_fsync;[unknown]
Kernel frames are [unknown]: the symbols of the kernel's modules are from another boot.
         the symbols of the kernel's modules are from another boot.
$ grep -v ']' $data/names-none.kallsyms >early; ./sync --kallsyms early
do_fsync;[unknown]
Kernel frames are [unknown]: the kernel's symbols lack a module that was loaded.
         the kernel's symbols lack a module that was loaded.

=== perf script names a module's frame that comes before any of the kernel's own
Each 0xffffffff8ad21fef, in __schedule(), becomes 0xffffffffc04900c4, in p9_client_rpc().
$ LC_ALL=C sed 's/\xef\x1f\xd2\x8a\xff/\xc4\x00\x49\xc0\xff/g' names-none >module-first
$ perf script -i module-first --symfs empty --kallsyms $data/names-none.kallsyms -F ip,sym | awk 'NR == 2 { print $1, $2 }'
ffffffffc04900c4 p9_client_rpc

=== this machine's symbols are not used for another kernel's recording that has no build id
Its release is made one that no machine runs.
$ sed 's/6\.12\./0.00./g' names-none >foreign; perf report --folded -i foreign --comms waiter --max-stack 3 2>&1 | grep -v '^Name a copy'
Kernel frames are [unknown]: the recording is from another kernel than this machine's.
waiter;[unknown];[unknown];[unknown] 1

=== perf script names another kernel's frames from the build-id cache, or not at all
Its build id is made one that no machine has. The cache gets a kallsyms for that, in which
all but the modules is one function.
>>> one-function
ffffffff81000000 T _text
ffffffff81000010 T cached
ffffffff90000000 T _etext
>>> frames
#!/bin/bash
perf "$@" script -i rebuilt -F ip,sym 2>said | awk '/^\tffffffff[89ab]/ { print $2 }' | sort -u
sed -n '/^No kallsyms/p' said | sort -u
$ LC_ALL=C sed 's/\x22\x19\xc7\xfb/\x11\x11\x11\x11/g' names >rebuilt; chmod +x frames; ./frames
[unknown]
No kallsyms or vmlinux with build-id 1111111105f1a7a130d3a01ca8e254e24d7f6385 was found
$ install -D one-function 'cache/[kernel.kallsyms]/1111111105f1a7a130d3a01ca8e254e24d7f6385/kallsyms'; ./frames --buildid-dir cache
cached

=== a C function keeps a name that is also the encoding of a C++ type
>>> s
thread 10 a
0  a runs
10 a sleeps timer user=g,d,Ss,_Z4worki
30 irq wakes a timer
30 a runs
$ make-recording s d; perf sched waits -i d --kallsyms d.kallsyms --folded | grep -o '^a;timer;.*;g;'
a;timer;work(int);Ss;d;g;
