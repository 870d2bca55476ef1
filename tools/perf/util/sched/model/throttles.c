// SPDX-License-Identifier: GPL-2.0
/* Keep the times at which CPU quotas had run out, and hold waits against them. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/partition-point.h"
#include "util/util.h"
#include "throttles.h"

/* A wait that spans this many throttles has one leg for them all. */
#define MANY_THROTTLES 16

static struct sched_quota_log *find_quota(const struct sched_throttles *all,
					  const struct sched_cgroup *cgroup)
{
	return stack_table__lookup(&all->by_cgroup, &cgroup, sizeof(cgroup));
}

static struct sched_quota_log *findnew_quota(struct sched_throttles *all,
					     const struct sched_cgroup *cgroup)
{
	struct stack_entry *entry = stack_table__findnew(&all->by_cgroup, &cgroup, sizeof(cgroup));

	if (!all->any[0].open.next) {
		INIT_LIST_HEAD(&all->any[0].open);
		INIT_LIST_HEAD(&all->any[1].open);
	}
	if (entry && !entry->ptr)
		entry->ptr = zalloc(sizeof(struct sched_quota_log));
	return entry ? entry->ptr : NULL;
}

static u64 last_end(const struct sched_throttled *list)
{
	return list->nr ? list->past[list->nr - 1].end : 0;
}

static int add_past(struct sched_throttled *list, struct sched_period span)
{
	span.end = max(span.end, last_end(list));
	while (list->nr && last_end(list) >= span.start) {
		list->nr--;
		span.start = min(span.start, list->past[list->nr].start);
	}
	if (realloc_array_as_needed(list->past, list->max, list->nr, NULL))
		return -ENOMEM;
	list->past[list->nr] = (struct sched_throttle){ .start = span.start, .end = span.end };
	if (list->nr) {
		const struct sched_throttle *last = &list->past[list->nr - 1];

		list->past[list->nr].before = last->before + last->end - last->start;
	}
	list->nr++;
	return 0;
}

static int close_quota(struct sched_throttles *all, struct sched_quota_log *quota,
		       struct sched_period span)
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
	struct sched_quota_log *quota = findnew_quota(all, cgroup);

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
	struct sched_quota_log *quota = findnew_quota(all, cgroup);

	if (!quota)
		return -ENOMEM;
	if (!quota->start && last_end(&quota->throttled) > seen)
		return 0;
	if (!quota->start)
		quota->named = named;
	return close_quota(all, quota, (struct sched_period){ quota->start ?: seen, time });
}

bool sched_throttles__any_open(const struct sched_throttles *all)
{
	return all->by_cgroup.nr_entries && !list_empty(&all->any[0].open);
}

