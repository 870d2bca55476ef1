// SPDX-License-Identifier: GPL-2.0
/* Tell locks apart, and from what is no lock. See locks.h. */
#include <errno.h>
#include <stdio.h>
#include <linux/futex.h>
#include "lock-clues.h"
#include "locks.h"

/* Fewer hand-overs than this may be chance. */
#define MIN_HANDED	6
#define MIN_PAGE_SIZE	4096

/* What a call chain says of a lock. */
struct site {
	const char *name;
	bool sure;
	bool denies;
};

static const char mmap_lock[] = "mmap_lock";

static struct sched_lock_key named(int pid, const char *name)
{
	return (struct sched_lock_key){ .name = name, .pid = pid };
}

static struct stack_entry *lookup(const struct sched_lock_uses *uses,
				  const struct sched_lock_key *key)
{
	u32 id = stack_table__find(&uses->by_key, key, sizeof(struct sched_lock_key));

	return id ? stack_table__entry(&uses->by_key, id) : NULL;
}

static struct sched_lock_use *use_of(const struct sched_lock_uses *uses, struct stack_entry *entry)
{
	return stack_table__private(&uses->by_key, entry);
}

/* The entry that stands for all keys of its lock. Each on the way is pointed further. */
static struct stack_entry *first_of(const struct sched_lock_uses *uses, struct stack_entry *entry)
{
	while (entry &&
	       memcmp(entry->key, &use_of(uses, entry)->key, sizeof(struct sched_lock_key))) {
		struct stack_entry *next = lookup(uses, &use_of(uses, entry)->key);

		if (next)
			use_of(uses, entry)->key = use_of(uses, next)->key;
		entry = next;
	}
	return entry;
}

const struct sched_lock_use *sched_lock_uses__find(const struct sched_lock_uses *uses,
						   const struct sched_lock_key *key)
{
	struct stack_entry *entry = first_of(uses, lookup(uses, key));

	return entry ? use_of(uses, entry) : NULL;
}

/* Counts @ns for @key, and returns the first entry of its lock. */
static struct stack_entry *findnew(struct sched_lock_uses *uses, struct sched_lock_key key, u64 ns)
{
	size_t nr = uses->by_key.nr_entries;
	struct stack_entry *entry, *first;

	uses->by_key.nr_private = sizeof(struct sched_lock_use) / sizeof(u64);
	entry = stack_table__findnew(&uses->by_key, &key, sizeof(struct sched_lock_key));
	if (!entry)
		return NULL;

	first = nr == uses->by_key.nr_entries ? first_of(uses, entry) : NULL;
	if (!first) {
		*use_of(uses, entry) = (struct sched_lock_use){
			.key = key, .name = key.name, .address = key.address
		};
		first = entry;
	}
	entry->value += ns;
	first->value += first == entry ? 0 : ns;
	return first;
}

/* Functions are in no order, so the one with more time names a kernel lock. */
static bool goes_first(const struct sched_lock_uses *uses, struct stack_entry *a,
		       struct stack_entry *b)
{
	const struct sched_lock_key *x = &use_of(uses, a)->key, *y = &use_of(uses, b)->key;

	if (x->pid != y->pid)
		return x->pid < y->pid;
	return x->address != y->address ? x->address < y->address : a->value >= b->value;
}

static void join(struct sched_lock_uses *uses, const struct sched_lock_key *x,
		 const struct sched_lock_key *y)
{
	struct stack_entry *a = first_of(uses, lookup(uses, x)),
			   *b = first_of(uses, lookup(uses, y));
	struct sched_lock_use *first, *other;

	if (!a || !b || a == b)
		return;
	if (!goes_first(uses, a, b)) {
		struct stack_entry *later = a;

		a = b;
		b = later;
	}

	first = use_of(uses, a);
	other = use_of(uses, b);
	a->value += b->value;
	first->name = first->name ?: other->name;
	first->address = first->address ?: other->address;
	first->waiter = !first->waiter || !other->waiter || first->waiter == other->waiter ?
			first->waiter ?: other->waiter : -1;
	first->nr_like += other->nr_like;
	first->nr_unlike += other->nr_unlike;
	first->nr_woken += other->nr_woken;
	first->nr_parked += other->nr_parked;
	first->nr_handed += other->nr_handed;
	first->runtime |= other->runtime;
	if (other->released > first->released) {
		first->released = other->released;
		first->handed_to = other->handed_to;
	}
	other->key = first->key;
}

enum sched_lock_verdict sched_lock_use__verdict(const struct sched_lock_use *use)
{
	/* A counter can look like a lock now and then, but a lock always does. */
	if (use->nr_like && (use->runtime || !use->nr_unlike))
		return SCHED_LOCK_CONTENDED;

	/* A barrier wakes all at once, and most of a pool's work comes from outside. */
	if (use->waiter < 0 && use->nr_handed >= MIN_HANDED &&
	    use->nr_handed * 10 >= use->nr_woken * (use->runtime ? 5 : 9))
		return SCHED_LOCK_CONTENDED;

