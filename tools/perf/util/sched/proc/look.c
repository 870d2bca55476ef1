// SPDX-License-Identifier: GPL-2.0
/* List all threads, and examine those that are asked about, their holders, and so on. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include "util/sched/model/threads.h"
#include "util/sched/query/select.h"
#include "look.h"

struct pass {
	struct proc_look *look;
	const struct sched_selection *sel;
};

static int is_id(const struct dirent *entry)
{
	return atoi(entry->d_name) > 0;
}

/* Nothing else is allocated meanwhile, so the tasks form an array. */
static int list_threads(struct proc_look *look, int pid)
{
	struct dirent **tids;
	char path[PATH_MAX];
	int nr, err = 0;

	snprintf(path, sizeof(path), "%s/%d/task", procfs__mountpoint(), pid);
	nr = scandir(path, &tids, is_id, versionsort);
	if (nr < 0)
		return errno == ENOMEM ? -ENOMEM : 0;

	for (int i = 0; i < nr; i++) {
		struct proc_task *t = proc_worker__alloc(look->worker, sizeof(*t));

		if (t) {
			t->facts.pid = pid;
			t->facts.tid = atoi(tids[i]->d_name);
			t->facts.comm = "";
			t->facts.state = 'X';
			t->facts.cpu = -1;
			look->tasks = look->tasks ?: t;
			look->nr_tasks++;
		}
		err = t ? err : -ENOMEM;
		free(tids[i]);
	}
	free(tids);
	look->nr_processes += !!nr;
	return err;
}

static int list_processes(struct proc_look *look)
{
	struct proc_process *process = NULL;
	struct dirent **pids;
	int err = 0, nr = scandir(procfs__mountpoint() ?: "/proc", &pids, is_id, versionsort);

	if (nr < 0)
		return -errno;
	for (int i = 0; i < nr; i++) {
		err = err ?: list_threads(look, atoi(pids[i]->d_name));
		free(pids[i]);
	}
	free(pids);

	look->processes = proc_worker__alloc(look->worker, look->nr_processes * sizeof(*process));
	if (err || !look->processes)
		return err ?: -ENOMEM;

	proc_look__for_each_task(look, t) {
		if (!process || process->pid != t->facts.pid) {
			process = process ? process + 1 : look->processes;
			process->pid = t->facts.pid;
			process->tasks = t;
		}
		process->nr_tasks++;
		t->process = process;
	}
	return nr ? 0 : -ENOENT;
}

static void read_status(void *arg, size_t i)
{
	const struct pass *pass = arg;
	struct proc_task *t = &pass->look->tasks[i];

	proc_task__read_status(pass->look, t, pass->sel && pass->sel->cpus && !t->process->late);
}

/* It gets another try, at less. */
static void task_is_late(void *arg, size_t i)
{
	const struct pass *pass = arg;
	struct proc_task *t = &pass->look->tasks[i];

	t->examined = ++t->process->late > 2;
	t->facts.late = true;
}

/* Puts the processes into the sets that they have joined. */
static int fill_sets(struct proc_look *look)
{
	for (size_t i = 0; i < look->nr_processes; i++) {
		struct proc_member *m = look->processes[i].memberships;

		for (; m && !m->set; m = m->next_of_process) {
			struct stack_entry *entry;

			entry = stack_table__findnew(&look->sets, m->key, strlen(m->key));
			if (entry && !entry->ptr)
				entry->ptr = proc_worker__alloc(look->worker, sizeof(*m->set));
			if (!entry || !entry->ptr)
				return -ENOMEM;

			m->set = entry->ptr;
			if (m->set->members && m->set->members->process == m->process)
				continue;
			m->next_in_set = m->set->members;
			m->set->members = m;
			m->set->nr_processes++;
		}
	}
	return 0;
}

static bool is_asked(const struct sched_selection *sel, const struct proc_task *t)
{
	const struct sched_hang_thread *facts = &t->facts;
	const struct sched_thread thread = {
		.tid = facts->tid, .pid = facts->pid, .ns_tid = facts->tid, .ns_pid = facts->pid,
		.comm = facts->comm,
	};

	return facts->pid != getpid() && sched_selection__has_thread(sel, &thread) &&
	       sched_selection__has_cpu(sel, facts->cpu);
}

static int index_task(struct proc_look *look, struct proc_task *t)
{
	struct stack_entry *outer, *inner;

	outer = stack_table__findnew(&look->by_tid, &t->facts.tid, sizeof(int));
	inner = stack_table__findnew(&look->by_inner_tid, &t->inner_tid, sizeof(int));
	if (!outer || !inner)
		return -ENOMEM;
	outer->ptr = t;
	t->namesake = inner->ptr;
	inner->ptr = t;
	return 0;
}

