// SPDX-License-Identifier: GPL-2.0
/* Add up threads by name, process or cgroup, and find pools of numbered names. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/util.h"
#include "groups.h"

static size_t key_hash(long k, void *ctx __maybe_unused)
{
	const struct sched_group_key *key = (const struct sched_group_key *)k;

	return str_hash(key->name ?: "") + str_hash(key->process ?: "") + (size_t)key->cgroup +
	       key->serial;
}

static bool key_equal(long ka, long kb, void *ctx __maybe_unused)
{
	const struct sched_group_key *a = (const struct sched_group_key *)ka;
	const struct sched_group_key *b = (const struct sched_group_key *)kb;

	return !strcmp(a->name ?: "", b->name ?: "") &&
	       !strcmp(a->process ?: "", b->process ?: "") && a->cgroup == b->cgroup &&
	       a->serial == b->serial && a->command == b->command;
}

static struct sched_group *new_group(struct sched_groups *groups, const struct sched_group_key *key)
{
	struct sched_group *group;

	if (realloc_array_as_needed(groups->all, groups->max, groups->nr, NULL))
		return NULL;
	group = zalloc(sizeof(*group));
	if (!group)
		return NULL;
	group->key = *key;
	group->tid = SCHED_MAX_TID;
	groups->all[groups->nr++] = group;
	return hashmap__add(groups->by_key, &group->key, group) ? NULL : group;
}

int sched_groups__add(struct sched_groups *groups, const struct sched_group_key *key,
		      const struct sched_thread *thread, const struct sched_sums *sums)
{
	struct sched_group *group;

	if (!groups->by_key) {
		struct hashmap *map = hashmap__new(key_hash, key_equal, NULL);

		if (IS_ERR(map))
			return -ENOMEM;
		groups->by_key = map;
	}
	if (!hashmap__find(groups->by_key, key, &group))
		group = new_group(groups, key);
	if (!group)
		return -ENOMEM;

	group->pid = !group->nr_threads || group->pid == thread->pid ? thread->pid : -1;
	group->nr_threads += group->counted != thread->serial + 1;
	group->counted = thread->serial + 1;
	group->tid = min(group->tid, thread->tid);
	group->command |= thread->command;
	group->subject |= sched_thread__is_subject(thread);
	return sched_sums__merge(&group->sums, sums, thread);
}

int sched_group__cmp(const struct sched_group *a, const struct sched_group *b)
{
	return strcmp(sched_group__name(a), sched_group__name(b)) ?:
	       strcmp(a->key.process ?: "", b->key.process ?: "") ?:
	       sched_cgroup__cmp(a->key.cgroup, b->key.cgroup) ?:
	       SCHED_CMP(a->key.command, b->key.command);
}

static int cmp_names(const void *pa, const void *pb)
{
	const struct sched_group *a = *(struct sched_group * const *)pa;
	const struct sched_group *b = *(struct sched_group * const *)pb;

	return sched_group__cmp(a, b) ?: strcmp(a->key.name ?: "", b->key.name ?: "");
}

bool sched_group__has(const struct sched_group *group, const char *comm,
		      const struct sched_cgroup *cgroup)
{
	char mask[sizeof(group->pool)];

	if (!comm || (cgroup && cgroup != group->key.cgroup))
		return false;
	if (!group->pool[0])
		return !strcmp(comm, group->key.name);
	return sched_name__mask(comm, mask, sizeof(mask)) && !strcmp(mask, group->pool);
}

void sched_groups__name_pools(struct sched_group **all, size_t nr, size_t least)
{
	if (!nr)
		return;

	/* Long paths of cgroups can begin alike, and yet have nothing in common. */
	for (size_t i = 0; i < nr; i++) {
		if (!sched_name__mask(all[i]->key.name ?: "", all[i]->pool, sizeof(all[i]->pool)))
			all[i]->pool[0] = '\0';
	}
	qsort(all, nr, sizeof(*all), cmp_names);

	for (size_t i = 0, next; i < nr; i = next) {
		size_t nr_names = 1;

		for (next = i + 1; next < nr && !sched_group__cmp(all[i], all[next]); next++)
			nr_names += !!cmp_names(&all[next - 1], &all[next]);
		for (; nr_names < least && i < next; i++)
			all[i]->pool[0] = '\0';
	}
	qsort(all, nr, sizeof(*all), cmp_names);
}

static void delete_group(struct sched_group *group)
{
	sched_sums__exit(&group->sums);
	free(group);
}

int sched_groups__merge_pools(struct sched_groups *groups, size_t least)
{
	size_t nr = 0;
	int err = 0;

	sched_groups__name_pools(groups->all, groups->nr, least);

	for (size_t i = 0; i < groups->nr; i++) {
		struct sched_group *group = groups->all[i], *pool = nr ? groups->all[nr - 1] : NULL;

		if (!pool || sched_group__cmp(pool, group)) {
			groups->all[nr++] = group;
			continue;
		}
		pool->nr_threads += group->nr_threads;
		pool->tid = min(pool->tid, group->tid);
		pool->pid = pool->pid == group->pid ? pool->pid : -1;
		err = err ?: sched_sums__merge(&pool->sums, &group->sums, NULL);
		delete_group(group);
	}
	groups->nr = nr;
	return err;
}

static int cmp_ranks(const void *pa, const void *pb)
{
	const struct sched_group *a = *(struct sched_group * const *)pa;
	const struct sched_group *b = *(struct sched_group * const *)pb;

	return SCHED_CMP(b->subject, a->subject) ?: SCHED_CMP(b->rank, a->rank) ?:
	       SCHED_CMP(a->tid, b->tid) ?: sched_group__cmp(a, b);
}

void sched_groups__sort(struct sched_groups *groups, int key)
{
	for (size_t i = 0; i < groups->nr; i++) {
		sched_sums__sort(&groups->all[i]->sums);
		groups->all[i]->rank = sched_sums__rank(&groups->all[i]->sums, key);
	}
	if (groups->nr)
		qsort(groups->all, groups->nr, sizeof(*groups->all), cmp_ranks);
}

void sched_groups__exit(struct sched_groups *groups)
{
	for (size_t i = 0; i < groups->nr; i++)
		delete_group(groups->all[i]);
	free(groups->all);
	hashmap__free(groups->by_key);
	*groups = (struct sched_groups){};
}
