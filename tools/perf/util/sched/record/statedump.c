// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <linux/compiler.h>
#include "util/debug.h"
#include "statedump.h"

static int trigger = -1;
static bool started;
static pthread_t writer;

static void *write_trigger(void *arg __maybe_unused)
{
	prctl(PR_SET_NAME, "perf-statedump");
	if (write(trigger, "1", 1) < 0)
		pr_warning("The state dump failed, so threads that never run will be missing: %m\n");
	return NULL;
}

/* A dump can outgrow the buffers, so leave this thread free to drain them. */
void sched_statedump__start(void)
{
	sigset_t all, old;

	if (trigger < 0)
		return;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	started = !pthread_create(&writer, NULL, write_trigger, NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);

	if (!started)
		pr_warning("Cannot start the state dump, so threads that never run will be missing.\n");
}

bool sched_statedump__arm(void)
{
	char *path = get_tracing_file("task_statedump");

	trigger = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;
	if (trigger < 0)
		pr_debug("No state dump: %m\n");
	put_tracing_file(path);
	return trigger >= 0;
}

void sched_statedump__finish(void)
{
	if (started)
		pthread_join(writer, NULL);
	if (trigger >= 0)
		close(trigger);
}
