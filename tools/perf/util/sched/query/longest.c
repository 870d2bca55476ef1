// SPDX-License-Identifier: GPL-2.0
/* Keep the longest waits in a heap. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "longest.h"

int sched_long_wait__describe(struct sched_long_wait *wait, const struct sched_interval *iv,
			      const struct sched_blame *blame)
{
	struct sched_tally holders = {};
	int err = 0;

	*wait = (struct sched_long_wait){
		.start	= iv->start,
		.ns	= iv->end - iv->start,
		.comm	= iv->comm,
		.tid	= iv->thread->tid,
		.what	= sched_wait__of(iv),
		.cut	= iv->cut,
	};

	if (iv->state == SCHED_BLOCKED) {
		wait->func = iv->func;
		if (iv->waker.comm)
			wait->by = (struct sched_verdict){
				sched_culprit__of(&iv->waker, iv->waker_kind, wait->ns), 1, true
			};
		return 0;
	}

	for (int i = 0; i < SCHED_NR_DELAYS; i++) {
		if (blame->ns[i] > blame->ns[wait->delay])
			wait->delay = i;
	}
	if (wait->delay == SCHED_DELAY_THROTTLED)
		wait->quota = blame->quota;
	if (wait->delay != SCHED_DELAY_CPU)
		return 0;

	for (int i = 0; !err && i < blame->nr_shares; i++) {
		struct sched_culprit c = sched_culprit__of(&blame->shares[i].who,
							   SCHED_WAKER_THREAD, blame->shares[i].ns);

		err = sched_tally__add(&holders, &c);
	}
	wait->by = sched_tally__verdict(&holders, wait->ns, /*cgroups=*/true);
	if (!wait->by.clear)
		wait->by = (struct sched_verdict){};
	sched_tally__exit(&holders);
	return err;
}

/* The longer is less; of equal ones, the earlier. */
static int cmp_waits(const void *pa, const void *pb)
{
	const struct sched_long_wait *a = pa, *b = pb;

	return SCHED_CMP(b->ns, a->ns) ?: SCHED_CMP(a->start, b->start) ?:
	       SCHED_CMP(a->tid, b->tid);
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

	if (longest->nr == longest->size) {
		size_t size = min(2 * longest->size + 1, max);

		heap = reallocarray(heap, size, sizeof(*heap));
		if (!heap)
			return -ENOMEM;
		longest->waits = heap;
		longest->size = size;
	}

	for (at = longest->nr++; at && cmp_waits(wait, &heap[(at - 1) / 2]) > 0; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = *wait;
	return 0;
}

int sched_longest__add(struct sched_longest *longest, size_t max, const struct sched_interval *iv,
		       const struct sched_blame *blame)
{
	struct sched_long_wait wait;

	if (longest->nr == max && iv->end - iv->start <= longest->waits->ns)
		return 0;
	return sched_long_wait__describe(&wait, iv, blame) ?: push(longest, max, &wait);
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
