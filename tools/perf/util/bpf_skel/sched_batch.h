/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_BATCH_H
#define __PERF_SCHED_BATCH_H

/*
 * Scheduler events as BPF writes them, and as they are stored in a perf.data.
 *
 * Each CPU makes a stream of records, which can be read without any other's.
 * perf cuts the streams into batches, each the raw data of a bpf-output sample:
 *
 *   | sample | batch | TASK 7 | STACK 90 | WAKING 7 90 | FUTEX | SWITCH 7 12 | ...
 *
 * A record's kind puts it in one of three classes:
 *
 *   definition  holds for its kind and @slot until the next one replaces it
 *   note        adds to the event that follows it
 *   event       has a time, and happens to the stream's current task
 *
 * So a reader can skip a kind that it does not know, and a writer can begin a
 * new file anywhere, by repeating the definitions that hold. A record may grow
 * at its end, unless that is an array. Neither needs a new version.
 *
 * All is in the byte order of the recorder, and aligned to 4 bytes.
 */

#include <linux/types.h>

#define SCHED_BATCH_MAGIC	0x73636864U	/* "schd" */
#define SCHED_BATCH_VERSION	1

/*
 * A recording has a bpf-output event for each of these. The first has all the
 * samples. Each of the others keeps the place of a tracepoint, which a reader
 * puts there, and is absent if that was not recorded.
 */
enum sched_batch_event {
	SCHED_BATCH_CARRIER,
	SCHED_BATCH_SWITCH,
	SCHED_BATCH_WAKING,
	SCHED_BATCH_WAKEUP_NEW,
	SCHED_BATCH_MIGRATE,
	SCHED_BATCH_DUMP,
	SCHED_BATCH_THROTTLE,
	SCHED_BATCH_UNTHROTTLE,
	SCHED_BATCH_INTERRUPT,
	SCHED_BATCH_DISK,
	SCHED_BATCH_NR_EVENTS
};

/*
 * Those events have 16-bit fields in their attributes, from the lowest:
 *
 *   config1  the event, the version, and the magic number in two
 *   config2  these flags, the ELF machine, the CPUs online and those present
 */
#define SCHED_BATCH_HAS_USER_STACKS	(1U << 0)
#define SCHED_BATCH_HAS_CGROUPS		(1U << 1)

#pragma pack(push, 4)

/* The stream starts afresh, with no definitions. */
#define SCHED_BATCH_FIRST	(1U << 0)

/* The stream of the state dump. Any other has the number of its CPU. */
#define SCHED_STREAM_DUMP	0xffff

/**
 * struct sched_batch - a piece of a stream; whole records follow
 * @checksum: see sched_batch__checksum()
 * @stream: whose it is
 * @flags: SCHED_BATCH_FIRST, or 0
 * @seq: one more than in the stream's last batch
 */
struct sched_batch {
	__u32 checksum;
	__u16 stream;
	__u16 flags;
	__u32 seq;
};

enum sched_rec_kind {
	SCHED_REC_PAD,			/* no class, and no meaning */

	SCHED_REC_TIME,			/* definitions */
	SCHED_REC_TASK,
	SCHED_REC_CURRENT,		/* just a head: the task in @slot is on the CPU */
	SCHED_REC_STACK,
	SCHED_REC_IRQ,
	SCHED_REC_OBJECT,

	SCHED_REC_FIRST_NOTE = 0x40,
	SCHED_REC_USER_STACK = SCHED_REC_FIRST_NOTE,
	SCHED_REC_FUTEX,
	SCHED_REC_LATE,

	SCHED_REC_FIRST_EVENT = 0x80,
	SCHED_REC_LOST = SCHED_REC_FIRST_EVENT,
	SCHED_REC_SWITCH,
	SCHED_REC_WAKING,
	SCHED_REC_WAKEUP_NEW,
	SCHED_REC_MIGRATE,
	SCHED_REC_DUMP,
	SCHED_REC_THROTTLE,
	SCHED_REC_UNTHROTTLE,
	SCHED_REC_INTERRUPT,
	SCHED_REC_DISK,
};

/* Every record begins with this. @words is its whole size, in units of 4 bytes. */
struct sched_rec {
	__u8 kind;
	__u8 words;
	__u16 slot;
};

#define SCHED_REC_MAX_SIZE	(255 * 4)
#define SCHED_REC_MAX_FRAMES	127

/* An event has the low half of its time, in nanoseconds, and this has the high one. */
struct sched_rec_time {
	struct sched_rec head;
	__u32 high;
};

/*
 * @ns_tid and @ns_pid are as a sample would have them: the ids in the recorder's
 * pid namespace.
 */
struct sched_rec_task {
	struct sched_rec head;
	__s32 prio;
	__u32 tid;
	__u32 pid;
	char comm[16];
	__u64 cgroup;
	__u32 ns_tid;
	__u32 ns_pid;
};

/* Innermost first. No kernel stack has slot 0. */
struct sched_rec_stack {
	struct sched_rec head;
	__u64 ips[];
};

