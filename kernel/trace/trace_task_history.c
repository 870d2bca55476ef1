// SPDX-License-Identifier: GPL-2.0
/*
 * The task history: the comm and tgid of whoever wrote each event of an
 * instance that has "record-tgid" set. See Documentation/trace/task-history.rst.
 *
 * A history is a task table for each CPU. It serves both of the instance's
 * buffers, so a snapshot needs nothing done.
 *
 * tr->task_history owns it, under history_mutex, and outlives the option for as
 * long as the buffers hold events. Those who print events find it there, under
 * RCU. Writers get the tables from the ring buffer, while the option is set.
 *
 * Setting and clearing the option and removing an instance wait for no other
 * CPU's task: a history is freed by a worker, after a grace period.
 */
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/string_helpers.h>

#include "trace.h"
#include "trace_task_history.h"
#include "trace_task_compat.h"

struct task_history {
	struct task_table __percpu	*tables;
	struct trace_array		*tr;	/* for refills; NULL once it is dropped */
	bool				recording;
	struct list_head		list;
	struct rcu_work			free_work;
};

/* The smallest event, with its header, in either of two buffers */
#define BYTES_PER_LINE		((sizeof(u32) + sizeof(struct trace_entry)) / 2)

/* Those who consume the binary buffers read the history only afterwards. */
#define BYTES_PER_KEPT_RECORD	512
#define MIN_AUTO_SIZE		4096

DEFINE_STATIC_KEY_FALSE(task_history_key);

/* Nests inside event_mutex and trace_types_lock */
static DEFINE_MUTEX(history_mutex);
static LIST_HEAD(histories);

static void refill_tables(struct irq_work *work);

/* One for all instances, so that none has to wait for it, least of all on a CPU that is down */
static DEFINE_PER_CPU(struct irq_work, refill_work) = IRQ_WORK_INIT(refill_tables);

/* Held while a refill uses history->tr */
static DEFINE_PER_CPU(raw_spinlock_t, refill_lock) = __RAW_SPIN_LOCK_UNLOCKED(refill_lock);

static struct task_history *history_of(struct trace_array *tr)
{
	return rcu_dereference_protected(tr->task_history, lockdep_is_held(&history_mutex));
}

static struct trace_buffer *snapshot_of(struct trace_array *tr)
{
#ifdef CONFIG_TRACER_SNAPSHOT
	return READ_ONCE(tr->snapshot_buffer.buffer);
#else
	return NULL;
#endif
}

/* Tell @table what this CPU's buffers hold. A swap of one CPU's is made on that CPU. */
static void find_needed(struct trace_array *tr, struct task_table *table)
{
	struct ring_buffer_span spans[2 * RING_BUFFER_MAX_SPANS];
	struct trace_buffer *buffer, *snapshot;
	unsigned int nr;
	u64 horizon;

	BUILD_BUG_ON(ARRAY_SIZE(spans) > TASK_TABLE_NEEDED);

	/* They are the same in the middle of a swap. Which is which does not matter. */
	buffer = READ_ONCE(tr->array_buffer.buffer);
	snapshot = snapshot_of(tr);
	if (buffer == snapshot)
		return;

	nr = ring_buffer_spans(buffer, spans);
	if (!nr)
		return;

	horizon = spans[--nr].first;
	if (snapshot)
		nr += ring_buffer_spans(snapshot, spans + nr);
	task_table_set_needed(table, horizon, spans, nr);
}

static void refill_tables(struct irq_work *work)
{
	raw_spinlock_t *lock = this_cpu_ptr(&refill_lock);
	struct task_history *history;
	struct trace_array *tr;
	unsigned long flags;

	guard(rcu)();

	list_for_each_entry_rcu(history, &histories, list) {
		struct task_table *table = this_cpu_ptr(history->tables);

		if (!task_table_wants_refill(table))
			continue;

		task_table_refill(table);
		if (!task_table_wants_needed(table))
			continue;

		raw_spin_lock_irqsave(lock, flags);
		tr = READ_ONCE(history->tr);
		if (tr)
			find_needed(tr, table);
		raw_spin_unlock_irqrestore(lock, flags);
	}
}

