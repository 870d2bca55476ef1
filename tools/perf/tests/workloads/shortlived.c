// SPDX-License-Identifier: GPL-2.0
/*
 * Threads that come and go.  Each prints its name, tid and pid.  With
 * "recycle", two processes follow that have the same pid, which takes root.
 * With "exec", a last thread execs, and so takes over the id of the first.
 */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/compiler.h>
#include "../tests.h"

#define NR_THREADS 20

static long times_blocked(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

static void *live(void *name)
{
	long before;

	prctl(PR_SET_NAME, name);
	dprintf(STDOUT_FILENO, "%s %ld %d\n", (char *)name, syscall(SYS_gettid), getpid());

	/* On a slow machine, a sleep can be over before the thread blocks. */
	before = times_blocked();
	while (times_blocked() == before)
		usleep(1000);
	return NULL;
}

/* Run a process that does nothing unless it has the pid @want, or @want is 0. */
static pid_t run_process(char *name, pid_t want)
{
	pid_t pid = fork();

	if (!pid) {
		if (!want || getpid() == want)
			live(name);
		_exit(0);
	}
	waitpid(pid, NULL, 0);
	/* Let it make its last switch. */
	for (int i = 0; i < 10; i++)
		usleep(5000);
	return pid;
}

static int recycle(void)
{
	char first[] = "life-first", second[] = "life-second";
	pid_t pid = run_process(first, 0);

	for (int tries = 0; tries < 100; tries++) {
		FILE *last = fopen("/proc/sys/kernel/ns_last_pid", "w");

		if (!last)
			break;
		fprintf(last, "%d", pid - 1);
		fclose(last);
		if (run_process(second, pid) == pid)
			return 0;
	}
	return 1;
}

static void *exec_true(void *arg __maybe_unused)
{
	execlp("true", "true", NULL);
	_exit(1);
}

static int exec_in_thread(void)
{
	pthread_t thread;

	if (!pthread_create(&thread, NULL, exec_true, NULL))
		pthread_join(thread, NULL);
	return 1;
}

static int shortlived(int argc, const char **argv)
{
	for (int i = 0; i < NR_THREADS; i++) {
		pthread_t thread;
		char name[16];

		snprintf(name, sizeof(name), "life-%d", i);
		if (pthread_create(&thread, NULL, live, name))
			return 1;
		pthread_join(thread, NULL);
	}

	if (argc > 0 && !strcmp(argv[0], "exec"))
		return exec_in_thread();

	return argc > 0 && !strcmp(argv[0], "recycle") ? recycle() : 0;
}

DEFINE_WORKLOAD(shortlived);
