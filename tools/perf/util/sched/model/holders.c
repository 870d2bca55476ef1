// SPDX-License-Identifier: GPL-2.0
/* Add up a CPU's turns by holder, over any span. See holders.h. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/overflow.h>
#include "util/partition-point.h"
#include "holders.h"

#define MAX_TURNS	4096
#define MAX_BLOCKS	128	/* on each level */
#define BLOCK_SHIFT	5	/* a block of level 0 has 32 turns */
#define LEVEL_SHIFT	2	/* and a higher one has 4 blocks */
#define BLOCK_TURNS	(1ULL << BLOCK_SHIFT)

/* In a crowd, one with less than this part of the time is merged, or is not even listed. */
#define SMALL_PART	10
#define TINY_PART	128

struct sched_block {
	u64 start;
	u64 end;
	u64 idle;
	bool crowded;
	int nr;
	struct sched_culprit list[];
};

enum blur { BLUR_THREAD, BLUR_NAME, BLUR_CGROUP, NR_BLURS };

static bool is_same(const struct sched_culprit *a, const struct sched_culprit *b)
{
	return a->tid == b->tid && a->comm == b->comm && a->cgroup == b->cgroup &&
	       a->serial == b->serial;
}

/* Returns false if there is no room. */
static __always_inline bool put_share(struct sched_shares *shares, const struct sched_culprit *who,
				      u64 ns)
{
	struct sched_culprit *share = shares->list, *end = share + shares->nr;

	for (; share < end; share++) {
		if (is_same(share, who)) {
			share->ns += ns;
			return true;
		}
	}
	if (shares->nr == SCHED_MAX_SHARES)
		return false;
	shares->nr++;
	*share = *who;
	share->ns = ns;
	return true;
}

static u64 total_of(const struct sched_shares *shares)
{
	u64 ns = 0;

	for (int i = 0; i < shares->nr; i++)
		ns += shares->list[i].ns;
	return ns;
}

/* Merge the small holders by name, what is still small by cgroup, and if need be, the rest. */
static void merge_small(struct sched_shares *shares)
{
	u64 small = total_of(shares) / SMALL_PART;

	shares->crowded = true;
	for (enum blur blur = 0; blur < NR_BLURS; blur++) {
		for (int i = shares->nr; i--; ) {
			struct sched_culprit who = shares->list[i];

			if (who.ns > small || (blur == BLUR_THREAD && who.tid == SCHED_CROWD))
				continue;
			shares->list[i] = shares->list[--shares->nr];
			who.comm = blur < BLUR_NAME ? who.comm : NULL;
			who.cgroup = blur < BLUR_CGROUP ? who.cgroup : NULL;
			who.tid = SCHED_CROWD;
			who.serial = 0;
			put_share(shares, &who, who.ns);
		}
		if (blur >= BLUR_NAME && shares->nr <= SMALL_PART)
			break;
	}
}

static inline void add_share(struct sched_shares *shares, const struct sched_culprit *who, u64 ns)
{
	if (!who->tid) {
		shares->idle += ns;
	} else if (!put_share(shares, who, ns)) {
		merge_small(shares);
		put_share(shares, who, ns);
	}
}

void sched_shares__add(struct sched_shares *shares, const struct sched_culprit *who)
{
	add_share(shares, who, who->ns);
}

/* Without a share of its own, it joins the narrowest crowd that there is for it. */
static inline void add_tiny(struct sched_shares *shares, const struct sched_culprit *who, u64 ns)
{
	struct sched_culprit *best = NULL;

	for (struct sched_culprit *c = shares->list; who->tid && c < shares->list + shares->nr;
	     c++) {
		if (c->cgroup != who->cgroup)
			continue;
		if (c->tid == SCHED_CROWD ? c->comm == who->comm || (!c->comm && !best) :
					    is_same(c, who)) {
			best = c;
			if (c->tid != SCHED_CROWD)
				break;
		}
	}
	if (best)
		best->ns += ns;
	else
		add_share(shares, who, ns);
}

void sched_shares__finish(struct sched_shares *shares)
{
	int nr = shares->nr;
	u64 tiny;

	if (!shares->crowded || (nr < 2 && shares->list->ns))
		return;

	/* What is left of single threads in a crowd is chance, and costly to keep. */
	tiny = total_of(shares) / TINY_PART;
	shares->nr = 0;
	for (int i = 0; i < nr; i++) {
		if (shares->list[i].ns > tiny)
			shares->list[shares->nr++] = shares->list[i];
	}
	if (shares->nr > 1)
		merge_small(shares);
}

