// SPDX-License-Identifier: GPL-2.0
/*
 * perf sched top: the table of 'perf sched waits', live.
 *
 * A child runs 'perf sched record --waits' into a pipe, which is read like any
 * other recording. Left alone, it would write only when a buffer is half full,
 * so a timer pings it through its control pipe.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/event.h"
#include "util/sched/model/read.h"
#include "util/sched/view/waits.h"
#include "util/term.h"
#include "util/util.h"
#include "builtin-sched.h"

#define PING_USEC	(100 * USEC_PER_MSEC)
#define MIN_DELAY	0.1
#define MAX_DELAY	86400

#define CLEAR_SCREEN	"\033[H\033[2J"

struct sched_top {
	struct sched_summary sum;
	struct sched_listener listener;		/* in front of the summary's */
	const char *pages;
	unsigned int iterations;
	unsigned int nr_shown;
	u64 lost;		/* up to the last table */
	pid_t self;
	bool screen;		/* the output is a terminal */
};

/* For the signal handlers. */
static atomic_int stopping, key;
static pid_t recorder;
static int control_fd;
static bool keyboard;
static struct termios terminal;

static void stop(int sig __maybe_unused)
{
	int saved = errno;

	if (!stopping)
		kill(recorder, SIGTERM);
	stopping = 1;
	errno = saved;
}

static bool has_keyboard(void)
{
	return keyboard && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static void restore_terminal(void)
{
	if (has_keyboard())
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal);
}

static void suspend(int sig __maybe_unused)
{
	int saved = errno;

	restore_terminal();
	raise(SIGSTOP);
	if (has_keyboard())
		set_term_quiet_input(&terminal);
	errno = saved;
}

static void on_timer(int sig)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	int saved = errno;
	char c;

	/* After "bg" and "fg", the terminal waits for whole lines. */
	if (has_keyboard() && poll(&input, 1, 0) > 0 && read(STDIN_FILENO, &c, 1) == 1)
		key = c;
	if (key == 'q')
		stop(sig);

	/* This fails if the recorder is busy, or has ended, which its data will show. */
	writen(control_fd, "ping\n", 5);
	errno = saved;
}

static void catch(int sig, void (*handler)(int))
{
	struct sigaction old, action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	/* Signals that are ignored, as under nohup, stay so. */
	if (sig == SIGALRM || (!sigaction(sig, NULL, &old) && old.sa_handler != SIG_IGN))
		sigaction(sig, &action, NULL);
}

static void set_timer(long usec)
{
	struct itimerval timer = { .it_interval.tv_usec = usec, .it_value.tv_usec = usec };

	setitimer(ITIMER_REAL, &timer, NULL);
}

static int run_recorder(const struct sched_top *top, int data, int control)
{
	char fd[32];
	const char *argv[12] = {
		"record", "--quiet", "--output", "-", "--control", fd, "--freq=0",
		"--mmap-pages", top->pages, "--proc-map-timeout", "60000", NULL
	};

	/* Should the parent be killed outright, end in good order, without probes. */
	signal(SIGTERM, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) || getppid() != top->self ||
	    dup2(data, STDOUT_FILENO) < 0)
		return -1;

	snprintf(fd, sizeof(fd), "fd:%d", control);
	return sched_record__live(ARRAY_SIZE(argv) - 1, argv);
}

/* Returns the pipe that the recording comes from, or -1. */
static int start_recorder(const struct sched_top *top)
{
	int data[2], control[2];

	if (pipe(data) || pipe2(control, O_NONBLOCK))
		return -1;

	recorder = fork();
	if (!recorder) {
		close(data[0]);
		close(control[1]);
		exit(run_recorder(top, data[1], control[0]) ? 1 : 0);
	}
	close(data[1]);
	close(control[0]);
	control_fd = control[1];
	return recorder < 0 ? -1 : data[0];
}

static struct sched_top *top_of(struct sched_listener *listener)
{
	return container_of(listener, struct sched_top, listener);
}

static int add_interval(struct sched_listener *listener, const struct sched_interval *iv)
{
	struct sched_top *top = top_of(listener);
	pid_t pid = top->sum.rec->src.pid_ns ? iv->thread->ns_pid : iv->thread->pid;

	if ((pid == top->self || pid == recorder) && !top->sum.opts.all)
		return 0;
	return sched_listeners__tell(&top->sum.listener, iv);
}

static bool thread_gone(struct sched_listener *listener, struct sched_thread *t)
{
	struct sched_listener *sum = &top_of(listener)->sum.listener;

	return sum->gone(sum, t);
}

static int screen_lines(const struct sched_top *top)
{
	struct winsize size;

	if (!top->screen)
		return 0;
	get_term_dimensions(&size);
	/* Keep a line for the losses, one for the keys, and one for the cursor. */
	return max(size.ws_row - 3, 1);
}

static void print_block(struct sched_top *top, bool empty)
{
	const struct sched_summary *sum = &top->sum;
	u64 lost = sum->rec->src.lost - top->lost;

	if (top->screen)
		fputs(CLEAR_SCREEN, stdout);
	if (lost)
		printf("Warning: %" PRIu64
		       " events were lost, and time around them is unknown. Use a larger -m.\n",
		       lost);
	top->lost += lost;

	if (empty) {
		sched_waits__heading(sum, stdout);
		puts("No thread matches the filters.");
	} else {
		sched_waits__table(sum, stdout, screen_lines(top));
	}

	if (keyboard)
		puts("Keys: by t)hread, n)ame, p)rocess, c)group, o)bject or d)efault; q)uit.");
	else if (!top->screen)
		putchar('\n');
}

