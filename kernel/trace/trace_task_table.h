/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TRACE_TASK_TABLE_H
#define _TRACE_TASK_TABLE_H

#include <linux/atomic.h>
#include <linux/list.h>
#include <linux/llist.h>
#include <linux/rbtree_types.h>
#include <linux/ring_buffer.h>
#include <linux/sched.h>
#include <linux/seqlock.h>
#include <linux/unaligned.h>
#include <asm/local64.h>

/*
 * A task table says who wrote the events of one CPU. A record holds an
 * identity (pid, tgid, comm) and the span of time stamps that it wrote at:
 *
 *   time  --------------------------------------------------------->
 *   pid 7   [ 7 "sh" )  [ 7 "make" )                    [ 40 "cc" )
 *   pid 8                     [ 7 "worker"                    )
 *
 * The spans of a pid never overlap, so a pid and a time stamp find at most
 * one record. If the clock is so coarse that two identities of a pid write at
 * the same stamp, it is cut from both spans.
 *
 * Records are reached in three ways:
 *
 *   newest[]   a cache, by pid, of the last record that a pid started
 *   tree       by pid, then by time
 *   lru        by last write
 *
 * An epoch ends whenever a record is started. A record moves to the tail of
 * the lru only at its first write in an epoch, so while no new task appears,
 * noting an event is a look into newest[] and a store.
 *
 * The writer cannot allocate. It takes spare records, and now and then asks
 * its owner for a refill, which also tells it what stamps still have events:
 *
 *          expired   [ snapshot ]   expired    [ buffer ...
 *                      needed[]                ^ horizon
 *
 * Up to @keep records, the table simply grows. From there it reuses a record
 * whose events are gone, and grows only if it finds none. Records that only
 * needed[] holds are moved from the lru to @pinned, so that they do not hide
 * the expired ones behind them. At @limit, or with no spare left, the oldest
 * record is dropped although it is needed.
 *
 * Only the table's CPU writes, from any context. Readers take no lock, and
 * retry if a record was started meanwhile. As for the ring buffer, the clock
 * must not go back on a CPU, though events may commit out of order when
 * they nest.
 */

#define TASK_TABLE_MAX_SIZE	(1U << 22)
#define TASK_TABLE_CACHE_SIZE	256
#define TASK_TABLE_NEEDED	4

/*
 * On PREEMPT_RT, refills run in a thread that all irq_work shares. Real-time tasks
 * keep it waiting, and other work can put it off until the next tick, or on a lock.
 */
#define TASK_TABLE_SPARES	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 1024 : 64)
#define TASK_TABLE_FIRST_SPARES	(TASK_TABLE_SPARES / 4)	/* until the CPU writes */
#define TASK_TABLE_REFILL_AFTER	32	/* records started */

struct task_identity {
	pid_t			pid;
	pid_t			tgid;
	char			comm[TASK_COMM_LEN];
};

/* An identity, and the stamps from @start up to but not including @end */
struct task_span {
	struct task_identity	id;
	u64			start;
	u64			end;
};

struct task_record {
	struct task_identity	id;
	u64			start;
	local64_t		end;
	unsigned int		epoch;		/* of its last move in the lru */
	bool			superseded;	/* its pid has started another */
	u64			floor;		/* below this, another identity may have written */
	struct rb_node		node;
	union {
		struct list_head	lru;	/* or pinned */
		struct llist_node	spare;
		struct rcu_head		rcu;
	};
};

struct task_table_stats {
	u64			dropped;	/* records lost that may have been needed */
	u64			expired;	/* records reused once their events were gone */
	u64			failed;		/* allocations */
};

struct task_table {
	struct task_record	*newest[TASK_TABLE_CACHE_SIZE];
	atomic_t		epoch;
	u64			last;		/* the latest stamp noted */
	bool			busy;		/* in task_table_note() */
	local64_t		nested_end;	/* left by an NMI that found it busy */
	seqcount_t		seq;
	struct rb_root		tree;
	struct list_head	lru;
	struct list_head	pinned;
	u64			floor;		/* the end of the records that are gone */
	u64			dropped;
	u64			expired;

