/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TRACE_TASK_HISTORY_H
#define _TRACE_TASK_HISTORY_H

#include <linux/jump_label.h>

#include "trace_task_table.h"

struct dentry;
struct trace_array;

/* The writer of an event, to print: a byte of its comm may take four, as "\012". */
struct trace_writer {
	pid_t	tgid;		/* 0 if unknown */
	char	comm[4 * TASK_COMM_LEN];
};

/* What would break a line or drive a terminal. Other bytes stay: names are often UTF-8. */
#define COMM_CONTROL_CHARS	"\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17" \
				"\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37\177"

DECLARE_STATIC_KEY_FALSE(task_history_key);

/* Is any instance recording? */
static __always_inline bool task_history_active(void)
{
	return static_branch_unlikely(&task_history_key);
}

void __task_history_note(struct task_table *table, struct ring_buffer_event *event, u64 ts);

/**
 * task_history_note - note that the current task wrote an event
 * @buffer: the buffer that the event is reserved in
 * @event: the event, not yet committed, so that no reader gets there first
 *
 * Inline, since it runs for every call under the function tracer.
 *
 * Context: Any.
 */
static __always_inline void
task_history_note(struct trace_buffer *buffer, struct ring_buffer_event *event)
{
	struct ring_buffer_pending pending = ring_buffer_pending(buffer);
	struct task_struct *task = current;
	struct task_table *table;

	if (!pending.data)
		return;

	/* Or gcc loads "current" anew for each word that is compared. */
	OPTIMIZER_HIDE_VAR(task);

	/* The idle tasks need no record. Loading the pid again spares the usual case a register. */
	table = raw_cpu_ptr((struct task_table __percpu *)pending.data);
	if (!task_table_extend(table, task, pending.ts) && READ_ONCE(task->pid))
		__task_history_note(table, event, pending.ts);
}

void task_history_write(struct trace_buffer *buffer, unsigned long length, void *data);
void trace_find_writer(struct trace_array *tr, int cpu, pid_t pid, u64 ts,
		       struct trace_writer *writer);

int task_history_set_recording(struct trace_array *tr, bool on);
void task_history_clear(struct trace_array *tr);
void task_history_trim(struct trace_array *tr);
void task_history_free(struct trace_array *tr);
void task_history_fit(struct trace_array *tr);

unsigned int task_history_size(struct trace_array *tr);
void task_history_set_size(struct trace_array *tr, unsigned int size);
bool task_history_next(struct trace_array *tr, int cpu, struct task_span *span);
struct task_table_stats task_history_stats(struct trace_array *tr);
void trace_create_saved_tasks_files(struct trace_array *tr, struct dentry *parent);

#endif /* _TRACE_TASK_HISTORY_H */
