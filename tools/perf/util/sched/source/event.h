/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_EVENT_H
#define __PERF_SCHED_EVENT_H

/*
 * What happened in the scheduler, whichever format it was recorded in.
 *
 * Thread and process ids are the global ones, which tracepoints have. Times are
 * nanoseconds. Ids and CPUs are within the limits below. Unless said otherwise,
 * zero, NULL or an empty name means that the recording does not tell.
 *
 * Strings and frames are interned: equal ones have equal pointers, and they live
 * as long as the source. The event itself lasts only for the call that delivers it,
 * and so does the name of an object, as there may be millions.
 */

#include <stdbool.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/types.h>
#include "clue.h"

#define SCHED_MAX_CPUS	16384
#define SCHED_MAX_TID	4194304		/* the kernel's PID_MAX_LIMIT */
#define SCHED_COMM_LEN	64
#define SCHED_SHORT_NAME 16

/* A thread's rank is 0 in the fair class, and rises with a real-time priority up to this. */
#define SCHED_RANK_DEADLINE 101

static inline u8 sched_rank(int prio)
{
	return prio < 0 ? SCHED_RANK_DEADLINE : prio < 100 ? 100 - prio : 0;
}

enum sched_event_kind {
	/* In these, @ctx.tid is on @ctx.cpu at @ctx.time, which is not zero. */
	SCHED_EV_SWITCH,	/* it leaves as in @sleep, for @tid */
	SCHED_EV_WAKEUP,	/* @tid is woken, as in @wakeup */
	SCHED_EV_MIGRATE,	/* @tid moves, as in @migrate */
	SCHED_EV_FORK,		/* it creates @tid; one birth may be told more than once */
	SCHED_EV_RENAME,	/* @tid, mostly itself, is now called @name; see @exec */
	SCHED_EV_EXIT,		/* it begins to exit, and lives until its last switch */
	SCHED_EV_DUMP,		/* it finds @tid as in @dump */
	SCHED_EV_BLOCKED,	/* the last sleep of @tid was as in @sleep, but for the state */
	SCHED_EV_INTERRUPT,	/* its CPU was taken from it, as in @interrupt */
	SCHED_EV_DISK,		/* a disk has done work, mostly for another, as in @disk */
	SCHED_EV_RUNNING,	/* nothing more */

	/* Halves of a switch, where &sched_scope.switches_only. @tid is not set. */
	SCHED_EV_SWITCH_OUT,	/* @ctx.tid leaves, as in @sleep; see &sched_scope.sleeps */
	SCHED_EV_SWITCH_IN,	/* @ctx.tid arrives */

	/* These have a time, but say nothing of who is on a CPU. */
	SCHED_EV_THROTTLE,	/* see @quota */
	SCHED_EV_UNTHROTTLE,
	/* Only with &sched_source.spans. Spans nest, and either end may lack the other. */
	SCHED_EV_SPAN_BEGIN,	/* @tid begins a unit of its own work, called @span */
	SCHED_EV_SPAN_END,	/* @tid ends the latest called @span, or without that any */
	SCHED_EV_SPAN_YIELD,	/* @tid gives up its goroutine */

	/* Only with &sched_source.samples. Its time does not count as the recording's. */
	SCHED_EV_SAMPLE,	/* @tid runs, as in @sample */

	/* These have no @ctx.time, and come as early as they can. */
	SCHED_EV_CGROUP,	/* @cgroup is called @path */
	SCHED_EV_HOLE,		/* events of @ctx.cpu are missing, as in @hole */

	SCHED_NR_EVENT_KINDS
};

/* A thread's name. One that does not fit @text, NUL or not, is in @longer. */
struct sched_name {
	char text[SCHED_SHORT_NAME];
	const char *longer;
};

/**
 * struct sched_frames - a call chain
 * @nr: how many frames it has; at least one
 * @nr_kernel: how many of the first are the kernel's
 * @name: innermost first, unescaped; NULL where there is no symbol
 */
struct sched_frames {
	u32 nr;
	u32 nr_kernel;
	const char *name[];
};

/* When, where, and the thread that was on the CPU: 0 for the idle task. */
struct sched_context {
	u64 time;
	int cpu;
	int tid;
};

/**
 * struct sched_futex - the arguments of a call of futex(2)
 * @address: in the caller's process; 0 if there is no such call, or they are not known
 * @name: "symbol" or "symbol+0x28" for @address, if that is known and was asked for
 * @val: the value that a waiter expects there, or how many are to be woken
 * @op: the operation, with its flags
 */
