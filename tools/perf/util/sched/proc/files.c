// SPDX-License-Identifier: GPL-2.0
/* The file that a thread waits on, and which processes have a pipe's end or a file lock. */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/string.h>
#include "look.h"

/* A line of /proc/locks, or one of a descriptor's. */
struct file_lock {
	bool waiter;
	int pid;
	unsigned long long ino;
	char type[8];
	char file[48];		/* "fe:00:1234" */
	char key[160];
};

/* A waiter, and the lock that it is queued behind. */
struct blocked {
	struct file_lock waiter, blocker;
	struct blocked *next;	/* with the same pid */
};

/* The descriptor that @t's system call works on, or -1. */
static int fd_of(const struct proc_task *t)
{
	switch (t->syscall) {
	case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv:
	case SYS_write: case SYS_writev: case SYS_pwrite64: case SYS_pwritev:
	case SYS_fsync: case SYS_fdatasync: case SYS_ftruncate: case SYS_fallocate:
	case SYS_flock: case SYS_fcntl: case SYS_vmsplice: case SYS_sendfile:
	case SYS_recvfrom: case SYS_recvmsg: case SYS_sendto: case SYS_sendmsg: case SYS_connect:
		return t->args[0];
	case SYS_splice:
		return t->args[t->facts.on == SCHED_ON_FULL_PIPE ? 2 : 0];
	default:
		return -1;
	}
}

/* Asks no server, which may be the very thing that hangs. */
static bool stat_file(int dir, const char *name, struct statx *st)
{
	return !statx(dir, name, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, st);
}

/* Names the file of @t's system call. Returns whether it has set @st, which may be NULL. */
static bool name_file(const struct proc_look *look, struct proc_task *t, struct statx *st)
{
	int fd = fd_of(t), dir = fd < 0 ? -1 : proc_task__open(t, "fd");
	char name[16], path[PATH_MAX];
	ssize_t len;
	bool known;

	if (dir < 0)
		return false;
	snprintf(name, sizeof(name), "%d", fd);
	len = readlinkat(dir, name, path, sizeof(path));
	if (len > 0)
		t->facts.object = proc_worker__printf(look->worker, "%.*s", (int)len, path);
	known = st && stat_file(dir, name, st);
	close(dir);
	return known;
}

/* The path that @t gave to a system call, relative to a directory. */
static void name_path(const struct proc_look *look, struct proc_task *t)
{
	char path[PATH_MAX] = "", base[PATH_MAX], link[32] = "cwd";
	int dir = proc_task__open(t, ""), mem = t->process->late ? -1 : proc_task__open(t, "mem");
	ssize_t len;

	if ((int)t->args[0] != AT_FDCWD)
		snprintf(link, sizeof(link), "fd/%d", (int)t->args[0]);
	if (pread(mem, path, sizeof(path) - 1, t->args[1]) > 0) {
		len = *path == '/' ? 0 : readlinkat(dir, link, base, sizeof(base));
		if (len >= 0)
			t->facts.object = proc_worker__printf(look->worker, "%.*s%s%s", (int)len,
							      base, len > 1 ? "/" : "", path);
	}
	close(mem);
	close(dir);
}

void proc_task__examine_file(const struct proc_look *look, struct proc_task *t)
{
	switch (t->syscall) {
	case SYS_openat: case SYS_mkdirat: case SYS_unlinkat: case SYS_renameat2:
	case SYS_fchmodat: case SYS_fchownat: case SYS_statx:
		name_path(look, t);
		break;
	default:
		name_file(look, t, NULL);
	}
}

static const char *pipe_key(const struct proc_look *look, const struct statx *st, char end)
{
	return proc_worker__printf(look->worker, KEY_PIPE, end, st->stx_dev_major,
				   st->stx_dev_minor, (u64)st->stx_ino);
}

void proc_task__examine_pipe(const struct proc_look *look, struct proc_task *t)
{
	const char *func = t->facts.func ?: "";
	bool full = strstr(func, "writ") || strstr(func, "space") || strstr(func, "opipe");
	struct statx st;

	if (!full && !strstr(func, "read") && !strstr(func, "ipipe")) {
		proc_task__examine_file(look, t);
		return;
	}

	t->facts.on = full ? SCHED_ON_FULL_PIPE : SCHED_ON_EMPTY_PIPE;
	if (name_file(look, t, &st) && S_ISFIFO(st.stx_mode))
		t->key = pipe_key(look, &st, full ? 'r' : 'w');
	else
		t->key = proc_worker__printf(look->worker, "pipe of %d", t->facts.tid);

	/* A FIFO is there for writers to come and go. */
	t->timed = !full && !strstarts(t->facts.object ?: "", "pipe:");
}

/* Such as "7: -> FLOCK  ADVISORY  WRITE 123 fe:00:1234 0 EOF". */
static bool parse_lock(const char *line, struct file_lock *lock)
{
	const char *at = line + strcspn(line, " ");

	at += strspn(at, " ");
	lock->waiter = strstarts(at, "->");
	at += strspn(at, "-> ");
	snprintf(lock->key, sizeof(lock->key), "%.*s", (int)strcspn(at, "\n"), at);
	return sscanf(at, "%7s %*s %*s %d %47s", lock->type, &lock->pid, lock->file) == 3 &&
	       sscanf(lock->file, "%*x:%*x:%llu", &lock->ino) == 1;
}

