/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PROC_HANG_H
#define __PERF_SCHED_PROC_HANG_H

#include "util/sched/source/hang.h"

struct sched_census;
struct sched_selection;

/**
 * struct sched_hang_query - what to look for
 * @sel: the threads to ask about, parsed. Their holders are followed wherever they are.
 * @ns: the time between the two looks, for which a wait must last
 * @idle: also list those of @sel that are not stuck
 * @census: optional, for &sched_hang_thread.dormant
 */
struct sched_hang_query {
	const struct sched_selection *sel;
	u64 ns;
	bool idle;
	const struct sched_census *census;
};

/*
 * Finds out from /proc who is stuck now. @hang starts zeroed; call sched_hang__exit() either
 * way. It stops no process, and blocks on none. It forks children that soon end, so the caller
 * gets SIGCHLD. Returns 0 or a negative error, which it does not explain.
 */
int sched_hang__look(struct sched_hang *hang, const struct sched_hang_query *query);

/* Notes how often each thread has run so far. It forks too. Returns NULL on failure. */
struct sched_census *sched_census__new(void);
void sched_census__delete(struct sched_census *census);

#endif /* __PERF_SCHED_PROC_HANG_H */
