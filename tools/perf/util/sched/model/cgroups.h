/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_CGROUPS_H
#define __PERF_SCHED_CGROUPS_H

#include <stdbool.h>
#include <string.h>
#include <linux/types.h>
#include "util/stacks/table.h"

/**
 * struct sched_cgroup - a cgroup, or whatever else has a quota of CPU time
 * @id: the kernel's id for it
 * @path: such as "/" or "/a/b"; NULL unless and until the recording tells
 * @limit: it is a limit on a scheduling class, which @path names, and these are the
 *	words for it. NULL for a cgroup.
 * @stopped_by: the quota that one of its threads was last seen to be stopped by
 */
struct sched_cgroup {
	u64 id;
	const char *path;
	const char *limit;
	const struct sched_cgroup *stopped_by;
};

/* Start with it zeroed. Each cgroup lasts as long as this. */
struct sched_cgroups {
	struct stack_table by_id;
	struct stack_table by_path;
};

/* Returns NULL if out of memory. */
struct sched_cgroup *sched_cgroups__findnew(struct sched_cgroups *cgroups, u64 id);
int sched_cgroups__set_path(struct sched_cgroups *cgroups, u64 id, const char *path);
void sched_cgroups__exit(struct sched_cgroups *cgroups);

/* The nearest above @cgroup whose path is known, or NULL. */
const struct sched_cgroup *sched_cgroups__parent(const struct sched_cgroups *cgroups,
						 const struct sched_cgroup *cgroup);

static inline bool sched_cgroup__is_root(const struct sched_cgroup *cgroup)
{
	return cgroup->path ? !strcmp(cgroup->path, "/") : cgroup->id == 1;
}

#endif /* __PERF_SCHED_CGROUPS_H */
