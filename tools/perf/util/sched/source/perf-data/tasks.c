// SPDX-License-Identifier: GPL-2.0
/*
 * Work out who each record is about.
 *
 * A recording has two kinds of thread id. The tracepoints' fields are global,
 * and are what events go by. Samples and perf's own COMM, FORK and EXIT records
 * have the ids of the recorder's pid namespace, and alone tell which process a
 * thread is in. A sample has both for the task on its CPU, which ties the two
 * together. A recording without tracepoints has only the recorder's.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/id-hashmap.h"
#include "tasks.h"

#define KTHREADD_PID	2

struct sched_task {
	int tid;
	int global_tid;		/* in a pid namespace, once a sample has told */
	struct sched_task_info info;
	u64 generation;		/* of its maps */
	int nr_threads;		/* others of its process that are in the table */
	bool counted;		/* in its leader's @nr_threads */
	size_t exited;		/* its place among those that have, from 1 */
	bool left;		/* its last event was a sched_switch, as &sched_scope.sleeps */
	int cpu;		/* without CPUs, the one that it was last given */
};

static struct sched_task *find_task(struct sched_tasks *tasks, u32 tid)
{
	struct sched_task **slot = &tasks->recent[tid % ARRAY_SIZE(tasks->recent)];

	if ((!*slot || (*slot)->tid != (int)tid) && !hashmap__find(&tasks->by_tid, tid, slot))
		return NULL;
	return *slot;
}

static struct sched_task *findnew_task(struct sched_tasks *tasks, int pid, int tid)
{
	struct sched_task *task = find_task(tasks, tid), *leader;

	if (!task)
		task = id_hashmap__add_copy(&tasks->by_tid, tid, &(struct sched_task){ .tid = tid },
					    sizeof(*task));
	if (!task)
		return NULL;
	if (task->info.pid != pid) {
		leader = task->counted ? find_task(tasks, task->info.pid) : NULL;
		if (leader)
			leader->nr_threads--;

		leader = pid != tid ? find_task(tasks, pid) : NULL;
		if (leader)
			leader->nr_threads++;
		task->counted = leader;
		task->info.pid = pid;
	}
	return task;
}

/* Free a task that exited long ago, unless it still names a process. */
static void forget_task(struct sched_tasks *tasks, struct sched_task *task)
{
	while (task && task->exited && task->nr_threads <= 0 &&
	       tasks->nr_exited - task->exited >= SCHED_TASKS_KEPT) {
		struct sched_task *leader = task->counted ? find_task(tasks, task->info.pid) : NULL;

		hashmap__delete(&tasks->by_tid, task->tid, NULL, NULL);
		tasks->recent[task->tid % ARRAY_SIZE(tasks->recent)] = NULL;
		free(task);

		task = leader;
		if (task)
			task->nr_threads--;
	}
}

static void note_exit(struct sched_tasks *tasks, struct sched_task *task)
{
	int *slot = &tasks->exited[tasks->nr_exited++ % SCHED_TASKS_KEPT], oldest = *slot;

	task->exited = tasks->nr_exited;
	*slot = task->tid;
	forget_task(tasks, find_task(tasks, oldest));
}

/* Fill in what the recorder's ids for it say of the current thread. */
static int identify(struct sched_tasks *tasks, struct sched_event *e, u32 pid, u32 tid)
{
	struct sched_task *task, *leader;

	e->current.ns_pid = 0;
	e->current.ns_tid = 0;
	if (!e->ctx.tid || !sched_is_id(pid) || !sched_is_id(tid))
		return 0;

	leader = find_task(tasks, pid);
	e->current.command = leader && leader->info.command;
	if (!tasks->src->pid_ns) {
		e->current.pid = pid;
		return 0;
	}

	task = findnew_task(tasks, pid, tid);
	if (!task)
		return -ENOMEM;
	task->global_tid = e->ctx.tid;
	e->current.ns_pid = pid;
	e->current.ns_tid = tid;
	e->current.pid = pid == tid ? e->ctx.tid : leader ? leader->global_tid : 0;
	return 0;
}

