// SPDX-License-Identifier: GPL-2.0
/*
 * Who wrote the events of one CPU, by time. See trace_task_table.h.
 */
#include <linux/hardirq.h>
#include <linux/irqflags.h>
#include <linux/rbtree.h>
#include <linux/vmalloc.h>

#include "trace_task_table.h"

#define to_record(rb)	rb_entry(rb, struct task_record, node)

/**
 * task_table_clear - forget everything
 * @table: a table that has no writer
 *
 * The buffers have been emptied too, so an event that a reader still holds is
 * from now on unknown, not unrecorded.
 *
 * Context: May run beside readers.
 */
void task_table_clear(struct task_table *table)
{
	guard(irqsave)();

	raw_write_seqcount_begin(&table->seq);
	table->writer = NULL;
	table->tree = RB_ROOT;
	INIT_LIST_HEAD(&table->lru);
	memset(table->newest, 0, sizeof(table->newest));
	table->used = 0;
	table->floor = 0;
	table->dropped = 0;
	table->since = 0;
	table->paused_start = U64_MAX;
	table->paused_end = 0;
	raw_write_seqcount_end(&table->seq);
}

/**
 * task_table_alloc - make an empty table
 * @size: how many records it holds, from 1 to TASK_TABLE_MAX_SIZE
 * @node: the memory node of its CPU
 *
 * Context: Sleeps.
 * Return: the table, or NULL.
 */
struct task_table *task_table_alloc(unsigned int size, int node)
{
	struct task_table *table;

	/*
	 * Not kvmalloc(), which would round the usual size up by almost a half.
	 * MAYFAIL keeps the OOM killer away for the records' own pages, though
	 * not for the few page tables.
	 */
	table = __vmalloc_node(struct_size(table, records, size), 1,
			       GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN,
			       node, __builtin_return_address(0));
	if (!table)
		return NULL;

	table->size = size;
	seqcount_init(&table->seq);
	task_table_clear(table);
	table->since = U64_MAX;
	return table;
}

void task_table_free(struct task_table *table)
{
	vfree(table);
}

static u64 record_end(struct task_record *rec)
{
	return local64_read(&rec->end);
}

static struct task_record *last_written(struct task_table *table)
{
	return list_last_entry(&table->lru, struct task_record, lru);
}

/* The lowest stamp that a later identity of the same pid may claim */
static u64 record_ceiling(struct task_record *rec)
{
	return max(rec->start, record_end(rec));
}

/* The last record of @pid that starts at or before @ts. Safe beside a writer. */
static struct task_record *search(struct task_table *table, pid_t pid, u64 ts)
{
	struct rb_node *rb = READ_ONCE(table->tree.rb_node);
	struct task_record *found = NULL;

	while (rb) {
		struct task_record *rec = to_record(rb);

		if (rec->id.pid > pid || (rec->id.pid == pid && rec->start > ts)) {
			rb = READ_ONCE(rb->rb_left);
		} else {
			found = rec;
			rb = READ_ONCE(rb->rb_right);
		}
	}

	return found && found->id.pid == pid ? found : NULL;
}

static struct task_record **cache_slot(struct task_table *table, pid_t pid)
{
	return &table->newest[(unsigned int)pid % TASK_TABLE_CACHE_SIZE];
}

/* A cached record that has been reused since has another pid, or is newest again. */
static struct task_record *newest_record(struct task_table *table, pid_t pid)
{
	struct task_record **slot = cache_slot(table, pid);

	if (!*slot || (*slot)->id.pid != pid)
		*slot = search(table, pid, U64_MAX);
	return *slot;
}

/* Equal keys go to the right, which keeps the records of a pid in order. */
static bool pid_less(struct rb_node *a, const struct rb_node *b)
{
	return to_record(a)->id.pid < to_record(b)->id.pid;
}

static struct task_record *add_record(struct task_table *table, const struct task_identity *id,
				      u64 start, u64 end, u64 floor)
{
	struct task_record *rec;

	if (table->used < table->size) {
		rec = &table->records[table->used++];
	} else {
		rec = list_first_entry(&table->lru, struct task_record, lru);
		table->floor = max(table->floor, record_ceiling(rec));
		table->dropped++;
		rb_erase(&rec->node, &table->tree);
		list_del(&rec->lru);
	}

	rec->id = *id;
	rec->start = start;
	rec->floor = floor;
	local64_set(&rec->end, end);
	rb_add(&rec->node, &table->tree, pid_less);
	list_add_tail(&rec->lru, &table->lru);
	*cache_slot(table, id->pid) = rec;
	return rec;
}

