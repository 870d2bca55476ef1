/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TRACEPOINTS_H
#define __PERF_SCHED_TRACEPOINTS_H

/*
 * The kernel's events that are recorded and read. Each is one row of one table:
 *
 *   recorder <------------------ sched_tracepoints[]
 *                                  |            |
 *   perf.data, trace.dat --> raw.c -.           | its handler
 *   ftrace text -----> text-line.c -+-> struct sched_fields --> struct sched_event
 *   Perfetto -----------> bundle.c -'
 *
 * A format only finds the values of the fields. What they mean is up to the handler.
 */

#include <linux/stringify.h>
#include "source.h"

#define SCHED_BAD_CPU \
	"a CPU is missing, or beyond the limit of " __stringify(SCHED_MAX_CPUS) " CPUs"
#define SCHED_BAD_TID "a thread id is not in the range of 1 to " __stringify(SCHED_MAX_TID)

#define SCHED_ONLY_WAKEUP \
	"Warning: the trace has only sched_wakeup, which tells of no waker on another CPU.\n" \
	"         Enable sched:sched_waking too.\n"

/* The recorder's probes, for a kernel without tracepoints for throttles. */
#define SCHED_QUOTA_GROUP	"perf_sched"
#define SCHED_QUOTA_MAY_STOP	"quota_may_stop"
#define SCHED_QUOTA_MAY_FREE	"quota_may_free"
#define SCHED_QUOTA_STOPS	"quota_stops"
#define SCHED_QUOTA_FREES	"quota_frees"

enum sched_tracepoint_id {
	TP_SWITCH, TP_WAKING, TP_WAKEUP, TP_WAKEUP_NEW, TP_MIGRATE, TP_RUNTIME, TP_BLOCKED,
	TP_FORK, TP_NEWTASK, TP_RENAME, TP_EXIT, TP_THROTTLE, TP_UNTHROTTLE, TP_DUMP,
	TP_MAY_STOP, TP_MAY_FREE, TP_STOPS, TP_FREES, TP_PRINT, TP_MARK, TP_INTERRUPT,
	TP_DISK,
	NR_TRACEPOINTS
};

/* What a field means, and the letter that stands for it in &sched_tracepoint.forms. */
enum sched_field {
	F_CURRENT,	/* p: the thread on the CPU */
	F_TID,		/* t: the thread that the event is about */
	F_TGID,		/* l: its process */
	F_CPU,		/* c */
	F_FROM_CPU,	/* f */
	F_CURRENT_PRIO,	/* r */
	F_PRIO,		/* q */
	F_STATE,	/* s: a format makes this a procfs letter, or 'p' for preempted */
	F_IOWAIT,	/* i */
	F_MEMSTALL,	/* m */
	F_CGROUP,	/* g */
	F_QUEUE,	/* the address of a run queue */
	F_SUCCESS,	/* k: whether a wakeup did anything */
	F_NS,		/* a length of time */
	F_AGO,		/* how long before the event something happened */
	F_TAKER,	/* an enum sched_taker */
	F_IN_CALL,	/* see &struct sched_interrupt */
	F_OBJECT_TYPE,	/* of the object that F_TEXT names */
	F_DEVICE,
	F_BYTES,
	F_CALLER,	/* an address, which a format turns into F_FUNCTION */

	/* The rest are strings. */
	F_CURRENT_COMM,	/* P */
	F_COMM,		/* N */
	F_FUNCTION,	/* w */
	F_TEXT,		/* x: the rest of the line */
	NR_FIELDS
};

/**
 * struct sched_fields - the values in one record
 * @present: a bit for each that the record has. The others are zero.
 * @value: a number, or the length of a string
 * @text: the string, which need not end in a NUL
 * @bad: set by sched_tracepoint__decode(), to say what makes no sense
 */
struct sched_fields {
	u32 present;
	u64 value[NR_FIELDS];
	const char *text[NR_FIELDS];
	const char *bad;
};

static inline void sched_fields__set(struct sched_fields *f, enum sched_field which, u64 value,
				     const char *text)
{
	f->present |= 1U << which;
	f->value[which] = value;
	f->text[which] = text;
}

static inline bool sched_fields__has(const struct sched_fields *f, enum sched_field which)
{
	return f->present & 1U << which;
}

/* When "record --waits" asks for an event, if the kernel has it. */
enum sched_need {
	SCHED_NEED_NEVER,
	SCHED_NEED_ALWAYS,
	SCHED_NEED_NO_WAKING,	/* the kernel has no sched_waking */
	SCHED_NEED_QUOTAS,	/* throttles can be recorded */
	SCHED_NEED_DUMP,	/* a state dump can be started */
};

/* A stall on memory shows only in a sleep's outer frames. */
#define SCHED_SLEEP_FRAMES 32

/**
 * struct sched_tracepoint - one of the kernel's events
 * @system: its group
 * @name: its name in that
 * @kind: what it becomes, unless the handler says otherwise
 * @handler: optional; fills in what is particular to it. Returns as
 *	sched_tracepoint__decode() does, which has set the threads and their names.
 * @fields: what its binary format calls them. One that begins with '?' may be missing.
 * @forms: each way that it is known to be printed, where '%' and a letter stand for
 *	a field, %d for any other number and %O for any other name. Whatever follows
 *	a match is ignored, unless the form ends in '$'.
 * @perfetto: its number in the FtraceEvent of Perfetto, if that has one
 * @perfetto_fields: those of its fields, in the message of that number
 * @need: when it is recorded
 * @frames: with how many kernel frames
 * @ftrace_only: it is ignored in a perf.data, which mostly has records of its own for that
 * @perf_only: it is the recorder's own, such as one of its probes
 */
struct sched_tracepoint {
	const char *system;
	const char *name;
	enum sched_event_kind kind;
	int (*handler)(struct sched_source *src, struct sched_fields *f, struct sched_event *e);
	const char *fields[NR_FIELDS];
	const char *const *forms;
	u32 perfetto;
	u8 perfetto_fields[NR_FIELDS];
	enum sched_need need;
	int frames;
	bool ftrace_only;
	bool perf_only;
};

extern const struct sched_tracepoint sched_tracepoints[NR_TRACEPOINTS];

/* Returns NR_TRACEPOINTS if it is none of them. */
enum sched_tracepoint_id sched_tracepoint__find(const char *name, size_t len);

/*
 * Fill in @e, which is zero but for what the record's header told of its context.
 * Returns 1, or 0 if the record makes no event, or -ENOMEM, or -EINVAL with @f->bad.
 */
int sched_tracepoint__decode(enum sched_tracepoint_id id, struct sched_source *src,
			     struct sched_fields *f, struct sched_event *e);

#endif /* __PERF_SCHED_TRACEPOINTS_H */
