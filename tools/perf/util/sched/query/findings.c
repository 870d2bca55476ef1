// SPDX-License-Identifier: GPL-2.0
/* Look through the groups by name and cgroup for large trouble whose cause is clear. */
#include <string.h>
#include <linux/kernel.h>
#include "findings.h"
#include "standstill.h"

/* Less than either is not worth a sentence. */
#define MIN_NS		(20 * NSEC_PER_MSEC)
#define MIN_OF_SPAN	5	/* percent */

#define MIN_HUNG_NS	NSEC_PER_SEC
#define MIN_LATE_NS	NSEC_PER_MSEC
#define MIN_DEADLOCK_NS	(500 * NSEC_PER_MSEC)

/* A third of the same kind would tell less than the first of another. */
#define MAX_ALIKE	2

/* How many of the largest locks are looked at. */
#define MAX_LOCKS	256

/* Those of a lower tier come first, whatever their size. */
enum tier {
	STUCK,
	HELD_UP,
	BUSY,		/* more work than CPUs, which is often the intention */
};

static bool is_share(u64 ns, u64 all_ns, int percent)
{
	return ns >= all_ns / 100 * percent;
}

static u64 span_of(const struct sched_summary *sum)
{
	return sum->end - sum->start;
}

/* In a pool, one thread at a time may wait for what holds up all the others. */
static bool is_large(const struct sched_summary *sum, const struct sched_finding *f)
{
	const struct sched_sums *sums = &f->group->sums;

	return is_share(f->ns, sched_sums__total(sums), 25) ||
	       (is_share(f->ns, span_of(sum), 25) && is_share(f->ns, sums->ns[SCHED_RUNNING], 25));
}

static const struct sched_wait *take_wait(struct sched_finding *f, int what)
{
	const struct sched_wait *wait = sched_sums__wait(&f->group->sums, what);

	f->what = what;
	f->ns = wait->ns;
	f->func = wait->facts.func;
	f->object = sched_object_sums__top(&wait->objects, 0, wait->ns / 4);
	return wait;
}

static bool find_hung(const struct sched_summary *sum, struct sched_finding *f)
{
	const struct sched_sums *sums = &f->group->sums;
	u64 total = span_of(sum) * f->group->nr_threads;

	if (span_of(sum) < MIN_HUNG_NS || sums->ns[SCHED_BLOCKED] != total || sums->load != total ||
	    !sums->waits)
		return false;
	take_wait(f, sums->waits->what);
	f->tier = STUCK;
	return true;
}

/* However rarely such a thread is stopped, it was meant not to be. */
static bool is_real_time(const struct sched_finding *f)
{
	return f->quota && f->quota->limit;
}

static bool find_throttled(const struct sched_summary *sum __maybe_unused, struct sched_finding *f)
{
	const struct sched_sums *sums = &f->group->sums;
	u64 ns;

	f->quota = sched_tally__main_cgroup(&take_wait(f, SCHED_WAIT_CPU)->detail, &ns);
	f->ns = sums->delay_ns[SCHED_DELAY_THROTTLED];
	if (!is_share(ns, f->ns, 90) && !is_real_time(f))
		f->quota = NULL;
	return is_real_time(f) || is_share(f->ns, sched_sums__total(sums), 5) ||
	       is_share(f->ns, sums->ns[SCHED_RUNNING], 25);
}

static bool find_memory(const struct sched_summary *sum, struct sched_finding *f)
{
	take_wait(f, SCHED_CAUSE_MEMORY);
	return is_share(f->ns, sched_sums__total(&f->group->sums), 10) || is_large(sum, f);
}

static bool find_idle_cpu(const struct sched_summary *sum, struct sched_finding *f)
{
	const struct sched_sums *sums = &f->group->sums;

	f->what = SCHED_WAIT_CPU;
	f->ns = sums->delay_ns[SCHED_DELAY_IDLE_CPU];
	return !sum->rec->coverage.scope.quotas && is_share(sums->stalled_ns, f->ns, 50) &&
	       is_share(sums->stalled_ns, sched_sums__total(sums),
			f->ns >= sums->ns[SCHED_RUNNING] ? 5 : 20);
}

static bool is_member(const struct sched_culprit *c, const void *group)
{
	return sched_group__has(group, c->comm, c->cgroup);
}

static bool is_stranger(const struct sched_culprit *c, const void *group)
{
	return !is_member(c, group);
}

