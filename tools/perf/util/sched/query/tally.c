// SPDX-License-Identifier: GPL-2.0
/* Add up time by culprit, and find who stands out. See tally.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include "tally.h"

#define MAX_SIZE	(2 * SCHED_TALLY_EXACT)

/* In a crowded tally most searches fail, and @tag lets them do so without fetching a culprit. */
struct slot {
	u8 tag;			/* 0 if it is free */
	u8 culprit;
};

/* From the narrowest way to lump culprits together to the widest. */
enum level {
	LEVEL_THREAD,
	LEVEL_NAME,
	LEVEL_CGROUP,
	NR_LEVELS
};

/* A culprit of each level is let in while there are fewer than this many of all levels. */
static const u32 room[NR_LEVELS] = { SCHED_TALLY_EXACT, MAX_SIZE * 5 / 8, MAX_SIZE * 3 / 4 };

/* One with less than this fraction of the time is small. */
#define SMALL		(SCHED_TALLY_EXACT / 2)

/* Small ones make room for latecomers, but not so often that the cost shows. */
#define SWEEP_EVERY	4096

/*
 * Of the small threads that have a crowd to join, one in 32 is let in, as by lot. That is
 * soon enough for one who keeps coming, and a thousand crowded tallies still fit the caches.
 */
#define ADMIT_BITS	5

static enum level level_of(const struct sched_culprit *c)
{
	return c->tid != SCHED_CROWD ? LEVEL_THREAD : c->comm ? LEVEL_NAME : LEVEL_CGROUP;
}

/* Returns false if there is no wider crowd. */
static bool join_crowd(struct sched_culprit *c)
{
	if (level_of(c) == LEVEL_CGROUP)
		return false;
	if (c->tid == SCHED_CROWD)
		c->comm = NULL;
	c->tid = SCHED_CROWD;
	return true;
}

static size_t bytes_for(u32 size)
{
	return size * (sizeof(struct sched_culprit) + 2 * sizeof(struct slot));
}

static u32 hash_of(const struct sched_culprit *c)
{
	return hash_64((unsigned long)c->comm + (unsigned long)c->cgroup + c->tid + c->kind, 24);
}

static bool is_same(const struct sched_culprit *a, const struct sched_culprit *b)
{
	return a->tid == b->tid && a->comm == b->comm && a->cgroup == b->cgroup &&
	       a->kind == b->kind;
}

static u8 tag_of(u32 hash)
{
	return hash >> 16 | 1;
}

/* The slot of @c, or the free one where it would go. */
static __always_inline struct slot *find_slot(const struct sched_tally *tally,
					      const struct sched_culprit *c)
{
	struct slot *slots = (struct slot *)&tally->culprits[tally->size];
	u32 hash = hash_of(c);

	for (u32 at = hash; ; at++) {
		struct slot *slot = &slots[at & (2 * tally->size - 1)];
		const struct sched_culprit *other = &tally->culprits[slot->culprit];

		if (!slot->tag || (slot->tag == tag_of(hash) && is_same(other, c)))
			return slot;
	}
}

static void append(struct sched_tally *tally, struct slot *slot, const struct sched_culprit *c)
{
	*slot = (struct slot){ tag_of(hash_of(c)), tally->nr };
	tally->culprits[tally->nr++] = *c;
}

/* @slot is that of @c. Interrupts are few, and large culprits can only be, so they go first. */
static void insert(struct sched_tally *tally, struct slot *slot, struct sched_culprit c)
{
	bool vip = !c.tid || c.ns > tally->ns / SMALL;

	while (!slot->tag && tally->nr >= room[vip ? LEVEL_CGROUP : level_of(&c)]) {
		if (!join_crowd(&c))
			return;
		slot = find_slot(tally, &c);
	}

	if (slot->tag)
		tally->culprits[slot->culprit].ns += c.ns;
	else
		append(tally, slot, &c);
}

/* Move to a table of @size. Threads with less than @least go to their crowds. */
static int rebuild(struct sched_tally *tally, u32 size, u64 least)
{
	struct sched_tally old = *tally;

	tally->culprits = malloc(bytes_for(size));
	if (!tally->culprits) {
		*tally = old;
		return -ENOMEM;
	}
	memset(&tally->culprits[size], 0, size * 2 * sizeof(struct slot));
	tally->size = size;
	tally->nr = 0;

	for (struct sched_culprit *c = old.culprits; c != old.culprits + old.nr; c++) {
		if (!c->tid || c->ns >= (c->tid == SCHED_CROWD ? least / 4 : least)) {
			append(tally, find_slot(tally, c), c);
			c->ns = 0;
		}
	}
	for (struct sched_culprit *c = old.culprits; c != old.culprits + old.nr; c++) {
		if (c->ns && join_crowd(c))
			insert(tally, find_slot(tally, c), *c);
	}
	free(old.culprits);
	return 0;
}

