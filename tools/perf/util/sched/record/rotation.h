/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_ROTATION_H
#define __PERF_SCHED_ROTATION_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/*
 * perf record removes FILE.old and renames FILE to that before it knows that it
 * can record. This keeps FILE.old aside meanwhile, so that all can be put back.
 */
struct sched_rotation {
	const char *path;
	bool existed;
	struct stat before;
	char old[PATH_MAX];
	char aside[PATH_MAX];	/* or "" */
};

/* Explains its failure. One of the other two must follow a success. */
int sched_rotation__begin(struct sched_rotation *rotation, const char *path);
void sched_rotation__commit(struct sched_rotation *rotation);
void sched_rotation__undo(struct sched_rotation *rotation);

/* Whether this is the file that had the path before. */
bool sched_rotation__is_earlier(const struct sched_rotation *rotation, const struct stat *st);

#endif /* __PERF_SCHED_ROTATION_H */