/* Who, of the group's own or of the others, accounts for half of @wait; else nobody. */
static struct sched_verdict find_holder(const struct sched_group *group,
					const struct sched_wait *wait, bool own)
{
	struct sched_verdict by = {};
	struct sched_tally some = {};

	if (!sched_tally__merge_some(&some, &wait->by, own ? is_member : is_stranger, group)) {
		by = sched_tally__verdict(&some, wait->ns, /*cgroups=*/true);
		by.who.ns = own ? some.ns : by.who.ns;
	}
	sched_tally__exit(&some);
	return is_share(by.who.ns, wait->ns, 50) ? by : (struct sched_verdict){};
}

/* A client that waits for the CPU behind its own server has no neighbour to complain of. */
static bool works_with(const struct sched_group *group, const char *comm)
{
	for (const struct sched_wait *wait = group->sums.waits; comm && wait; wait = wait->next) {
		struct sched_verdict by =
			sched_tally__verdict(&wait->by, wait->ns, /*cgroups=*/false);

		if (wait->what != SCHED_WAIT_CPU && wait->count >= 10 && by.who.comm == comm &&
		    by.clear)
			return true;
	}
	return false;
}

static bool find_cpu(const struct sched_summary *sum __maybe_unused, struct sched_finding *f)
{
	const struct sched_wait *wait = take_wait(f, SCHED_WAIT_CPU);
	const struct sched_sums *sums = &f->group->sums;

	/* Threads that mostly sleep are held up if they wait for as long as they run. */
	f->ns = sums->delay_ns[SCHED_DELAY_CPU];
	if (!is_share(f->ns, sched_sums__total(sums), f->ns >= sums->ns[SCHED_RUNNING] ? 5 : 25))
		return false;

	f->by = find_holder(f->group, wait, /*own=*/false);
	/* find_late() tells of interrupts. */
	if (f->by.who.ns && !f->by.who.tid)
		return false;
	if (f->by.who.ns && !works_with(f->group, f->by.who.comm))
		return true;

	f->tier = BUSY;
	if (!f->by.who.ns) {
		f->by = find_holder(f->group, wait, /*own=*/true);
		f->own = f->by.who.ns;
	}
	return f->by.who.ns || is_share(f->ns, sched_sums__total(sums), 25);
}

static bool find_irq(const struct sched_summary *sum __maybe_unused, struct sched_finding *f)
{
	const struct sched_sums *sums = &f->group->sums;

	f->ns = sums->losses ? sums->losses->imposed : 0;
	if (f->ns < MIN_NS || !is_share(f->ns, sums->ns[SCHED_RUNNING], 15))
		return false;
	f->by.who = sched_losses__main_interrupt(sums->losses);
	return true;
}

static bool find_steal(const struct sched_summary *sum __maybe_unused, struct sched_finding *f)
{
	const struct sched_sums *sums = &f->group->sums;

	f->ns = sums->losses ? sums->losses->ns[SCHED_TAKER_STEAL] : 0;
	return is_share(f->ns, sums->ns[SCHED_RUNNING], 10);
}

static bool is_worth_telling(const struct sched_summary *sum, const struct sched_finding *f)
{
	if (f->late)
		return f->ns >= MIN_LATE_NS;
	return f->ns >= MIN_NS && (is_share(f->ns, span_of(sum), MIN_OF_SPAN) || is_real_time(f));
}

static bool find_late(const struct sched_summary *sum, struct sched_finding *f)
{
	const struct sched_losses *losses = f->group->sums.losses;
	struct sched_finding cpu = *f;

	if (!losses || !losses->worst.rank)
		return false;
	f->late = &losses->worst;
	f->ns = sched_lateness__ns(f->late);
	f->what = f->late->timer_ns > f->ns / 2 ? SCHED_CAUSE_TIMER : SCHED_WAIT_CPU;
	if (is_share(f->late->by.ns, f->ns, 25))
		f->by = (struct sched_verdict){ .who = f->late->by, .nr_threads = 1 };

	/* To be behind another thread all the time is more than to be late. */
	if (f->by.who.tid)
		return !(find_cpu(sum, &cpu) && is_worth_telling(sum, &cpu));
	return sum->rec->coverage.scope.interrupts;
}

static bool is_own(const struct sched_competitor *c, const void *group)
{
	return sched_group__has(group, c->comm, c->cgroup);
}