	if (use->runtime || (!use->nr_like && !use->nr_unlike) ||
	    (use->waiter > 0 && use->nr_parked * 2 > use->nr_woken))
		return SCHED_LOCK_UNDECIDED;
	return SCHED_LOCK_IDLE;
}

static int describe_site(struct sched_lock_uses *uses, const struct sched_frames *frames,
			 bool kernel, struct site *site)
{
	const struct sched_runtime *runtime;
	const char *caller;
	char name[128];

	if (kernel) {
		site->name = sched_frames__kernel_locker(frames);
		site->sure = site->name && sched_locker__takes_mmap_lock(site->name);
		return 0;
	}

	runtime = sched_frames__runtime(frames, &caller);
	site->denies = runtime && !runtime->lock;
	if (!runtime || !runtime->lock)
		return 0;

	snprintf(name, sizeof(name), "%s%s%s", runtime->lock, caller ? " in " : "", caller ?: "");
	site->name = sched_threads__intern(uses->threads, name, sizeof(name));
	site->sure = runtime->sure;
	return site->name ? 0 : -ENOMEM;
}

static struct site site_of(struct sched_lock_uses *uses, const struct sched_frames *frames,
			   bool kernel, int *err)
{
	size_t nr = uses->by_frames.nr_entries;
	unsigned long key = (unsigned long)frames + kernel;
	struct stack_entry *entry;
	struct site *site;

	if (!frames || (!kernel && frames->nr == frames->nr_kernel))
		return (struct site){};

	uses->by_frames.nr_private = DIV_ROUND_UP(sizeof(*site), sizeof(u64));
	entry = stack_table__findnew(&uses->by_frames, &key, sizeof(key));
	site = entry ? stack_table__private(&uses->by_frames, entry) : NULL;
	if (site &&
	    (nr == uses->by_frames.nr_entries || !describe_site(uses, frames, kernel, site)))
		return *site;
	*err = -ENOMEM;
	return (struct site){};
}

/* Its address is not recorded. Whoever releases it in a function that takes it has the same. */
static struct stack_entry *add_kernel_wait(struct sched_lock_uses *uses, struct sched_interval *iv,
					   bool released, int *err)
{
	struct site site = site_of(uses, iv->frames, true, err), other = {};
	struct sched_lock_key theirs;
	struct stack_entry *entry;

	iv->lock = site.sure ? named(iv->thread->pid, mmap_lock) :
			       named(-1, site.name ?: iv->func ?: "");
	entry = findnew(uses, iv->lock, iv->end - iv->start);
	if (!entry)
		return NULL;
	use_of(uses, entry)->nr_like++;

	if (released && !site.sure)
		other = site_of(uses, iv->waker_frames, true, err);
	theirs = named(-1, other.name);
	if (other.name)
		join(uses, &iv->lock, &theirs);
	return first_of(uses, entry);
}

static bool have_like_names(const char *a, const char *b)
{
	char masks[2][SCHED_COMM_LEN];

	return a == b || (sched_name__mask(a, masks[0], sizeof(masks[0])) &&
			  sched_name__mask(b, masks[1], sizeof(masks[1])) &&
			  !strcmp(masks[0], masks[1]));
}

/* The two words of a condition are one to its users. */
static u64 word_of(const struct sched_lock_key *key)
{
	return key->name ? (unsigned long)key->name : key->address & ~7ULL;
}

static unsigned int recall(struct sched_lock_user *user, u64 word)
{
	unsigned int at;

	for (at = 0; at < ARRAY_SIZE(user->recent); at++) {
		if (user->recent[at].word == word)
			return at;
	}
	at = user->next++ % ARRAY_SIZE(user->recent);
	user->recent[at].word = word;
	user->recent[at].nr_woken = 0;
	user->recent[at].waited = false;
	return at;
}

static bool parks(const struct sched_lock_user *user)
{
	for (size_t i = 0; i < ARRAY_SIZE(user->recent); i++) {
		if (user->recent[i].waited)
			return true;
	}
	return false;
}

/* A waker that has not waited yet counts once it does. @theirs is its key for the lock. */
static void count_handover(struct sched_lock_use *use, const struct sched_interval *iv,
			   struct sched_lock_user *sleeper, struct sched_lock_user *waker,
			   const struct sched_lock_key *theirs)
{
	unsigned int at = recall(sleeper, word_of(&iv->lock));

	use->nr_handed += sleeper->recent[at].nr_woken;
	sleeper->recent[at].nr_woken = 0;
	sleeper->recent[at].waited = true;
	if (!waker || !sched_futex__wakes_one(&iv->waker_futex))
		return;

	use->nr_parked += parks(waker) || have_like_names(iv->comm, iv->waker.comm);
	at = recall(waker, word_of(theirs));
	if (waker->recent[at].waited)
		use->nr_handed++;
	else
		waker->recent[at].nr_woken++;
}

/* Where frame pointers end in the C library, only the waker's frames show the runtime. */
static struct site find_runtime(struct sched_lock_uses *uses, const struct sched_interval *iv,
				struct sched_lock_user *sleeper, bool released, int *err)
{
	struct site site = site_of(uses, iv->frames, false, err);