static void take_key(struct sched_summary *sum)
{
	static const char keys[SCHED_NR_GROUPINGS] = {
		[SCHED_BY_DEFAULT]	= 'd',
		[SCHED_BY_THREAD]	= 't',
		[SCHED_BY_COMM]		= 'n',
		[SCHED_BY_PROCESS]	= 'p',
		[SCHED_BY_CGROUP]	= 'c',
		[SCHED_BY_OBJECT]	= 'o',
	};
	const char *found = memchr(keys, key, sizeof(keys));

	if (found)
		sum->by = found - keys;
}

static int tick(struct sched_listener *listener, u64 start, u64 end)
{
	struct sched_top *top = top_of(listener);
	int err = stopping ? 0 : sched_summary__finish(&top->sum, start, end);

	if (!stopping && (!err || err == -ENODATA)) {
		print_block(top, err);
		err = fflush(stdout) ? -errno : 0;

		/* A reader that has seen enough is no failure. */
		if (err && err != -EPIPE)
			pr_err("Cannot write to standard output: %m\n");
		if (err || ++top->nr_shown == top->iterations)
			stop(0);
		if (err == -EPIPE)
			err = 0;
	}

	sched_summary__reset(&top->sum);
	take_key(&top->sum);
	return err;
}

/* A recorder that cannot start writes nothing. */
static bool has_data(int fd)
{
	struct pollfd data = { .fd = fd, .events = POLLIN };

	while (poll(&data, 1, -1) < 0 && errno == EINTR)
		;
	return data.revents & POLLIN;
}

static int watch(struct sched_top *top)
{
	int fd = start_recorder(top), err = 0;
	bool asked;
	char path[32];

	if (fd < 0) {
		pr_err("Cannot start the recorder: %m\n");
		return -errno;
	}

	signal(SIGPIPE, SIG_IGN);
	catch(SIGHUP, stop);
	catch(SIGINT, stop);
	catch(SIGQUIT, stop);
	catch(SIGTERM, stop);
	catch(SIGALRM, on_timer);

	keyboard = top->screen && tcgetpgrp(STDIN_FILENO) == getpgrp();
	if (keyboard) {
		set_term_quiet_input(&terminal);
		catch(SIGTSTP, suspend);
	}
	set_timer(PING_USEC);

	snprintf(path, sizeof(path), "/dev/fd/%d", fd);
	top->sum.rec->src.path = path;
	if (has_data(fd))
		err = sched_recording__read(top->sum.rec);

	set_timer(0);
	asked = stopping;
	restore_terminal();
	keyboard = false;
	close(fd);
	stop(0);
	waitpid(recorder, NULL, 0);
	close(control_fd);

	if (!asked && !err) {
		pr_err("The recorder has ended. 'perf sched record --waits -m %s' may tell why.\n",
		       top->pages);
		err = -ECHILD;
	}
	return err;
}

static int parse_delay(const char *text, u64 *ns)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= MIN_DELAY && seconds <= MAX_DELAY))
		return sched_bad_option("delay", text, "seconds, from 0.1 to 86400");
	*ns = seconds * NSEC_PER_SEC + 0.5;
	return 0;
}

int cmd_sched_top(int argc, const char **argv)
{
	struct sched_recording rec = {};
	struct sched_top top = {
		.sum	= {
			.sel	= &sched_selection,
			.opts	= { .table = true, .findings = true },
			.rec	= &rec,
		},
		.listener = { .interval = add_interval, .gone = thread_gone, .tick = tick },
		.pages	= "1024",
		.self	= getpid(),
		.screen	= isatty(STDOUT_FILENO),
	};
	struct sched_summary *sum = &top.sum;
	const char *delay = NULL;
	const struct option options[] = {
	OPT_ONCE('d', "delay", &delay, "seconds", "time between tables (default: 1)"),
	OPT_UINTEGER('n', "iterations", &top.iterations, "stop after this many tables"),
	OPT_ONCE(0, "by", &sum->opts.by, "thread|comm|process|cgroup|object",
		 "one row for each of these (default: thread, or comm if they are many)"),
	OPT_CAUSES,
	OPT_ONCE('s', "sort", &sum->opts.sort, "key", SCHED_SORT_HELP),
	OPT_BOOLEAN('a', "all", &sum->opts.all, "also show idle kernel threads, and perf itself"),
	OPT_STRING('m', "mmap-pages", &top.pages, "pages",
		   "size of each CPU's buffer (default: 1024)"),
	OPT_PARENT(sched_kernel_options)
	};
	const char * const usage[] = {
		"perf sched top [<options>]",
		NULL
	};
	int err;

	sched_options__parse(argc, argv, options, usage);

	err = parse_delay(delay ?: "1", &sum->rec->period) ?:
	      sched_options__apply(sum->rec, false, "-") ?: sched_summary__begin(sum);
	if (!err && !perf_event_paranoid_check(-1)) {
		pr_err("'perf sched top' needs the scheduler's tracepoints. Run it as root.\n");
		err = -EACCES;
	}
	if (!err) {
		sched_listeners__add(&rec.listeners, &top.listener);
		err = watch(&top);
	}

	sched_summary__exit(sum);
	sched_recording__exit(&rec);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