static void find_neighbour(struct sched_finding *f, const struct sched_competitors *disk)
{
	const struct sched_competitor *c = sched_competitors__neighbour(disk, f->ns, is_own,
									f->group);

	if (!c)
		return;
	f->by.who = (struct sched_culprit){
		.comm = c->comm, .cgroup = c->cgroup, .ns = c->bytes, .tid = SCHED_CROWD
	};
	f->disk = disk;
}

static bool find_disk(const struct sched_summary *sum, struct sched_finding *f)
{
	const struct sched_wait *wait = take_wait(f, SCHED_CAUSE_DISK);

	if (wait->competitors)
		find_neighbour(f, wait->competitors);
	return is_large(sum, f);
}

static u64 time_as(const struct sched_group *group, const struct sched_lock *lock,
		   enum sched_role role)
{
	u64 ns = 0;

	for (size_t i = 0; i < lock->nr_parties[role]; i++) {
		const struct sched_party *party = &lock->parties[role][i];

		ns += sched_group__has(group, party->comm, party->cgroup) ? party->ns : 0;
	}
	return ns;
}

static u64 lock_time(const struct sched_group *group, enum sched_cause cause)
{
	return sched_sums__wait(&group->sums, cause)->ns;
}

static bool find_lock(const struct sched_summary *sum, struct sched_finding *f)
{
	const struct sched_party *holder;
	int nr = 0;

	if (max(lock_time(f->group, SCHED_CAUSE_FUTEX), lock_time(f->group, SCHED_CAUSE_LOCK)) <
	    MIN_NS)
		return false;

	for (size_t i = 0; i < sum->locks.nr && nr < MAX_LOCKS; i++) {
		const struct sched_lock *lock = &sum->locks.list[i];
		u64 ns;

		if (lock->ns <= f->ns || lock->ns < MIN_NS)
			break;
		if (lock->verdict != SCHED_LOCK_CONTENDED)
			continue;
		nr++;
		ns = time_as(f->group, lock, SCHED_WAITERS);
		if (ns > f->ns) {
			f->ns = ns;
			f->lock = lock;
		}
	}
	if (!f->lock)
		return false;

	f->what = f->lock->use->address ? SCHED_CAUSE_FUTEX : SCHED_CAUSE_LOCK;
	f->ns = min(f->ns, lock_time(f->group, f->what));
	f->weight = f->lock->ns;
	f->own = is_share(time_as(f->group, f->lock, SCHED_RELEASERS), f->lock->ns, 50);

	holder = f->lock->parties[SCHED_RELEASERS];
	if (!f->own && f->lock->nr_parties[SCHED_RELEASERS] &&
	    is_share(holder->ns, f->lock->ns, 50)) {
		f->by.who = (struct sched_culprit){
			.comm	= holder->comm,
			.cgroup	= holder->cgroup,
			.ns	= holder->ns,
			.tid	= holder->nr_threads > 1 ? SCHED_CROWD : holder->tid,
		};
		f->by.nr_threads = holder->nr_threads;
	}
	return is_large(sum, f);
}

static bool find_kernel_locks(const struct sched_summary *sum, struct sched_finding *f)
{
	struct sched_finding one = *f;

	take_wait(f, SCHED_CAUSE_LOCK);
	return is_large(sum, f) && !(find_lock(sum, &one) && one.what == SCHED_CAUSE_LOCK);
}

static bool find_flock(const struct sched_summary *sum, struct sched_finding *f)
{
	const struct sched_wait *wait = take_wait(f, SCHED_CAUSE_FLOCK);

	if (!is_large(sum, f))
		return false;
	f->own = find_holder(f->group, wait, /*own=*/true).who.ns;
	f->by = find_holder(f->group, wait, /*own=*/false);
	return true;
}

/*
 * Each says whether @f->group has its trouble, and fills in the rest of @f. One
 * that is a @root brings about the others, and so goes before them.
 */
static const struct {
	bool (*find)(const struct sched_summary *sum, struct sched_finding *f);
	bool root;
} troubles[SCHED_NR_TROUBLES] = {
	[SCHED_TROUBLE_HUNG]		= { find_hung },
	[SCHED_TROUBLE_THROTTLED]	= { find_throttled, .root = true },
	[SCHED_TROUBLE_MEMORY]		= { find_memory, .root = true },
	[SCHED_TROUBLE_IDLE_CPU]	= { find_idle_cpu, .root = true },
	[SCHED_TROUBLE_CPU]		= { find_cpu },
	[SCHED_TROUBLE_DISK]		= { find_disk },
	[SCHED_TROUBLE_LOCK]		= { find_lock },
	[SCHED_TROUBLE_KERNEL_LOCKS]	= { find_kernel_locks },
	[SCHED_TROUBLE_FLOCK]		= { find_flock },
	[SCHED_TROUBLE_IRQ]		= { find_irq },
	[SCHED_TROUBLE_STEAL]		= { find_steal },
	[SCHED_TROUBLE_LATE]		= { find_late },
};

