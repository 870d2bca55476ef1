// SPDX-License-Identifier: GPL-2.0
/* Add up what interrupts took, and find the worst lateness. See losses.h. */
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "losses.h"

static int add_taken(struct sched_losses *losses, const struct sched_taken *taken)
{
	for (int i = 0; i < SCHED_NR_TAKERS; i++)
		losses->ns[i] += taken->ns[i];
	losses->imposed += taken->imposed;

	for (const struct sched_culprit *c = taken->list; c < taken->list + taken->nr; c++) {
		if (c->comm != sched_steal && sched_tally__add(&losses->interrupts, c))
			return -ENOMEM;
	}
	return 0;
}

/* One interrupt can hold up both the timer and the thread. */
static void add_culprits(struct sched_lateness *late, const struct sched_culprit *list, int nr)
{
	struct sched_culprit before = late->by;

	for (int i = 0; i < nr; i++) {
		struct sched_culprit c = list[i];

		late->explained += c.ns;
		if (!c.tid && c.comm == before.comm)
			c.ns += before.ns;
		if (c.comm && c.ns > late->by.ns)
			late->by = c;
	}
}

static void add_late_timer(struct sched_losses *losses, const struct sched_interval *iv,
			   const struct sched_taken *taken)
{
	u64 ns = sched_interval__late(iv);

	losses->timer = (struct sched_lateness){
		.span		= { iv->end - ns, iv->end },
		.timer_ns	= ns,
	};
	add_culprits(&losses->timer, taken->list, taken->nr);
}

static void add_lateness(struct sched_losses *losses, const struct sched_interval *iv,
			 const struct sched_blame *blame)
{
	struct sched_lateness late = { .span.start = iv->start };

	if (losses->timer.span.end == iv->start)
		late = losses->timer;
	late.span.end = iv->end;
	if (sched_lateness__ns(&late) <= sched_lateness__ns(&losses->worst))
		return;

	add_culprits(&late, blame->shares.list, blame->shares.nr);
	late.serial = iv->thread->serial;
	late.tid = iv->thread->tid;
	late.rank = blame->rank;
	late.holder_rank = late.by.tid ? blame->holder_rank : 0;
	losses->worst = late;
}

int __sched_losses__add(struct sched_losses **losses, const struct sched_interval *iv,
			const struct sched_blame *blame)
{
	*losses = *losses ?: zalloc(sizeof(**losses));
	if (!*losses)
		return -ENOMEM;

	if (iv->state == SCHED_RUNNING)
		return add_taken(*losses, &blame->taken);
	if (iv->state == SCHED_BLOCKED)
		add_late_timer(*losses, iv, &blame->taken);
	else if (blame->rank && !blame->ns[SCHED_DELAY_THROTTLED])
		add_lateness(*losses, iv, blame);
	return 0;
}

int sched_losses__merge(struct sched_losses **losses, const struct sched_losses *other)
{
	struct sched_losses *to;

	if (!other)
		return 0;
	to = *losses ?: zalloc(sizeof(*to));
	if (!to)
		return -ENOMEM;
	*losses = to;

	for (int i = 0; i < SCHED_NR_TAKERS; i++)
		to->ns[i] += other->ns[i];
	to->imposed += other->imposed;
	if (sched_lateness__ns(&other->worst) > sched_lateness__ns(&to->worst))
		to->worst = other->worst;
	return sched_tally__merge(&to->interrupts, &other->interrupts);
}

void sched_losses__delete(struct sched_losses *losses)
{
	if (losses)
		sched_tally__exit(&losses->interrupts);
	free(losses);
}

struct sched_culprit sched_losses__main_interrupt(const struct sched_losses *losses)
{
	struct sched_culprit top[SCHED_MAX_SHARES];
	int nr = sched_tally__top(&losses->interrupts, top, SCHED_MAX_SHARES);

	for (int i = 0; i < nr; i++) {
		if (top[i].kind == SCHED_WAKER_IRQ)
			return top[i];
	}
	return (struct sched_culprit){};
}
