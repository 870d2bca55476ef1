// SPDX-License-Identifier: GPL-2.0
/*
 * Add up waits by lock. Which threads are selected is only known in the end, so
 * the waits are first tallied by everything that may matter, and merged later.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/sched/model/lock-clues.h"
#include "util/util.h"
#include "locks.h"
#include "tally.h"

#define MAX_STUCK	4096

/* Its bytes are compared, so it has no padding. */
struct key {
	const struct sched_thread *thread;	/* the waiter, if threads last */
	size_t serial;
	int tid[SCHED_NR_ROLES];
	const char *comm[SCHED_NR_ROLES];
	const struct sched_cgroup *cgroup[SCHED_NR_ROLES];
	const struct sched_frames *frames[SCHED_NR_ROLES];
	struct sched_lock_key lock;
};

struct tally {
	u64 count;
	u64 longest;
	u64 longest_start;
};

/* A tally of a selected thread, with its lock. */
struct row {
	const struct key *key;
	const struct tally *tally;
	u64 ns;
	const struct sched_lock_use *use;
	struct sched_party party;
};

static int add_stuck(struct sched_locks *locks, const struct sched_interval *iv)
{
	const struct sched_thread *t = iv->thread;

	if (realloc_array_as_needed(locks->stuck, locks->max_stuck, locks->nr_stuck, NULL))
		return -ENOMEM;
	locks->stuck[locks->nr_stuck++] = (struct sched_stuck){
		.who	= { iv->comm, iv->cgroup, t->tid, t->pid, t->serial },
		.span	= { iv->start, iv->end },
		.key	= iv->lock,
	};
	return 0;
}

static int add_interval(struct sched_listener *listener, const struct sched_interval *iv)
{
	struct sched_locks *locks = container_of(listener, struct sched_locks, listener);
	bool lasting = !locks->rec->frees_threads, sender = iv->signalled && !iv->contended;
	u64 ns = iv->end - iv->start;
	struct stack_entry *entry;
	struct tally *tally;
	struct key key;

	if (iv->cause != SCHED_CAUSE_LOCK && iv->cause != SCHED_CAUSE_FUTEX)
		return 0;

	if (ns >= SCHED_MIN_STUCK && !iv->waker.comm && sched_facts__missed_mutex(&iv->facts) &&
	    locks->nr_stuck < MAX_STUCK && add_stuck(locks, iv))
		return -ENOMEM;

	locks->waits.nr_private = sizeof(struct tally) / sizeof(u64);
	if (!lasting && locks->waits.nr_entries >= SCHED_MAX_LOCKS &&
	    stack_table__keep_largest(&locks->waits, SCHED_MAX_LOCKS / 2))
		return -ENOMEM;

	key = (struct key){
		.thread	= lasting ? iv->thread : NULL,
		.serial	= iv->thread->serial,
		.tid	= { iv->thread->tid, iv->waker.tid },
		.comm	= { iv->comm, sender ? NULL : iv->waker.comm },
		.cgroup	= { iv->cgroup, iv->waker.cgroup },
		.frames	= { iv->frames, iv->waker.tid > 0 ? iv->waker_frames : NULL },
		.lock	= iv->lock,
	};
	entry = stack_table__findnew(&locks->waits, &key, sizeof(key));
	if (!entry)
		return -ENOMEM;

	entry->value += ns;
	tally = stack_table__private(&locks->waits, entry);
	tally->count++;
	if (ns > tally->longest) {
		tally->longest = ns;
		tally->longest_start = iv->start;
	}
	return 0;
}

void sched_locks__init(struct sched_locks *locks, struct sched_recording *rec, bool some_threads)
{
	*locks = (struct sched_locks){ .rec = rec, .some_threads = some_threads };
	locks->listener.interval = add_interval;
}

int sched_locks__select(struct sched_locks *locks, const struct sched_thread *thread)
{
	return stack_table__add(&locks->selected, &thread->serial, sizeof(thread->serial), 0) ?
	       0 : -ENOMEM;
}

static bool is_selected(const struct sched_locks *locks, size_t serial)
{
	return !locks->some_threads || stack_table__find(&locks->selected, &serial, sizeof(serial));
}

