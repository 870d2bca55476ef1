// SPDX-License-Identifier: GPL-2.0
/* Put a sleep down to its waker, and a wait for a CPU to quotas and to those who ran. */
#include "blame.h"
#include "throttles.h"

struct sharing {
	struct sched_shares *shares;
	bool only_idle;
	u64 taken;		/* by interrupts, so that the CPU only seems idle */
	sched_turn_fn fn;
	void *arg;
};

static u64 really_idle(struct sharing *to, u64 ns)
{
	u64 taken = min(ns, to->taken);

	to->taken -= taken;
	return ns - taken;
}

static int add_turn(u64 start, const struct sched_culprit *who, void *arg)
{
	struct sharing *to = arg;
	struct sched_culprit idle;

	if (who->tid && to->only_idle)
		return 0;
	if (to->taken) {
		idle = (struct sched_culprit){ .ns = really_idle(to, who->ns) };
		who = &idle;
	}
	if (!to->fn || !who->tid)
		sched_shares__add(to->shares, who);
	return to->fn ? to->fn(start, who, to->arg) : 0;
}

static int share_leg(const struct sched_store *store, const struct sched_leg *leg, u64 start,
		     u64 end, struct sharing *to)
{
	const struct sched_cpu_track *cpu = &store->cpus[leg->cpu];
	const struct sched_holders *holders = leg->on_and_off ? leg->on_and_off->holders :
								&cpu->holders;
	struct sched_shares innocent;
	struct sched_culprit open;
	int err = 0;

	to->only_idle = leg->doubtful;
	if (to->fn) {
		err = sched_holders__each(holders, start, end, add_turn, to);
	} else if (leg->doubtful) {
		sched_shares__init(&innocent);
		sched_holders__count(holders, start, end, &innocent);
		to->shares->idle += really_idle(to, innocent.idle);
	} else {
		sched_holders__count(holders, start, end, to->shares);
	}
	if (err || !cpu->known || cpu->since >= end || store->some_tasks || leg->on_and_off)
		return err;

	open = sched_cpu_track__turn(cpu, end);
	open.ns = min(open.ns, end - start);
	return add_turn(end - open.ns, &open, to);
}

static int share_parts(const struct sched_store *store, const struct sched_leg *leg, u64 start,
		       u64 end, struct sharing *to)
{
	int err = 0;

	while (start < end && !err) {
		struct sched_leg part = sched_leg__part(leg, start);

		if (!part.throttled)
			err = share_leg(store, &part, start, min(part.end, end), to);
		start = part.end;
	}
	return err;
}

/* A vote by time, which finds the quota that has most of it. @lead is its lead so far. */
static void add_throttled(struct sched_blame *blame, const struct sched_cgroup *quota, u64 ns,
			  u64 *lead)
{
	blame->ns[SCHED_DELAY_THROTTLED] += ns;
	if (quota == blame->quota) {
		*lead += ns;
	} else if (*lead >= ns) {
		*lead -= ns;
	} else {
		*lead = ns - *lead;
		blame->quota = quota;
	}
}

static void add_interrupts(const struct sched_store *store, const struct sched_interval *iv,
			   struct sched_taken *taken)
{
	if (iv->state == SCHED_RUNNING && iv->cpu >= 0)
		sched_interrupts__count(&store->cpus[iv->cpu].interrupts, iv->start, iv->end,
					taken);
	else if (iv->expired)
		sched_interrupts__count(&store->cpus[iv->timer_cpu].interrupts,
					iv->end - sched_interval__late(iv), iv->end, taken);
}

/* Returns the time of @leg that goes to interrupts. */
static u64 add_ranks(const struct sched_store *store, const struct sched_leg *leg, u64 start,
		     u64 end, struct sched_blame *blame, bool *held)
{
	blame->rank = leg->rank;
	if (!leg->throttled && !leg->doubtful) {
		blame->holder_rank = *held && blame->holder_rank != leg->holder_rank ?
				     0 : leg->holder_rank;
		*held = true;
	}
	if (!leg->doubtful)
		return 0;
	return sched_interrupts__count(&store->cpus[leg->cpu].interrupts, start, end,
				       &blame->taken);
}

int sched_store__blame(const struct sched_store *store, const struct sched_interval *iv,
		       struct sched_blame *blame, sched_turn_fn fn, void *arg)
{
	struct sharing to = { .shares = &blame->shares, .fn = fn, .arg = arg };
	const struct sched_who *waker = &iv->waker;
	u64 lead = 0;
	bool held = false;
	int err = 0;

	memset(blame->ns, 0, sizeof(blame->ns));
	blame->quota = NULL;
	sched_shares__init(&blame->shares);
	sched_taken__init(&blame->taken);
	sched_disks__count(&store->disks, iv, &blame->disk);
	blame->rank = 0;
	blame->holder_rank = 0;

	if (iv->state != SCHED_RUNNABLE) {
		blame->shares.list[0] = (struct sched_culprit){
			waker->comm, waker->cgroup, iv->end - iv->start, waker->tid, waker->serial,
			iv->waker_kind
		};
		blame->shares.nr = !!waker->comm;
		add_interrupts(store, iv, &blame->taken);
		return 0;
	}

	for (const struct sched_leg *leg = iv->legs; leg < iv->legs + iv->nr_legs && !err; leg++) {
		u64 start = max(leg->start, iv->start), end = min(leg->end, iv->end);

		if (start >= end || leg->cpu < 0)
			continue;
		to.taken = leg->rank ? add_ranks(store, leg, start, end, blame, &held) : 0;
		if (leg->on_and_off)
			add_throttled(blame, leg->quota,
				      sched_quota_log__throttled(leg->on_and_off, start, end),
				      &lead);
		if (leg->throttled)
			add_throttled(blame, leg->quota, end - start, &lead);
		else if (leg->on_and_off && !leg->on_and_off->holders)
			err = share_parts(store, leg, start, end, &to);
		else
			err = share_leg(store, leg, start, end, &to);
	}

	sched_shares__finish(&blame->shares);
	for (int i = 0; i < blame->taken.nr && blame->shares.nr < SCHED_MAX_SHARES; i++)
		blame->shares.list[blame->shares.nr++] = blame->taken.list[i];
	blame->ns[SCHED_DELAY_IDLE_CPU] = blame->shares.idle;
	blame->ns[SCHED_DELAY_CPU] = iv->end - iv->start - blame->ns[SCHED_DELAY_THROTTLED] -
				     blame->shares.idle;
	return err;
}