struct sched_futex {
	u64 address;
	const char *name;
	u32 val;
	u16 op;
};

/* What a recorder took a wait to be for. These numbers are in recordings. */
enum sched_object_type {
	SCHED_FOR_FILE,
	SCHED_FOR_FAULT,	/* a mapped file */
	SCHED_FOR_PIPE,
	SCHED_FOR_SOCKET,
	SCHED_FOR_DISK,
	SCHED_NR_OBJECT_TYPES
};

/**
 * struct sched_sleep - how a thread left the CPU, or how a state dump found it
 * @state: a procfs letter; 'X' in a thread's last switch
 * @preempted: it did not call schedule() itself
 * @iowait: the kernel counts it as waiting for I/O
 * @rank: see sched_rank()
 * @next_rank: in a switch, that of the thread that gets the CPU
 * @clue: what the kernel frames say, or the kernel's flag for a memory stall
 * @frames: its call chain; in a dump, just its wchan
 * @futex: what it waits on
 * @object: or else the file's path, the peer or the pipe, as users are to see it
 * @device: the disk that the file is on
 */
struct sched_sleep {
	char state;
	bool preempted;
	bool iowait;
	u8 rank;
	u8 next_rank;
	struct sched_clue clue;
	const struct sched_frames *frames;
	struct sched_futex futex;
	const char *object;
	u32 device;
};

/**
 * struct sched_wakeup - a wakeup
 * @target_cpu: where the thread last ran; a migration follows if it goes elsewhere
 * @waker: the current thread, or an interrupt to which it is a bystander
 * @unknown_waker: the trace does not say whether it ran in an interrupt, or for another CPU
 * @new_thread: it is the thread's first
 * @complete: it is a sched_wakeup, so @target_cpu is final and any migration came before
 * @late: if it comes from a timer, how long ago that expired
 * @clue: what the waker's kernel frames say
 * @frames: the waker's call chain
 * @futex: the waker's call
 * @object: as in &struct sched_sleep, where only the wakeup tells, as for a poll
 * @device: the disk that ended the wait, which is then the @object for want of a file
 */
struct sched_wakeup {
	int target_cpu;
	enum sched_waker_kind waker;
	bool unknown_waker;
	bool new_thread;
	bool complete;
	u64 late;
	struct sched_clue clue;
	const struct sched_frames *frames;
	struct sched_futex futex;
	const char *object;
	u32 device;
};

struct sched_migrate {
	int from_cpu;
	int to_cpu;
};

struct sched_dump {
	struct sched_sleep sleep;
	u64 cgroup;
	int pid;
	int cpu;
};

/*
 * The CPU quota of @cgroup stops or frees its threads on @cpu, and those of the
 * cgroups below it. A thread may run on for a while after a throttle. Throttles
 * are real ones, but the first unthrottle may lack its throttle. Without
 * &sched_scope.quota_cgroups, @cgroup is only that of a thread which was stopped:
 * the quota may be an ancestor's, and must not be named.
 */
struct sched_quota {
	u64 cgroup;
	int cpu;
};

/* @bytes were read or written for the process @pid, or if that is 0, by writeback for @cgroup. */
struct sched_disk_use {
	const char *comm;
	u64 cgroup;
	int pid;
	u32 device;
	u32 bytes;
};

enum sched_taker {
	SCHED_TAKER_IRQ,
	SCHED_TAKER_SOFTIRQ,
	SCHED_TAKER_STEAL,	/* the host of a virtual CPU */
	SCHED_NR_TAKERS
};

static inline const char *sched_taker__name(enum sched_taker taker)
{
	return taker == SCHED_TAKER_IRQ ? "irq" : taker == SCHED_TAKER_STEAL ? "steal" : "softirq";
}

/**
 * struct sched_interrupt - time that a CPU did not give to its thread
 * @name: such as "[irq 24 virtio0]" or "[softirq NET_RX]"
 * @end: when it ended
 * @ns: how much it was, without what interrupted it in turn
 * @taker: its kind
 * @in_call: softirqs that the thread itself ran, so mostly on its own behalf
 * @rank: that of the CPU's thread, which can change without a switch
 */
struct sched_interrupt {
	const char *name;
	u64 end;
	u32 ns;
	enum sched_taker taker:8;
	bool in_call;
	u8 rank;
};