/* The waiters of a process, or for -1 those of open file descriptions. Read once a worker. */
static const struct blocked *blocked_of(int pid)
{
	static struct stack_table by_pid;
	static bool loaded;
	struct file_lock lock, blocker = {};
	char line[PATH_MAX];
	FILE *locks;

	snprintf(line, sizeof(line), "%s/locks", procfs__mountpoint());
	locks = loaded ? NULL : fopen(line, "r");
	loaded = true;

	while (locks && fgets(line, sizeof(line), locks)) {
		struct stack_entry *entry;
		struct blocked *blocked;

		if (!parse_lock(line, &lock))
			continue;
		if (!lock.waiter) {
			blocker = lock;
			continue;
		}

		entry = stack_table__findnew(&by_pid, &lock.pid, sizeof(lock.pid));
		blocked = entry ? malloc(sizeof(*blocked)) : NULL;
		if (blocked) {
			*blocked = (struct blocked){ lock, blocker, entry->ptr };
			entry->ptr = blocked;
		}
	}
	if (locks)
		fclose(locks);

	return stack_table__lookup(&by_pid, &pid, sizeof(pid));
}

/* The list has only processes, so a thread's blocker is known if all that fit have the same. */
static const struct file_lock *blocker_of(const struct proc_task *t, const struct statx *st)
{
	bool ofd = t->syscall == SYS_fcntl && t->args[1] == F_OFD_SETLKW;
	const struct file_lock *found = NULL;

	for (const struct blocked *b = blocked_of(ofd ? -1 : t->facts.pid); b; b = b->next) {
		if (st && (b->waiter.ino != st->stx_ino ||
			   !strcmp(b->waiter.type, "FLOCK") != (t->syscall == SYS_flock)))
			continue;
		if (found && strcmp(found->key, b->blocker.key))
			return NULL;
		found = &b->blocker;
	}
	return found;
}

/* Also for a process that may not be examined, which /proc/locks shows all the same. */
void proc_task__examine_file_lock(const struct proc_look *look, struct proc_task *t)
{
	struct statx st;
	const struct file_lock *lock = blocker_of(t, name_file(look, t, &st) ? &st : NULL);

	if (!lock && t->facts.cause != SCHED_CAUSE_FLOCK)
		return;

	t->facts.cause = SCHED_CAUSE_FLOCK;
	t->facts.on = SCHED_ON_FILE_LOCK;
	if (!lock) {
		t->key = proc_worker__printf(look->worker, "lock of %d", t->facts.tid);
		return;
	}

	/* Whoever took a lock may have left it to others, so those who have it go first. */
	t->key = proc_worker__printf(look->worker, "%s", lock->key);
	t->other_key = proc_worker__printf(look->worker, KEY_PROCESS, lock->pid);
	t->timed = !strcmp(lock->type, "LEASE") || !strcmp(lock->type, "DELEG");
	if (!t->facts.object)
		t->facts.object = proc_worker__printf(look->worker, "inode %s", lock->file);
}

void proc_process__join(const struct proc_look *look, struct proc_process *process, const char *key)
{
	struct proc_member *member = key ? proc_worker__alloc(look->worker, sizeof(*member)) : NULL;

	if (member) {
		member->key = key;
		member->process = process;
		member->next_of_process = process->memberships;
		WRITE_ONCE(process->memberships, member);
	}
}

static void read_fdinfo(const struct proc_look *look, const struct proc_task *t, const char *fd,
			const struct statx *st)
{
	struct file_lock lock;
	unsigned int flags;
	char line[PATH_MAX];
	FILE *info;

	snprintf(line, sizeof(line), "fdinfo/%s", fd);
	info = proc_task__fopen(t, line);
	if (!info)
		return;

	while (fgets(line, sizeof(line), info)) {
		if (strstarts(line, "lock:") && parse_lock(line, &lock))
			proc_process__join(look, t->process,
					   proc_worker__printf(look->worker, "%s", lock.key));
		if (!S_ISFIFO(st->stx_mode) || sscanf(line, "flags: %o", &flags) != 1 ||
		    flags & O_PATH)
			continue;
		if ((flags & O_ACCMODE) != O_WRONLY)
			proc_process__join(look, t->process, pipe_key(look, st, 'r'));
		if ((flags & O_ACCMODE) != O_RDONLY)
			proc_process__join(look, t->process, pipe_key(look, st, 'w'));
	}
	fclose(info);
}

void proc_process__list_files(const struct proc_look *look, struct proc_process *process)
{
	const struct proc_task *t = process->tasks;
	struct dirent *entry;
	struct statx st;
	DIR *dir;

	/* A leader that has exited shows none. */
	while (t < process->tasks + process->nr_tasks - 1 && !proc_task__is_alive(t))
		t++;
	dir = t->kthread || !proc_task__is_alive(t) ? NULL : fdopendir(proc_task__open(t, "fd"));
	if (!dir)
		return;

	while ((entry = readdir(dir))) {
		if (*entry->d_name != '.' && stat_file(dirfd(dir), entry->d_name, &st) &&
		    (S_ISFIFO(st.stx_mode) || S_ISREG(st.stx_mode) || S_ISDIR(st.stx_mode)))
			read_fdinfo(look, t, entry->d_name, &st);
	}
	closedir(dir);
}
