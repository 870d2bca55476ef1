// SPDX-License-Identifier: GPL-2.0
/* Tasks that leave the CPU in known states, each named after what it does. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "../tests.h"

#define NAP_US 200000

static void nap(void)
{
	usleep(NAP_US);
}

/* The parent of vfork() is in state D, but does not wait for I/O. */
static void wait_in_vfork(void)
{
	if (!vfork()) {
		prctl(PR_SET_NAME, "ts-vforked");
		nap();
		_exit(0);
	}
	wait(NULL);
}

static void stop(void)
{
	raise(SIGSTOP);
}

static void stop_traced(void)
{
	ptrace(PTRACE_TRACEME, 0, NULL, NULL);
	raise(SIGSTOP);
}

static void *thread_fn(void *arg __maybe_unused)
{
	prctl(PR_SET_NAME, "ts-thread");
	return NULL;
}

static void run_thread(void)
{
	pthread_t thread;

	if (!pthread_create(&thread, NULL, thread_fn, NULL))
		pthread_join(thread, NULL);
}

/* Two of these share a CPU, and are preempted in the kernel. */
static void read_zeroes(void)
{
	static char buf[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	signal(SIGALRM, _exit);
	ualarm(2 * NAP_US, 0);
	while (read(fd, buf, sizeof(buf)) > 0)
		continue;
}

static int taskstates(int argc __maybe_unused, const char **argv __maybe_unused)
{
	static const struct {
		const char *name;
		void (*fn)(void);
	} tasks[] = {
		{ "ts-sleep", nap },
		{ "ts] D ==> x", nap },
		{ "ts-vfork", wait_in_vfork },
		{ "ts-stop", stop },
		{ "ts-traced", stop_traced },
		{ "ts-leader", run_thread },
		{ "ts-busy", read_zeroes },
		{ "ts-busy", read_zeroes },
	};
	cpu_set_t cpus;
	int status;
	pid_t pid;

	/* On one CPU, a child has left it by the time that its parent acts. */
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		return 1;

	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++) {
		pid = fork();
		if (pid < 0)
			return 1;
		if (!pid) {
			prctl(PR_SET_NAME, tasks[i].name);
			tasks[i].fn();
			_exit(0);
		}
	}

	nap();
	while ((pid = waitpid(-1, &status, WUNTRACED)) > 0) {
		if (WIFSTOPPED(status)) {
			nap();
			kill(pid, SIGKILL);
		}
	}
	return 0;
}

DEFINE_WORKLOAD(taskstates);