/**
 * struct sched_sample - what a clock found a thread doing
 * @time: when
 * @frames: its call chain with &sched_source.frames, or else just its function; or NULL
 * @ns: the most running time that it may stand for
 * @cpu: where
 */
struct sched_sample {
	u64 time;
	const struct sched_frames *frames;
	u32 ns;
	int cpu;
};

static inline const char *sched_sample__function(const struct sched_sample *sample)
{
	return sample->frames ? sample->frames->name[0] : NULL;
}

enum sched_hole_kind {
	SCHED_HOLE_LOST,	/* the kernel dropped events */
	SCHED_HOLE_OVERWRITTEN,	/* the buffer wrapped, so @from is 0 */
	SCHED_HOLE_STOPPED,	/* the CPU ceased to record, as after hotplug */
	SCHED_HOLE_UNTOLD,	/* no loss was reported, but other events show one */
};

/* Between the CPU's events at @from and at @to, which is UINT64_MAX if none follows. */
struct sched_hole {
	u64 from;
	u64 to;
	enum sched_hole_kind kind;
};

/**
 * struct sched_current - what else is known of &sched_context.tid
 * @pid: its process
 * @ns_pid: its process in the recorder's pid namespace, if that is not the global one
 * @ns_tid: likewise, itself
 * @command: it belongs to the recorded command; false says nothing
 * @cgroup: the id of its cgroup
 * @name: its name at that moment, if the event has it
 */
struct sched_current {
	int pid;
	int ns_pid;
	int ns_tid;
	bool command;
	u64 cgroup;
	struct sched_name name;
};

/**
 * struct sched_event - one event; &enum sched_event_kind says which members count
 * @ctx: when and where
 * @kind: what
 * @tid: the thread that it is about; in a switch, 0 is the idle task
 * @current: the thread on the CPU
 * @name: that of @tid
 * @sleep: see &struct sched_sleep
 * @wakeup: see &struct sched_wakeup
 * @migrate: the two CPUs
 * @dump: the state, cgroup, process and CPU of @tid
 * @quota: see &struct sched_quota
 * @interrupt: see &struct sched_interrupt
 * @disk: see &struct sched_disk_use
 * @sample: see &struct sched_sample
 * @hole: see &struct sched_hole
 * @exec: the new name comes from an exec
 * @span: the name of a span
 * @frame: the stack pointer of the call that the span is; the same at both its ends
 * @goroutine: whose span it is, if not the thread's
 * @cgroup: a cgroup's id
 * @path: its path, such as "/" or "/a/b"
 */
struct sched_event {
	struct sched_context ctx;
	enum sched_event_kind kind;
	int tid;
	struct sched_current current;
	struct sched_name name;
	union {
		struct sched_sleep sleep;
		struct sched_wakeup wakeup;
		struct sched_migrate migrate;
		struct sched_dump dump;
		struct sched_quota quota;
		struct sched_interrupt interrupt;
		struct sched_disk_use disk;
		struct sched_sample sample;
		struct sched_hole hole;
		bool exec;
		struct {
			const char *span;
			u64 frame;
			u64 goroutine;
		};
		struct {
			u64 cgroup;
			const char *path;
		};
	};
};

static inline bool sched_event__has_current(const struct sched_event *e)
{
	return e->kind <= SCHED_EV_RUNNING;
}

static inline bool sched_event__is_span(const struct sched_event *e)
{
	return e->kind >= SCHED_EV_SPAN_BEGIN && e->kind <= SCHED_EV_SPAN_YIELD;
}

static inline bool sched_is_id(u32 id)
{
	return id && id <= SCHED_MAX_TID;
}

/* Keeps what fits @name->text. */
static inline void sched_name__set(struct sched_name *name, const char *str, size_t len)
{
	*name = (struct sched_name){};
	memcpy(name->text, str, min(len, sizeof(name->text)));
}

/* A running thread is moved to another CPU by the kernel thread of this name. */
static inline bool sched_name__moves_threads(const struct sched_name *name)
{
	return !memcmp(name->text, "migration/", strlen("migration/"));
}

/*
 * A waker can leave the rest of a wakeup, and so its sched_wakeup, to the target's CPU.
 * That then does it in an interrupt, as it leaves idle, or in the thread that moves others.
 */
static inline bool sched_wakeup__may_be_queued(const struct sched_event *e, bool hardirq)
{
	return e->wakeup.target_cpu == e->ctx.cpu &&
	       (hardirq || !e->ctx.tid || sched_name__moves_threads(&e->current.name));
}

#endif /* __PERF_SCHED_EVENT_H */
