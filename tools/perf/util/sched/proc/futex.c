// SPDX-License-Identifier: GPL-2.0
/*
 * Who holds the lock that a futex is part of. The kernel defines that only for those that
 * inherit priority. For the others, the memory around the word must be exactly what glibc
 * keeps there on a 64-bit machine: any other library's has garbage in the owner's place.
 */
#include <inttypes.h>
#include <sys/syscall.h>
#include <linux/futex.h>
#include "util/sched/source/event.h"
#include "look.h"

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

struct glibc_mutex {
	u32 lock, count, owner, nusers, kind;
};

#define CONTENDED	2	/* in @lock, unless that has the owner's id */

#define KIND_TYPE	0x3
#define KIND_RECURSIVE	0x1
#define KIND_ROBUST	0x10
#define KIND_INHERIT	0x20
#define KIND_PROTECT	0x40
#define KIND_ALL	0x3f3	/* with those for sharing and elision */
#define CEILING_MASK	0xfff80000

struct glibc_rwlock {
	u32 readers, writers, wrphase_futex, writers_futex, pad[2], cur_writer, shared;
};

#define WRITE_PHASE	0x1	/* these three in @readers */
#define WRITE_LOCKED	0x2
#define READER_SHIFT	3
#define FUTEX_USED	0x2	/* in both futex words, beside a bit that says "taken" */

/* The part of struct pthread that begins at its id, and has its list of robust mutexes. */
struct glibc_thread {
	u32 tid, unused;
	u64 robust_prev, robust_next;
	s64 futex_offset;
};

#define ROBUST_OFFSET	(-32)

/* How far above the stack pointer the innermost two frames reach. */
#define NEAR_STACK	128

static u32 command_of(const struct proc_task *t)
{
	return t->args[1] & FUTEX_CMD_MASK;
}

/* An owner has @id in its own pid namespace. One in another process must share @address. */
static struct proc_task *find_owner(const struct proc_look *look, const struct proc_task *t, u32 id,
				    u64 address)
{
	bool shared = address && !(t->args[1] & FUTEX_PRIVATE_FLAG);
	struct proc_task *first = proc_look__namesakes(look, id), *found = NULL;

	for (struct proc_task *owner = first; owner; owner = owner->namesake) {
		if (owner->process == t->process)
			return owner;
	}
	for (struct proc_task *owner = first; shared && owner; owner = owner->namesake) {
		if (!proc_task__shares(t, address, owner))
			continue;
		if (found)
			return NULL;
		found = owner;
	}
	return found;
}

/* @owner is 0 if that is not known. */
static void wait_on(const struct proc_look *look, struct proc_task *t, enum sched_obstacle on,
		    u64 address, u32 owner)
{
	t->facts.on = on;
	t->address = address;
	if (sched_is_id(owner)) {
		t->holder = find_owner(look, t, owner, address);
		t->facts.lost_owner = t->holder ? 0 : owner;
	}

	/* Shared memory has another address in each process, but the same within its page. */
	if (t->holder)
		t->key = proc_worker__printf(look->worker, "futex of %d at %" PRIx64,
					     t->holder->facts.tid, address & 0xfff);
	else
		t->key = proc_worker__printf(look->worker, "futex in %d at %" PRIx64, t->facts.pid,
					     address);
}

static bool is_held(const struct glibc_mutex *m)
{
	bool counted = m->kind & (KIND_ROBUST | KIND_INHERIT | KIND_PROTECT) ||
		       (m->kind & KIND_TYPE) == KIND_RECURSIVE;

	return !(m->kind & ~KIND_ALL) && m->lock && m->owner && sched_is_id(m->nusers) &&
	       counted == !!m->count;
}

static bool try_mutex(const struct proc_look *look, struct proc_task *t, u64 address, u32 val)
{
	struct glibc_mutex m;

	if ((val & ~CEILING_MASK) != CONTENDED && !(val & FUTEX_WAITERS))
		return false;
	if (!proc_task__peek(t, address, &m, sizeof(m)) || !is_held(&m))
		return false;

	if (m.kind & KIND_ROBUST)
		m.owner = m.lock & FUTEX_TID_MASK;
	else if ((m.kind & KIND_PROTECT ? val & ~CEILING_MASK : val) != CONTENDED)
		return false;
	wait_on(look, t, SCHED_ON_MUTEX, address, m.owner);
	return true;
}