	if (!site.name && !site.denies && released)
		site = site_of(uses, iv->waker_frames, false, err);
	else if (!site.name && !site.denies &&
		 sleeper->runtime_address == (iv->futex.address & ~7ULL))
		site.name = sleeper->runtime;

	if (site.name || released) {
		sleeper->runtime = site.name;
		sleeper->runtime_address = iv->futex.address & ~7ULL;
	}
	return site;
}

/* The waker's key for the lock, if it is certain to be the same one; else the sleeper's. */
static struct sched_lock_key wakers_key(const struct sched_interval *iv)
{
	const struct sched_futex *call = &iv->waker_futex;

	if (iv->waker.pid <= 0 || !sched_futex__wakes(call) || (call->op & FUTEX_PRIVATE_FLAG) ||
	    (call->address - iv->futex.address) % MIN_PAGE_SIZE)
		return iv->lock;
	if (iv->lock.name)
		return named(iv->waker.pid, iv->lock.name);
	return (struct sched_lock_key){ .address = call->address, .pid = iv->waker.pid };
}

static void join_other_word(struct sched_lock_uses *uses, const struct sched_lock_key *key,
			    const struct sched_lock_use *use)
{
	struct sched_lock_key other = { .address = key->address ^ 4, .pid = key->pid };
	const struct sched_lock_use *found = sched_lock_uses__find(uses, &other);

	if (found && found->bitset && !found->nr_unlike == !use->nr_unlike)
		join(uses, key, &other);
}

static struct stack_entry *add_futex_wait(struct sched_lock_uses *uses, struct sched_interval *iv,
					  struct sched_lock_user *sleeper,
					  struct sched_lock_user *waker, int *err)
{
	bool told = iv->futex.address;
	bool like = told && sched_futex__may_be_lock(iv->futex.op, iv->futex.val);
	int pid = iv->thread->pid > 0 ? iv->thread->pid : iv->thread->tid;
	struct sched_lock_key theirs;
	struct sched_lock_use *use;
	struct stack_entry *entry;
	struct site site = {};

	/* As in futex_waitv(), or if the wait began before the recording. */
	if (!told && waker && iv->waker.pid == pid && sched_futex__wakes(&iv->waker_futex))
		iv->futex = iv->waker_futex;
	if (!iv->futex.address)
		return NULL;

	if (!like)
		site = find_runtime(uses, iv, sleeper, waker, err);
	iv->lock = site.name ? named(pid, site.name) :
			       (struct sched_lock_key){ .address = iv->futex.address, .pid = pid };
	theirs = waker ? wakers_key(iv) : iv->lock;

	entry = theirs.pid == pid && theirs.address == iv->lock.address ? NULL :
		findnew(uses, theirs, 0);
	if (entry && !site.name)
		use_of(uses, entry)->name = use_of(uses, entry)->name ?: iv->waker_futex.name;
	entry = findnew(uses, iv->lock, iv->end - iv->start);
	if (!entry) {
		*err = -ENOMEM;
		return NULL;
	}

	use = use_of(uses, entry);
	if (use->key.pid == pid && use->key.address == iv->lock.address && !site.name)
		use->name = iv->futex.name ?: use->name;
	if (site.name && use->key.pid == pid)
		use->address = min(use->address ?: iv->futex.address, iv->futex.address);
	use->address = use->address ?: iv->futex.address;
	use->waiter = !use->waiter || use->waiter == iv->thread->tid ? iv->thread->tid : -1;
	use->runtime |= !!site.name;
	use->nr_like += like || site.sure;
	use->nr_unlike += told && !like;
	use->nr_woken += !!waker;
	if (!like)
		count_handover(use, iv, sleeper, waker, &theirs);

	if (told && !site.name && (iv->futex.op & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET) {
		use->bitset = true;
		join_other_word(uses, &iv->lock, use);
	}
	if (waker)
		join(uses, &iv->lock, &theirs);
	return first_of(uses, entry);
}

const struct sched_lock_use *sched_lock_uses__add(struct sched_lock_uses *uses,
						  struct sched_interval *iv,
						  struct sched_lock_user *sleeper,
						  struct sched_lock_user *waker, int *err)
{
	struct stack_entry *entry;

	if (uses->bounded && uses->by_key.nr_entries >= SCHED_MAX_LOCKS &&
	    stack_table__keep_largest(&uses->by_key, SCHED_MAX_LOCKS / 4))
		*err = -ENOMEM;

	if (iv->cause == SCHED_CAUSE_FUTEX) {
		entry = add_futex_wait(uses, iv, sleeper, waker, err);
	} else {
		entry = add_kernel_wait(uses, iv, waker, err);
		*err = entry ? *err : -ENOMEM;
	}

	if (entry && waker) {
		use_of(uses, entry)->released = iv->end;
		use_of(uses, entry)->handed_to = iv->thread->tid;
	}
	return entry ? use_of(uses, entry) : NULL;
}

void sched_lock_uses__exit(struct sched_lock_uses *uses)
{
	stack_table__exit(&uses->by_key);
	stack_table__exit(&uses->by_frames);
}