static int sweep(struct sched_tally *tally)
{
	return rebuild(tally, MAX_SIZE, tally->ns / SMALL) ?:
	       rebuild(tally, roundup_pow_of_two(tally->nr + 1), 0);
}

static int add_stranger(struct sched_tally *tally, const struct sched_culprit *culprit)
{
	struct sched_culprit crowd = *culprit;
	int err = 0;

	if (tally->nr_strangers || tally->nr >= SCHED_TALLY_EXACT) {
		if (tally->nr_strangers++ % SWEEP_EVERY == 0)
			err = sweep(tally);

		crowd.tid = SCHED_CROWD;
		if (hash_64(tally->ns, ADMIT_BITS) && culprit->tid > 0 &&
		    culprit->ns <= tally->ns / SMALL) {
			struct slot *slot = find_slot(tally, &crowd);

			if (slot->tag) {
				tally->culprits[slot->culprit].ns += crowd.ns;
				return err;
			}
		}
	}
	if (!err && tally->nr == tally->size)
		err = rebuild(tally, min_t(u32, 4 * tally->size ?: 1, MAX_SIZE), 0);
	if (!err)
		insert(tally, find_slot(tally, culprit), *culprit);
	return err;
}

int sched_tally__add(struct sched_tally *tally, const struct sched_culprit *culprit)
{
	struct sched_culprit *known = tally->culprits;

	if (!culprit->ns || (!culprit->comm && !culprit->cgroup))
		return 0;
	tally->ns += culprit->ns;

	/* Mostly it is the first again, which takes no hashing. */
	if (!tally->nr || !is_same(known, culprit)) {
		struct slot *slot = tally->size ? find_slot(tally, culprit) : NULL;

		if (!slot || !slot->tag)
			return add_stranger(tally, culprit);
		known += slot->culprit;
	}
	known->ns += culprit->ns;
	return 0;
}

int sched_tally__merge_some(struct sched_tally *tally, const struct sched_tally *other,
			    bool (*wanted)(const struct sched_culprit *culprit, const void *arg),
			    const void *arg)
{
	for (int i = 0; i < other->nr; i++) {
		const struct sched_culprit *c = &other->culprits[i];

		if ((!wanted || wanted(c, arg)) && sched_tally__add(tally, c))
			return -ENOMEM;
	}
	return 0;
}

int sched_tally__merge(struct sched_tally *tally, const struct sched_tally *other)
{
	return sched_tally__merge_some(tally, other, NULL, NULL);
}

void sched_tally__exit(struct sched_tally *tally)
{
	free(tally->culprits);
	*tally = (struct sched_tally){};
}

/* These orders do not depend on addresses, so that equal times give the same result. */
static int cmp_cgroups(const struct sched_culprit *a, const struct sched_culprit *b)
{
	return sched_cgroup__cmp(a->cgroup, b->cgroup);
}

static int cmp_names(const struct sched_culprit *a, const struct sched_culprit *b)
{
	return strcmp(a->comm ?: "", b->comm ?: "") ?: SCHED_CMP(a->kind, b->kind);
}

static int cmp_threads(const struct sched_culprit *a, const struct sched_culprit *b)
{
	return cmp_names(a, b) ?: SCHED_CMP(a->tid, b->tid);
}

static int sort_by_thread(const void *a, const void *b)
{
	return cmp_threads(a, b);
}

static int sort_by_cgroup(const void *pa, const void *pb)
{
	const struct sched_culprit *a = pa, *b = pb;

	return cmp_cgroups(a, b) ?: SCHED_CMP(a->tid, b->tid);
}

/* Culprits lumped together at one level. */
struct lump {
	struct sched_culprit who;
	u32 nr_threads;
	bool countless;
};

static void add_to_lump(struct lump *lump, const struct sched_culprit *c)
{
	if (lump->who.comm != c->comm)
		lump->who.comm = NULL;
	if (lump->who.cgroup != c->cgroup)
		lump->who.cgroup = NULL;
	if (lump->who.tid != c->tid)
		lump->who.tid = SCHED_CROWD;
	lump->who.ns += c->ns;
	lump->nr_threads += c[-1].tid != c->tid;
	lump->countless |= c->tid == SCHED_CROWD;
}