/* task_history_note(), where task_table_extend() will not do */
void __task_history_note(struct task_table *table, struct ring_buffer_event *event, u64 ts)
{
	struct trace_entry *entry = ring_buffer_event_data(event);
	struct task_identity id;

	/*
	 * An exited leader's pid changes under it when another thread execs. Any
	 * other event with a pid that is not the writer's has been injected.
	 */
	if (entry->pid != current->pid && !current->exit_state)
		return;

	id.pid = entry->pid;
	id.tgid = current->tgid;
	memcpy(id.comm, current->comm, TASK_COMM_LEN);
	task_table_note(table, &id, ts);

	/* A dying CPU runs no more irq_work. It will ask again when it is back. */
	if (task_table_wants_refill(table) && cpu_online(raw_smp_processor_id()))
		irq_work_queue(raw_cpu_ptr(&refill_work));
}

/**
 * task_history_write - ring_buffer_write(), with a note of the writer
 * @buffer: the buffer to write to
 * @length: the size of the event
 * @data: the event
 *
 * An event that has passed its filter gets its time stamp only now.
 *
 * Context: Any.
 */
void task_history_write(struct trace_buffer *buffer, unsigned long length, void *data)
{
	struct ring_buffer_event *event = ring_buffer_lock_reserve(buffer, length);

	if (!event)
		return;

	memcpy(ring_buffer_event_data(event), data, length);
	task_history_note(buffer, event);
	ring_buffer_unlock_commit(buffer);
}

/**
 * trace_find_writer - name the task that wrote an event
 * @tr: the instance
 * @cpu: the event's CPU
 * @pid: its common_pid
 * @ts: its time stamp
 * @writer: filled in
 *
 * Where the history was not recording, this gives the last known task with
 * that pid, from saved_cmdlines and saved_tgids.
 *
 * Context: Any that trace_find_cmdline() allows.
 */
void trace_find_writer(struct trace_array *tr, int cpu, pid_t pid, u64 ts,
		       struct trace_writer *writer)
{
	enum task_table_result result = TASK_TABLE_UNRECORDED;
	struct task_history *history;
	struct task_identity id;

	preempt_disable_notrace();
	history = rcu_dereference_sched(tr->task_history);
	if (history && pid)
		result = task_table_find(per_cpu_ptr(history->tables, cpu), pid, ts, &id);
	preempt_enable_notrace();

	switch (result) {
	case TASK_TABLE_FOUND:
		writer->tgid = id.tgid;
		writer->comm[string_escape_mem(id.comm, strnlen(id.comm, TASK_COMM_LEN - 1),
					       writer->comm, sizeof(writer->comm),
					       ESCAPE_OCTAL, COMM_CONTROL_CHARS)] = '\0';
		break;
	case TASK_TABLE_UNKNOWN:
		writer->tgid = 0;
		strscpy(writer->comm, "<...>");
		break;
	case TASK_TABLE_UNRECORDED:
		writer->tgid = trace_find_tgid(pid);
		trace_find_cmdline(pid, writer->comm);
		break;
	}
}

static void free_history(struct task_history *history)
{
	int cpu;

	for_each_possible_cpu(cpu)
		task_table_destroy(per_cpu_ptr(history->tables, cpu));
	free_percpu(history->tables);
	kfree(history);
}

/* The function tracer also writes where RCU is not watching. */
static void wait_for_unwatched_writers(void)
{
#if defined(CONFIG_TASKS_RUDE_RCU) && !defined(CONFIG_ARCH_WANTS_NO_INSTR)
	synchronize_rcu_tasks_rude();
#endif
}

static void free_history_work(struct work_struct *work)
{
	wait_for_unwatched_writers();
	free_history(container_of(to_rcu_work(work), struct task_history, free_work));
}

/* The size that was set, or else a record for each so many @bytes of @cpu's buffer */
static unsigned int table_size(struct trace_array *tr, int cpu, unsigned int bytes)
{
	return tr->task_history_size ?:
	       clamp_t(unsigned long, per_cpu_ptr(tr->array_buffer.data, cpu)->entries / bytes,
		       MIN_AUTO_SIZE, TASK_TABLE_MAX_SIZE);
}

