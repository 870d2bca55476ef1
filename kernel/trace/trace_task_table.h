/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TRACE_TASK_TABLE_H
#define _TRACE_TASK_TABLE_H

#include <linux/list.h>
#include <linux/rbtree_types.h>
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
 * All records are allocated up front, and are reached in four ways:
 *
 *   writer     the record that was written to last, tried first
 *   newest[]   a cache, by pid, of the last record that a pid started
 *   tree       by pid, then by time
 *   lru        by last write; when the table is full, the head is reused
 *
 * Only the table's CPU writes, from any context. Readers take no lock, and
 * retry if a record was started meanwhile. As for the ring buffer, the clock
 * must not go back on a CPU, though events may commit out of order when
 * they nest.
 */

#define TASK_TABLE_MAX_SIZE	(1U << 22)
#define TASK_TABLE_CACHE_SIZE	256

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
	u64			floor;	/* below this, another identity may have written */
	struct rb_node		node;
	struct list_head	lru;
};

struct task_table {
	struct task_record	*writer;
	bool			busy;		/* in task_table_note() */
	local64_t		nested_end;	/* left by an NMI that found it busy */
	seqcount_t		seq;
	struct rb_root		tree;
	struct list_head	lru;
	u64			floor;		/* the end of the dropped records */
	u64			dropped;
	u64			since;		/* the first stamp after the last pause */
	u64			paused_start;	/* the stamps noted before that pause */
	u64			paused_end;
	unsigned int		used;
	unsigned int		size;
	struct task_record	*newest[TASK_TABLE_CACHE_SIZE];
	struct task_record	records[] __counted_by(size);
};

enum task_table_result {
	TASK_TABLE_FOUND,
	TASK_TABLE_UNKNOWN,	/* dropped, or too close to another identity */
	TASK_TABLE_UNRECORDED,	/* the table was not being written then */
};

struct task_table *task_table_alloc(unsigned int size, int node);
void task_table_free(struct task_table *table);
void task_table_clear(struct task_table *table);
void task_table_pause(struct task_table *table);
void task_table_copy(struct task_table *dst, struct task_table *src);
void task_table_note(struct task_table *table, const struct task_identity *id, u64 ts);
enum task_table_result task_table_find(struct task_table *table, pid_t pid, u64 ts,
				       struct task_identity *id);
bool task_table_read(struct task_table *table, unsigned int index, struct task_span *span);
u64 task_table_dropped(struct task_table *table);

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

/* Raise @end to cover @ts, without undoing what an interrupt did meanwhile. */
static __always_inline void task_table_raise(local64_t *end, u64 ts)
{
	s64 old = local64_read(end);

	while ((u64)old <= ts && !local64_try_cmpxchg(end, &old, ts + 1))
		;
}

/**
 * task_table_extend - note an event if its writer also wrote the one before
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
	struct task_record *rec = READ_ONCE(table->writer);

	if (!rec || !task_identity_is(&rec->id, task->pid, task->tgid, task->comm) ||
	    ts < rec->start)
		return false;

	task_table_raise(&rec->end, ts);
	return true;
}

#endif /* _TRACE_TASK_TABLE_H */
