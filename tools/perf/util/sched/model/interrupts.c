// SPDX-License-Identifier: GPL-2.0
/* Keep each CPU's interrupts, and add them up. See interrupts.h. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "util/partition-point.h"
#include "util/util.h"
#include "interrupts.h"

/* Time that finds no room behind this many others is left to the thread. */
#define MAX_NESTED	256

const char * const sched_steal = "[steal]";

static u64 start_of(const struct sched_interrupt *irq)
{
	return irq->end - irq->ns;
}

static int insert(struct sched_interrupts *log, size_t at, const struct sched_interrupt *irq)
{
	if (realloc_array_as_needed(log->list, log->max, log->nr, NULL))
		return -ENOMEM;
	memmove(log->list + at + 1, log->list + at, (log->nr++ - at) * sizeof(*irq));
	log->list[at] = *irq;
	return 0;
}

int sched_interrupts__place(struct sched_interrupts *log, struct sched_interrupt irq, u64 since)
{
	size_t at = log->nr;
	u32 left = irq.ns;

	for (int steps = 0; left && irq.end > since && steps < MAX_NESTED; steps++) {
		u64 free_from = max(since, at ? log->list[at - 1].end : 0);

		if (irq.end > free_from) {
			irq.ns = min_t(u64, left, irq.end - free_from);
			left -= irq.ns;
			if (insert(log, at, &irq))
				return -ENOMEM;
		}
		if (!at--)
			break;
		irq.end = min(irq.end, start_of(&log->list[at]));
	}
	return 0;
}

void sched_interrupts__forget_half(struct sched_interrupts *log)
{
	size_t half = log->nr / 2;

	log->nr -= half;
	memmove(log->list, log->list + half, log->nr * sizeof(*log->list));
}

void sched_interrupts__exit(struct sched_interrupts *log)
{
	free(log->list);
}

static void add(struct sched_taken *taken, const struct sched_interrupt *irq, u64 ns)
{
	enum sched_waker_kind kind = irq->in_call ? SCHED_WAKER_THREAD : SCHED_WAKER_IRQ;
	u64 least = UINT64_MAX;
	int at = 0;

	if (!taken->total) {
		memset(taken->ns, 0, sizeof(taken->ns));
		taken->imposed = 0;
	}
	taken->total += ns;
	taken->ns[irq->taker] += ns;
	if (!irq->in_call && irq->taker != SCHED_TAKER_STEAL)
		taken->imposed += ns;

	for (int i = 0; i < taken->nr; i++) {
		struct sched_culprit *c = &taken->list[i];

		if (c->comm == irq->name && c->kind == kind) {
			c->ns += ns;
			return;
		}
		if (taken->head_start[i] + c->ns < least) {
			least = taken->head_start[i] + c->ns;
			at = i;
		}
	}

	/* Without its head start, a newcomer would be the next to go, however often it came. */
	if (taken->nr < SCHED_MAX_SHARES) {
		at = taken->nr++;
		least = 0;
	}
	taken->head_start[at] = least;
	taken->list[at] = (struct sched_culprit){ .comm = irq->name, .ns = ns, .kind = kind };
}

u64 sched_interrupts__count(const struct sched_interrupts *log, u64 from, u64 to,
			    struct sched_taken *taken)
{
	u64 before = taken->total;

	if (!log->nr || log->list[log->nr - 1].end <= from || from >= to)
		return 0;

	for (size_t at = partition_point(i, 0, log->nr, log->list[i].end <= from);
	     at < log->nr && start_of(&log->list[at]) < to; at++) {
		const struct sched_interrupt *irq = &log->list[at];

		add(taken, irq, min(irq->end, to) - max(start_of(irq), from));
	}
	return taken->total - before;
}