	bool			paused;
	bool			resumed;	/* and has noted nothing since */
	u64			since;		/* the first stamp after the last pause */
	u64			paused_start;	/* the stamps noted before that pause */
	u64			paused_end;

	unsigned int		used;
	unsigned int		keep;
	unsigned int		limit;
	unsigned int		until_refill;	/* records that may start before one is due */
	struct llist_head	spares;
	atomic_t		nr_spares;
	atomic_t		failed;
	u64			horizon;
	struct ring_buffer_span	needed[TASK_TABLE_NEEDED];
	unsigned int		nr_needed;
};

enum task_table_result {
	TASK_TABLE_FOUND,
	TASK_TABLE_UNKNOWN,	/* dropped, or too close to another identity */
	TASK_TABLE_UNRECORDED,	/* the table was not being written then */
};

int task_table_init(struct task_table *table, int node);
void task_table_destroy(struct task_table *table);
void task_table_clear(struct task_table *table);
void task_table_set_paused(struct task_table *table, bool paused);
bool task_table_set_size(struct task_table *table, unsigned int keep, unsigned int limit);
void task_table_shrink(struct task_table *table);

void task_table_note(struct task_table *table, const struct task_identity *id, u64 ts);
void task_table_refill(struct task_table *table);
void task_table_set_needed(struct task_table *table, u64 horizon,
			   const struct ring_buffer_span *spans, unsigned int nr);

enum task_table_result task_table_find(struct task_table *table, pid_t pid, u64 ts,
				       struct task_identity *id);
bool task_table_next(struct task_table *table, struct task_span *span);
void task_table_add_stats(struct task_table *table, struct task_table_stats *sum);

static inline bool task_table_wants_refill(struct task_table *table)
{
	return !READ_ONCE(table->until_refill);
}

/* Could it look for an expired record before the next refill? */
static inline bool task_table_wants_needed(struct task_table *table)
{
	return READ_ONCE(table->used) + TASK_TABLE_SPARES >= READ_ONCE(table->keep);
}

static __always_inline struct task_record **task_table_slot(struct task_table *table, pid_t pid)
{
	return &table->newest[(unsigned int)pid % TASK_TABLE_CACHE_SIZE];
}

/* Three 64-bit comparisons: this runs for every event, and memcmp() is a call. */
static __always_inline bool
task_identity_is(const struct task_identity *id, u32 pid, u32 tgid, const char *comm)
{
	const u64 *a = (const u64 *)id->comm, *b = (const u64 *)comm;

	BUILD_BUG_ON(TASK_COMM_LEN != 2 * sizeof(u64));
	return ((u64)(u32)id->tgid << 32 | (u32)id->pid) == ((u64)tgid << 32 | pid) &&
	       get_unaligned(a) == get_unaligned(b) &&
	       get_unaligned(a + 1) == get_unaligned(b + 1);
}

/*
 * Raise @end to cover @ts, without undoing what an interrupt did meanwhile.
 * Returns false if it is past that already.
 */
static __always_inline bool task_table_raise(struct task_table *table, local64_t *end, u64 ts)
{
	s64 old = local64_read(end);

	while ((u64)old <= ts) {
		WRITE_ONCE(table->last, ts);
		if (local64_try_cmpxchg(end, &old, ts + 1))
			return true;
	}
	return false;
}

/**
 * task_table_extend - note an event if its writer has written in this epoch
 * @table: the table of this CPU
 * @task: the writer
 * @ts: the event's time stamp
 *
 * Context: Any, with preemption disabled.
 * Return: false if task_table_note() is needed.
 */
static __always_inline bool
task_table_extend(struct task_table *table, const struct task_struct *task, u64 ts)
{
	pid_t pid = task->pid;
	struct task_record *rec = READ_ONCE(*task_table_slot(table, pid));

	if (!rec || rec->epoch != atomic_read(&table->epoch) ||
	    !task_identity_is(&rec->id, pid, task->tgid, task->comm))
		return false;

	return task_table_raise(table, &rec->end, ts) || ts >= rec->start;
}

#endif /* _TRACE_TASK_TABLE_H */
