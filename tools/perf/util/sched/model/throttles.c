// SPDX-License-Identifier: GPL-2.0
/* Keep the times at which CPU quotas had run out, and hold waits against them. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/util.h"
#include "throttles.h"

/* One quota on one CPU. It is out if @start is not 0. */
struct quota {
	struct sched_throttled throttled;
	u64 start;
	bool named;
	struct list_head node[2];	/* in the open ones of &sched_throttles.any */
};

static struct quota *find_quota(const struct sched_throttles *all,
				const struct sched_cgroup *cgroup)
{
	u32 id = stack_table__find(&all->by_cgroup, &cgroup, sizeof(cgroup));

	return id ? stack_table__entry(&all->by_cgroup, id)->ptr : NULL;
}

static struct quota *findnew_quota(struct sched_throttles *all, const struct sched_cgroup *cgroup)
{
	struct stack_entry *entry = stack_table__findnew(&all->by_cgroup, &cgroup, sizeof(cgroup));

	if (!all->any[0].open.next) {
		INIT_LIST_HEAD(&all->any[0].open);
		INIT_LIST_HEAD(&all->any[1].open);
	}
	if (entry && !entry->ptr)
		entry->ptr = zalloc(sizeof(struct quota));
	return entry ? entry->ptr : NULL;
}

static u64 last_end(const struct sched_throttled *list)
{
	return list->nr ? list->past[list->nr - 1].end : 0;
}

static int add_past(struct sched_throttled *list, struct sched_span span)
{
	span.end = max(span.end, last_end(list));
	while (list->nr && last_end(list) >= span.start) {
		list->nr--;
		span.start = min(span.start, list->past[list->nr].start);
	}
	if (realloc_array_as_needed(list->past, list->max, list->nr, NULL))
		return -ENOMEM;
	list->past[list->nr++] = span;
	return 0;
}

static int close_quota(struct sched_throttles *all, struct quota *quota, struct sched_span span)
{
	for (int i = 0; quota->start && i <= !quota->named; i++)
		list_del(&quota->node[i]);
	quota->start = 0;
	if (span.start >= span.end)
		return 0;

	all->nr_past++;
	return add_past(&quota->throttled, span) ?: add_past(&all->any[0], span) ?:
	       quota->named ? 0 : add_past(&all->any[1], span);
}

int sched_throttles__begin(struct sched_throttles *all, const struct sched_cgroup *cgroup,
			   bool named, u64 time, bool sure)
{
	struct quota *quota = findnew_quota(all, cgroup);

	if (!quota)
		return -ENOMEM;

	all->latest = time;
	all->latest_cgroup = cgroup;
	if (!sure || quota->start)
		return 0;

	quota->start = time;
	quota->named = named;
	for (int i = 0; i <= !named; i++)
		list_add_tail(&quota->node[i], &all->any[i].open);
	return 0;
}

int sched_throttles__end(struct sched_throttles *all, const struct sched_cgroup *cgroup,
			 bool named, u64 time, u64 seen)
{
	struct quota *quota = findnew_quota(all, cgroup);

	if (!quota)
		return -ENOMEM;
	if (!quota->start && last_end(&quota->throttled) > seen)
		return 0;
	if (!quota->start)
		quota->named = named;
	return close_quota(all, quota, (struct sched_span){ quota->start ?: seen, time });
}

bool sched_throttles__any_open(const struct sched_throttles *all)
{
	return all->by_cgroup.nr_entries && !list_empty(&all->any[0].open);
}

int sched_throttles__end_all(struct sched_throttles *all, u64 time)
{
	int err = 0;

	while (!err && sched_throttles__any_open(all)) {
		struct quota *quota = list_first_entry(&all->any[0].open, struct quota, node[0]);

		err = close_quota(all, quota, (struct sched_span){ quota->start, time });
	}
	return err;
}

bool sched_throttles__since(const struct sched_throttles *all, u64 time)
{
	return sched_throttles__any_open(all) || last_end(&all->any[0]) > time;
}

/* How many ended at or before @time. */
static size_t nr_before(const struct sched_throttled *list, u64 time)
{
	size_t low = 0, high = list->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->past[middle].end > time)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* The latest stays, to tell a repeated end from the first. */
static void trim(struct sched_throttled *list, u64 time)
{
	size_t nr = nr_before(list, time);

	if (nr-- > 1) {
		list->nr -= nr;
		memmove(list->past, list->past + nr, list->nr * sizeof(*list->past));
	}
}

void sched_throttles__trim(struct sched_throttles *all, u64 time)
{
	stack_table__for_each_id(&all->by_cgroup, id) {
		struct quota *quota = stack_table__entry(&all->by_cgroup, id)->ptr;

		trim(&quota->throttled, time);
	}
	trim(&all->any[0], time);
	trim(&all->any[1], time);
	all->forgotten = max(all->forgotten, time);
	all->nr_past = 0;
}

void sched_throttles__exit(struct sched_throttles *all)
{
	stack_table__for_each_id(&all->by_cgroup, id) {
		struct quota *quota = stack_table__entry(&all->by_cgroup, id)->ptr;

		free(quota ? quota->throttled.past : NULL);
		free(quota);
	}
	stack_table__exit(&all->by_cgroup);
	free(all->any[0].past);
	free(all->any[1].past);
}

/* Does @list, or a throttle that is @open since then, cover the start of @leg? Shortens that. */
static bool covers(const struct sched_throttled *list, u64 open, struct sched_leg *leg)
{
	size_t at = nr_before(list, leg->start);
	struct sched_span span = { open ?: UINT64_MAX, UINT64_MAX };

	if (at < list->nr && span.start > leg->start)
		span = (struct sched_span){ min(list->past[at].start, span.start), list->past[at].end };
	leg->end = min(leg->end, span.start > leg->start ? span.start : span.end);
	return span.start <= leg->start;
}

static void hold_against(const struct quota *quota, bool open, const struct sched_cgroup *name,
			 struct sched_leg *leg)
{
	if (quota && !leg->throttled && covers(&quota->throttled, open ? quota->start : 0, leg)) {
		leg->throttled = true;
		leg->quota = name;
	}
}

void sched_throttles__judge(const struct sched_throttles *all, const struct sched_quota_user *user,
			    struct sched_leg *leg)
{
	const struct sched_cgroup *own = user->cgroup, *cgroup;
	const struct sched_cgroup *seen[] = { user->stopped_by, own ? own->stopped_by : NULL };
	bool placed = user->named && own && own->path;
	const struct sched_throttled *any = &all->any[placed];
	u64 open = 0;

	if (leg->start < all->forgotten) {
		leg->end = min(leg->end, all->forgotten);
		leg->doubtful = true;
		return;
	}

	if (placed || (own && !sched_cgroup__is_root(own)))
		hold_against(find_quota(all, own), true, user->named ? own : NULL, leg);
	for (cgroup = own; placed && (cgroup = sched_cgroups__parent(user->cgroups, cgroup)); )
		hold_against(find_quota(all, cgroup), true, cgroup, leg);

	/* A thread that got the CPU before a quota was refilled is not under that. */
	for (size_t i = 0; i < ARRAY_SIZE(seen); i++) {
		const struct quota *quota = seen[i] ? find_quota(all, seen[i]) : NULL;

		if (quota && !quota->named)
			hold_against(quota, !user->has_cpu, user->named ? seen[i] : NULL, leg);
	}
	if (leg->throttled || user->exempt)
		return;

	if (!user->has_cpu && !list_empty(&any->open))
		open = list_first_entry(&any->open, struct quota, node[placed])->start;
	leg->doubtful = covers(any, open, leg);
}