/* A tracer waits for its tracees as for its children. */
static void join_family(struct proc_look *look, const struct proc_task *t)
{
	const struct proc_task *tracer = proc_look__task(look, t->tracer);
	struct proc_worker *worker = look->worker;
	struct proc_process *process = t->process;

	if (!process->memberships) {
		proc_process__join(look, process,
				   proc_worker__printf(worker, KEY_PROCESS, process->pid));
		proc_process__join(look, process,
				   proc_worker__printf(worker, KEY_CHILDREN, t->ppid));
	}
	if (tracer)
		proc_process__join(look, process,
				   proc_worker__printf(worker, KEY_CHILDREN, tracer->facts.pid));
}

static int index_tasks(struct proc_look *look, const struct sched_selection *sel)
{
	proc_look__for_each_task(look, t) {
		const struct proc_task *old;

		if (!proc_task__is_alive(t))
			continue;
		if (index_task(look, t))
			return -ENOMEM;

		old = look->before ? proc_look__task(look->before, t->facts.tid) : NULL;
		t->moved = !old || old->switches != t->switches || t->facts.state == 'R' ||
			   old->facts.state != t->facts.state;
		t->process->late = max(t->process->late, old ? old->process->late : 0);
		t->asked = sel && is_asked(sel, t);
	}
	proc_look__for_each_task(look, t) {
		if (proc_task__is_alive(t))
			join_family(look, t);
	}
	return fill_sets(look);
}

static bool is_due(const struct proc_task *t)
{
	return !t->examined && proc_task__is_alive(t) && (t->asked || t->process->wanted);
}

static void examine(void *arg, size_t i)
{
	const struct pass *pass = arg;
	struct proc_task *t = &pass->look->tasks[i];

	if (is_due(t))
		proc_task__examine(pass->look, t);
}

static void find_refused(void *arg, size_t i)
{
	const struct pass *pass = arg;
	struct proc_task *t = &pass->look->tasks[i];

	if (t->refused && t->boosted)
		proc_task__find_refused(pass->look, t);
}

static void list_files(void *arg, size_t i)
{
	struct proc_look *look = arg;

	proc_process__list_files(look, &look->processes[i]);
}

/* That is slow where there are many, and so is put off until somebody waits for one. */
static int need_files(struct proc_look *look)
{
	const struct proc_jobs jobs = { look->nr_processes, list_files, NULL, look };

	if (look->files_listed)
		return 0;
	look->files_listed = true;
	return proc_worker__run(look->worker, &jobs) ?: fill_sets(look);
}

static struct proc_set *find_set(const struct proc_look *look, const char *key)
{
	return key ? stack_table__lookup(&look->sets, key, strlen(key)) : NULL;
}

static int want_holders(struct proc_look *look, struct proc_task *t)
{
	struct proc_set *set;

	t->process->wanted |= t->refused;
	if (t->holder) {
		t->holder->process->wanted = true;
		t->holder->boosted |= t->inherits;
	}
	if (t->key && (t->facts.cause == SCHED_CAUSE_PIPE || t->facts.cause == SCHED_CAUSE_FLOCK)) {
		int err = need_files(look);

		if (err)
			return err;
	}

	set = find_set(look, t->key) ?: find_set(look, t->other_key);

	/* A program that has a pipe to itself writes to it when a signal comes. */
	if (!set || (t->facts.on == SCHED_ON_EMPTY_PIPE && set->nr_processes == 1 &&
		     set->members->process == t->process))
		return 0;

	for (struct proc_member *m = set->members; m && !set->wanted; m = m->next_in_set)
		m->process->wanted = true;
	set->wanted = true;
	t->holders = set;
	return 0;
}

static bool any_is_due(const struct proc_look *look)
{
	proc_look__for_each_task(look, t) {
		if (is_due(t))
			return true;
	}
	return false;
}

int proc_look__take(struct proc_look *look, const struct sched_selection *sel)
{
	struct pass pass = { look, sel };
	struct proc_jobs jobs = { .run = read_status, .late = task_is_late, .arg = &pass };
	int err = list_processes(look);

	jobs.nr = look->nr_tasks;
	err = err ?: proc_worker__run(look->worker, &jobs) ?: index_tasks(look, sel);

	for (jobs.run = examine; !err && any_is_due(look);) {
		err = proc_worker__run(look->worker, &jobs);
		proc_look__for_each_task(look, t) {
			if (!err && t->examined && !t->holders)
				err = want_holders(look, t);
		}
	}

	jobs.run = find_refused;
	jobs.late = NULL;
	return err ?: proc_worker__run(look->worker, &jobs);
}

void proc_look__exit(struct proc_look *look)
{
	stack_table__exit(&look->by_tid);
	stack_table__exit(&look->by_inner_tid);
	stack_table__exit(&look->sets);
}
