/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TAIL_H
#define __PERF_SCHED_TAIL_H

/*
 * What sets the slowest spans of one name apart from the usual ones.
 *
 *   by length:  |...................|median|...................|tail|
 *                                    a tenth                 a hundredth
 *
 * The paths of both are added up by where they end, and divided by their number.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "why.h"

enum sched_tail_detail {
	SCHED_TAIL_SYSCALL,	/* the call that it slept in */
	SCHED_TAIL_WANTED,	/* the &struct sched_lock_use that it waited for */
	SCHED_TAIL_HELD,	/* the one that it held meanwhile */
	SCHED_TAIL_HOLDER,	/* the name of those that had the CPU */
	SCHED_TAIL_QUOTA,	/* the path of the cgroup whose quota had run out */
	SCHED_NR_TAIL_DETAILS
};

/**
 * struct sched_tail_part - the time for which paths ended in one way
 * @comm: in threads of this name; '*' stands for numbers that differ
 * @object: what they waited for, or NULL
 * @state: see &struct sched_facts
 * @cause: likewise
 * @throttled: if runnable, it was held back by a quota
 * @late: it slept past its timer's expiry
 * @median_ns: its time in each median span, on average
 * @tail_ns: likewise in the tail
 * @details: each is NULL, or holds for most of @tail_ns
 */
struct sched_tail_part {
	const char *comm;
	const char *object;
	enum sched_state state;
	enum sched_cause cause;
	bool throttled;
	bool late;
	u64 median_ns;
	u64 tail_ns;
	const void *details[SCHED_NR_TAIL_DETAILS];
};

/**
 * struct sched_tail - start with it zeroed, and set @name
 * @name: of the spans, or a pattern
 * @spans: those that are selected and have ended, the slowest first
 * @count: their number, which is not zero
 * @nr_unfinished: how many more have no end
 * @nr_tail: how many of the first are the tail
 * @nr_median: how many stand for the median; none if there is only one span
 * @p50_ns: by nearest rank
 * @p99_ns: likewise
 * @median_ns: the mean length of the median ones
 * @tail_ns: that of the tail
 * @parts: the largest difference first
 * @nr_parts: their number
 */
struct sched_tail {
	const char *name;

	const struct sched_span **spans;
	size_t count;
	size_t nr_unfinished;
	size_t nr_tail;
	size_t nr_median;
	u64 p50_ns;
	u64 p99_ns;
	u64 median_ns;
	u64 tail_ns;
	struct sched_tail_part *parts;
	size_t nr_parts;

	/* private: */
	size_t max_parts;
	struct stack_table names;
};

/*
 * Compare the spans that are selected, and make the tail the subjects of @why.
 * Explains any failure, but for -ENOENT if no span has that name. Call
 * sched_tail__exit() either way.
 */
int sched_tail__ask(struct sched_tail *tail, struct sched_why *why,
		    const struct sched_selection *sel);
void sched_tail__exit(struct sched_tail *tail);

static inline s64 sched_tail_part__excess(const struct sched_tail_part *part)
{
	return part->tail_ns - part->median_ns;
}

/* "running", "cpu", "throttled", "late", "unknown", or the cause of a sleep. */
const char *sched_tail_part__cause(const struct sched_tail_part *part);

#endif /* __PERF_SCHED_TAIL_H */