/* Call @change on each table while nothing writes, and no tracer takes a new maximum. */
static void change_tables(struct trace_array *tr, void (*change)(struct task_table *table))
{
	int cpu;

	tracing_stop_tr(tr);
	synchronize_rcu();
	wait_for_unwatched_writers();

	for_each_possible_cpu(cpu)
		change(per_cpu_ptr(history_of(tr)->tables, cpu));

	/* Writers have no barrier between finding a buffer enabled and reading a table. */
	kick_all_cpus_sync();
	tracing_start_tr(tr);
}

static void fit_tables(struct trace_array *tr)
{
	struct task_history *history = history_of(tr);
	bool too_large = false;
	int cpu;

	if (!history)
		return;

	for_each_possible_cpu(cpu) {
		struct task_table *table = per_cpu_ptr(history->tables, cpu);
		unsigned int keep = table_size(tr, cpu, BYTES_PER_KEPT_RECORD);
		unsigned int limit = table_size(tr, cpu, BYTES_PER_LINE);

		/* Shrinking drops the oldest records, which a snapshot may still need. */
		if (!tr->task_history_size)
			limit = max(limit, table->limit);
		too_large |= task_table_set_size(table, keep, limit);
	}
	if (too_large)
		change_tables(tr, task_table_shrink);
}

static int create_history(struct trace_array *tr)
{
	struct task_history *history = kzalloc_obj(*history);
	int cpu;

	if (!history)
		return -ENOMEM;

	history->tables = alloc_percpu(struct task_table);
	if (!history->tables) {
		kfree(history);
		return -ENOMEM;
	}

	for_each_possible_cpu(cpu) {
		if (task_table_init(per_cpu_ptr(history->tables, cpu), cpu_to_node(cpu))) {
			free_history(history);
			return -ENOMEM;
		}
	}

	history->tr = tr;
	list_add_rcu(&history->list, &histories);
	rcu_assign_pointer(tr->task_history, history);
	fit_tables(tr);
	return 0;
}

static void give_writers(struct trace_array *tr, struct task_table __percpu *tables)
{
	guard(irqsave)();

	/* Keep the buffers from being swapped. */
	arch_spin_lock(&tr->max_lock);
	ring_buffer_set_writer_data(tr->array_buffer.buffer, tables);
	if (snapshot_of(tr))
		ring_buffer_set_writer_data(snapshot_of(tr), tables);
	arch_spin_unlock(&tr->max_lock);
}

static void set_paused(struct task_history *history, bool paused)
{
	int cpu;

	history->recording = !paused;
	for_each_possible_cpu(cpu)
		task_table_set_paused(per_cpu_ptr(history->tables, cpu), paused);
}

static int start_recording(struct trace_array *tr)
{
	if (!history_of(tr) && create_history(tr))
		return -ENOMEM;

	/* The tables last: once one event is noted, every later one must be. */
	static_branch_inc(&task_history_key);
	set_paused(history_of(tr), false);
	give_writers(tr, history_of(tr)->tables);
	return 0;
}

static void stop_recording(struct trace_array *tr)
{
	struct task_history *history = history_of(tr);

	if (!history || !history->recording)
		return;

	give_writers(tr, NULL);
	set_paused(history, true);
	static_branch_dec(&task_history_key);
}

/* Once this returns, no refill touches @tr. */
static void drop_history(struct trace_array *tr)
{
	struct task_history *history = history_of(tr);
	int cpu;

	if (!history)
		return;

	RCU_INIT_POINTER(tr->task_history, NULL);
	list_del_rcu(&history->list);
	WRITE_ONCE(history->tr, NULL);
	for_each_possible_cpu(cpu) {
		raw_spinlock_t *lock = per_cpu_ptr(&refill_lock, cpu);
		unsigned long flags;

		raw_spin_lock_irqsave(lock, flags);
		raw_spin_unlock_irqrestore(lock, flags);
	}

	INIT_RCU_WORK(&history->free_work, free_history_work);
	queue_rcu_work(system_dfl_wq, &history->free_work);
}