int sched_throttles__end_all(struct sched_throttles *all, u64 time)
{
	int err = 0;

	while (!err && sched_throttles__any_open(all)) {
		struct sched_quota_log *quota =
			list_first_entry(&all->any[0].open, struct sched_quota_log, node[0]);

		err = close_quota(all, quota, (struct sched_period){ quota->start, time });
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
	return partition_point(i, 0, list->nr, list->past[i].end <= time);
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
		struct sched_quota_log *quota = stack_table__entry(&all->by_cgroup, id)->ptr;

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
		struct sched_quota_log *quota = stack_table__entry(&all->by_cgroup, id)->ptr;

		if (!quota)
			continue;
		if (quota->holders)
			sched_holders__exit(quota->holders);
		free(quota->holders);
		free(quota->throttled.past);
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
	struct sched_period span = { open ?: UINT64_MAX, UINT64_MAX };

	if (at < list->nr && span.start > leg->start)
		span = (struct sched_period){ min(list->past[at].start, span.start),
					      list->past[at].end };
	leg->end = min(leg->end, span.start > leg->start ? span.start : span.end);
	return span.start <= leg->start;
}

static u64 throttled_until(const struct sched_throttled *list, u64 time)
{
	const struct sched_throttle *t = &list->past[min(nr_before(list, time), list->nr - 1)];

	return t->before + min(max(time, t->start), t->end) - t->start;
}

u64 sched_quota_log__throttled(const struct sched_quota_log *quota, u64 start, u64 end)
{
	return throttled_until(&quota->throttled, end) - throttled_until(&quota->throttled, start);
}

struct sched_leg sched_leg__part(const struct sched_leg *leg, u64 start)
{
	struct sched_leg part = *leg;

	part.start = start;
	part.on_and_off = NULL;
	if (leg->on_and_off) {
		part.throttled = covers(&leg->on_and_off->throttled, 0, &part);
		part.quota = part.throttled ? leg->quota : NULL;
	}
	return part;
}

size_t sched_leg__nr_parts(const struct sched_leg *leg, u64 start, u64 end)
{
	const struct sched_throttled *list = leg->on_and_off ? &leg->on_and_off->throttled : NULL;

	return 1 + (list ? 2 * (nr_before(list, end) - nr_before(list, start)) : 0);
}

static int log_turn(u64 start, const struct sched_culprit *who, void *holders)
{
	return sched_holders__add(holders, start, who);
}

/* Copy the turns between the throttles, as far as @cpu has them. */
static int log_turns(struct sched_quota_log *quota, const struct sched_holders *cpu)
{
	const struct sched_throttled *list = &quota->throttled;
	int err = 0;

	quota->holders = quota->holders ?: zalloc(sizeof(*quota->holders));
	if (!quota->holders)
		return -ENOMEM;
	if (quota->logged_to < sched_holders__since(cpu)) {
		quota->logged_from = sched_holders__since(cpu);
		quota->logged_to = quota->logged_from;
	}

	for (size_t at = nr_before(list, quota->logged_to);
	     !err && at < list->nr && list->past[at].start <= cpu->end; at++) {
		err = sched_holders__each(cpu, quota->logged_to, list->past[at].start, log_turn,
					  quota->holders);
		quota->logged_to = list->past[at].end;
	}
	return err;
}

/* Those that a thread is known to be under; a deeper hierarchy has no more that count. */
struct known_quotas {
	int nr;
	struct {
		struct sched_quota_log *log;
		const struct sched_cgroup *name;
		bool open;	/* a throttle that goes on counts */
	} list[16];
};

static void add_known(struct known_quotas *known, struct sched_quota_log *log,
		      const struct sched_cgroup *name, bool open, u64 since)
{
	if (!log || (!log->start && last_end(&log->throttled) <= since) ||
	    known->nr == ARRAY_SIZE(known->list) || (known->nr && known->list[0].log == log))
		return;
	known->list[known->nr].log = log;
	known->list[known->nr].name = name;
	known->list[known->nr++].open = open;
}

static void find_known(const struct sched_throttles *all, const struct sched_quota_user *user,
		       bool placed, u64 since, struct known_quotas *known)
{
	const struct sched_cgroup *own = user->cgroup, *cgroup;
	const struct sched_cgroup *seen[] = { user->stopped_by, own ? own->stopped_by : NULL };

	known->nr = 0;
	if (placed || (own && !sched_cgroup__is_root(own)))
		add_known(known, find_quota(all, own), user->named ? own : NULL, true, since);
	for (cgroup = own; placed && (cgroup = sched_cgroups__parent(user->cgroups, cgroup)); )
		add_known(known, find_quota(all, cgroup), cgroup, true, since);

	/* A thread that got the CPU before a quota was refilled is not under that. */
	for (size_t i = 0; i < ARRAY_SIZE(seen); i++) {
		struct sched_quota_log *log = seen[i] ? find_quota(all, seen[i]) : NULL;

		if (log && !log->named)
			add_known(known, log, user->named ? seen[i] : NULL, !user->has_cpu, since);
	}
}

/* Make @leg span the many throttles of @quota that it has, unless others are in doubt. */
static int span_throttles(struct sched_quota_log *quota, const struct sched_throttled *doubtful,
			  const struct sched_holders *cpu, struct sched_leg *leg)
{
	const struct sched_throttled *list = &quota->throttled;
	size_t first = nr_before(list, leg->start), last = nr_before(list, leg->end);
	u64 end;

	if (last - first < MANY_THROTTLES)
		return 0;

	/* A copy of all turns for each quota would be too large. */
	if (!cpu->keep_all && log_turns(quota, cpu))
		return -ENOMEM;

	end = min(list->past[last - 1].end, cpu->keep_all ? leg->end : quota->logged_to);
	if (leg->start < quota->logged_from || end <= leg->start ||
	    (doubtful && doubtful->nr &&
	     throttled_until(doubtful, end) - throttled_until(doubtful, leg->start) >
	     (quota->named ? 0 : sched_quota_log__throttled(quota, leg->start, end))))
		return 0;

	leg->end = end;
	leg->on_and_off = quota;
	return 0;
}

int sched_throttles__judge(struct sched_throttles *all, const struct sched_quota_user *user,
			   struct sched_leg *leg)
{
	bool placed = user->named && user->cgroup && user->cgroup->path;
	const struct sched_throttled *any = &all->any[placed];
	struct known_quotas known;
	u64 open = 0;

	if (leg->start < all->forgotten) {
		leg->end = min(leg->end, all->forgotten);
		leg->doubtful = true;
		return 0;
	}

	if (!user->has_cpu && !user->exempt && !list_empty(&any->open))
		open = list_first_entry(&any->open, struct sched_quota_log, node[placed])->start;

	find_known(all, user, placed, leg->start, &known);
	if (known.nr == 1 && (!open || open == known.list[0].log->start)) {
		if (span_throttles(known.list[0].log, user->exempt ? NULL : any, user->holders,
				   leg))
			return -ENOMEM;
		leg->quota = leg->on_and_off ? known.list[0].name : NULL;
		if (leg->on_and_off)
			return 0;
	}

	for (int i = 0; i < known.nr; i++) {
		const struct sched_quota_log *log = known.list[i].log;

		if (covers(&log->throttled, known.list[i].open ? log->start : 0, leg)) {
			leg->throttled = true;
			leg->quota = known.list[i].name;
			return 0;
		}
	}
	leg->doubtful = !user->exempt && covers(any, open, leg);
	return 0;
}