static bool is_stuck(const struct sched_finding *deadlock, const struct sched_finding *f)
{
	for (size_t i = 0; f->lock && i < deadlock->nr_stuck; i++) {
		if (deadlock->stuck[i].use == f->lock->use)
			return true;
	}
	return false;
}

/* Would @f only say again what has been found, or tell of its symptom? */
static bool is_told(const struct sched_summary *sum, const struct sched_findings *found,
		    const struct sched_finding *f)
{
	bool cpu = f->trouble == SCHED_TROUBLE_CPU || f->trouble == SCHED_TROUBLE_IDLE_CPU;
	int alike = 0;

	for (const struct sched_finding *old = found->list; old < found->list + found->nr; old++) {
		if (old->group == f->group &&
		    (old->trouble == f->trouble || old->tier == STUCK || cpu))
			return true;
		if ((f->lock && old->lock == f->lock) || is_stuck(old, f) ||
		    sched_standstill__covers(sum->rec, old, f) ||
		    ((cpu || (old->disk && f->what == old->what)) &&
		     is_member(&old->by.who, f->group)) ||
		    (f->tier == BUSY && old->tier < BUSY && f->ns < old->ns))
			return true;
		alike += old->trouble == f->trouble;
	}
	return alike >= MAX_ALIKE;
}

static bool goes_before(const struct sched_finding *a, const struct sched_finding *b)
{
	return a->tier != b->tier ? a->tier < b->tier : a->weight > b->weight;
}

static void look_at_group(const struct sched_summary *sum, const struct sched_group *group,
			  const struct sched_findings *found, struct sched_finding *best)
{
	struct sched_finding all[SCHED_NR_TROUBLES];
	u64 heaviest = 0, busy_ns = 0;
	int nr = 0;

	for (int trouble = 0; trouble < SCHED_NR_TROUBLES; trouble++) {
		struct sched_finding f = { .trouble = trouble, .group = group, .tier = HELD_UP };

		if (!troubles[trouble].find || !troubles[trouble].find(sum, &f) ||
		    !is_worth_telling(sum, &f))
			continue;
		f.weight = max(f.weight, f.ns);
		heaviest = max(heaviest, f.tier == HELD_UP ? f.weight : 0);
		busy_ns = f.tier == BUSY ? f.ns : busy_ns;
		all[nr++] = f;
	}

	for (struct sched_finding *f = all; f < all + nr; f++) {
		/* With far too few CPUs, whoever holds a lock is waiting for one too. */
		if (f->tier == HELD_UP && !troubles[f->trouble].root && f->ns < busy_ns / 4)
			continue;
		f->weight = troubles[f->trouble].root ? heaviest + f->ns / 1024 : f->weight;
		if ((!best->ns || goes_before(f, best)) && !is_told(sum, found, f))
			*best = *f;
	}
}

/* Whoever floods a disk waits for it too, but the news is whom it crowds out. */
static void prefer_victim(const struct sched_summary *sum, const struct sched_findings *found,
			  struct sched_finding *best)
{
	const struct sched_group *flooder = best->group;

	for (size_t i = 0; i < sum->peers.nr; i++) {
		struct sched_finding f = {
			.trouble = SCHED_TROUBLE_DISK, .group = sum->peers.all[i], .tier = HELD_UP
		};

		if (find_disk(sum, &f) && is_member(&f.by.who, flooder) &&
		    is_worth_telling(sum, &f) && !is_told(sum, found, &f) &&
		    (!best->disk || f.ns > best->ns))
			*best = f;
	}
}

/*
 * Where the holders are not known: threads of one process that wait at once for different
 * mutexes, none of which is released.
 */