static int deliver_tracepoint(struct sched_tasks *tasks, struct sched_event *e)
{
	struct sched_on_cpu *on = &tasks->cpus[e->ctx.cpu];
	struct sched_source *src = tasks->src;

	/* A task outside the namespace has id 0, and one that is exiting has -1. */
	if (!tasks->ids_checked && e->ctx.tid && e->current.ns_tid != -1) {
		src->pid_ns = e->current.ns_tid != e->ctx.tid;
		tasks->ids_checked = true;
	}
	if (identify(tasks, e, e->current.ns_pid, e->current.ns_tid))
		return -ENOMEM;

	/* A wakeup's sample does not name the current thread. */
	if (e->kind == SCHED_EV_WAKEUP && e->wakeup.complete && e->wakeup.target_cpu == e->ctx.cpu)
		e->wakeup.unknown_waker |= on->mover && on->tid == e->ctx.tid;
	if (e->kind == SCHED_EV_SWITCH)
		on->mover = sched_name__moves_threads(&e->name);

	on->tid = e->kind == SCHED_EV_SWITCH ? e->tid : e->ctx.tid;
	on->ns_tid = e->kind == SCHED_EV_SWITCH ? 0 : e->current.ns_tid;

	/* A task that is being reaped has no ids left. */
	if (e->kind == SCHED_EV_DUMP && (!e->tid || !e->dump.pid || src->scope.some_tasks))
		*e = (struct sched_event){
			.ctx = e->ctx, .kind = SCHED_EV_RUNNING, .current = e->current
		};
	return sched_source__deliver(src, e);
}

/* A number for the CPU of a task whose records have none: the lowest that is free. */
static int make_up_cpu(struct sched_tasks *tasks, struct sched_task *task)
{
	if (tasks->cpus[task->cpu].tid != task->tid) {
		task->cpu = 0;
		while (task->cpu < SCHED_MAX_CPUS - 1 && tasks->cpus[task->cpu].tid)
			task->cpu++;
	}
	return task->cpu;
}

/* Without tracepoints, whoever writes a record is on the CPU. */
static int deliver_untraced(struct sched_tasks *tasks, struct sched_event *e, u32 pid, u32 tid)
{
	struct sched_task *task = findnew_task(tasks, pid, tid);

	if (!task)
		return -ENOMEM;
	/* Only a recording of whole CPUs sees the switches after an exit. */
	if (task->exited)
		return 0;

	/* The tracepoint has told of this one, and has told more. */
	if (task->left && e->kind == SCHED_EV_SWITCH_OUT) {
		task->left = false;
		return 0;
	}
	task->left = tasks->src->scope.sleeps && e->kind == SCHED_EV_SWITCH_OUT;

	if (tasks->src->scope.no_cpus)
		e->ctx.cpu = make_up_cpu(tasks, task);
	tasks->cpus[e->ctx.cpu].tid = e->kind == SCHED_EV_SWITCH_OUT ? 0 : tid;
	e->ctx.tid = tid;
	return identify(tasks, e, pid, tid) ?: sched_source__deliver(tasks->src, e);
}

/*
 * Deliver one of perf's own records, which the task @tid wrote. These are also
 * written where and when the tracepoints are off, so they count only if the two agree.
 */
static int deliver_own(struct sched_tasks *tasks, struct sched_event *e, u32 pid, u32 tid)
{
	const struct sched_on_cpu *on = &tasks->cpus[e->ctx.cpu];
	struct sched_source *src = tasks->src;
	struct sched_task *task;

	if (!e->ctx.time || !sched_is_id(pid) || !sched_is_id(tid))
		return 0;
	if (src->scope.switches_only)
		return deliver_untraced(tasks, e, pid, tid);
	if (!tasks->ids_checked)
		return 0;

	if (src->pid_ns) {
		task = find_task(tasks, tid);
		if (!on->tid || (on->ns_tid && on->ns_tid != (int)tid) ||
		    (task && task->global_tid && task->global_tid != on->tid))
			return 0;
		e->ctx.tid = on->tid;
	} else if (src->scope.some_tasks || on->tid == (int)tid || sched_event__is_span(e)) {
		e->ctx.tid = tid;
	} else {
		return 0;
	}

	if (e->kind != SCHED_EV_FORK)
		e->tid = e->ctx.tid;
	return identify(tasks, e, pid, tid) ?: sched_source__deliver(src, e);
}