/* @prev is the newest record of the same pid, if there is one. */
static noinline struct task_record *
start_record(struct task_table *table, const struct task_identity *id, u64 ts,
	     struct task_record *prev)
{
	u64 floor = prev ? record_ceiling(prev) : table->floor;
	struct task_record *rec;

	raw_write_seqcount_begin(&table->seq);
	if (prev && record_end(prev) > ts)
		local64_set(&prev->end, ts);
	rec = add_record(table, id, max(ts, floor), ts + 1, floor);
	table->since = min(table->since, ts);
	raw_write_seqcount_end(&table->seq);
	return rec;
}

static struct task_record *note(struct task_table *table, const struct task_identity *id, u64 ts)
{
	struct task_record *rec = newest_record(table, id->pid);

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

	task_table_raise(&rec->end, ts);
	list_move_tail(&rec->lru, &table->lru);
	return rec;
}

/**
 * task_table_note - note that an identity wrote an event
 * @table: the table of this CPU
 * @id: the writer, which is the current task
 * @ts: the event's time stamp
 *
 * Context: Any, with preemption disabled.
 */
void task_table_note(struct task_table *table, const struct task_identity *id, u64 ts)
{
	struct task_record *rec;
	unsigned long flags;

	/* An NMI runs as the task that it interrupts: that task's note can cover both. */
	if (unlikely(READ_ONCE(table->busy))) {
		task_table_raise(&table->nested_end, ts);
		return;
	}

	/* The raw form, since the irqsoff tracer writes events too */
	raw_local_irq_save(flags);
	WRITE_ONCE(table->busy, true);
	WRITE_ONCE(table->writer, NULL);
	barrier();

	rec = note(table, id, ts);

	barrier();
	WRITE_ONCE(table->writer, rec);
	WRITE_ONCE(table->busy, false);
	barrier();
	if (unlikely(local64_read(&table->nested_end)))
		task_table_raise(&rec->end, local64_xchg(&table->nested_end, 0) - 1);
	raw_local_irq_restore(flags);
}

/**
 * task_table_pause - mark the start of a time in which events are not noted
 * @table: a table that has no writer
 *
 * Context: May run beside readers.
 */
void task_table_pause(struct task_table *table)
{
	guard(irqsave)();

	raw_write_seqcount_begin(&table->seq);
	table->paused_start = min(table->paused_start, table->since);
	if (table->used)
		table->paused_end = record_end(last_written(table));
	table->since = U64_MAX;
	table->writer = NULL;
	raw_write_seqcount_end(&table->seq);
}

/**
 * task_table_copy - keep what fits of a table in one of another size
 * @dst: an empty table that has no reader yet
 * @src: a table that has no writer
 *
 * Context: Sleeps.
 */
void task_table_copy(struct task_table *dst, struct task_table *src)
{
	struct task_record *rec;

	dst->floor = src->floor;
	dst->dropped = src->dropped;
	dst->since = src->since;
	dst->paused_start = src->paused_start;
	dst->paused_end = src->paused_end;

	list_for_each_entry(rec, &src->lru, lru) {
		add_record(dst, &rec->id, rec->start, record_end(rec), rec->floor);
		cond_resched();
	}
}

static enum task_table_result find(struct task_table *table, pid_t pid, u64 ts,
				   struct task_identity *id)
{
	struct task_record *rec = search(table, pid, ts);

	if (rec && ts < record_end(rec)) {
		*id = rec->id;
		return TASK_TABLE_FOUND;
	}

	if (ts >= table->since || (ts >= table->paused_start && ts < table->paused_end))
		return TASK_TABLE_UNKNOWN;
	return TASK_TABLE_UNRECORDED;
}

/**
 * task_table_find - tell who wrote an event
 * @table: the table of the event's CPU
 * @pid: the event's common_pid
 * @ts: the event's time stamp
 * @id: filled in if the result is TASK_TABLE_FOUND
 *
 * Context: Any.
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
 * task_table_read - copy out one record
 * @table: the table
 * @index: which record, from 0; they are in no order
 * @span: filled in; may be empty
 *
 * Context: Any but NMI.
 * Return: false if @index is past the last record.
 */
bool task_table_read(struct task_table *table, unsigned int index, struct task_span *span)
{
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&table->seq);
		if (index >= READ_ONCE(table->used))
			return false;
		span->id = table->records[index].id;
		span->start = table->records[index].start;
		span->end = record_end(&table->records[index]);
	} while (read_seqcount_retry(&table->seq, seq));

	return true;
}

u64 task_table_dropped(struct task_table *table)
{
	unsigned int seq;
	u64 dropped;

	do {
		seq = raw_read_seqcount_begin(&table->seq);
		dropped = table->dropped;
	} while (read_seqcount_retry(&table->seq, seq));

	return dropped;
}
