/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_LAST_LOOK_H
#define __PERF_SCHED_LAST_LOOK_H

/*
 * No event tells who holds a mutex, nor anything of a thread that never runs. So as a
 * recording ends, a child looks at /proc, while the names are worked out. What it finds
 * goes after those; see source/hang-record.h. The recording is good without it, so
 * nothing here fails.
 */

#include <sys/types.h>

struct sched_census;

/* Zeroed, it does nothing. */
struct sched_last_look {
	struct sched_census *census;
	pid_t child;
	int found;
};

/* While the recording begins, and only if it is of all tasks and CPUs. */
void sched_last_look__init(struct sched_last_look *look);

/* Looks now at the end of @file. */
void sched_last_look__start(struct sched_last_look *look, int file);

/* Looks once the socket @recorder is shut down. The child does not keep @input open. */
void sched_last_look__start_later(struct sched_last_look *look, int recorder, int input);

/* Waits for it, and writes what it found to the end of @out, unless that is negative. */
void sched_last_look__finish(struct sched_last_look *look, int out);

#endif /* __PERF_SCHED_LAST_LOOK_H */