static int deliver_comm(struct sched_tasks *tasks, struct sched_task *task, struct sched_event *e)
{
	struct sched_task *command;

	memcpy(task->info.comm, e->name.text, sizeof(e->name.text));

	/* The thread that calls exec takes over its leader's id. */
	if (e->exec && task->exited) {
		task->exited = 0;
		task->global_tid = 0;
	}

	/* perf record names its command this, and makes up a last record for it. */
	if (!e->ctx.time && !strcmp(task->info.comm, "perf-exec")) {
		command = find_task(tasks, tasks->command);
		if (command)
			command->info.command = false;
		tasks->command = task->tid;
		task->info.command = true;
	}

	return e->current.ns_tid == task->tid ?
	       deliver_own(tasks, e, task->info.pid, task->tid) : 0;
}

static int deliver_fork(struct sched_tasks *tasks, struct sched_task *task, struct sched_event *e)
{
	struct sched_task *parent = find_task(tasks, e->current.ns_tid);

	task->info.kthread = e->current.ns_pid == KTHREADD_PID && task->info.pid != KTHREADD_PID;
	task->info.command = parent && parent->info.command;
	task->info.preexisting = !e->ctx.time;
	task->global_tid = 0;
	task->exited = 0;
	if (parent && parent != task)
		memcpy(task->info.comm, parent->info.comm, sizeof(task->info.comm));

	/* The child's global id is not known yet. */
	if (tasks->src->pid_ns)
		return 0;
	return deliver_own(tasks, e, e->current.ns_pid, e->current.ns_tid);
}

static int deliver_exit(struct sched_tasks *tasks, struct sched_task *task, struct sched_event *e)
{
	int err = deliver_own(tasks, e, task->info.pid, task->tid);

	/* A task's own records end here, before its last switch. */
	if (!err && tasks->src->scope.switches_only) {
		e->kind = SCHED_EV_SWITCH_OUT;
		e->sleep.state = 'X';
		err = deliver_own(tasks, e, task->info.pid, task->tid);
	}
	note_exit(tasks, task);
	return err;
}

/* In a pid namespace, the last tracepoint of its CPU tells whose it is. */
static int deliver_sample(struct sched_tasks *tasks, struct sched_event *e)
{
	const struct sched_on_cpu *on = &tasks->cpus[e->ctx.cpu];

	if (tasks->src->pid_ns) {
		if (!on->tid || (on->ns_tid && on->ns_tid != e->tid))
			return 0;
		e->tid = on->tid;
	}
	return sched_source__deliver(tasks->src, e);
}

int sched_tasks__deliver(struct sched_record *record, struct sched_tasks *tasks)
{
	struct sched_event *e = &record->e;
	struct sched_task *task;

	if (e->kind == SCHED_EV_SAMPLE)
		return deliver_sample(tasks, e);
	if (!record->pid)
		return deliver_tracepoint(tasks, e);

	task = findnew_task(tasks, record->pid, e->tid);
	if (!task)
		return -ENOMEM;

	if (e->kind == SCHED_EV_RENAME)
		return deliver_comm(tasks, task, e);
	if (e->kind == SCHED_EV_FORK)
		return deliver_fork(tasks, task, e);
	if (e->kind == SCHED_EV_EXIT)
		return deliver_exit(tasks, task, e);
	return deliver_own(tasks, e, record->pid, e->tid);
}

/* @tid is a global id. */
bool sched_tasks__info(struct sched_tasks *tasks, int tid, struct sched_task_info *info)
{
	struct sched_task *task = tasks->src->pid_ns ? NULL : find_task(tasks, tid);

	if (task)
		*info = task->info;
	return task;
}

const char *sched_tasks__name(struct sched_tasks *tasks, int ns_tid)
{
	struct sched_task *task = find_task(tasks, ns_tid);

	return task && task->info.comm[0] ? task->info.comm : NULL;
}

int sched_tasks__maps_changed(struct sched_tasks *tasks, u32 pid)
{
	struct sched_task *process;

	if (!sched_is_id(pid))
		return 0;
	process = findnew_task(tasks, pid, pid);
	if (!process)
		return -ENOMEM;
	process->generation = ++tasks->generation;
	return 0;
}

/* A number that changes whenever the maps of the process do. */
u64 sched_tasks__generation(struct sched_tasks *tasks, u32 pid)
{
	struct sched_task *process = find_task(tasks, pid);

	return process ? process->generation : 0;
}

/* @tasks must be zeroed. */
void sched_tasks__init(struct sched_tasks *tasks, struct sched_source *src)
{
	tasks->src = src;
	id_hashmap__init(&tasks->by_tid);
}

void sched_tasks__exit(struct sched_tasks *tasks)
{
	id_hashmap__free_values(&tasks->by_tid);
}
