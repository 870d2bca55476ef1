// SPDX-License-Identifier: GPL-2.0
/*
 * Tasks that leave the CPU in each state that a program can bring about.
 * Prints "LETTER PID" for each, with the letters of procfs and p for preempted.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static void expect_state(char letter)
{
	dprintf(STDOUT_FILENO, "%c %ld\n", letter, syscall(SYS_gettid));
}

static long times_blocked(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw;
}

static void do_sleep(void)
{
	long before;

	expect_state('S');

	/* On a slow machine, a sleep can be over before the task blocks. */
	before = times_blocked();
	while (times_blocked() == before)
		usleep(10000);
}

static void do_vfork(void)
{
	expect_state('D');
	if (!vfork()) {
		usleep(10000);
		_exit(0);
	}
	wait(NULL);
}

static void do_stop(void)
{
	expect_state('T');
	raise(SIGSTOP);
}

static void do_trap(void)
{
	expect_state('t');
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		err(1, "ptrace");
	raise(SIGSTOP);
}

static void *exit_thread(void *unused)
{
	expect_state('X');
	return NULL;
}

static void do_exit_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, exit_thread, NULL) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
}

static void do_exit(void)
{
	expect_state('Z');
}

/* Call @fn until a busy rival on the same CPU has been given the CPU a few times. */
static void beside_rival(void (*fn)(void))
{
	struct rusage usage;
	pid_t rival = fork();

	if (rival < 0)
		err(1, "fork");
	while (!rival)
		sched_yield();

	do {
		fn();
		getrusage(RUSAGE_SELF, &usage);
	} while (usage.ru_nivcsw < 20);

	kill(rival, SIGKILL);
	wait(NULL);
}

static void yield(void)
{
	sched_yield();
}

static void do_yield(void)
{
	expect_state('R');
	beside_rival(yield);
}

/* This stays in the kernel, where any preemption model gives the CPU up. */
static void read_zeroes(void)
{
	static char buffer[16 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	if (read(fd, buffer, sizeof(buffer)) < 0)
		err(1, "/dev/zero");
	close(fd);
}

static void do_preempt(void)
{
	expect_state('p');
	beside_rival(read_zeroes);
}

static void run_child(void (*fn)(void))
{
	siginfo_t info;
	pid_t pid = fork();

	if (!pid) {
		fn();
		_exit(0);
	}

	/* Let it leave the CPU in its state before killing or reaping it. */
	if (pid < 0 || waitid(P_PID, pid, &info, WEXITED | WSTOPPED | WNOWAIT))
		err(1, "cannot run a child");
	if (info.si_code == CLD_EXITED && info.si_status)
		exit(1);
	usleep(50000);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

int main(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");

	run_child(do_sleep);
	run_child(do_vfork);
	run_child(do_stop);
	run_child(do_trap);
	run_child(do_exit_thread);
	run_child(do_exit);
	run_child(do_yield);
	run_child(do_preempt);
	return 0;
}