static int cmp_names(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

static int cmp_by_lock(const void *pa, const void *pb)
{
	const struct row *a = pa, *b = pb;

	return SCHED_CMP(a->use, b->use);
}

static int cmp_identity(const struct sched_party *a, const struct sched_party *b)
{
	return cmp_names(a->comm, b->comm) ?: cmp_names(a->func, b->func);
}

static int cmp_by_party(const void *pa, const void *pb)
{
	const struct row *a = pa, *b = pb;

	return cmp_identity(&a->party, &b->party) ?: SCHED_CMP(a->party.tid, b->party.tid);
}

static int cmp_parties(const void *pa, const void *pb)
{
	const struct sched_party *a = pa, *b = pb;

	return SCHED_CMP(b->ns, a->ns) ?: cmp_identity(a, b);
}

static int cmp_locks(const void *pa, const void *pb)
{
	const struct sched_lock *a = pa, *b = pb;

	return SCHED_CMP(b->ns, a->ns) ?: SCHED_CMP(a->longest_start, b->longest_start) ?:
	       SCHED_CMP(a->use, b->use);
}

static int add_parties(struct sched_lock *lock, enum sched_role role, struct row *rows, size_t nr)
{
	struct sched_party *parties = calloc(nr, sizeof(*parties)), *party = NULL;
	bool futex = lock->use->address;

	if (!parties)
		return -ENOMEM;
	lock->parties[role] = parties;

	for (size_t i = 0; i < nr; i++) {
		const struct key *key = rows[i].key;

		rows[i].party = (struct sched_party){
			.comm	= key->comm[role],
			.cgroup	= key->cgroup[role],
			.func	= futex ? sched_frames__user_locker(key->frames[role]) :
					  sched_frames__kernel_locker(key->frames[role]),
			.tid	= key->tid[role],
		};

		/* These timeouts came before it was known to be a lock. */
		if (futex && lock->verdict == SCHED_LOCK_CONTENDED && !key->tid[role])
			rows[i].party.comm = NULL;
	}
	qsort(rows, nr, sizeof(*rows), cmp_by_party);

	for (size_t i = 0; i < nr; i++) {
		if (!rows[i].party.comm)
			continue;
		if (!party || cmp_identity(party, &rows[i].party)) {
			party = &parties[lock->nr_parties[role]++];
			*party = rows[i].party;
		}
		party->nr_threads += !party->count || rows[i].party.tid != rows[i - 1].party.tid;
		if (party->cgroup != rows[i].party.cgroup)
			party->cgroup = NULL;
		party->ns += rows[i].ns;
		party->count += rows[i].tally->count;
	}
	qsort(parties, lock->nr_parties[role], sizeof(*parties), cmp_parties);
	return 0;
}

static int add_lock(struct sched_locks *locks, struct row *rows, size_t nr)
{
	const struct sched_thread *leader;
	struct sched_lock *lock;

	if (realloc_array_as_needed(locks->list, locks->max, locks->nr, NULL))
		return -ENOMEM;

	lock = &locks->list[locks->nr++];
	lock->use = rows->use;
	lock->verdict = sched_lock_use__verdict(rows->use);
	leader = sched_threads__find(&locks->rec->threads, lock->use->key.pid);
	lock->process = leader ? leader->comm : NULL;

	for (size_t i = 0; i < nr; i++) {
		const struct sched_thread *t = rows[i].key->thread;
		const struct tally *tally = rows[i].tally;

		if (t && t->pid == lock->use->key.pid && t->pid > 0)
			lock->process = t->process ?: lock->process;
		lock->ns += rows[i].ns;
		lock->count += tally->count;
		if (tally->longest > lock->longest ||
		    (tally->longest == lock->longest &&
		     tally->longest_start < lock->longest_start)) {
			lock->longest = tally->longest;
			lock->longest_start = tally->longest_start;
		}
	}
	return add_parties(lock, SCHED_WAITERS, rows, nr) ?:
	       add_parties(lock, SCHED_RELEASERS, rows, nr);
}

static size_t select_rows(struct sched_locks *locks, struct row *rows)
{
	size_t nr = 0;

	stack_table__for_each_id(&locks->waits, id) {
		struct stack_entry *entry = stack_table__entry(&locks->waits, id);
		const struct key *key = (const void *)entry->key;
		struct row row = {
			.key	= key,
			.tally	= stack_table__private(&locks->waits, entry),
			.ns	= entry->value,
			.use	= sched_lock_uses__find(&locks->rec->locks, &key->lock),
		};

		if (!is_selected(locks, key->serial))
			continue;
		if (row.use)
			rows[nr++] = row;
		else
			locks->unplaced_ns += row.ns;
	}
	return nr;
}

static int cmp_stuck(const void *pa, const void *pb)
{
	const struct sched_stuck *a = pa, *b = pb;

	return SCHED_CMP(a->who.pid, b->who.pid) ?: SCHED_CMP(a->use, b->use) ?:
	       SCHED_CMP(a->span.start, b->span.start);
}

static void select_stuck(struct sched_locks *locks)
{
	size_t nr = 0;

	for (size_t i = 0; i < locks->nr_stuck; i++) {
		struct sched_stuck *stuck = &locks->stuck[i];

		stuck->use = sched_lock_uses__find(&locks->rec->locks, &stuck->key);
		if (stuck->use && !stuck->use->nr_unlike && is_selected(locks, stuck->who.serial) &&
		    stuck->use->released <= stuck->span.start)
			locks->stuck[nr++] = *stuck;
	}
	locks->nr_stuck = nr;
	if (nr)
		qsort(locks->stuck, nr, sizeof(*locks->stuck), cmp_stuck);
}

int sched_locks__finish(struct sched_locks *locks)
{
	struct row *rows = calloc(locks->waits.nr_entries + 1, sizeof(*rows));
	size_t nr = rows ? select_rows(locks, rows) : 0, first = 0;
	int err = rows ? 0 : -ENOMEM;

	if (nr)
		qsort(rows, nr, sizeof(*rows), cmp_by_lock);
	for (size_t i = 1; i <= nr && !err; i++) {
		if (i == nr || cmp_by_lock(&rows[first], &rows[i])) {
			err = add_lock(locks, &rows[first], i - first);
			first = i;
		}
	}
	free(rows);

	if (!err && locks->nr)
		qsort(locks->list, locks->nr, sizeof(*locks->list), cmp_locks);
	select_stuck(locks);
	return err;
}

void sched_locks__reset(struct sched_locks *locks)
{
	for (size_t i = 0; i < locks->nr; i++) {
		for (int role = 0; role < SCHED_NR_ROLES; role++)
			free(locks->list[i].parties[role]);
	}
	free(locks->list);
	free(locks->stuck);
	stack_table__exit(&locks->waits);
	stack_table__exit(&locks->selected);
	*locks = (struct sched_locks){
		.rec = locks->rec, .some_threads = locks->some_threads, .listener = locks->listener
	};
}
