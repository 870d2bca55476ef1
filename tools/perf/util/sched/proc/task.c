// SPDX-License-Identifier: GPL-2.0
/* What one thread's files in /proc say of its wait. It may vanish between any two. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/string.h>
#include "util/sched/model/cause.h"
#include "util/string2.h"
#include "look.h"

#define MAX_FRAMES	64
#define KTHREADD	2

/* They call sb_start_write() or its like. Others wait on such a semaphore for other things. */
static const char * const fs_writers[] = {
	"*mnt_want_write*", "*sb_start_*", "vfs_write*", "vfs_iter_write", "do_iter_write",
	"vfs_fallocate", "vfs_copy_file_range", "vfs_clone_file_range", "do_*ftruncate",
	"do_splice*", "direct_splice_actor", "do_sendfile", "aio_write", "io_write",
	"*_page_mkwrite", "*xfs_*_fault", "xfs_trans_alloc", "ext4_evict_inode",
};

int proc_task__open(const struct proc_task *t, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/task/%d/%s", procfs__mountpoint(), t->facts.pid,
		 t->facts.tid, name);
	return open(path, O_RDONLY);
}

FILE *proc_task__fopen(const struct proc_task *t, const char *name)
{
	int fd = proc_task__open(t, name);

	return fd < 0 ? NULL : fdopen(fd, "r");
}

/* Returns the text, which lasts until the next call. On failure it is empty, and errno is set. */
static char *read_text(const struct proc_task *t, const char *name)
{
	/* A status lists all of the thread's groups. */
	static char text[1 << 20];
	int fd = proc_task__open(t, name), err;
	ssize_t len = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	err = len < 0 ? errno : 0;
	text[len < 0 ? 0 : len] = '\0';
	if (fd >= 0)
		close(fd);
	errno = err;
	return text;
}

bool proc_task__peek(const struct proc_task *t, u64 address, void *buf, size_t size)
{
	int fd = t->process->late ? -1 : proc_task__open(t, "mem");
	bool whole = fd >= 0 && pread(fd, buf, size, address) == (ssize_t)size;

	if (fd >= 0)
		close(fd);
	return whole;
}

/* The last number in the line that begins with @key, or 0. */
static u64 number_of(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	if (!line)
		return 0;
	line = memrchr(line, '\t', strchrnul(line + 1, '\n') - line);
	return line ? strtoull(line, NULL, 10) : 0;
}

static const char *take_name(const struct proc_look *look, char *status)
{
	char *name = status + strlen("Name:\t"), *to = name;

	for (const char *from = name; *from && *from != '\n'; from++) {
		if (from[0] == '\\' && (from[1] == 'n' || from[1] == '\\'))
			*to++ = *++from == 'n' ? '\n' : '\\';
		else
			*to++ = *from;
	}
	return proc_worker__printf(look->worker, "%.*s", (int)(to - name), name) ?: "";
}

static int read_cpu(const struct proc_task *t)
{
	const char *at = strrchr(read_text(t, "stat"), ')');

	/* The name is the second field, and the CPU the 39th. */
	for (int field = 2; at && field < 39; field++)
		at = strchr(at + 1, ' ');
	return at && atoi(at) >= 0 && atoi(at) < 16384 ? atoi(at) : -1;
}

void proc_task__read_status(const struct proc_look *look, struct proc_task *t, bool cpu)
{
	char *status = read_text(t, "status");
	const char *state = strstr(status, "\nState:\t");

	if (!state || !strstarts(status, "Name:\t"))
		return;

	t->facts.state = state[strlen("\nState:\t")];
	t->ppid = number_of(status, "\nPPid:");
	t->tracer = number_of(status, "\nTracerPid:");
	t->inner_tid = number_of(status, "\nNSpid:") ?: (u64)t->facts.tid;
	t->switches = number_of(status, "\nvoluntary_ctxt_switches:") +
		      number_of(status, "\nnonvoluntary_ctxt_switches:");
	t->kthread = (t->ppid == KTHREADD || t->facts.pid == KTHREADD) &&
		     !strstr(status, "\nVmSize:");
	t->facts.comm = take_name(look, status);
	if (cpu)
		t->facts.cpu = read_cpu(t);
}

/* Lines are like "[<0>] pipe_write+0x4b/0x6a0 [module]". Only root gets any. */
static size_t read_stack(const struct proc_task *t, const char **funcs)
{
	char *text = read_text(t, "stack"), *line;
	size_t nr = 0;

	while (nr < MAX_FRAMES && (line = strsep(&text, "\n")) && (line = strchr(line, ' '))) {
		line[1 + strcspn(line + 1, "+ ")] = '\0';
		funcs[nr++] = line + 1;
	}
	return nr;
}

static bool writes_to_frozen_fs(const char **funcs, size_t nr)
{
	size_t at = 1;

	if (strcmp(funcs[0], "percpu_rwsem_wait"))
		return false;
	while (at < nr && strstr(funcs[at], "percpu_down_read"))
		at++;
	for (size_t i = 0; at < nr && i < ARRAY_SIZE(fs_writers); i++) {
		if (strglobmatch(funcs[at], fs_writers[i]))
			return true;
	}
	return false;
}

