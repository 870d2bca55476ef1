// SPDX-License-Identifier: GPL-2.0
/*
 * Who wrote the events of one CPU, by time. See trace_task_table.h.
 */
#include <linux/hardirq.h>
#include <linux/irqflags.h>
#include <linux/rbtree.h>
#include <linux/slab.h>

#include "trace_task_table.h"

#define to_record(rb)	rb_entry(rb, struct task_record, node)

/* How many records one note may move to the pinned list */
#define MAX_PINS	8

static u64 record_end(struct task_record *rec)
{
	return local64_read(&rec->end);
}

/* The lowest stamp that a later identity of the same pid may claim */
static u64 record_ceiling(struct task_record *rec)
{
	return max(rec->start, record_end(rec));
}

static bool sorts_after(struct task_record *rec, pid_t pid, u64 ts)
{
	return rec->id.pid > pid || (rec->id.pid == pid && rec->start > ts);
}

/* The last record of @pid that starts at or before @ts. Safe beside a writer. */
static struct task_record *search(struct task_table *table, pid_t pid, u64 ts)
{
	struct rb_node *rb = READ_ONCE(table->tree.rb_node);
	struct task_record *found = NULL;

	while (rb) {
		struct task_record *rec = to_record(rb);

		if (sorts_after(rec, pid, ts)) {
			rb = READ_ONCE(rb->rb_left);
		} else {
			found = rec;
			rb = READ_ONCE(rb->rb_right);
		}
	}

	return found && found->id.pid == pid ? found : NULL;
}

/* The first record that sorts after @pid and @start. Safe beside a writer. */
static struct task_record *search_after(struct task_table *table, pid_t pid, u64 start)
{
	struct rb_node *rb = READ_ONCE(table->tree.rb_node);
	struct task_record *found = NULL;

	while (rb) {
		struct task_record *rec = to_record(rb);

		if (sorts_after(rec, pid, start)) {
			found = rec;
			rb = READ_ONCE(rb->rb_left);
		} else {
			rb = READ_ONCE(rb->rb_right);
		}
	}

	return found;
}

/* A cached record that has been reused since has another pid, or is newest again. */
static struct task_record *newest_record(struct task_table *table, pid_t pid)
{
	struct task_record *rec = *task_table_slot(table, pid);

	if (rec && rec->id.pid == pid)
		return rec;

	/* A pinned record can outlive those that followed it. */
	rec = search(table, pid, U64_MAX);
	return rec && !rec->superseded ? rec : NULL;
}

/* Equal keys go to the right, which keeps the records of a pid in order. */
static bool pid_less(struct rb_node *a, const struct rb_node *b)
{
	return to_record(a)->id.pid < to_record(b)->id.pid;
}

static bool is_needed(struct task_table *table, struct task_record *rec)
{
	u64 end = record_end(rec);

	if (end > table->horizon)
		return true;

	for (unsigned int i = 0; i < table->nr_needed; i++) {
		if (rec->start <= table->needed[i].last && end > table->needed[i].first)
			return true;
	}
	return false;
}

/* This runs under the runqueue lock, so it looks at only a few records. */
static struct task_record *find_expired(struct task_table *table)
{
	struct task_record *rec;

	rec = list_first_entry_or_null(&table->pinned, struct task_record, lru);
	if (rec && !is_needed(table, rec))
		return rec;
	list_rotate_left(&table->pinned);

	for (int i = 0; i < MAX_PINS; i++) {
		rec = list_first_entry_or_null(&table->lru, struct task_record, lru);
		if (!rec || record_end(rec) > table->horizon)
			break;
		if (!is_needed(table, rec))
			return rec;
		list_move_tail(&rec->lru, &table->pinned);
	}
	return NULL;
}

static struct task_record *remove_record(struct task_table *table, struct task_record *rec)
{
	table->floor = max(table->floor, record_ceiling(rec));
	rb_erase(&rec->node, &table->tree);
	list_del(&rec->lru);
	table->used--;
	return rec;
}

static struct task_record *drop_oldest(struct task_table *table)
{
	struct list_head *list = list_empty(&table->pinned) ? &table->lru : &table->pinned;

	table->dropped++;
	return remove_record(table, list_first_entry(list, struct task_record, lru));
}

/* Cannot fail: a table that has no record in use has a spare. */
static struct task_record *take_record(struct task_table *table)
{
	struct task_record *rec;

	if (table->until_refill)
		table->until_refill--;

