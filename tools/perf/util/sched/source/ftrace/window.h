/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_FTRACE_WINDOW_H
#define __PERF_SCHED_FTRACE_WINDOW_H

/*
 * What all forms of an ftrace buffer have in common.
 *
 * ftrace does not say which events were enabled, and tells some things only
 * after the event that they belong to: its stack trace, Android's reason for a
 * sleep, and that a CPU's next events were lost. So events wait in a window,
 * where these can still reach them:
 *
 *             head                                 tail
 *   delivered  | switch | waking | switch | ... | waking |  <-- sched_ftrace__add()
 *                                                   ^
 *                                                   `-- sched_ftrace__stack()
 *
 * Whenever the window is full, its older half is delivered. What it holds the
 * first time decides the recording's scope. An audit of the events as they enter
 * finds what is missing with no mark, in time for those that leave.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/sched/source/raw.h"

/* More frames than this are ignored. */
#define SCHED_FTRACE_MAX_FRAMES 128

enum sched_ftrace_context {
	SCHED_FTRACE_UNTOLD,		/* the trace has no flags */
	SCHED_FTRACE_TASK,
	SCHED_FTRACE_SOFTIRQ,
	SCHED_FTRACE_HARDIRQ,
};

/* From a record's common_flags. */
static inline enum sched_ftrace_context sched_ftrace__context(u64 flags)
{
	return flags & SCHED_FLAG_HARDIRQ ? SCHED_FTRACE_HARDIRQ :
	       flags & SCHED_FLAG_SOFTIRQ ? SCHED_FTRACE_SOFTIRQ : SCHED_FTRACE_TASK;
}

/**
 * struct sched_ftrace_entry - an event, as far as its own record tells
 * @event: without what a stack trace tells, and the kind of waker
 * @id: what the kernel calls it
 * @context: what its flags say
 * @stale_name: the name that ftrace has for the current thread is not that of the moment
 * @count: its time stamp has no unit
 * @reason: private; in a wakeup, how much later its sched_blocked_reason comes
 */
struct sched_ftrace_entry {
	struct sched_event event;
	enum sched_tracepoint_id id;
	enum sched_ftrace_context context;
	bool stale_name;
	bool count;
	u16 reason;
};

struct sched_ftrace;

/* Becomes @src->priv. */
struct sched_ftrace *sched_ftrace__new(struct sched_source *src);

/* These three are for &struct sched_format. */
bool sched_ftrace__task(const struct sched_source *src, int tid, struct sched_task_info *info);
const char *sched_ftrace__process_name(const struct sched_source *src, int pid, int ns_pid);
void sched_ftrace__exit(struct sched_source *src);

/* The machine has this many. */
void sched_ftrace__cpus(struct sched_ftrace *ft, int nr_cpus);

/* The buffers of some of @nr_cpus CPUs wrapped, and it is not known which. */
void sched_ftrace__wrapped(struct sched_ftrace *ft, int nr_cpus);

/* Events are missing before the next record of @cpu; @count is 0 if unknown. */
void sched_ftrace__lost(struct sched_ftrace *ft, int cpu, u64 count);

/* Instead, where both ends are known in advance. Call it once the event at @from is added. */
int sched_ftrace__hole(struct sched_ftrace *ft, int cpu, u64 from, u64 to);

/* From a list of threads. @name is that of a process, and interned, or NULL. */
int sched_ftrace__thread(struct sched_ftrace *ft, u64 tid, u64 pid, const char *name, bool kthread);

/* Call this for each record, of whatever kind, before any of those below. */
int sched_ftrace__record(struct sched_ftrace *ft, int cpu, u64 time);

int sched_ftrace__add(struct sched_ftrace *ft, const struct sched_ftrace_entry *entry);

/* Whether a stack trace that @tid wrote on @cpu is that of an event that was added. */
bool sched_ftrace__wants_stack(const struct sched_ftrace *ft, int cpu, int tid);

/* If so: @funcs are interned or NULL, the innermost first. */
int sched_ftrace__stack(struct sched_ftrace *ft, int cpu, const char *const *funcs, u32 nr);

/* Deliver the rest. Fails, and explains, if there was no switch. */
int sched_ftrace__finish(struct sched_ftrace *ft);

/* The letter for these bits of a switch's prev_state, if it is not known which kernel set them. */
char sched_ftrace__state(u64 bits, const struct sched_fields *f);

#endif /* __PERF_SCHED_FTRACE_WINDOW_H */
