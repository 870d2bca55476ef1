// SPDX-License-Identifier: GPL-2.0
/*
 * task_statedump: an event for every thread, on demand.
 * See Documentation/trace/task-statedump.rst.
 */
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/pid_namespace.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <trace/events/task.h>

#include "trace.h"

/* What /proc/PID/wchan would show to the current task, if anything */
static void get_wchan_name(struct task_struct *task, char *name)
{
	unsigned long addr;

	/* Do not wait for a thread that hangs in exec: it may be the one to report. */
	if (!down_read_trylock(&task->signal->exec_update_lock))
		return;

	if (ptrace_may_access(task, PTRACE_MODE_READ_FSCREDS | PTRACE_MODE_NOAUDIT)) {
		addr = get_wchan(task);
		if (addr && lookup_symbol_name(addr, name))
			name[0] = '\0';
	}
	up_read(&task->signal->exec_update_lock);
}

/* Get the thread with the lowest pid above *@nr. Unlike a list, pids survive an exit. */
static struct task_struct *get_next_thread(int *nr)
{
	struct task_struct *task;
	struct pid *pid;

	guard(rcu)();

	while ((pid = find_ge_pid(*nr + 1, &init_pid_ns))) {
		*nr = pid_nr(pid);
		task = pid_task(pid, PIDTYPE_PID);
		if (task)
			return get_task_struct(task);
	}

	return NULL;
}

static void dump_thread(struct task_struct *task)
{
	char comm[TASK_COMM_LEN], wchan[KSYM_NAME_LEN] = "";
	char state = task_state_to_char(task);

	/* No name may break its line. */
	get_task_comm(comm, task);
	for (char *c = comm; *c; c++) {
		if (iscntrl(*c))
			*c = '?';
	}

	if (state != 'R')
		get_wchan_name(task, wchan);
	trace_task_statedump(task, comm, state, wchan);
}

static int dump_threads(void)
{
	struct task_struct *task;
	int nr = 0;

	while (trace_task_statedump_enabled() && (task = get_next_thread(&nr))) {
		dump_thread(task);
		put_task_struct(task);

		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	}

	return 0;
}

static ssize_t statedump_write(struct file *filp, const char __user *ubuf, size_t cnt,
			       loff_t *ppos)
{
	unsigned int val;
	int ret;

	ret = kstrtouint_from_user(ubuf, cnt, 10, &val);
	if (ret)
		return ret;
	if (val != 1)
		return -EINVAL;

	return dump_threads() ?: cnt;
}

static const struct file_operations statedump_fops = {
	.open	= tracing_open_generic,
	.write	= statedump_write,
	.llseek	= noop_llseek,
};

static __init int init_statedump(void)
{
	if (!tracing_init_dentry())
		trace_create_file("task_statedump", 0200, NULL, NULL, &statedump_fops);
	return 0;
}
fs_initcall(init_statedump);
