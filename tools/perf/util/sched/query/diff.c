// SPDX-License-Identifier: GPL-2.0
/* Match the groups of two summaries by name, and list what changed. See diff.h. */
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/util.h"
#include "diff.h"

/* A change may go this much further than the length, as logarithms, and still follow it. */
#define SLACK		1.15

/* The mean of fewer waits says more about where the recording cut them. */
#define MIN_WAITS	8

const char *sched_use__name(int use)
{
	if (use >= SCHED_USE_RUNNING)
		return sched_state__name(use == SCHED_USE_RUNNING ? SCHED_RUNNING : SCHED_UNKNOWN);
	return use >= SCHED_USE_DELAY ? sched_delay__name(use - SCHED_USE_DELAY) :
					sched_cause__name(use);
}

/* After, as a multiple of before. */
static double length_ratio(const struct sched_diff *diff)
{
	return (double)(diff->sums[1]->end - diff->sums[1]->start) /
	       (diff->sums[0]->end - diff->sums[0]->start);
}

static bool follows_length(const struct sched_diff *diff, const struct sched_change *c)
{
	double length = log(length_ratio(diff)), moved;

	if (diff->scale || !c->ns[0] || !c->ns[1])
		return false;

	moved = log((double)c->ns[1] / c->ns[0]);
	if (moved * length <= 0 || fabs(moved) > fabs(length) * SLACK)
		return false;

	/* More time to wait in makes for more waits, not for longer ones. */
	return min(c->count[0], c->count[1]) < MIN_WAITS ||
	       log((double)c->count[1] / c->count[0]) / moved > 0.5;
}

static void add_side(struct sched_change *uses, int side, const struct sched_group *group)
{
	const struct sched_sums *sums = &group->sums;

	uses[SCHED_USE_RUNNING].ns[side] += sums->ns[SCHED_RUNNING];
	uses[SCHED_USE_UNKNOWN].ns[side] += sums->ns[SCHED_UNKNOWN];
	for (int i = 0; i < SCHED_NR_DELAYS; i++) {
		uses[SCHED_USE_DELAY + i].ns[side] += sums->delay_ns[i];
		uses[SCHED_USE_DELAY + i].count[side] += sums->delay_count[i];
	}

	for (const struct sched_wait *wait = sums->waits; wait; wait = wait->next) {
		if (wait->what != SCHED_WAIT_CPU) {
			uses[wait->what].ns[side] += wait->ns;
			uses[wait->what].count[side] += wait->count;
		}
	}
	for (int use = 0; use < SCHED_NR_USES; use++)
		uses[use].nr_threads[side] += group->nr_threads;
}

static void set_percentiles(struct sched_change *c, int side, const struct sched_lengths *lengths)
{
	c->p50[side] = sched_lengths__percentile(lengths, 50);
	c->p99[side] = sched_lengths__percentile(lengths, 99);
}

/* The single waits of @c, which are in @nr @groups, go to it and to the totals. */
static int add_waits(struct sched_diff *diff, struct sched_change *c, struct sched_group **groups,
		     size_t nr)
{
	int what = c->use == SCHED_USE_DELAY + SCHED_DELAY_CPU ? SCHED_WAIT_CPU : c->use;
	struct sched_lengths lengths[2] = {};
	int err = 0;

	for (size_t i = 0; i < nr && !err && what <= SCHED_WAIT_CPU; i++) {
		const struct sched_wait *wait = sched_sums__wait(&groups[i]->sums, what);
		int side = groups[i]->side;

		err = sched_lengths__merge(&lengths[side], &wait->lengths) ?:
		      sched_lengths__merge(&diff->lengths[side][c->use], &wait->lengths) ?:
		      sched_object_sums__merge(&diff->by_object[side][c->use], &wait->objects);
	}
	for (int side = 0; side < 2; side++) {
		set_percentiles(c, side, &lengths[side]);
		sched_lengths__exit(&lengths[side]);
	}
	return err;
}

