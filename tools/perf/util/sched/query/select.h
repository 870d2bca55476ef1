/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SELECT_H
#define __PERF_SCHED_SELECT_H

/* The threads, CPUs and span of time that a user asks about. */

#include <stdbool.h>
#include <linux/bitmap.h>
#include <linux/types.h>

struct intlist;
struct sched_recording;
struct sched_thread;
struct strlist;

/* One end of --time. */
struct sched_moment {
	enum {
		SCHED_MOMENT_OPEN,
		SCHED_MOMENT_ABSOLUTE,
		SCHED_MOMENT_AFTER_FIRST,
		SCHED_MOMENT_BEFORE_LAST,
		SCHED_MOMENT_SHARE,		/* in billionths of the recording */
	} kind;
	u64 value;
};

/* The strings are as given on the command line, or NULL. */
struct sched_selection {
	const char *pids;
	const char *tids;
	const char *comms;
	const char *cpus;
	const char *causes;
	const char *time;
	struct strlist *files;		/* those that parsing @comms has read, or NULL */

	/* private: */
	struct intlist *pid_list;	/* an id inside a pid namespace is negated */
	struct intlist *tid_list;
	struct strlist *patterns;
	unsigned long *cpu_bits;
	u32 other_waits;		/* a bit for each that @causes leaves out */
	struct sched_moment from, to;
};

/* Explains any failure itself. Call sched_selection__exit() either way. */
int sched_selection__parse(struct sched_selection *sel);
void sched_selection__exit(struct sched_selection *sel);

static inline bool sched_selection__by_thread(const struct sched_selection *sel)
{
	return sel->pids || sel->tids || sel->comms;
}

/* A thread's names and process are only certain once it, or the recording, has ended. */
bool sched_selection__has_thread(const struct sched_selection *sel, const struct sched_thread *t);

static inline bool sched_selection__has_cpu(const struct sched_selection *sel, int cpu)
{
	return !sel->cpu_bits || (cpu >= 0 && test_bit(cpu, sel->cpu_bits));
}

/* @what is a cause, or SCHED_WAIT_CPU. */
static inline bool sched_selection__has_wait(const struct sched_selection *sel, int what)
{
	return !(sel->other_waits & 1U << what);
}

/* Whether --time depends on when the recording ends. */
bool sched_selection__needs_last(const struct sched_selection *sel);

/* --time, for a recording from @first to @last. It may reach beyond either. */
void sched_selection__window(const struct sched_selection *sel, u64 first, u64 last,
			     u64 *start, u64 *end);

/* The part of the recording within that. If there is none, says so and fails. */
int sched_selection__span(const struct sched_selection *sel, u64 first, u64 last,
			  u64 *start, u64 *end);

/* Say why nothing was selected, and if an id may not mean what the user thinks. */
void sched_selection__explain_none(const struct sched_selection *sel,
				   const struct sched_recording *rec);
void sched_selection__hint_ids(const struct sched_selection *sel,
			       const struct sched_recording *rec);

/* Whether those two need @t, which has no time in the result, to be kept. */
bool sched_selection__may_explain(const struct sched_selection *sel, const struct sched_thread *t);

/* "20us", "5ms", "1.5s" and the like. A bare number is in milliseconds. */
int sched_parse_duration(const char *text, u64 *ns);

/* Prints the complaint, and returns -EINVAL. */
int sched_bad_option(const char *option, const char *value, const char *expected);

#endif /* __PERF_SCHED_SELECT_H */
