// SPDX-License-Identifier: GPL-2.0
/* Add up the other users of a disk. See competitors.h. */
#include <errno.h>
#include <linux/zalloc.h>
#include "competitors.h"

#define MIN_NEIGHBOUR_BYTES (256 * 1024)

static void add(struct sched_competitors *sum, struct sched_competitor more)
{
	struct sched_competitor *list = sum->list;
	int at = 0;

	while (at < sum->nr && (list[at].comm != more.comm || list[at].cgroup != more.cgroup))
		at++;
	if (at < sum->nr)
		more.bytes += list[at].bytes;
	else if (at < SCHED_MAX_COMPETITORS)
		sum->nr++;
	else
		at--;

	for (; at && list[at - 1].bytes < more.bytes; at--)
		list[at] = list[at - 1];
	list[at] = more;
}

static int add_totals(struct sched_competitors **sum, u64 bytes, u64 crowded_ns)
{
	*sum = *sum ?: zalloc(sizeof(**sum));
	if (!*sum)
		return -ENOMEM;
	(*sum)->bytes += bytes;
	(*sum)->crowded_ns += crowded_ns;
	return 0;
}

int sched_competitors__add(struct sched_competitors **sum, const struct sched_disk_users *users,
			   u64 ns)
{
	const struct sched_shares *others = &users->others;

	if (!users->bytes)
		return 0;
	if (add_totals(sum, users->bytes, others->nr ? ns : 0))
		return -ENOMEM;
	for (const struct sched_culprit *c = others->list; c < others->list + others->nr; c++)
		add(*sum, (struct sched_competitor){ c->comm, c->cgroup, c->ns });
	return 0;
}

int sched_competitors__merge(struct sched_competitors **sum, const struct sched_competitors *other)
{
	if (other && add_totals(sum, other->bytes, other->crowded_ns))
		return -ENOMEM;
	for (int i = 0; other && i < other->nr; i++)
		add(*sum, other->list[i]);
	return 0;
}

const struct sched_competitor *
sched_competitors__neighbour(const struct sched_competitors *sum, u64 ns,
			     bool (*is_own)(const struct sched_competitor *who, const void *arg),
			     const void *arg)
{
	const struct sched_competitor *c = sum->list, *end = c + sum->nr;

	while (c < end && is_own(c, arg))
		c++;
	if (c == end || c->bytes < max_t(u64, sum->bytes / 3, MIN_NEIGHBOUR_BYTES) ||
	    sum->crowded_ns < ns / 4)
		return NULL;
	return c;
}