static int shift_of(int level)
{
	return BLOCK_SHIFT + level * LEVEL_SHIFT;
}

static bool ends_block(u64 pos, int level)
{
	return level < SCHED_HOLDERS_LEVELS && !(pos & ((1ULL << shift_of(level)) - 1));
}

static u64 oldest_of(const struct sched_holders *h, u64 nr, u64 max_nr)
{
	return h->keep_all || nr < max_nr ? 0 : nr - max_nr;
}

static const struct sched_culprit *turn_at(const struct sched_holders *h, u64 at)
{
	return &h->turns[h->keep_all ? at : at % MAX_TURNS];
}

static u64 start_of(const struct sched_holders *h, u64 at)
{
	return at < h->nr ? sched_turn__start(turn_at(h, at)) : h->end;
}

static struct sched_block **block_at(const struct sched_holders *h, u64 at, int level)
{
	return &h->blocks[level][h->keep_all ? at : at % MAX_BLOCKS];
}

/* The block that ends after @pos turns, unless it is gone. */
static const struct sched_block *block_before(const struct sched_holders *h, u64 pos, int level)
{
	u64 nr = pos >> shift_of(level);

	return nr > oldest_of(h, h->nr >> shift_of(level), MAX_BLOCKS) ?
	       *block_at(h, nr - 1, level) : NULL;
}

/* The largest crowd of one name, or else nobody. @single gets a bit for the id of each thread. */
static struct sched_culprit main_crowd(const struct sched_shares *shares, u64 *single)
{
	const struct sched_culprit *crowd = NULL;

	for (const struct sched_culprit *c = shares->list; c < shares->list + shares->nr; c++) {
		if (c->tid != SCHED_CROWD)
			*single |= 1ULL << (c->tid & 63);
		else if (c->comm && (!crowd || c->ns > crowd->ns))
			crowd = c;
	}
	return crowd ? *crowd : (struct sched_culprit){};
}

/* Add the turns from @first up to @last, of which those below @tiny need no share. */
static void add_turns(const struct sched_holders *h, u64 first, u64 last, u64 from, u64 to,
		      u64 tiny, struct sched_shares *shares)
{
	u64 end = min(start_of(h, last), to), mask = h->keep_all ? ~0ULL : MAX_TURNS - 1;
	u64 crowd_ns = 0, single = 0;
	const struct sched_culprit crowd = tiny ? main_crowd(shares, &single) :
						  (struct sched_culprit){};
	const struct sched_culprit *turns = h->turns;

	first = max(first, oldest_of(h, h->nr, MAX_TURNS));
	while (last > first && end > from) {
		const struct sched_culprit *turn = &turns[--last & mask];
		u64 start = max(sched_turn__start(turn), from), run_end = end;

		/* Most are small ones of the crowd. */
		while (turn->comm == crowd.comm && turn->cgroup == crowd.cgroup && crowd.comm &&
		       end - start < tiny && !(single >> (turn->tid & 63) & 1)) {
			end = start;
			if (last == first || end == from)
				break;
			turn = &turns[--last & mask];
			start = max(sched_turn__start(turn), from);
		}
		crowd_ns += run_end - end;

		if (start >= end)
			continue;
		if (turn->tid != SCHED_CROWD && end - start < tiny)
			add_tiny(shares, turn, end - start);
		else if (turn->tid != SCHED_CROWD)
			add_share(shares, turn, end - start);
		end = start;
	}
	if (crowd_ns)
		add_share(shares, &crowd, crowd_ns);
}

static void add_block(struct sched_shares *shares, const struct sched_block *block, u64 tiny)
{
	/* One who stands out in a small block may do so in all of them. */
	tiny = min(tiny, (block->end - block->start) / 6);

	shares->idle += block->idle;
	shares->crowded |= block->crowded;
	for (const struct sched_culprit *who = block->list; who < block->list + block->nr; who++) {
		if (shares->crowded && who->ns < tiny && who->tid != SCHED_CROWD)
			add_tiny(shares, who, who->ns);
		else
			add_share(shares, who, who->ns);
	}
}

