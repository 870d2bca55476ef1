// SPDX-License-Identifier: GPL-2.0
/* The cgroups of a recording, by id and by path. */
#include <errno.h>
#include <stdlib.h>
#include <linux/string.h>
#include "cgroups.h"

struct sched_cgroup *sched_cgroups__findnew(struct sched_cgroups *cgroups, u64 id)
{
	struct stack_entry *entry = stack_table__findnew(&cgroups->by_id, &id, sizeof(id));

	if (entry && !entry->ptr)
		entry->ptr =
			memdup(&(struct sched_cgroup){ .id = id }, sizeof(struct sched_cgroup));
	return entry ? entry->ptr : NULL;
}

int sched_cgroups__set_path(struct sched_cgroups *cgroups, u64 id, const char *path)
{
	struct stack_entry *entry = stack_table__findnew(&cgroups->by_path, path, strlen(path));
	struct sched_cgroup *cgroup = sched_cgroups__findnew(cgroups, id);

	if (!entry || !cgroup)
		return -ENOMEM;
	cgroup->path = path;
	entry->ptr = cgroup;
	return 0;
}

const struct sched_cgroup *sched_cgroups__parent(const struct sched_cgroups *cgroups,
						 const struct sched_cgroup *cgroup)
{
	const char *path = cgroup->path ?: "", *end = path + strlen(path);

	/* In a cgroup namespace, even "/" can have a quota. */
	while (end > path + 1 && (end = memrchr(path, '/', end - path))) {
		u32 id = stack_table__find(&cgroups->by_path, path, end - path ?: 1);

		if (id)
			return stack_table__entry(&cgroups->by_path, id)->ptr;
	}
	return NULL;
}

void sched_cgroups__exit(struct sched_cgroups *cgroups)
{
	stack_table__free(&cgroups->by_id);
	stack_table__exit(&cgroups->by_path);
}
