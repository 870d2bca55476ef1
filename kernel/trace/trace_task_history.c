// SPDX-License-Identifier: GPL-2.0
/*
 * The task history: the comm and tgid of whoever wrote each event of an
 * instance that has "record-tgid" set. See Documentation/trace/task-history.rst.
 *
 * A history is a task table for each CPU. It serves both of the instance's
 * buffers, so a snapshot needs nothing done.
 *
 * tr->task_history owns it, under history_mutex, and outlives the option for as
 * long as the buffers hold events. tr->task_recorder points to the same history
 * while the option is set, for those who write and print events with preemption
 * disabled. Only a holder of trace_types_lock makes or resizes a history.
 */
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>

#include "trace.h"
#include "trace_task_history.h"

#define BUFFER_BYTES_PER_RECORD	512
#define MIN_DEFAULT_SIZE	4096

DEFINE_STATIC_KEY_FALSE(task_history_key);

/* Nests inside event_mutex and trace_types_lock */
static DEFINE_MUTEX(history_mutex);

static struct task_history *recorder(struct trace_array *tr)
{
	return rcu_dereference_protected(tr->task_recorder, lockdep_is_held(&history_mutex));
}

/* task_history_note(), for a writer other than the CPU's last */
void __task_history_note(struct task_table *table, struct ring_buffer_event *event, u64 ts)
{
	struct trace_entry *entry = ring_buffer_event_data(event);
	struct task_identity id;

	/* The idle tasks need no record. */
	if (!entry->pid)
		return;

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
	history = rcu_dereference_sched(tr->task_recorder);
	if (history && pid)
		result = task_table_find(history->tables[cpu], pid, ts, &id);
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

	if (!history)
		return;

	for_each_possible_cpu(cpu)
		task_table_free(history->tables[cpu]);
	kfree(history);
}

static void wait_for_writers(void)
{
	synchronize_rcu();
#ifdef CONFIG_TASKS_RUDE_RCU
	/* The function tracer also writes where RCU is not watching. */
	if (system_state != SYSTEM_BOOTING)
		synchronize_rcu_tasks_rude();
#endif
}

#define NO_BUFFER_RESIZED	NR_CPUS

/* The size of @cpu's buffer, once those that @resized names have @bytes each */
static unsigned long buffer_bytes(struct trace_array *tr, int cpu, unsigned long bytes, int resized)
{
	if (resized == cpu || resized == RING_BUFFER_ALL_CPUS)
		return bytes;
	return per_cpu_ptr(tr->array_buffer.data, cpu)->entries;
}

/* The size of @cpu's table, likewise */
static unsigned int table_size(struct trace_array *tr, int cpu, unsigned long bytes, int resized)
{
	if (tr->task_history_size)
		return tr->task_history_size;

	return clamp_t(unsigned long,
		       buffer_bytes(tr, cpu, bytes, resized) / BUFFER_BYTES_PER_RECORD,
		       MIN_DEFAULT_SIZE, TASK_TABLE_MAX_SIZE);
}

/* Like the ring buffer, do not drain memory for a request that cannot succeed. */
static bool may_fit(struct trace_array *tr, unsigned long bytes, int resized)
{
	u64 pages = 0;
	int cpu;

	/* Until then, si_mem_available() may not know of all memory. */
	if (system_state < SYSTEM_FREEING_INITMEM)
		return true;

	for_each_possible_cpu(cpu) {
		unsigned long old = buffer_bytes(tr, cpu, 0, NO_BUFFER_RESIZED);
		unsigned long new = buffer_bytes(tr, cpu, bytes, resized);

		pages += table_size(tr, cpu, bytes, resized) * sizeof(struct task_record) /
			 PAGE_SIZE;
		if (new > old && cpu_online(cpu))
			pages += (new - old) / PAGE_SIZE;
	}

	return pages <= si_mem_available();
}

static struct task_history *alloc_history(struct trace_array *tr, unsigned long bytes, int resized)
{
	struct task_history *history;
	int cpu;

	if (!may_fit(tr, bytes, resized))
		return ERR_PTR(-ENOMEM);

	history = kzalloc(struct_size(history, tables, nr_cpu_ids), GFP_KERNEL);
	if (!history)
		return ERR_PTR(-ENOMEM);

	for_each_possible_cpu(cpu) {
		history->tables[cpu] = task_table_alloc(table_size(tr, cpu, bytes, resized),
							cpu_to_node(cpu));
		if (!history->tables[cpu]) {
			free_history(history);
			return ERR_PTR(-ENOMEM);
		}
	}

	return history;
}

static int start_recording(struct trace_array *tr)
{
	struct task_history *history = tr->task_history;

	if (!history) {
		history = alloc_history(tr, 0, NO_BUFFER_RESIZED);
		if (IS_ERR(history))
			return PTR_ERR(history);
		tr->task_history = history;
	}

	/* The key first: once one event is noted, every later one must be. */
	static_branch_inc(&task_history_key);
	rcu_assign_pointer(tr->task_recorder, history);
	return 0;
}

static void stop_recording(struct trace_array *tr)
{
	struct task_history *history = recorder(tr);
	int cpu;

	if (!history)
		return;

	RCU_INIT_POINTER(tr->task_recorder, NULL);
	wait_for_writers();
	static_branch_dec(&task_history_key);

	for_each_possible_cpu(cpu)
		task_table_pause(history->tables[cpu]);
}

static void drop_history(struct trace_array *tr)
{
	free_history(tr->task_history);
	tr->task_history = NULL;
}

static bool buffers_are_empty(struct trace_array *tr)
{
#ifdef CONFIG_TRACER_MAX_TRACE
	if (!ring_buffer_empty(tr->max_buffer.buffer))
		return false;
#endif
	return ring_buffer_empty(tr->array_buffer.buffer);
}

