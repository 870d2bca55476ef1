// SPDX-License-Identifier: GPL-2.0
/* Add up one thread's intervals. See totals.h. */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/id-hashmap.h"
#include "totals.h"

/* A kernel thread is idle if it stays below both of these, in percent of the time. */
#define IDLE_RUNNING	1
#define IDLE_LOAD	10

/* How far back to look for the part of a name that a thread takes again. */
#define MAX_REVISIT	16

static struct sched_part *find_part(struct sched_totals *totals, const char *comm,
				    const struct sched_cgroup *cgroup)
{
	struct sched_part **pos = &totals->parts, *part = *pos;

	/* A thread's cgroup shows once it runs, and it will have woken up in the same. */
	if (part && !part->cgroup)
		part->cgroup = cgroup;
	if (part && part->comm == comm && part->cgroup == cgroup)
		return part;

	for (int i = 0; part && (part->comm != comm || part->cgroup != cgroup); i++) {
		pos = &part->next;
		part = i < MAX_REVISIT ? *pos : NULL;
	}
	if (part)
		*pos = part->next;
	else
		part = zalloc(sizeof(*part));
	if (!part)
		return NULL;

	part->comm = comm;
	part->cgroup = cgroup;
	part->next = totals->parts;
	totals->parts = part;
	return part;
}

struct sched_sums *sched_totals__part(struct list_head *list, const struct sched_interval *iv)
{
	struct sched_totals *totals = iv->thread->priv;
	struct sched_part *part;

	if (!totals) {
		totals = zalloc(sizeof(*totals));
		if (!totals)
			return NULL;
		totals->thread = iv->thread;
		totals->start = iv->start;
		iv->thread->priv = totals;
		list_add_tail(&totals->node, list);
	}
	totals->end = iv->end;

	part = find_part(totals, iv->comm, iv->cgroup);
	return part ? &part->sums : NULL;
}

struct sched_sums *sched_totals__of_object(const struct sched_interval *iv)
{
	struct sched_totals *totals = iv->thread->priv;
	struct sched_sums *sums;

	if (!totals->by_object) {
		struct hashmap *map = hashmap__new(id_hashmap__hash, id_hashmap__equal, NULL);

		if (IS_ERR(map))
			return NULL;
		totals->by_object = map;
	}
	if (hashmap__find(totals->by_object, iv->object, &sums))
		return sums;

	sums = zalloc(sizeof(*sums));
	if (sums && hashmap__add(totals->by_object, iv->object, sums))
		zfree(&sums);
	return sums;
}

static void free_parts(struct sched_totals *totals)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (totals->by_object) {
		hashmap__for_each_entry(totals->by_object, entry, bucket) {
			sched_sums__exit(entry->pvalue);
			free(entry->pvalue);
		}
		hashmap__free(totals->by_object);
		totals->by_object = NULL;
	}
	while (totals->parts) {
		struct sched_part *part = totals->parts;

		totals->parts = part->next;
		sched_sums__exit(&part->sums);
		free(part);
	}
	sched_longest__exit(&totals->longest);
}

int sched_totals__merge_parts(struct sched_totals *totals)
{
	int err = 0;

	totals->sums = totals->parts->sums;
	totals->parts->sums = (struct sched_sums){};
	for (struct sched_part *part = totals->parts->next; part && !err; part = part->next)
		err = sched_sums__merge(&totals->sums, &part->sums, totals->thread);
	free_parts(totals);
	return err;
}

int sched_totals__own_thread(struct sched_totals *totals)
{
	struct sched_thread *copy = memdup(totals->thread, sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	copy->old_names = NULL;
	copy->nr_old_names = 0;
	totals->thread = copy;
	totals->owns_thread = true;
	return 0;
}

void sched_totals__delete(struct sched_totals *totals)
{
	free_parts(totals);
	sched_sums__exit(&totals->sums);
	if (totals->owns_thread)
		free(totals->thread);
	else
		totals->thread->priv = NULL;
	list_del(&totals->node);
	free(totals);
}

bool sched_totals__is_idle(const struct sched_totals *totals, u64 percent)
{
	u64 running = 0, load = 0, blocked = 0, idle = 0;

	for (const struct sched_part *part = totals->parts; part; part = part->next) {
		running += part->sums.ns[SCHED_RUNNING];
		load += part->sums.load;
		blocked += part->sums.ns[SCHED_BLOCKED];
		idle += sched_sums__wait(&part->sums, SCHED_CAUSE_IDLE)->ns;
	}
	return !totals->thread->command && (totals->thread->kthread || (idle && idle == blocked)) &&
	       running / IDLE_RUNNING < percent && load / IDLE_LOAD < percent;
}
