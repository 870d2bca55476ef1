// SPDX-License-Identifier: GPL-2.0
/* perf sched record --waits: record just what 'perf sched waits' needs. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/perf-hooks.h"
#include "util/record.h"
#include "util/trace-event.h"
#include "builtin.h"
#include "builtin-sched.h"

/*
 * A cause shows within 10 frames, but it takes 25 to tell a loopback sender from
 * an interrupt. The limit counts user frames too, so -g lifts it for switches.
 */
#define DEPTH		"/max-stack=32/"

#define MAX_OWN_ARGS	20

struct statedump {
	int fd;
	bool started;
	pthread_t thread;
};

static void *statedump__write(void *arg)
{
	struct statedump *dump = arg;

	prctl(PR_SET_NAME, "perf-statedump");
	if (write(dump->fd, "1", 1) < 0)
		pr_warning("The state dump failed, so threads that never run will be missing: %m\n");
	return NULL;
}

/* A dump can outgrow the buffers, so leave this thread free to drain them. */
static void statedump__start(void *arg)
{
	struct statedump *dump = arg;
	sigset_t all, old;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	dump->started = !pthread_create(&dump->thread, NULL, statedump__write, dump);
	pthread_sigmask(SIG_SETMASK, &old, NULL);

	if (!dump->started)
		pr_warning("Cannot start the state dump, so threads that never run will be missing.\n");
}

static int statedump__open(void)
{
	char *path = get_tracing_file("task_statedump");
	int fd = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;

	if (fd < 0)
		pr_debug("No state dump: %m\n");
	put_tracing_file(path);
	return fd;
}

static int record_waits(int argc, const char **argv, bool user_frames)
{
	const char **args = calloc(MAX_OWN_ARGS + argc, sizeof(*args));
	struct statedump dump = { .fd = -1 };
	int nr = 0, ret;

	if (!args)
		return -ENOMEM;

	args[nr++] = "record";
	args[nr++] = "--all-cpus";
	args[nr++] = "--mmap-pages=1024";
	args[nr++] = "--count=1";
	args[nr++] = "-e";
	args[nr++] = user_frames ? "sched:sched_switch" : "sched:sched_switch" DEPTH;
	args[nr++] = "-e";
	args[nr++] = IS_ERR(trace_event__tp_format("sched", "sched_waking")) ?
		     "sched:sched_wakeup" DEPTH : "sched:sched_waking" DEPTH;
	args[nr++] = "-e";
	args[nr++] = "sched:sched_wakeup_new/call-graph=no/";

	if (!user_frames) {
		args[nr++] = "--kernel-callchains";
		args[nr++] = "--synth=task";
	}

	dump.fd = statedump__open();
	if (dump.fd >= 0) {
		args[nr++] = "-e";
		args[nr++] = "task:task_statedump/call-graph=no/";
		perf_hooks__set_hook("record_start", statedump__start, &dump);
	}

	memcpy(args + nr, argv + 1, (argc - 1) * sizeof(*args));
	ret = cmd_record(nr + argc - 1, args);

	if (dump.started)
		pthread_join(dump.thread, NULL);
	if (dump.fd >= 0)
		close(dump.fd);
	free(args);
	return ret;
}

static int note_option(const struct option *opt, const char *arg __maybe_unused, int unset)
{
	if (opt->short_name == 'g' || (opt->long_name && !strcmp(opt->long_name, "call-graph")))
		*(bool *)opt->value = !unset;
	return 0;
}

/*
 * Only perf record's own options can tell which words are options, which are
 * their values, and where the command begins. Parse with a copy of them that
 * does nothing.
 */
static int find_options(int argc, const char **argv, bool *waits, bool *user_frames)
{
	const char * const usage[] = {
		"perf sched record [--waits] [<options>] [--] [<command>]",
		NULL
	};
	const char **args = memdup(argv, (argc + 1) * sizeof(*argv));
	struct option *options;
	size_t nr = 0;

	while (record_options[nr].type != OPTION_END)
		nr++;
	options = calloc(nr + 2, sizeof(*options));

	if (args && options) {
		for (size_t i = 0; i < nr; i++) {
			options[i] = record_options[i];
			if (options[i].type < OPTION_STRING)
				options[i].flags |= PARSE_OPT_NOARG;
			options[i].type = OPTION_CALLBACK;
			options[i].callback = note_option;
			options[i].value = user_frames;
			options[i].set = NULL;
		}
		options[nr] = (struct option)OPT_BOOLEAN(0, "waits", waits,
							 "record for 'perf sched waits'");
		parse_options(argc, args, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);
	}

	free(args);
	free(options);
	return args && options ? 0 : -ENOMEM;
}

/* Without --waits, this is @plain. */
int cmd_sched_record(int argc, const char **argv, int (*plain)(int argc, const char **argv))
{
	bool waits = false, user_frames = false;
	int at = 1;

	while (at < argc && strcmp(argv[at], "--waits"))
		at++;
	if (at < argc && find_options(argc, argv, &waits, &user_frames))
		return -ENOMEM;
	if (!waits)
		return plain(argc, argv);

	memmove(argv + at, argv + at + 1, (argc - at) * sizeof(*argv));
	return record_waits(argc - 1, argv, user_frames);
}