/* Fills @top with the @max largest lumps at @level, and zeroes where there are fewer. */
static void rank_lumps(const struct sched_tally *tally, enum level level, struct lump *top, int max)
{
	static int (* const same[NR_LEVELS])(const struct sched_culprit *,
					     const struct sched_culprit *) = {
		cmp_threads, cmp_names, cmp_cgroups
	};
	struct sched_culprit all[MAX_SIZE];
	u32 nr = 0;

	for (int i = 0; i < tally->nr; i++) {
		const struct sched_culprit *c = &tally->culprits[i];

		if (level == LEVEL_CGROUP ? !!c->cgroup : !!c->comm)
			all[nr++] = *c;
	}
	qsort(all, nr, sizeof(*all), level == LEVEL_CGROUP ? sort_by_cgroup : sort_by_thread);

	memset(top, 0, max * sizeof(*top));
	for (u32 i = 0, next; i < nr; i = next) {
		struct lump lump = { all[i], 1, all[i].tid == SCHED_CROWD };
		int at = max;

		for (next = i + 1; next < nr && !same[level](&all[i], &all[next]); next++)
			add_to_lump(&lump, &all[next]);

		while (at && top[at - 1].who.ns < lump.who.ns)
			at--;
		if (at < max) {
			memmove(&top[at + 1], &top[at], (max - at - 1) * sizeof(*top));
			top[at] = lump;
		}
	}
}

int sched_tally__top(const struct sched_tally *tally, struct sched_culprit *top, int max)
{
	struct lump lumps[SCHED_MAX_SHARES];
	int nr;

	max = min(max, SCHED_MAX_SHARES);
	rank_lumps(tally, LEVEL_THREAD, lumps, max);
	for (nr = 0; nr < max && lumps[nr].who.ns; nr++)
		top[nr] = lumps[nr].who;
	return nr;
}

const struct sched_cgroup *sched_tally__main_cgroup(const struct sched_tally *tally, u64 *ns)
{
	struct lump lump;

	rank_lumps(tally, LEVEL_CGROUP, &lump, 1);
	*ns = lump.who.ns;
	return lump.who.cgroup;
}

struct sched_verdict sched_tally__verdict(const struct sched_tally *tally, u64 ns, bool cgroups)
{
	struct sched_verdict verdict = {};

	for (int level = 0; level < (cgroups ? NR_LEVELS : LEVEL_CGROUP); level++) {
		struct lump top[2];
		u64 most;

		rank_lumps(tally, level, top, ARRAY_SIZE(top));
		most = top[0].who.ns;

		/* A cgroup says less than a name that has most of the time by itself. */
		if (level == LEVEL_CGROUP &&
		    (!sched_cgroup__is_telling(top[0].who.cgroup) || verdict.who.ns > ns / 2))
			break;
		if (!most || (most < verdict.who.ns + verdict.who.ns / 2 &&
			      (level != LEVEL_NAME || verdict.who.tid != SCHED_CROWD)))
			continue;

		verdict.who = top[0].who;
		verdict.nr_threads = top[0].countless ? 0 : top[0].nr_threads;
		verdict.clear = most >= ns - ns / 2 ||
				(most >= ns / 4 && most / 2 >= top[1].who.ns);
	}
	return verdict;
}

int sched_blame__verdict(const struct sched_blame *blame, u64 ns, struct sched_verdict *verdict)
{
	const struct sched_shares *shares = &blame->shares;
	enum sched_delay delay = SCHED_DELAY_CPU;
	struct sched_tally tally = {};
	int err = 0;

	for (int i = 0; i < SCHED_NR_DELAYS; i++)
		delay = blame->ns[i] > blame->ns[delay] ? (enum sched_delay)i : delay;

	if (shares->nr == 1 && shares->list->ns == ns && shares->list->tid != SCHED_CROWD) {
		*verdict = (struct sched_verdict){ .who = *shares->list,
						   .nr_threads = 1,
						   .clear = true };
		return 0;
	}

	for (int i = 0; delay == SCHED_DELAY_CPU && !err && i < shares->nr; i++)
		err = sched_tally__add(&tally, &shares->list[i]);
	*verdict = sched_tally__verdict(&tally, ns, /*cgroups=*/true);
	if (!verdict->clear)
		*verdict = (struct sched_verdict){};
	verdict->delay = delay;
	verdict->quota = delay == SCHED_DELAY_THROTTLED ? blame->quota : NULL;
	sched_tally__exit(&tally);
	return err;
}