static void guess_deadlock(const struct sched_summary *sum, struct sched_findings *found)
{
	const struct sched_locks *locks = &sum->locks;

	for (size_t i = 0, next; i < locks->nr_stuck && found->nr < MAX_ALIKE; i = next) {
		const struct sched_stuck *stuck = &locks->stuck[i];
		struct sched_period all = stuck->span;
		size_t nr_locks = 1;

		for (next = i + 1; next < locks->nr_stuck; next++) {
			const struct sched_stuck *other = &locks->stuck[next];

			if (other->who.pid != stuck->who.pid)
				break;
			if (other->use == other[-1].use)
				continue;
			all.start = max(all.start, other->span.start);
			all.end = min(all.end, other->span.end);
			nr_locks++;
		}
		if (nr_locks > 1 && stuck->who.pid > 0 && all.end >= all.start + MIN_DEADLOCK_NS &&
		    !sched_standstill__explains(sum->rec, stuck->who.tid))
			found->list[found->nr++] = (struct sched_finding){
				.trouble	= SCHED_TROUBLE_DEADLOCK,
				.what		= SCHED_CAUSE_FUTEX,
				.ns		= all.end - all.start,
				.stuck		= stuck,
				.nr_stuck	= next - i,
			};
	}
}

static void find_unnamed(const struct sched_summary *sum, struct sched_finding *f)
{
	u64 blocked = 0;

	*f = (struct sched_finding){ .trouble = SCHED_TROUBLE_UNNAMED, .what = SCHED_CAUSE_OTHER };
	for (size_t i = 0; sum->rec->src.unnamed && i < sum->peers.nr; i++) {
		const struct sched_sums *sums = &sum->peers.all[i]->sums;
		u64 ns = sched_sums__wait(sums, SCHED_CAUSE_OTHER)->ns;

		f->ns += ns;
		blocked += is_share(ns, sums->ns[SCHED_BLOCKED], 10) ? ns : 0;
	}
	if (blocked < MIN_NS)
		f->ns = 0;
}

/* One thread's worth of work, and the rest asleep on words of their own. */
static bool is_undecided(const struct sched_summary *sum, const struct sched_group *group)
{
	u64 ns = 0;

	if (group->nr_threads < 2 || !is_share(group->sums.ns[SCHED_RUNNING], span_of(sum), 50))
		return false;
	for (size_t i = 0; i < min_t(size_t, sum->locks.nr, MAX_LOCKS); i++) {
		if (sum->locks.list[i].verdict == SCHED_LOCK_UNDECIDED)
			ns += time_as(group, &sum->locks.list[i], SCHED_WAITERS);
	}
	return is_share(ns, sched_sums__total(&group->sums), 25);
}

void sched_summary__findings(const struct sched_summary *sum, struct sched_findings *found)
{
	const struct sched_groups *peers = &sum->peers;
	struct sched_finding unnamed;

	*found = (struct sched_findings){};
	sched_standstill__find(sum, found, MAX_ALIKE);
	guess_deadlock(sum, found);
	find_unnamed(sum, &unnamed);

	while (found->nr + !!unnamed.ns < SCHED_MAX_FINDINGS) {
		struct sched_finding best = {};

		for (size_t i = 0; i < peers->nr; i++)
			look_at_group(sum, peers->all[i], found, &best);
		if (!best.ns)
			break;
		if (best.trouble == SCHED_TROUBLE_DISK && !best.disk)
			prefer_victim(sum, found, &best);

		for (size_t i = 0; i < peers->nr; i++)
			best.namesakes |=
				peers->all[i] != best.group &&
				sched_group__has(best.group, peers->all[i]->key.name, NULL) &&
				peers->all[i]->sums.load >= MIN_NS;
		found->list[found->nr++] = best;
	}
	if (unnamed.ns)
		found->list[found->nr++] = unnamed;

	for (size_t i = 0; i < peers->nr && !found->undecided; i++)
		found->undecided = is_undecided(sum, peers->all[i]) ? peers->all[i] : NULL;
}

const char *sched_finding__kind(const struct sched_finding *f)
{
	if (f->trouble == SCHED_TROUBLE_DEADLOCK)
		return "deadlock";
	if (f->trouble == SCHED_TROUBLE_THROTTLED)
		return sched_delay__name(SCHED_DELAY_THROTTLED);
	if (f->trouble == SCHED_TROUBLE_STEAL || (f->late && f->by.who.comm == sched_steal))
		return sched_taker__name(SCHED_TAKER_STEAL);
	if (f->trouble == SCHED_TROUBLE_IRQ || (f->late && f->by.who.ns && !f->by.who.tid))
		return sched_taker__name(SCHED_TAKER_IRQ);
	return sched_wait__name(f->what);
}
