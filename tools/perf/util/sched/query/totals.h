/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TOTALS_H
#define __PERF_SCHED_TOTALS_H

/*
 * One thread's intervals, added up. Whether a thread is selected, and under which
 * name, is only certain at its end. Until then it has a part for each name and
 * cgroup that it has had.
 */

#include <linux/list.h>
#include "util/hashmap.h"
#include "longest.h"

struct sched_part {
	struct sched_part *next;
	const char *comm;
	const struct sched_cgroup *cgroup;
	struct sched_sums sums;
};

/* &sched_thread.priv points here. */
struct sched_totals {
	struct sched_part *parts;	/* the latest first; NULL once they are merged */
	u64 start;
	u64 end;
	struct sched_thread *thread;
	struct sched_process *process;	/* NULL if the thread is not selected */
	struct sched_sums sums;		/* of the merged parts */
	struct sched_longest longest;	/* until then */
	struct hashmap *by_object;	/* likewise: its sums for each, or NULL */
	u64 rank;			/* value of the sort key; largest first */
	bool selected;
	bool idle;			/* a kernel thread that did next to nothing */
	bool owns_thread;		/* @thread is a copy of one that the model has freed */
	struct list_head node;
	void *priv;			/* for a view */
};

/*
 * Each returns the sums that @iv belongs in, or NULL if out of memory. With the first,
 * its thread's totals reach to its end, and join @list if they are new.
 */
struct sched_sums *sched_totals__part(struct list_head *list, const struct sched_interval *iv);
struct sched_sums *sched_totals__of_object(const struct sched_interval *iv);

int sched_totals__merge_parts(struct sched_totals *totals);
void sched_totals__delete(struct sched_totals *totals);

/* Let them outlast their thread. Returns 0 or -ENOMEM. */
int sched_totals__own_thread(struct sched_totals *totals);

/* From the parts. With @percent of the time being UINT64_MAX, whether it could turn out to be. */
bool sched_totals__is_idle(const struct sched_totals *totals, u64 percent);

#endif /* __PERF_SCHED_TOTALS_H */