/**
 * task_history_trim - free the history if it can name nothing any more
 * @tr: an instance whose buffers may have been emptied
 *
 * Context: Sleeps.
 */
void task_history_trim(struct trace_array *tr)
{
	/* The caller may have the buffer disabled; do not wait for other instances. */
	if (!data_race(tr->task_history) || rcu_access_pointer(tr->task_recorder))
		return;

	guard(mutex)(&history_mutex);

	if (tr->task_history && !recorder(tr) && buffers_are_empty(tr))
		drop_history(tr);
}

/**
 * task_history_set_recording - follow a change of "record-tgid"
 * @tr: the instance
 * @on: the option's new value
 *
 * Context: Sleeps. The caller holds trace_types_lock.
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

/* For an instance that is going away */
void task_history_free(struct trace_array *tr)
{
	guard(mutex)(&history_mutex);

	stop_recording(tr);
	drop_history(tr);
}

/**
 * task_history_clear - forget time stamps that are of another clock
 * @tr: an instance that is stopped
 *
 * Context: Sleeps.
 */
void task_history_clear(struct trace_array *tr)
{
	int cpu;

	guard(mutex)(&history_mutex);

	if (!recorder(tr)) {
		drop_history(tr);
		return;
	}

	wait_for_writers();
	for_each_possible_cpu(cpu)
		task_table_clear(tr->task_history->tables[cpu]);
}

/**
 * task_history_begin_resize - allocate what a resize of the buffers calls for
 * @tr: the instance
 * @bytes: the size that the buffers are to have
 * @resized: which CPU's buffer, or RING_BUFFER_ALL_CPUS
 *
 * Context: Sleeps. The caller holds trace_types_lock until it has handed the
 * result to task_history_end_resize().
 * Return: an empty history, NULL if none is needed, or an error pointer.
 */
struct task_history *task_history_begin_resize(struct trace_array *tr, unsigned long bytes,
					       int resized)
{
	bool grows = false, shrinks = false;
	struct task_history *new;
	int cpu;

	guard(mutex)(&history_mutex);

	if (!tr->task_history)
		return NULL;

	for_each_possible_cpu(cpu) {
		unsigned int size = table_size(tr, cpu, bytes, resized);

		if (resized != cpu && resized != RING_BUFFER_ALL_CPUS &&
		    resized != NO_BUFFER_RESIZED)
			continue;

		grows |= size > tr->task_history->tables[cpu]->size;
		shrinks |= size < tr->task_history->tables[cpu]->size;
	}
	if (!grows && !shrinks)
		return NULL;

	new = alloc_history(tr, bytes, resized);

	/* Buffers are shrunk to get memory back, so that must work without any. */
	if (IS_ERR(new) && !grows && resized != NO_BUFFER_RESIZED)
		return NULL;
	return new;
}

/**
 * task_history_end_resize - move the history into its new memory
 * @tr: an instance that is stopped
 * @new: from task_history_begin_resize(); consumed
 * @keep: false if the resize failed, so that @new is only to be freed
 *
 * Context: Sleeps.
 */
void task_history_end_resize(struct trace_array *tr, struct task_history *new, bool keep)
{
	int cpu;

	guard(mutex)(&history_mutex);

	if (new && keep && tr->task_history) {
		wait_for_writers();
		for_each_possible_cpu(cpu)
			task_table_copy(new->tables[cpu], tr->task_history->tables[cpu]);

		if (recorder(tr))
			rcu_assign_pointer(tr->task_recorder, new);
		swap(tr->task_history, new);
		/* Only readers can still have the old one. */
		synchronize_rcu();
	}

	free_history(new);
}

/* The size of the largest table, or what it would be if there is no history */
unsigned int task_history_size(struct trace_array *tr)
{
	unsigned int size = 0;
	int cpu;

	guard(mutex)(&history_mutex);

	for_each_possible_cpu(cpu) {
		size = max(size, tr->task_history ? tr->task_history->tables[cpu]->size :
						    table_size(tr, cpu, 0, NO_BUFFER_RESIZED));
	}
	return size;
}

/**
 * task_history_set_size - choose how many identities each CPU keeps
 * @tr: the instance
 * @size: up to TASK_TABLE_MAX_SIZE, or 0 to follow the size of the buffers
 *
 * Context: Sleeps. Like a resize of the buffers, it stops the instance briefly.
 * Return: 0, or -ENOMEM with nothing changed.
 */
int task_history_set_size(struct trace_array *tr, unsigned int size)
{
	struct task_history *new;

	guard(mutex)(&trace_types_lock);

	swap(tr->task_history_size, size);
	new = task_history_begin_resize(tr, 0, NO_BUFFER_RESIZED);
	if (IS_ERR(new)) {
		tr->task_history_size = size;
		return PTR_ERR(new);
	}

	if (new) {
		tracing_stop_tr(tr);
		task_history_end_resize(tr, new, true);
		tracing_start_tr(tr);
	}
	return 0;
}

/* task_table_read() on @cpu's table, if there is one. Sleeps. */
bool task_history_read(struct trace_array *tr, int cpu, unsigned int index, struct task_span *span)
{
	guard(mutex)(&history_mutex);

	return tr->task_history && task_table_read(tr->task_history->tables[cpu], index, span);
}

/* How many identities were dropped for lack of room. Sleeps. */
u64 task_history_dropped(struct trace_array *tr)
{
	u64 dropped = 0;
	int cpu;

	guard(mutex)(&history_mutex);

	if (!tr->task_history)
		return 0;

	for_each_possible_cpu(cpu)
		dropped += task_table_dropped(tr->task_history->tables[cpu]);
	return dropped;
}