	rec = table->used >= READ_ONCE(table->keep) ? find_expired(table) : NULL;
	if (rec) {
		table->expired++;
		return remove_record(table, rec);
	}

	if (table->used >= READ_ONCE(table->limit) || llist_empty(&table->spares))
		return drop_oldest(table);

	atomic_dec(&table->nr_spares);
	return llist_entry(llist_del_first(&table->spares), struct task_record, spare);
}

/* @prev is the newest record of the same pid, if there is one. */
static noinline struct task_record *
start_record(struct task_table *table, const struct task_identity *id, u64 ts,
	     struct task_record *prev)
{
	u64 floor = prev ? record_ceiling(prev) : table->floor;
	struct task_record *rec;

	/* From here on, an NMI extends no record until this one is whole. */
	atomic_inc(&table->epoch);
	raw_write_seqcount_begin(&table->seq);
	if (prev) {
		prev->superseded = true;
		if (record_end(prev) > ts)
			local64_set(&prev->end, ts);
	}

	rec = take_record(table);
	rec->id = *id;
	rec->start = max(ts, floor);
	rec->floor = floor;
	rec->superseded = false;
	local64_set(&rec->end, 0);
	task_table_raise(table, &rec->end, ts);
	rec->node.rb_left = NULL;
	rec->node.rb_right = NULL;
	/* A lockless search that finds the node must not see its old children. */
	smp_wmb();
	rb_add(&rec->node, &table->tree, pid_less);
	list_add_tail(&rec->lru, &table->lru);
	table->used++;
	table->since = min(table->since, ts);
	raw_write_seqcount_end(&table->seq);
	return rec;
}

static noinline void end_pause(struct task_table *table)
{
	raw_write_seqcount_begin(&table->seq);
	table->paused_start = min(table->paused_start, table->since);
	table->paused_end = table->last + 1;
	table->since = U64_MAX;
	WRITE_ONCE(table->resumed, false);
	raw_write_seqcount_end(&table->seq);
}

static struct task_record *note(struct task_table *table, const struct task_identity *id, u64 ts)
{
	struct task_record *rec = newest_record(table, id->pid);

	if (unlikely(READ_ONCE(table->resumed)))
		end_pause(table);

	/* Anything may have happened to a pid during a pause. */
	if (!rec || record_end(rec) <= table->since ||
	    !task_identity_is(&rec->id, id->pid, id->tgid, id->comm))
		return start_record(table, id, ts, rec);

	/* An event that interrupted this one has started the record. */
	if (unlikely(ts < rec->start)) {
		raw_write_seqcount_begin(&table->seq);
		rec->start = max(ts, rec->floor);
		table->since = min(table->since, ts);
		raw_write_seqcount_end(&table->seq);
	}

	task_table_raise(table, &rec->end, ts);
	list_move_tail(&rec->lru, &table->lru);
	return rec;
}

/**
 * task_table_note - note that an identity wrote an event
 * @table: the table of this CPU
 * @id: the writer, which is the current task
 * @ts: the event's time stamp
 *
 * Afterwards, see to a refill if task_table_wants_refill().
 *
 * Context: Any, with preemption disabled.
 */
void task_table_note(struct task_table *table, const struct task_identity *id, u64 ts)
{
	struct task_record *rec;
	unsigned long flags;

	/* An NMI runs as the task that it interrupts: that task's note can cover both. */
	if (unlikely(READ_ONCE(table->busy))) {
		task_table_raise(table, &table->nested_end, ts);
		return;
	}

	/* The raw form, since the irqsoff tracer writes events too */
	raw_local_irq_save(flags);
	WRITE_ONCE(table->busy, true);
	barrier();

	rec = note(table, id, ts);

	barrier();
	WRITE_ONCE(*task_table_slot(table, id->pid), rec);
	WRITE_ONCE(rec->epoch, atomic_read(&table->epoch));
	WRITE_ONCE(table->busy, false);
	barrier();
	if (unlikely(local64_read(&table->nested_end)))
		task_table_raise(table, &rec->end, local64_xchg(&table->nested_end, 0) - 1);
	raw_local_irq_restore(flags);
}

static void add_spare(struct task_table *table, struct task_record *rec)
{
	/* The epoch only advances, so this is never the current one. */
	rec->epoch = atomic_read(&table->epoch) - 1;
	llist_add(&rec->spare, &table->spares);
	atomic_inc(&table->nr_spares);
}