/* What the data of an object are. A path has its names from the last, each with a '/' after it. */
enum sched_object_form {
	SCHED_OBJECT_FILE = 1,	/* a path */
	SCHED_OBJECT_MAPPED,	/* likewise, for a page fault */
	SCHED_OBJECT_FIFO,	/* likewise */
	SCHED_OBJECT_PIPE,	/* the 64-bit number of its inode */
	SCHED_OBJECT_SOCKET,	/* likewise, for one that has no address */
	SCHED_OBJECT_UNIX,	/* a sun_path */
	SCHED_OBJECT_TCP,	/* a struct sched_rec_peer */
	SCHED_OBJECT_UDP,	/* likewise */
	SCHED_OBJECT_DISK,	/* its name, up to a NUL */
};

#define SCHED_OBJECT_FORM	0x00ffU
#define SCHED_OBJECT_CUT	0x0100U		/* the path lacks its beginning */
#define SCHED_OBJECT_DELETED	0x0200U

/* No object has slot 0. @device is the kernel's number for the whole disk that it is on, or 0. */
struct sched_rec_object {
	struct sched_rec head;
	__u32 device;
	__u16 form;
	__u16 len;
	char data[];
};

#define SCHED_OBJECT_MAX_DATA	(SCHED_REC_MAX_SIZE - sizeof(struct sched_rec_object))

/* @address is a struct in6_addr, to which one of IPv4 is mapped. */
struct sched_rec_peer {
	__u64 address[2];
	__u32 port;
};

/* The current task is in futex(2). @head.slot is the operation. */
struct sched_rec_futex {
	struct sched_rec head;
	__u32 val;
	__u64 address;
};

/* Every event begins with this. @head.slot is the task that it is about, if any. */
struct sched_rec_event {
	struct sched_rec head;
	__u32 time;
};

/* So many events were dropped since the one before. */
struct sched_rec_lost {
	struct sched_rec_event event;
	__u64 nr;
};

#define SCHED_SLEEP_PREEMPTED	(1U << 0)
#define SCHED_SLEEP_IOWAIT	(1U << 1)
#define SCHED_SLEEP_MEMSTALL	(1U << 2)

/* @state has a bit for each of "SDTtXZPI", and is 0 if the task can run. */
struct sched_rec_sleep {
	__u16 stack;
	__u8 state;
	__u8 flags;
};

/* The current task leaves as in @sleep, and the event's becomes current. @object is a slot. */
struct sched_rec_switch {
	struct sched_rec_event event;
	struct sched_rec_sleep sleep;
	__u32 object;
};

#define SCHED_WAKEUP_CPU	0x3fffU
#define SCHED_WAKEUP_SOFTIRQ	0x4000U
#define SCHED_WAKEUP_HARDIRQ	0x8000U

/* @stack is the waker's. @where has the CPU of the task, and the waker's context. */
struct sched_rec_wakeup {
	struct sched_rec_event event;
	__u16 stack;
	__u16 where;
	__u32 object;
};

struct sched_rec_migrate {
	struct sched_rec_event event;
	__u16 from_cpu;
	__u16 to_cpu;
};

/* The current task, on @dumper_cpu, finds the event's as in @sleep, on @cpu. */
struct sched_rec_dump {
	struct sched_rec_event event;
	struct sched_rec_sleep sleep;
	__u16 cpu;
	__u16 dumper_cpu;
};

/* The CPU quota of @cgroup stops or frees its threads on @cpu. */
struct sched_rec_quota {
	struct sched_rec_event event;
	__u64 cgroup;
	__u32 cpu;
};

/* The slot of an interrupt is one of these, plus what is said. */
#define SCHED_SOURCE_TYPE	0xf000U
#define SCHED_SOURCE_IRQ	0x1000U	/* any number: a SCHED_REC_IRQ has the same slot */
#define SCHED_SOURCE_VECTOR	0x2000U	/* one of x86's own */
#define SCHED_SOURCE_SOFTIRQ	0x3000U	/* the bits below, as far as they are known */
#define SCHED_SOURCE_STEAL	0x4000U

#define SCHED_SOFTIRQ_VECTORS	0x03ffU	/* those that were pending */
#define SCHED_SOFTIRQ_IN_CALL	0x0800U	/* the task ran them, and no interrupt did */

/* A device's interrupt, and the name of its handler. */
struct sched_rec_irq {
	struct sched_rec head;
	__u32 number;
	char name[32];
};

/* The CPU was taken from the current task for @ns in all, lately. */
struct sched_rec_interrupt {
	struct sched_rec_event event;
	__u32 ns;
};

/* The wakeup comes from a timer that expired @ns before. */
struct sched_rec_late {
	struct sched_rec head;
	__u32 ns;
};

/* A process, or if @pid is 0, the writeback of whoever is in @cgroup. */
struct sched_disk_user {
	__u64 cgroup;
	__u64 comm[2];
	__u32 pid;
};

/* The disk @device has just read or written @bytes for @user. */
struct sched_rec_disk {
	struct sched_rec_event event;
	__u32 device;
	__u32 bytes;
	struct sched_disk_user user;
};

#pragma pack(pop)

#endif /* __PERF_SCHED_BATCH_H */