/* An array doubles until it has its full size. Returns it with room for entry @nr, or NULL. */
static void *grow(const struct sched_holders *h, void *array, u64 nr, size_t max_nr, size_t size)
{
	if (nr & (nr - 1) || (nr >= max_nr && !h->keep_all))
		return array;
	return reallocarray(array, 2 * nr ?: 1, size);
}

static int close_block(struct sched_holders *h, int level)
{
	u64 first = h->nr - (1ULL << shift_of(level)), at = first >> shift_of(level), start;
	struct sched_block **blocks = grow(h, h->blocks[level], at, MAX_BLOCKS, sizeof(*blocks));
	struct sched_block *block;
	struct sched_shares shares;

	if (!blocks)
		return -ENOMEM;
	h->blocks[level] = blocks;

	sched_shares__init(&shares);
	if (level) {
		u64 step = 1ULL << shift_of(level - 1);

		start = block_before(h, first + step, level - 1)->start;
		for (u64 pos = h->nr; pos > first; pos -= step)
			add_block(&shares, block_before(h, pos, level - 1), 0);
	} else {
		start = start_of(h, first);
		for (u64 pos = h->nr; pos > first; pos -= BLOCK_TURNS / 4)
			add_turns(h, pos - BLOCK_TURNS / 4, pos, start, h->end,
				  shares.crowded ? (h->end - start) / 16 : 0, &shares);
	}

	/* Keep it short, since every wait that spans it goes through it. */
	if (shares.crowded)
		merge_small(&shares);

	block = realloc(oldest_of(h, at + 1, MAX_BLOCKS) ? *block_at(h, at, level) : NULL,
			struct_size(block, list, shares.nr));
	if (!block)
		return -ENOMEM;
	*block = (struct sched_block){ start, h->end, shares.idle, shares.crowded, shares.nr };
	memcpy(block->list, shares.list, shares.nr * sizeof(*block->list));
	*block_at(h, at, level) = block;
	return 0;
}

static void free_blocks(struct sched_holders *h, int level, u64 nr)
{
	for (u64 at = oldest_of(h, nr, MAX_BLOCKS); at < nr; at++)
		free(*block_at(h, at, level));
	free(h->blocks[level]);
}

/* The levels below @closed have a block that ends at the last turn, and the others do not. */
static void free_all(struct sched_holders *h, int closed)
{
	for (int level = 0; level < SCHED_HOLDERS_LEVELS; level++)
		free_blocks(h, level, (h->nr - (level >= closed && h->nr)) >> shift_of(level));
	free(h->turns);
	*h = (struct sched_holders){ .keep_all = h->keep_all };
}

void sched_holders__exit(struct sched_holders *h)
{
	free_all(h, SCHED_HOLDERS_LEVELS);
}

static inline int append(struct sched_holders *h, u64 start, u64 end,
			 const struct sched_culprit *who)
{
	struct sched_culprit *turn = grow(h, h->turns, h->nr, MAX_TURNS, sizeof(*turn));

	if (!turn)
		return -ENOMEM;
	h->turns = turn;
	turn = (struct sched_culprit *)turn_at(h, h->nr++);
	*turn = *who;
	sched_turn__start(turn) = start;
	h->end = end;

	for (int level = 0; ends_block(h->nr, level); level++) {
		if (close_block(h, level)) {
			/* Leave nothing that refers to the missing block. */
			free_all(h, level);
			return -ENOMEM;
		}
	}
	return 0;
}

int sched_holders__add(struct sched_holders *h, u64 start, const struct sched_culprit *who)
{
	static const struct sched_culprit unknown = { .tid = SCHED_CROWD };

	if (start + who->ns <= max(start, h->end))
		return 0;
	if (h->nr && h->end < start && append(h, h->end, start, &unknown))
		return -ENOMEM;
	return append(h, max(start, h->end), start + who->ns, who);
}

u64 sched_holders__since(const struct sched_holders *h)
{
	return start_of(h, oldest_of(h, h->nr, MAX_TURNS));
}

