// SPDX-License-Identifier: GPL-2.0
/* A histogram of the lengths of waits. See lengths.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include "lengths.h"

#define STEP_BITS	4
#define STEPS		(1 << STEP_BITS)

static int bucket_of(u64 ns)
{
	int shift = max((int)fls64(ns) - 1 - STEP_BITS, 0);

	return shift * STEPS + (ns >> shift);
}

static u64 middle_of(int bucket)
{
	int shift = max(bucket / STEPS - 1, 0);

	return ((u64)(bucket - shift * STEPS) << shift) + (1ULL << shift) / 2;
}

/* Have the buckets from @first up to @end exist. */
static int cover(struct sched_lengths *lengths, int first, int end)
{
	u64 *counts;

	if (lengths->nr) {
		first = min_t(int, first, lengths->first);
		end = max(end, lengths->first + lengths->nr);
	}
	if (end - first == lengths->nr)
		return 0;

	counts = calloc(end - first, sizeof(*counts));
	if (!counts)
		return -ENOMEM;
	if (lengths->nr)
		memcpy(counts + lengths->first - first, lengths->counts,
		       lengths->nr * sizeof(*counts));
	free(lengths->counts);
	lengths->counts = counts;
	lengths->first = first;
	lengths->nr = end - first;
	return 0;
}

int sched_lengths__add(struct sched_lengths *lengths, u64 ns)
{
	int bucket = bucket_of(ns);

	if (cover(lengths, bucket, bucket + 1))
		return -ENOMEM;
	lengths->counts[bucket - lengths->first]++;
	lengths->longest = max(lengths->longest, ns);
	return 0;
}

int sched_lengths__merge(struct sched_lengths *lengths, const struct sched_lengths *other)
{
	if (other->nr && cover(lengths, other->first, other->first + other->nr))
		return -ENOMEM;
	for (int i = 0; i < other->nr; i++)
		lengths->counts[other->first - lengths->first + i] += other->counts[i];
	lengths->longest = max(lengths->longest, other->longest);
	return 0;
}

u64 sched_lengths__percentile(const struct sched_lengths *lengths, int percent)
{
	u64 all = 0, rank;
	int at = 0;

	for (int i = 0; i < lengths->nr; i++)
		all += lengths->counts[i];
	rank = DIV_ROUND_UP(all * percent, 100);
	if (rank == all)
		return lengths->longest;

	while (rank > lengths->counts[at])
		rank -= lengths->counts[at++];
	return min(middle_of(lengths->first + at), lengths->longest);
}

void sched_lengths__exit(struct sched_lengths *lengths)
{
	free(lengths->counts);
	*lengths = (struct sched_lengths){};
}
