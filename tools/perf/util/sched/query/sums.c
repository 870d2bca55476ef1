// SPDX-License-Identifier: GPL-2.0
/* Add up intervals, and add up such sums. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "sums.h"

const char *sched_wait__function(const struct sched_wait *wait)
{
	struct sched_culprit top;

	if (wait->what == SCHED_CAUSE_OTHER && sched_tally__top(&wait->detail, &top, 1))
		return top.comm;
	return wait->facts.func;
}

static struct sched_wait *find_wait(const struct sched_sums *sums, int what)
{
	struct sched_wait *wait = sums->waits;

	while (wait && wait->what != what)
		wait = wait->next;
	return wait;
}

const struct sched_wait *sched_sums__wait(const struct sched_sums *sums, int what)
{
	static const struct sched_wait none;

	return find_wait(sums, what) ?: &none;
}

static struct sched_wait *findnew_wait(struct sched_sums *sums, int what)
{
	struct sched_wait *wait = find_wait(sums, what);

	if (wait)
		return wait;

	wait = zalloc(sizeof(*wait));
	if (wait) {
		wait->what = what;
		wait->next = sums->waits;
		sums->waits = wait;
	}
	return wait;
}

static int add_detail(struct sched_wait *wait, const char *func, const struct sched_cgroup *quota,
		      u64 ns)
{
	struct sched_culprit c = { .comm = func, .cgroup = quota, .ns = ns, .tid = SCHED_CROWD };

	return sched_tally__add(&wait->detail, &c);
}

static void add_delay(struct sched_sums *sums, enum sched_delay delay, u64 ns, u64 longest,
		      bool cut)
{
	sums->delay_ns[delay] += ns;
	if (longest > sums->delay_longest[delay]) {
		sums->delay_longest[delay] = longest;
		sums->delay_cut[delay] = cut;
	}
}

static int add_blame(struct sched_sums *sums, struct sched_wait *wait,
		     const struct sched_blame *blame, bool cut)
{
	for (int i = 0; i < SCHED_NR_DELAYS; i++) {
		add_delay(sums, i, blame->ns[i], blame->ns[i], cut);
		sums->delay_count[i] += !!blame->ns[i];
	}
	if (blame->ns[SCHED_DELAY_IDLE_CPU] >= SCHED_STALL_NS)
		sums->stalled_ns += blame->ns[SCHED_DELAY_IDLE_CPU];
	if (!blame->quota)
		return 0;
	return add_detail(wait, NULL, blame->quota, blame->ns[SCHED_DELAY_THROTTLED]);
}

int sched_sums__add(struct sched_sums *sums, const struct sched_interval *iv,
		    const struct sched_blame *blame, bool percentiles)
{
	u64 ns = iv->end - iv->start;
	struct sched_wait *wait;

	sums->ns[iv->state] += ns;
	sums->nr_intervals++;
	if (iv->state == SCHED_UNKNOWN) {
		sums->doubt_ns[iv->doubt] += ns;
		return 0;
	}
	if (iv->state != SCHED_BLOCKED || iv->uninterruptible)
		sums->load += ns;
	if (blame && sched_losses__add(&sums->losses, iv, blame))
		return -ENOMEM;
	if (!blame || iv->state == SCHED_RUNNING)
		return 0;
	if (iv->state == SCHED_RUNNABLE || iv->uninterruptible || iv->contended)
		sums->lost += ns;

	wait = findnew_wait(sums, sched_wait__of(iv));
	if (!wait)
		return -ENOMEM;
	wait->ns += ns;
	wait->late_ns += sched_interval__late(iv);
	wait->count++;
	if (ns > wait->longest) {
		wait->longest = ns;
		wait->longest_start = iv->start;
		wait->longest_tid = iv->thread->tid;
		wait->facts = iv->facts;
	}

	if (percentiles && sched_lengths__add(&wait->lengths, ns))
		return -ENOMEM;
	if (sched_competitors__add(&wait->competitors, &blame->disk, ns))
		return -ENOMEM;
	if (iv->object &&
	    sched_object_sums__add(&wait->objects, (struct sched_object_sum){ iv->object, ns, 1 }))
		return -ENOMEM;

	for (int i = 0; i < blame->shares.nr; i++) {
		if (sched_tally__add(&wait->by, &blame->shares.list[i]))
			return -ENOMEM;
	}
	if (iv->state == SCHED_RUNNABLE)
		return add_blame(sums, wait, blame, iv->cut);
	return iv->cause == SCHED_CAUSE_OTHER ? add_detail(wait, iv->func, NULL, ns) : 0;
}

static int merge_wait(struct sched_sums *sums, const struct sched_wait *other,
		      const struct sched_thread *thread)
{
	struct sched_wait *wait = findnew_wait(sums, other->what);

	if (!wait)
		return -ENOMEM;

	wait->nr_threads += thread ? wait->counted != thread->serial + 1 : other->nr_threads;
	wait->counted = thread ? thread->serial + 1 : 0;
	wait->ns += other->ns;
	wait->late_ns += other->late_ns;
	wait->count += other->count;
	if (other->longest > wait->longest ||
	    (other->longest == wait->longest && other->longest_start < wait->longest_start)) {
		wait->longest = other->longest;
		wait->longest_start = other->longest_start;
		wait->longest_tid = other->longest_tid;
		wait->facts = other->facts;
	}
	return sched_tally__merge(&wait->by, &other->by) ?:
	       sched_tally__merge(&wait->detail, &other->detail) ?:
	       sched_object_sums__merge(&wait->objects, &other->objects) ?:
	       sched_competitors__merge(&wait->competitors, other->competitors) ?:
	       sched_lengths__merge(&wait->lengths, &other->lengths);
}

int sched_sums__merge(struct sched_sums *sums, const struct sched_sums *other,
		      const struct sched_thread *thread)
{
	for (int i = 0; i < SCHED_NR_STATES; i++)
		sums->ns[i] += other->ns[i];
	for (int i = 0; i < SCHED_NR_DOUBTS; i++)
		sums->doubt_ns[i] += other->doubt_ns[i];
	for (int i = 0; i < SCHED_NR_DELAYS; i++) {
		add_delay(sums, i, other->delay_ns[i], other->delay_longest[i],
			  other->delay_cut[i]);
		sums->delay_count[i] += other->delay_count[i];
	}
	sums->lost += other->lost;
	sums->stalled_ns += other->stalled_ns;
	sums->load += other->load;
	sums->nr_intervals += other->nr_intervals;

	for (const struct sched_wait *wait = other->waits; wait; wait = wait->next) {
		if (merge_wait(sums, wait, thread))
			return -ENOMEM;
	}
	return sched_losses__merge(&sums->losses, other->losses);
}

void sched_sums__sort(struct sched_sums *sums)
{
	struct sched_wait *rest = sums->waits;

	sums->waits = NULL;
	while (rest) {
		struct sched_wait *wait = rest, **pos = &sums->waits;

		rest = wait->next;
		sched_object_sums__sort(&wait->objects);
		while (*pos && (SCHED_CMP((*pos)->ns, wait->ns) ?: wait->what - (*pos)->what) > 0)
			pos = &(*pos)->next;
		wait->next = *pos;
		*pos = wait;
	}
}

void sched_sums__exit(struct sched_sums *sums)
{
	while (sums->waits) {
		struct sched_wait *wait = sums->waits;

		sums->waits = wait->next;
		sched_tally__exit(&wait->by);
		sched_tally__exit(&wait->detail);
		sched_object_sums__exit(&wait->objects);
		sched_lengths__exit(&wait->lengths);
		free(wait->competitors);
		free(wait);
	}
	sched_losses__delete(sums->losses);
	*sums = (struct sched_sums){};
}

u64 sched_sums__total(const struct sched_sums *sums)
{
	u64 ns = 0;

	for (int i = 0; i < SCHED_NR_STATES; i++)
		ns += sums->ns[i];
	return ns;
}

int sched_sort_key__parse(const char *name)
{
	static const char * const names[SCHED_NR_SORT_KEYS] = {
		[SCHED_SORT_LOAD]	= "load",
		[SCHED_SORT_LOST]	= "lost",
		[SCHED_SORT_RUNNING]	= "running",
		[SCHED_SORT_RUNNABLE]	= "runnable",
		[SCHED_SORT_THROTTLED]	= "throttled",
		[SCHED_SORT_BLOCKED]	= "blocked",
		[SCHED_SORT_UNKNOWN]	= "unknown",
		[SCHED_SORT_LONGEST]	= "longest",
		[SCHED_SORT_PID]	= "pid",
	};

	for (int key = 0; key < SCHED_NR_SORT_KEYS; key++) {
		if (!strcmp(name, names[key] ?: sched_wait__name(key)))
			return key;
	}
	return -1;
}

u64 sched_sums__rank(const struct sched_sums *sums, int key)
{
	u64 longest = 0;

	switch (key) {
	case SCHED_SORT_LOAD:
	case SCHED_SORT_BIRTH:
		return sums->load;
	case SCHED_SORT_LOST:
		return sums->lost;
	case SCHED_SORT_RUNNING:
		return sums->ns[SCHED_RUNNING];
	case SCHED_SORT_RUNNABLE:
		return sums->ns[SCHED_RUNNABLE];
	case SCHED_SORT_THROTTLED:
		return sums->delay_ns[SCHED_DELAY_THROTTLED];
	case SCHED_SORT_BLOCKED:
		return sums->ns[SCHED_BLOCKED];
	case SCHED_SORT_UNKNOWN:
		return sums->ns[SCHED_UNKNOWN];
	case SCHED_SORT_LONGEST:
		for (const struct sched_wait *wait = sums->waits; wait; wait = wait->next)
			longest = max(longest, wait->longest);
		return longest;
	case SCHED_SORT_PID:
		/* Ties go by id. */
		return 0;
	default:
		return sched_sums__wait(sums, key)->ns;
	}
}