u64 sched_holders__position(const struct sched_holders *h, u64 time)
{
	u64 oldest = oldest_of(h, h->nr, MAX_TURNS), low, high;

	if (!h->nr || start_of(h, h->nr - 1) < time)
		return h->nr;

	/* Widen the range around the last answer until it holds this one, and then halve it. */
	low = min(max(h->found, oldest), h->nr - 1);
	high = low;
	for (u64 step = 1; low > oldest && start_of(h, low - 1) >= time; step *= 2)
		low -= min(step, low - oldest);
	for (u64 step = 1; start_of(h, high) < time; step *= 2)
		high = min(high + step, h->nr - 1);
	low = partition_point(i, low, high, start_of(h, i) < time);
	((struct sched_holders *)h)->found = low;
	return low;
}

/* @time is before the oldest turn. The position after the last block that ends by then. */
static u64 block_position(const struct sched_holders *h, u64 time)
{
	for (int level = 0; level < SCHED_HOLDERS_LEVELS; level++) {
		u64 step = 1ULL << shift_of(level);

		for (u64 pos = oldest_of(h, h->nr, MAX_TURNS) & -step; block_before(h, pos, level);
		     pos -= step) {
			if (block_before(h, pos, level)->end <= time)
				return pos;
		}
	}
	return 0;
}

/* Add the blocks that end at @pos and start no earlier than @from. Returns where they start. */
static u64 add_blocks(const struct sched_holders *h, u64 pos, u64 from, u64 tiny,
		      struct sched_shares *shares)
{
	while (pos) {
		const struct sched_block *best = NULL;
		int best_level = 0;

		for (int level = 0; ends_block(pos, level) && pos >> shift_of(level); level++) {
			const struct sched_block *block = block_before(h, pos, level);

			if (block && block->start < from)
				break;
			if (block) {
				best = block;
				best_level = level;
			}
		}
		if (!best)
			break;
		add_block(shares, best, tiny);
		pos -= 1ULL << shift_of(best_level);
	}
	return pos;
}

/*
 * If the turns before @last are too many to have a share each, and the latest block was
 * a crowd's, start with its shares. Finding them out again would be most of the cost.
 */
static void expect_crowd(const struct sched_holders *h, u64 last, u64 from,
			 struct sched_shares *shares)
{
	const struct sched_block *block = block_before(h, last & -BLOCK_TURNS, 0);
	u64 oldest = oldest_of(h, h->nr, MAX_TURNS);

	if (!block || !block->crowded || last < oldest + BLOCK_TURNS ||
	    start_of(h, last - SCHED_MAX_SHARES) <= from)
		return;
	for (int i = 0; i < block->nr; i++)
		add_share(shares, &block->list[i], 0);
	shares->crowded = true;
}

void sched_holders__count(const struct sched_holders *h, u64 from, u64 to,
			  struct sched_shares *shares)
{
	u64 last = sched_holders__position(h, to), pos = (last - 1) & -BLOCK_TURNS, first;
	u64 oldest = oldest_of(h, h->nr, MAX_TURNS), tiny = (to - from) / TINY_PART;

	if (last == oldest) {
		add_blocks(h, oldest ? block_position(h, to) : 0, from, tiny, shares);
		return;
	}

	expect_crowd(h, last, from, shares);
	if (start_of(h, max(pos, oldest)) <= from) {
		add_turns(h, pos, last, from, to, shares->crowded ? (to - from) / SMALL_PART : 0,
			  shares);
	} else {
		/* The blocks go first, so that the turns at both ends find their crowds there. */
		first = add_blocks(h, pos, from, tiny, shares);
		tiny = shares->crowded ? (to - from) / SMALL_PART : 0;
		if (first > oldest)
			add_turns(h, 0, first, from, to, tiny, shares);
		add_turns(h, pos, last, from, to, tiny, shares);
	}
}

int sched_holders__each(const struct sched_holders *h, u64 from, u64 to, sched_turn_fn fn,
			void *arg)
{
	u64 at = max(sched_holders__position(h, from + 1), oldest_of(h, h->nr, MAX_TURNS) + 1) - 1;
	int err = 0;

	for (; !err && at < h->nr && start_of(h, at) < to; at++) {
		struct sched_culprit who = *turn_at(h, at);
		u64 start = max(start_of(h, at), from), end = min(start_of(h, at + 1), to);

		who.ns = end - start;
		if (start < end && who.tid != SCHED_CROWD)
			err = fn(start, &who, arg);
	}
	return err;
}