static void read_cause(const struct proc_look *look, struct proc_task *t)
{
	struct sched_hang_thread *facts = &t->facts;
	const char *funcs[MAX_FRAMES];
	size_t nr = read_stack(t, funcs);
	struct sched_clue clue;

	if (!nr) {
		funcs[0] = read_text(t, "wchan");
		nr = *funcs[0] && strcmp(funcs[0], "0");
	}

	/* Neither shows the locking functions, so in state D the frames left can mislead. */
	clue = sched_clue__of_sleep(funcs, nr);
	if (facts->state == 'D' && clue.cause && !sched_clue__of_wchan(clue.func, 'D').cause)
		clue = (struct sched_clue){ .func = funcs[0] };

	facts->cause = sched_cause__of_switch(facts->state, /*iowait=*/false, t->kthread, &clue);

	/* Such as __ia32_sys_pause, which shares its address with the call's other entries. */
	if (clue.func && clue.syscall && strstr(clue.func, "_sys_") && strstarts(clue.func, "__"))
		clue.func = clue.syscall;
	if (clue.func)
		facts->func = proc_worker__printf(look->worker, "%.*s",
						  (int)strcspn(clue.func, "."), clue.func);
	if (nr && writes_to_frozen_fs(funcs, nr))
		facts->on = SCHED_ON_FROZEN_FS;
}

static void read_syscall(struct proc_task *t)
{
	const char *text = read_text(t, "syscall");
	u64 *a = t->args;
	long nr;

	t->facts.denied = errno == EACCES || errno == EPERM;
	if (sscanf(text, "%ld %" SCNx64 " %" SCNx64 " %" SCNx64 " %" SCNx64 " %" SCNx64 " %" SCNx64
		   " %" SCNx64, &nr, &a[0], &a[1], &a[2], &a[3], &a[4], &a[5], &t->sp) == 8)
		t->syscall = nr;
}

static void examine_child(const struct proc_look *look, struct proc_task *t)
{
	const struct proc_task *child;
	int id = 0;

	if (t->syscall == SYS_wait4)
		id = t->args[0];
	else if (t->syscall == SYS_waitid && t->args[0] == P_PID)
		id = t->args[1];

	t->facts.on = SCHED_ON_CHILD;
	t->key = proc_worker__printf(look->worker, KEY_CHILDREN, t->facts.pid);
	for (child = proc_look__namesakes(look, id); child; child = child->namesake) {
		if (child->ppid == t->facts.pid)
			t->key = proc_worker__printf(look->worker, KEY_PROCESS, child->facts.pid);
	}
}

static void examine_stop(const struct proc_look *look, struct proc_task *t)
{
	char *cgroup;

	if (t->facts.state == 'T') {
		t->facts.on = SCHED_ON_SIGCONT;
	} else if (t->facts.state == 't') {
		t->facts.on = SCHED_ON_TRACER;
		t->holder = proc_look__task(look, t->tracer);
	} else {
		t->facts.on = SCHED_ON_FROZEN_CGROUP;
		cgroup = t->facts.state == 'S' ? strstr(read_text(t, "cgroup"), "0::/") : NULL;
		if (cgroup)
			t->facts.object = proc_worker__printf(look->worker, "%s",
							      strchr(strsep(&cgroup, "\n"), '/'));
	}
	t->key = proc_worker__printf(look->worker, "stopped %d", t->facts.tid);
}

/* A thread that has not run since the look before is still in the same call. */
static void read_sleep(const struct proc_look *look, struct proc_task *t)
{
	const struct proc_task *old = t->moved ? NULL : proc_look__task(look->before, t->facts.tid);

	if (old && old->examined) {
		t->facts.cause = old->facts.cause;
		t->facts.func = old->facts.func;
		t->facts.denied = old->facts.denied;
		if (old->facts.on == SCHED_ON_FROZEN_FS)
			t->facts.on = SCHED_ON_FROZEN_FS;
		t->syscall = old->syscall;
		t->sp = old->sp;
		memcpy(t->args, old->args, sizeof(t->args));
	} else if (t->process->late > 1) {
		t->facts.cause = sched_cause__of_switch(t->facts.state, /*iowait=*/false,
							t->kthread, &(struct sched_clue){});
	} else {
		read_cause(look, t);
		if (!t->kthread)
			read_syscall(t);
	}
}

void proc_task__examine(const struct proc_look *look, struct proc_task *t)
{
	struct sched_hang_thread *facts = &t->facts;

	t->examined = true;
	t->syscall = -1;
	if (facts->state == 'R')
		return;

	facts->late = t->process->late;
	read_sleep(look, t);

	/* The kernel's names may be hidden. */
	if (!facts->func && facts->state == 'S' && t->syscall == SYS_futex)
		facts->cause = SCHED_CAUSE_FUTEX;

	if (facts->cause == SCHED_CAUSE_FUTEX)
		proc_task__examine_futex(look, t);
	else if (facts->cause == SCHED_CAUSE_PIPE)
		proc_task__examine_pipe(look, t);
	else if (facts->cause == SCHED_CAUSE_CHILD)
		examine_child(look, t);
	else if (facts->cause == SCHED_CAUSE_STOPPED)
		examine_stop(look, t);
	else if (facts->cause == SCHED_CAUSE_SIGNAL)
		t->passive = facts->func && strstr(facts->func, "pause");
	else if (facts->cause == SCHED_CAUSE_FLOCK ||
		 (!facts->func && facts->state == 'S' && t->process->nr_tasks == 1 && !t->kthread))
		proc_task__examine_file_lock(look, t);
	else
		proc_task__examine_file(look, t);
}