/* Readers leave no id. */
static bool try_rwlock(const struct proc_look *look, struct proc_task *t, u64 address, u32 val)
{
	struct glibc_rwlock l;
	bool written;

	if ((val & ~1) != FUTEX_USED || !proc_task__peek(t, address, &l, sizeof(l)))
		return false;

	written = l.readers & WRITE_PHASE;
	if (!(l.readers & WRITE_LOCKED) || l.pad[0] || l.pad[1] || l.shared > 1 ||
	    (l.writers_futex & ~FUTEX_USED) != 1 || (l.wrphase_futex & ~FUTEX_USED) != written ||
	    written != !!l.cur_writer || !(written || l.readers >> READER_SHIFT))
		return false;
	wait_on(look, t, SCHED_ON_RWLOCK, address, l.cur_writer);
	return true;
}

static bool try_join(const struct proc_look *look, struct proc_task *t, u64 address, u32 val)
{
	struct glibc_thread thread;

	if (t->args[1] & FUTEX_PRIVATE_FLAG || !find_owner(look, t, val, 0) ||
	    !proc_task__peek(t, address, &thread, sizeof(thread)) || thread.tid != val ||
	    thread.futex_offset != ROBUST_OFFSET)
		return false;
	wait_on(look, t, SCHED_ON_THREAD, address, val);
	t->address = 0;
	return true;
}

void proc_task__examine_futex(const struct proc_look *look, struct proc_task *t)
{
	u64 address = t->args[0];
	u32 val = t->args[2];

	/* A wait with a timeout is restarted with its registers as they were. */
	if (t->syscall != SYS_futex && t->syscall != SYS_restart_syscall)
		return;
	t->timed = t->args[3];
	t->facts.futex = address;

	if (command_of(t) == FUTEX_LOCK_PI || command_of(t) == FUTEX_LOCK_PI2) {
		t->inherits = true;
		wait_on(look, t, SCHED_ON_MUTEX, address,
			proc_task__peek(t, address, &val, sizeof(val)) ? val & FUTEX_TID_MASK : 0);
		return;
	}
	if (command_of(t) != FUTEX_WAIT && command_of(t) != FUTEX_WAIT_BITSET)
		return;

	if (try_mutex(look, t, address, val) || try_join(look, t, address, val) ||
	    try_rwlock(look, t, address - offsetof(struct glibc_rwlock, wrphase_futex), val) ||
	    try_rwlock(look, t, address - offsetof(struct glibc_rwlock, writers_futex), val))
		return;

	/* Conditions wait with the other operation, on a counter that may have any value. */
	if (command_of(t) == FUTEX_WAIT && val == CONTENDED) {
		wait_on(look, t, SCHED_ON_MUTEX, address, 0);
		return;
	}
	t->passive = !t->timed && t->args[1] & FUTEX_PRIVATE_FLAG;
	t->refused = !t->timed && !val && t->args[1] & FUTEX_CLOCK_REALTIME &&
		     address - t->sp < NEAR_STACK;
}

struct search {
	const struct proc_look *look;
	const struct proc_task *refused;
	u64 address;
	u32 owner;
	int nr;
};

static bool leads_to(const struct proc_look *look, const struct proc_task *from,
		     const struct proc_task *to)
{
	for (size_t i = 0; i < look->nr_tasks && from && from->inherits; i++)
		from = from->holder;
	return from == to;
}

/* Perhaps from another process, where only its place in the page is the same. */
static bool is_waited_for(const struct proc_look *look, const struct proc_task *owner, u64 address)
{
	proc_look__for_each_task(look, t) {
		if (t->inherits && t->holder == owner && !((t->address ^ address) & 0xfff))
			return true;
	}
	return false;
}

static void search_memory(void *arg, u64 address, const void *data, size_t size)
{
	struct search *s = arg;

	for (size_t at = 0; at + sizeof(struct glibc_mutex) <= size; at += sizeof(u64)) {
		const struct glibc_mutex *m = data + at;
		struct proc_task *owner;

		if (m->lock != (m->owner | FUTEX_WAITERS) || !(m->kind & KIND_INHERIT) ||
		    !is_held(m))
			continue;
		owner = find_owner(s->look, s->refused, m->owner, address + at);
		if (leads_to(s->look, owner, s->refused) &&
		    !is_waited_for(s->look, owner, address + at)) {
			s->address = address + at;
			s->owner = m->owner;
			s->nr++;
		}
	}
}

/*
 * The kernel refuses the wait that would close a cycle of mutexes that inherit priority.
 * glibc then sleeps for ever on a zero in its own frame, and keeps no pointer to the mutex.
 * But that is the one which is marked as having waiters, has none, and closes the cycle.
 */
void proc_task__find_refused(const struct proc_look *look, struct proc_task *t)
{
	struct search search = { .look = look, .refused = t };

	proc_task__scan(t, search_memory, &search);
	if (search.nr == 1) {
		wait_on(look, t, SCHED_ON_MUTEX, search.address, search.owner);
		t->passive = false;
	}
}