static void scale(const struct sched_diff *diff, struct sched_change *c)
{
	if (diff->scale) {
		c->ns[1] = fmin(c->ns[1] / length_ratio(diff), INT64_MAX / 2);
		c->count[1] = fmin(round(c->count[1] / length_ratio(diff)), INT64_MAX / 2);
	}
	c->follows_length = follows_length(diff, c);
}

static int add_change(struct sched_diff *diff, const struct sched_change *c)
{
	struct sched_change *total = &diff->totals[c->use];

	if (realloc_array_as_needed(diff->changes, diff->max_changes, diff->nr_changes, NULL))
		return -ENOMEM;
	diff->changes[diff->nr_changes++] = *c;

	for (int side = 0; side < 2; side++) {
		total->ns[side] += c->ns[side];
		total->count[side] += c->count[side];
	}
	return 0;
}

/* How the recorder's polls end depends on how much there is to record. */
static bool is_recorder(const struct sched_group *group)
{
	return !strcmp(group->key.process ?: group->key.name ?: "", "perf");
}

/* A thread with nothing to do has a few long sleeps, or none if it was never seen to run. */
static bool is_dormant(const struct sched_change *c)
{
	if (c->use >= SCHED_NR_CAUSES || c->use == SCHED_CAUSE_DISK ||
	    c->use == SCHED_CAUSE_MEMORY || c->use == SCHED_CAUSE_LOCK)
		return c->use == SCHED_USE_UNKNOWN;
	return c->use == SCHED_CAUSE_IDLE || max(c->count[0], c->count[1]) < MIN_WAITS ||
	       !c->nr_threads[0] || !c->nr_threads[1] || is_recorder(c->group);
}

/* Compare the @nr groups of one name, which are from either side. */
static int compare_name(struct sched_diff *diff, struct sched_group **groups, size_t nr)
{
	bool chosen = diff->all || diff->sums[0]->filtered, command = false;
	struct sched_change uses[SCHED_NR_USES] = {};

	for (size_t i = 0; i < nr; i++) {
		add_side(uses, groups[i]->side, groups[i]);
		command |= groups[i]->subject;
	}

	for (int use = 0; use < SCHED_NR_USES; use++) {
		struct sched_change *c = &uses[use];

		c->group = groups[0];
		c->use = use;
		scale(diff, c);
		if (!c->ns[0] && !c->ns[1])
			continue;
		if (!chosen && !command && (c->follows_length || is_dormant(c)))
			diff->nr_aside += c->ns[0] != c->ns[1];
		else if (add_waits(diff, c, groups, nr) || add_change(diff, c))
			return -ENOMEM;
	}
	return 0;
}

static int cmp_changes(const void *pa, const void *pb)
{
	const struct sched_change *a = pa, *b = pb;

	return SCHED_CMP(sched_change__size(b), sched_change__size(a)) ?:
	       SCHED_CMP(b->ns[0], a->ns[0]) ?: a->use - b->use ?:
	       (a->group ? sched_group__cmp(a->group, b->group) : 0);
}

static int cmp_objects(const void *pa, const void *pb)
{
	const struct sched_object_change *a = pa, *b = pb;

	return cmp_changes(&a->change, &b->change) ?: strcmp(a->name, b->name);
}

static bool has_others(const struct sched_object_sums *sums)
{
	return sums->nr && sums->list[sums->nr - 1].object == &sched_other_objects;
}

/* An address means nothing in another run, and one that is missing may be among the others. */
static const char *name_for(const struct sched_object *object,
			    const struct sched_object_sums *other)
{
	if (object->lock && strstarts(object->name, "futex "))
		return "[unnamed futexes]";
	for (int i = 0; i < other->nr; i++) {
		if (!strcmp(other->list[i].object->name, object->name))
			return object->name;
	}
	return has_others(other) ? sched_other_objects.name : object->name;
}

