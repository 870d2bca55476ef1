/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WATCH_SNAPSHOT_H
#define __PERF_SCHED_WATCH_SNAPSHOT_H

/*
 * From a stall to its snapshot. All but the last step is done in memory:
 *
 *   history --> recording --> with its names --> model --> why --> folder
 *                                                  '--> no wait counts after all
 */

#include <linux/time64.h>
#include "folder.h"
#include "history.h"
#include "stalls.h"

/* What a snapshot has of the time before its stall. */
#define SCHED_SNAPSHOT_LEAD NSEC_PER_SEC

/**
 * struct sched_outcome - what became of a stall; starts zeroed
 * @done: nothing has failed
 * @real: the model agrees that it was one
 * @root: see sched_stalls__told()
 */
struct sched_outcome {
	bool done;
	bool real;
	int root;
};

/* For a process of its own, as it uses @history up. Prints a line, or explains a failure. */
void sched_snapshot__take(struct sched_history *history, const struct sched_stalls *stalls,
			  const struct sched_stall *stall, const struct sched_folder *folder,
			  struct sched_outcome *outcome);

#endif /* __PERF_SCHED_WATCH_SNAPSHOT_H */
