/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PROC_HANG_H
#define __PERF_SCHED_PROC_HANG_H

#include "util/sched/source/hang.h"

struct sched_selection;

/**
 * sched_hang__look - find out from /proc who is stuck now
 * @hang: zeroed. Call sched_hang__exit() whatever is returned.
 * @sel: the threads to ask about, parsed. Their holders are followed wherever they are.
 * @ns: the time between the two looks, for which a wait must last
 * @all: also list those of @sel that are not stuck
 *
 * It stops no process, and blocks on none. It forks children that soon end, so
 * the caller gets SIGCHLD. Returns 0 or a negative error, which it does not explain.
 */
int sched_hang__look(struct sched_hang *hang, const struct sched_selection *sel, u64 ns, bool all);

#endif /* __PERF_SCHED_PROC_HANG_H */