static void add_objects(struct sched_diff *diff, int use, int side, size_t first)
{
	const struct sched_object_sums *sums = &diff->by_object[side][use];

	for (int i = 0; i < sums->nr; i++) {
		const char *name = name_for(sums->list[i].object, &diff->by_object[!side][use]);
		struct sched_object_change *o = diff->objects + first;

		while (o->name && strcmp(o->name, name))
			o++;
		diff->nr_objects += !o->name;
		o->name = name;
		o->change.use = use;
		o->change.ns[side] += sums->list[i].ns;
		o->change.count[side] += sums->list[i].count;
	}
}

static int compare_objects(struct sched_diff *diff)
{
	diff->objects =
		calloc(2 * SCHED_NR_CAUSES * SCHED_EXACT_OBJECTS + 1, sizeof(*diff->objects));
	if (!diff->objects)
		return -ENOMEM;

	for (int use = 0; use < SCHED_NR_CAUSES; use++) {
		size_t first = diff->nr_objects;

		sched_object_sums__sort(&diff->by_object[0][use]);
		sched_object_sums__sort(&diff->by_object[1][use]);
		add_objects(diff, use, 0, first);
		add_objects(diff, use, 1, first);
	}
	for (size_t i = 0; i < diff->nr_objects; i++)
		scale(diff, &diff->objects[i].change);
	qsort(diff->objects, diff->nr_objects, sizeof(*diff->objects), cmp_objects);
	return 0;
}

static void sort_changes(struct sched_diff *diff)
{
	for (int use = 0; use < SCHED_NR_USES; use++) {
		struct sched_change *total = &diff->totals[use];

		total->use = use;
		set_percentiles(total, 0, &diff->lengths[0][use]);
		set_percentiles(total, 1, &diff->lengths[1][use]);
		total->follows_length = follows_length(diff, total);
		diff->nr_totals += total->ns[0] || total->ns[1];
	}
	qsort(diff->totals, SCHED_NR_USES, sizeof(*diff->totals), cmp_changes);
	if (diff->nr_changes)
		qsort(diff->changes, diff->nr_changes, sizeof(*diff->changes), cmp_changes);
}

int sched_diff__compare(struct sched_diff *diff)
{
	size_t nr = diff->sums[0]->groups.nr + diff->sums[1]->groups.nr, at = 0;
	struct sched_group **all = calloc(nr + 1, sizeof(*all));
	int err = all ? 0 : -ENOMEM;

	for (int side = 0; !err && side < 2; side++) {
		for (size_t i = 0; i < diff->sums[side]->groups.nr; i++) {
			struct sched_group *group = diff->sums[side]->groups.all[i];

			/* A cgroup that is made again has another id. */
			if (group->key.cgroup && group->key.cgroup->path)
				group->key =
					(struct sched_group_key){ .name = group->key.cgroup->path };
			group->side = side;
			all[at++] = group;
		}
	}
	/* Peers that differ only in their numbers are no pool. */
	if (!err)
		sched_groups__name_pools(all, nr, diff->sums[0]->by == SCHED_BY_OBJECT ?
					 SIZE_MAX : SCHED_POOL_MIN);

	for (size_t i = 0, next; !err && i < nr; i = next) {
		for (next = i + 1; next < nr && !sched_group__cmp(all[i], all[next]); )
			next++;
		err = compare_name(diff, &all[i], next - i);
	}
	free(all);
	err = err ?: compare_objects(diff);

	if (err)
		pr_err("Not enough memory to compare the recordings.\n");
	else
		sort_changes(diff);
	return err;
}

void sched_diff__exit(struct sched_diff *diff)
{
	for (int side = 0; side < 2; side++) {
		for (int use = 0; use < SCHED_NR_USES; use++) {
			sched_lengths__exit(&diff->lengths[side][use]);
			sched_object_sums__exit(&diff->by_object[side][use]);
		}
	}
	zfree(&diff->objects);
	zfree(&diff->changes);
}
