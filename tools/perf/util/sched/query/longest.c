// SPDX-License-Identifier: GPL-2.0
/* Keep the longest waits in a heap. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/util.h"
#include "longest.h"

/* The longer is less; of equal ones, the earlier. */
static int cmp_waits(const void *pa, const void *pb)
{
	const struct sched_long_wait *a = pa, *b = pb;

	return SCHED_CMP(sched_interval__ns(&b->iv), sched_interval__ns(&a->iv)) ?:
	       SCHED_CMP(a->iv.start, b->iv.start) ?: SCHED_CMP(a->tid, b->tid);
}

static void replace_shortest(struct sched_longest *longest, const struct sched_long_wait *wait)
{
	struct sched_long_wait *heap = longest->waits;
	size_t at = 0;

	for (size_t child = 1; child < longest->nr; at = child, child = 2 * at + 1) {
		child += child + 1 < longest->nr && cmp_waits(&heap[child + 1], &heap[child]) > 0;
		if (cmp_waits(&heap[child], wait) <= 0)
			break;
		heap[at] = heap[child];
	}
	heap[at] = *wait;
}

static int push(struct sched_longest *longest, size_t max, const struct sched_long_wait *wait)
{
	struct sched_long_wait *heap = longest->waits;
	size_t at;

	if (longest->nr == max) {
		if (cmp_waits(wait, heap) < 0)
			replace_shortest(longest, wait);
		return 0;
	}

	if (realloc_array_as_needed(longest->waits, longest->size, longest->nr, NULL))
		return -ENOMEM;
	heap = longest->waits;
	for (at = longest->nr++; at && cmp_waits(wait, &heap[(at - 1) / 2]) > 0; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = *wait;
	return 0;
}

int sched_longest__add(struct sched_longest *longest, size_t max, const struct sched_interval *iv,
		       const struct sched_blame *blame)
{
	struct sched_long_wait wait;

	if (longest->nr == max && sched_interval__ns(iv) <= sched_interval__ns(&longest->waits->iv))
		return 0;
	wait = (struct sched_long_wait){ .iv = *iv, .tid = iv->thread->tid };
	return sched_blame__verdict(blame, sched_interval__ns(iv), &wait.by) ?:
	       push(longest, max, &wait);
}

int sched_longest__merge(struct sched_longest *longest, size_t max,
			 const struct sched_longest *other)
{
	for (size_t i = 0; i < other->nr; i++) {
		if (push(longest, max, &other->waits[i]))
			return -ENOMEM;
	}
	return 0;
}

void sched_longest__sort(struct sched_longest *longest)
{
	if (longest->nr)
		qsort(longest->waits, longest->nr, sizeof(*longest->waits), cmp_waits);
}

void sched_longest__exit(struct sched_longest *longest)
{
	free(longest->waits);
	*longest = (struct sched_longest){};
}