static bool buffers_are_empty(struct trace_array *tr)
{
	struct trace_buffer *buffer = READ_ONCE(tr->array_buffer.buffer);
	struct trace_buffer *snapshot = snapshot_of(tr);

	/* They are the same in the middle of a swap. */
	return buffer != snapshot && ring_buffer_empty(buffer) &&
	       (!snapshot || ring_buffer_empty(snapshot));
}

/**
 * task_history_trim - free the history if it can name nothing any more
 * @tr: an instance whose buffers may have been emptied
 *
 * Context: Sleeps.
 */
void task_history_trim(struct trace_array *tr)
{
	/* Boot options are set before there are workqueues. A later trim will do. */
	if (!system_dfl_wq)
		return;

	/* The caller may have the buffer disabled; do not wait for other instances. */
	scoped_guard(rcu) {
		struct task_history *history = rcu_dereference(tr->task_history);

		/* If it stops meanwhile, whoever stops it trims too. */
		if (!history || data_race(history->recording))
			return;
	}

	guard(mutex)(&history_mutex);

	if (history_of(tr) && !history_of(tr)->recording && buffers_are_empty(tr))
		drop_history(tr);
}

/**
 * task_history_set_recording - follow a change of "record-tgid"
 * @tr: the instance
 * @on: the option's new value
 *
 * Context: Sleeps.
 * Return: 0, or -ENOMEM with nothing changed.
 */
int task_history_set_recording(struct trace_array *tr, bool on)
{
	/* A persistent buffer holds the events, and time stamps, of other boots. */
	if (tr->range_addr_start)
		return 0;

	scoped_guard(mutex, &history_mutex) {
		if (on)
			return start_recording(tr);
		stop_recording(tr);
	}

	task_history_trim(tr);
	return 0;
}

/* For an instance that is going away, before its buffers do */
void task_history_free(struct trace_array *tr)
{
	guard(mutex)(&history_mutex);

	stop_recording(tr);
	drop_history(tr);
}

/**
 * task_history_clear - forget time stamps that are of another clock
 * @tr: an instance that is stopped, and whose buffers have been reset since
 *
 * Context: Sleeps.
 */
void task_history_clear(struct trace_array *tr)
{
	guard(mutex)(&history_mutex);

	if (history_of(tr) && history_of(tr)->recording)
		change_tables(tr, task_table_clear);
	else
		drop_history(tr);
}

/**
 * task_history_fit - follow a change in the size of the buffers
 * @tr: the instance
 *
 * This moves only the limits, and so needs no memory.
 *
 * Context: Sleeps.
 */
void task_history_fit(struct trace_array *tr)
{
	guard(mutex)(&history_mutex);

	fit_tables(tr);
}

/* The largest limit of any CPU */
unsigned int task_history_size(struct trace_array *tr)
{
	unsigned int size = 0;
	int cpu;

	guard(mutex)(&history_mutex);

	for_each_possible_cpu(cpu)
		size = max(size, table_size(tr, cpu, BYTES_PER_LINE));
	return size;
}

/**
 * task_history_set_size - choose how many identities each CPU may keep
 * @tr: the instance
 * @size: up to TASK_TABLE_MAX_SIZE, or 0 for as many as the buffers need
 *
 * Context: Sleeps. If a CPU has more, it stops the instance briefly.
 */
void task_history_set_size(struct trace_array *tr, unsigned int size)
{
	/* A snapshot that is asked for must wait, as a stopped instance would drop it. */
	guard(mutex)(&trace_types_lock);
	guard(mutex)(&history_mutex);

	tr->task_history_size = size;
	fit_tables(tr);
}

/* task_table_next() on @cpu's table, if there is one */
bool task_history_next(struct trace_array *tr, int cpu, struct task_span *span)
{
	struct task_history *history;

	guard(rcu)();

	history = rcu_dereference(tr->task_history);
	return history && task_table_next(per_cpu_ptr(history->tables, cpu), span);
}

struct task_table_stats task_history_stats(struct trace_array *tr)
{
	struct task_table_stats sum = {};
	struct task_history *history;
	int cpu;

	guard(rcu)();

	history = rcu_dereference(tr->task_history);
	if (history) {
		for_each_possible_cpu(cpu)
			task_table_add_stats(per_cpu_ptr(history->tables, cpu), &sum);
	}
	return sum;
}