static int alloc_spares(struct task_table *table, int nr, gfp_t gfp, int node)
{
	while (atomic_read(&table->nr_spares) < nr) {
		struct task_record *rec = kmalloc_node(sizeof(*rec), gfp, node);

		if (!rec)
			return -ENOMEM;
		add_spare(table, rec);
	}
	return 0;
}

/**
 * task_table_refill - top up the spare records
 * @table: the table of this CPU
 *
 * If memory is short and the table may grow, the next record that is started asks again.
 *
 * Context: Any in which GFP_NOWAIT is allowed. The writer may interrupt it.
 */
void task_table_refill(struct task_table *table)
{
	WRITE_ONCE(table->until_refill, TASK_TABLE_REFILL_AFTER);
	if (alloc_spares(table, TASK_TABLE_SPARES, GFP_NOWAIT, NUMA_NO_NODE)) {
		atomic_inc(&table->failed);
		/* On PREEMPT_RT, the thread that refills would evict itself for ever. */
		if (READ_ONCE(table->used) < READ_ONCE(table->limit))
			WRITE_ONCE(table->until_refill, 1);
	}
}

/**
 * task_table_set_needed - say which stamps still have events
 * @table: the table of this CPU
 * @horizon: all from this one on may have
 * @spans: and so may these
 * @nr: how many, up to TASK_TABLE_NEEDED
 *
 * Events that are gone never come back, so what is said here errs only on the
 * safe side as it ages.
 *
 * Context: Interrupts disabled.
 */
void task_table_set_needed(struct task_table *table, u64 horizon,
			   const struct ring_buffer_span *spans, unsigned int nr)
{
	/* To an NMI, everything is needed meanwhile. */
	WRITE_ONCE(table->horizon, 0);
	barrier();
	memcpy(table->needed, spans, nr * sizeof(*spans));
	table->nr_needed = nr;
	barrier();
	WRITE_ONCE(table->horizon, horizon);
}

/**
 * task_table_init - make an empty table, with a limit of one record
 * @table: zeroed memory; task_table_destroy() takes it as it is, too
 * @node: the memory node of its CPU
 *
 * Context: Sleeps.
 * Return: 0 or -ENOMEM.
 */
int task_table_init(struct task_table *table, int node)
{
	seqcount_init(&table->seq);
	INIT_LIST_HEAD(&table->lru);
	INIT_LIST_HEAD(&table->pinned);
	table->since = U64_MAX;
	table->paused_start = U64_MAX;
	table->until_refill = 1;
	task_table_set_size(table, 1, 1);
	return alloc_spares(table, TASK_TABLE_FIRST_SPARES, GFP_KERNEL, node);
}

/**
 * task_table_destroy - free the records
 * @table: a table that has no writer and no reader
 *
 * Context: Sleeps.
 */
void task_table_destroy(struct task_table *table)
{
	struct task_record *rec, *next;

	llist_for_each_entry_safe(rec, next, llist_del_all(&table->spares), spare)
		kfree(rec);

	rbtree_postorder_for_each_entry_safe(rec, next, &table->tree, node) {
		kfree(rec);
		cond_resched();
	}
}

/**
 * task_table_clear - forget everything
 * @table: a table that has no writer
 *
 * The buffers have been emptied too, so an event that a reader still holds is
 * from now on unknown, not unrecorded.
 *
 * Context: Sleeps. May run beside readers.
 */
void task_table_clear(struct task_table *table)
{
	struct task_record *rec, *next;
	LIST_HEAD(records);

	scoped_guard(irqsave) {
		raw_write_seqcount_begin(&table->seq);
		list_splice_init(&table->lru, &records);
		list_splice_init(&table->pinned, &records);
		table->tree = RB_ROOT;
		memset(table->newest, 0, sizeof(table->newest));
		table->used = 0;
		table->last = 0;
		table->floor = 0;
		table->horizon = 0;
		table->dropped = 0;
		table->expired = 0;
		atomic_set(&table->failed, 0);
		table->resumed = false;
		table->since = 0;
		table->paused_start = U64_MAX;
		table->paused_end = 0;
		raw_write_seqcount_end(&table->seq);
	}

	list_for_each_entry_safe(rec, next, &records, lru) {
		if (atomic_read(&table->nr_spares) < TASK_TABLE_SPARES)
			add_spare(table, rec);
		else
			kfree_rcu(rec, rcu);
		cond_resched();
	}
}

/**
 * task_table_set_paused - mark the start or end of a time in which events are not noted
 * @table: the table
 * @paused: true after the last note has begun, false before the next one does
 *
 * This waits for no writer: the next one ends the pause itself.
 *
 * Context: Any, on any CPU.
 */
