// SPDX-License-Identifier: GPL-2.0
#include "culprit.h"
#include "losses.h"

#define MAX_INTERRUPTS 10

void sched_rank__print(FILE *out, u8 rank)
{
	if (rank == SCHED_RANK_DEADLINE)
		fputs(" above all priorities", out);
	else if (rank)
		fprintf(out, " at priority %d", rank - 1);
}

static void put_rank(struct sched_json *json, const char *key, u8 rank)
{
	if (rank)
		sched_json__number(json, key, rank - 1);
}

static void put_running(struct sched_json *json, u64 running, const u64 ns[SCHED_NR_TAKERS])
{
	u64 own = running;

	for (int i = 0; i < SCHED_NR_TAKERS; i++)
		own -= ns[i];

	sched_json__open(json, "running_why_ns", '{');
	sched_json__number(json, "own", own);
	for (int i = 0; i < SCHED_NR_TAKERS; i++)
		sched_json__number(json, sched_taker__name(i), ns[i]);
	sched_json__close(json, '}');
}

static void put_interrupts(struct sched_json *json, const struct sched_culprit *list, int nr)
{
	if (!nr)
		return;

	sched_json__open(json, "interrupts", '[');
	for (const struct sched_culprit *c = list; c < list + nr; c++) {
		sched_json__open(json, NULL, '{');
		sched_json__string(json, "name", c->comm);
		sched_json__number(json, "ns", c->ns);
		if (c->kind == SCHED_WAKER_THREAD)
			sched_json__bool(json, "in_call", true);
		sched_json__close(json, '}');
	}
	sched_json__close(json, ']');
}

static void put_lateness(struct sched_json *json, const struct sched_lateness *late)
{
	sched_json__open(json, "most_late", '{');
	sched_json__number(json, "start_ns", late->span.start);
	sched_json__number(json, "ns", sched_lateness__ns(late));
	sched_json__number(json, "timer_ns", late->timer_ns);
	put_rank(json, "priority", late->rank);
	if (late->by.ns)
		sched_json__culprit(json, "by", &late->by, 0, /*waker=*/false);
	put_rank(json, "by_priority", late->holder_rank);
	sched_json__close(json, '}');
}

void sched_json__losses(struct sched_json *json, const struct sched_losses *losses, u64 running,
			bool interrupts)
{
	static const struct sched_losses none;
	struct sched_culprit top[MAX_INTERRUPTS];

	losses = losses ?: &none;
	if (interrupts) {
		put_running(json, running, losses->ns);
		put_interrupts(json, top,
			       sched_tally__top(&losses->interrupts, top, MAX_INTERRUPTS));
	}
	if (losses->worst.rank)
		put_lateness(json, &losses->worst);
}

void sched_json__taken(struct sched_json *json, const struct sched_interval *iv,
		       const struct sched_blame *blame)
{
	if (sched_interval__late(iv))
		sched_json__number(json, "late_ns", sched_interval__late(iv));
	if (iv->state == SCHED_RUNNING && blame->taken.total)
		put_running(json, sched_interval__ns(iv), blame->taken.ns);
	put_rank(json, "priority", blame->rank);
	put_rank(json, "holder_priority", blame->holder_rank);
	put_interrupts(json, blame->taken.list, blame->taken.nr);
}
