// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "worker.h"

/* Only what is used takes memory: about 300 bytes a thread. */
#define SHARED_SIZE	(256UL << 20)

/* How many ticks a child may stay blocked. That shrinks, lest many stuck processes add up. */
#define TICK_MS		5
#define FIRST_PATIENCE	40
#define LEAST_PATIENCE	2

/* For one job, if the child does run. */
#define MAX_TICKS	(10000 / TICK_MS)

/* At the start of the shared memory. Only one side runs at a time. */
struct proc_worker {
	size_t used;
	size_t job;
	int patience;
	bool full;
};

struct proc_worker *proc_worker__new(void)
{
	struct proc_worker *worker = mmap(NULL, SHARED_SIZE, PROT_READ | PROT_WRITE,
					  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (worker == MAP_FAILED)
		return NULL;
	worker->used = sizeof(*worker);
	worker->patience = FIRST_PATIENCE;
	return worker;
}

void proc_worker__delete(struct proc_worker *worker)
{
	if (worker)
		munmap(worker, SHARED_SIZE);
}

void *proc_worker__alloc(struct proc_worker *worker, size_t size)
{
	size_t at = PERF_ALIGN(worker->used, sizeof(long long));

	if (size > SHARED_SIZE - at) {
		worker->full = true;
		return NULL;
	}
	worker->used = at + size;
	return (char *)worker + at;
}

const char *proc_worker__printf(struct proc_worker *worker, const char *fmt, ...)
{
	char text[PATH_MAX + 64], *copy;
	va_list args;
	int len;

	va_start(args, fmt);
	len = vscnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	copy = proc_worker__alloc(worker, len + 1);
	return copy ? memcpy(copy, text, len) : NULL;
}

/* A child that cannot be killed must not keep a pipe or a lock of its parent's open. */
static void close_all_but(int keep)
{
	DIR *dir = opendir("/proc/self/fd");
	int null = open("/dev/null", O_RDWR);
	struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		int fd = atoi(entry->d_name);

		if (fd > STDERR_FILENO && fd != keep && fd != null && fd != dirfd(dir))
			close(fd);
	}
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		if (fd != keep)
			dup2(null, fd);
	}
	if (dir)
		closedir(dir);
}

static void __noreturn work(struct proc_worker *worker, const struct proc_jobs *jobs, int alive)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close_all_but(alive);

	for (size_t i = worker->job; i < jobs->nr; i++) {
		jobs->run(jobs->arg, i);
		WRITE_ONCE(worker->job, i + 1);
	}
	_exit(0);
}

/* One that only waits for a CPU is not blocked. */
static bool is_runnable(pid_t child)
{
	char text[1024];
	ssize_t len;
	int fd;

	snprintf(text, sizeof(text), "/proc/%d/status", child);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	len = read(fd, text, sizeof(text));
	close(fd);
	return len > 0 && memmem(text, len, "\nState:\tR", strlen("\nState:\tR"));
}

static bool has_run(pid_t child, struct timespec *last)
{
	struct timespec old = *last;
	clockid_t clock;

	return !clock_getcpuclockid(child, &clock) && !clock_gettime(clock, last) &&
	       (last->tv_sec != old.tv_sec || last->tv_nsec != old.tv_nsec);
}

static bool has_ended(int alive)
{
	struct pollfd end = { .fd = alive };

	return poll(&end, 1, TICK_MS) > 0;
}

/* Returns whether it has ended. */
static bool watch(struct proc_worker *worker, pid_t child, int alive)
{
	struct timespec cpu_time = {};
	int blocked = 0, ticks = 0;
	size_t job = 0;

	while (!has_ended(alive)) {
		size_t now = READ_ONCE(worker->job);

		ticks = now == job ? ticks + 1 : 0;
		job = now;
		blocked = has_run(child, &cpu_time) || is_runnable(child) ? 0 : blocked + 1;
		if (blocked < worker->patience && ticks < MAX_TICKS)
			continue;

		worker->patience = max(worker->patience * 2 / 3, LEAST_PATIENCE);
		kill(child, SIGKILL);
		return has_ended(alive);
	}
	return true;
}

int proc_worker__run(struct proc_worker *worker, const struct proc_jobs *jobs)
{
	for (worker->job = 0; worker->job < jobs->nr; worker->job++) {
		int alive[2], err;
		pid_t child;

		if (pipe2(alive, O_CLOEXEC))
			return -errno;
		child = fork();
		if (!child)
			work(worker, jobs, alive[1]);
		err = child < 0 ? -errno : 0;

		close(alive[1]);
		if (!err)
			waitpid(child, NULL, watch(worker, child, alive[0]) ? 0 : WNOHANG);
		close(alive[0]);
		if (err)
			return err;

		if (worker->job < jobs->nr && jobs->late)
			jobs->late(jobs->arg, worker->job);
	}
	return worker->full ? -ENOMEM : 0;
}