void task_table_set_paused(struct task_table *table, bool paused)
{
	if (!paused) {
		WRITE_ONCE(table->resumed, true);
		/* Send that writer to task_table_note(). */
		atomic_inc(&table->epoch);
		/* A reader sees one of the two flags. Pairs with was_noted(). */
		smp_wmb();
	}
	WRITE_ONCE(table->paused, paused);
}

/**
 * task_table_set_size - say how far a table may grow
 * @table: the table
 * @keep: how many records to keep though their events are gone, from 1 to @limit
 * @limit: how many to keep at most, up to TASK_TABLE_MAX_SIZE
 *
 * Context: Any, on any CPU.
 * Return: true if it has more, which task_table_shrink() will drop.
 */
bool task_table_set_size(struct task_table *table, unsigned int keep, unsigned int limit)
{
	WRITE_ONCE(table->keep, keep);
	WRITE_ONCE(table->limit, limit);
	return READ_ONCE(table->used) > limit;
}

/**
 * task_table_shrink - drop the oldest records that are over the limit
 * @table: a table that has no writer
 *
 * Context: Sleeps. May run beside readers.
 */
void task_table_shrink(struct task_table *table)
{
	struct task_record *rec;

	memset(table->newest, 0, sizeof(table->newest));
	while (table->used > table->limit) {
		scoped_guard(irqsave) {
			raw_write_seqcount_begin(&table->seq);
			rec = drop_oldest(table);
			raw_write_seqcount_end(&table->seq);
		}
		kfree_rcu(rec, rcu);
		cond_resched();
	}
}

/* Were events being noted at @ts? */
static bool was_noted(struct task_table *table, u64 ts)
{
	bool paused = READ_ONCE(table->paused);

	if (ts < table->since)
		return ts >= table->paused_start && ts < table->paused_end;

	/* Pairs with task_table_set_paused() */
	smp_rmb();
	return ts <= READ_ONCE(table->last) || !(paused || READ_ONCE(table->resumed));
}

static enum task_table_result find(struct task_table *table, pid_t pid, u64 ts,
				   struct task_identity *id)
{
	struct task_record *rec = search(table, pid, ts);

	if (rec && ts < record_end(rec)) {
		*id = rec->id;
		return TASK_TABLE_FOUND;
	}

	return was_noted(table, ts) ? TASK_TABLE_UNKNOWN : TASK_TABLE_UNRECORDED;
}

/**
 * task_table_find - tell who wrote an event
 * @table: the table of the event's CPU
 * @pid: the event's common_pid
 * @ts: the event's time stamp
 * @id: filled in if the result is TASK_TABLE_FOUND
 *
 * Context: Any, under RCU.
 * Return: whether the writer is known, and if not, why.
 */
enum task_table_result task_table_find(struct task_table *table, pid_t pid, u64 ts,
				       struct task_identity *id)
{
	enum task_table_result result;
	unsigned int seq;

	for (;;) {
		seq = raw_read_seqcount(&table->seq);
		if (!(seq & 1)) {
			result = find(table, pid, ts, id);
			if (!read_seqcount_retry(&table->seq, seq))
				return result;
		} else if (in_nmi() || oops_in_progress) {
			/* ftrace_dump() must not wait for a writer that was stopped. */
			return TASK_TABLE_UNKNOWN;
		}
		cpu_relax();
	}
}

/**
 * task_table_next - step through the records, by pid and then by time
 * @table: the table
 * @span: the last one, or zeroes to begin; replaced by the next, which may be empty
 *
 * Context: Any but NMI, under RCU.
 * Return: false at the end.
 */
bool task_table_next(struct task_table *table, struct task_span *span)
{
	pid_t pid = span->id.pid;
	u64 start = span->start;
	struct task_record *rec;
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&table->seq);
		rec = search_after(table, pid, start);
		/* Of those that start together, all but the last are empty. */
		if (rec)
			rec = search(table, rec->id.pid, rec->start);
		if (rec)
			*span = (struct task_span){ rec->id, rec->start, record_end(rec) };
	} while (read_seqcount_retry(&table->seq, seq));

	return rec;
}

void task_table_add_stats(struct task_table *table, struct task_table_stats *sum)
{
	u64 dropped, expired;
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&table->seq);
		dropped = table->dropped;
		expired = table->expired;
	} while (read_seqcount_retry(&table->seq, seq));

	sum->dropped += dropped;
	sum->expired += expired;
	sum->failed += (unsigned int)atomic_read(&table->failed);
}
