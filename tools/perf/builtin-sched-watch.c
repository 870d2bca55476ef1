// SPDX-License-Identifier: GPL-2.0
/*
 * perf sched watch: keep the latest events in memory, and save those around a stall.
 *
 *   recorder --- pipe ---> this process --- fork() ---> a snapshot, one at a time
 *
 * A child has the history as it was, for as long as it needs. So a disk that is itself
 * the stall holds up neither the recorder nor the search for the next one.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/event.h"
#include "util/sched/query/select.h"
#include "util/sched/record/kallsyms.h"
#include "util/sched/view/text.h"
#include "util/sched/watch/snapshot.h"
#include "util/units.h"
#include "util/util.h"
#include "builtin-sched.h"

#define PIPE_SIZE	(1 << 20)
#define SIZE_PER_CPU	(8UL << 20)
#define MIN_DEFAULT	(32UL << 20)
#define MAX_DEFAULT	(256UL << 20)
#define MIN_SIZE	(64UL << 10)
#define MAX_SPANS	16

/* Snapshots may take this much CPU time at once, and this share of a CPU in the long run. */
#define MAX_CREDIT	((s64)(20 * NSEC_PER_SEC))
#define CREDIT_SHARE	10

#define MIN_ASKED	(5 * NSEC_PER_SEC)
#define WARNING_PERIOD	(60 * NSEC_PER_SEC)

/**
 * struct watch - there is one
 * @history: the latest rounds
 * @stalls: those that wait for a snapshot
 * @kallsyms: read once, for all snapshots
 * @folder: where they go
 * @pages: for the recorder's -m, or NULL
 * @user_frames: its -g
 * @spans: its --span
 * @nr_spans: how many
 * @argv: the command, which may be empty
 * @old_mask: the signals that were blocked before
 * @signals: a signalfd
 * @input: the recorder's pipe, or -1 after its end
 * @recorder: a child, or 0
 * @command: likewise
 * @saver: likewise, the one that takes a snapshot
 * @stall: what that is of
 * @outcome: shared with it
 * @credit: the CPU time that snapshots may yet take
 * @nr_lost: lost events that have been warned of
 * @warned: when
 * @started: the first round has come
 * @stopping: the recorder has been told to end
 * @interrupted: by a signal
 * @status: for exit()
 */
struct watch {
	struct sched_history history;
	struct sched_stalls stalls;
	struct sched_kallsyms kallsyms;
	struct sched_folder folder;
	const char *pages;
	bool user_frames;
	const char *spans[MAX_SPANS];
	int nr_spans;
	const char **argv;
	sigset_t old_mask;
	int signals;
	int input;
	pid_t recorder;
	pid_t command;
	pid_t saver;
	struct sched_stall stall;
	struct sched_outcome *outcome;
	s64 credit;
	u64 nr_lost;
	u64 warned;
	bool started;
	bool stopping;
	bool interrupted;
	int status;
};

static int catch_signals(struct watch *w)
{
	struct sigaction old;
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGUSR2);
	sigaddset(&mask, SIGCHLD);
	sigaddset(&mask, SIGINT);
	sigaddset(&mask, SIGTERM);
	/* It stays ignored under nohup. */
	if (!sigaction(SIGHUP, NULL, &old) && old.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	w->signals = signalfd(-1, &mask, SFD_CLOEXEC);

	/* A reader that leaves, or a limit on the size of files, is no reason to stop. */
	sigaddset(&mask, SIGPIPE);
	sigaddset(&mask, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &mask, &w->old_mask);
	return w->signals < 0 ? -errno : 0;
}

static int run_recorder(const struct watch *w, int out)
{
	const char *argv[8 + 2 * MAX_SPANS] = { "record", "--quiet", "--output", "-" };
	int argc = 4;

	if (w->pages) {
		argv[argc++] = "--mmap-pages";
		argv[argc++] = w->pages;
	}
	if (w->user_frames)
		argv[argc++] = "-g";
	for (int i = 0; i < w->nr_spans; i++) {
		argv[argc++] = "--span";
		argv[argc++] = w->spans[i];
	}

	/* It ends when its parent says so or dies, and not by the terminal's signals. */
	close(w->folder.fd);
	setpgid(0, 0);
	signal(SIGTTOU, SIG_IGN);
	signal(SIGUSR2, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	sigprocmask(SIG_SETMASK, &w->old_mask, NULL);
	prctl(PR_SET_NAME, SCHED_WATCH_COMM);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) || getppid() != w->stalls.self ||
	    dup2(out, STDOUT_FILENO) < 0)
		return -1;
	return sched_record__live(argc, argv);
}

static int start_recorder(struct watch *w)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE);

	w->recorder = fork();
	if (!w->recorder) {
		close(ends[0]);
		exit(run_recorder(w, ends[1]) ? 1 : 0);
	}
	close(ends[1]);
	w->input = ends[0];
	return w->recorder < 0 ? -errno : 0;
}

static int start_command(struct watch *w)
{
	w->command = fork();
	if (!w->command) {
		sigprocmask(SIG_SETMASK, &w->old_mask, NULL);
		execvp(w->argv[0], (char **)w->argv);
		pr_err("Cannot run %s: %m\n", w->argv[0]);
		_exit(127);
	}
	return w->command < 0 ? -errno : 0;
}

static void stop(struct watch *w)
{
	w->stopping = true;
	if (w->recorder > 0)
		kill(w->recorder, SIGTERM);
	if (w->command > 0)
		kill(w->command, SIGTERM);
}

static bool take_stall(struct watch *w)
{
	struct sched_history *h = &w->history;
	u64 hurry = 0;

	if (w->input < 0) {
		hurry = UINT64_MAX;
	} else if (sched_history__start(h)) {
		/* One that has used half of the ring had better not wait for other threads. */
		hurry = h->now - (h->now - sched_history__start(h)) / 2;
		hurry = min_t(u64, hurry + SCHED_SNAPSHOT_LEAD, h->now);
	}

	while (sched_stalls__take(&w->stalls, h->now, hurry, &w->stall)) {
		if (w->stall.all.end > sched_history__start(h))
			return true;
		w->stalls.nr_dropped++;
	}
	return false;
}

/* The child keeps the signals blocked, so that what it has begun is finished. */
static void save_next(struct watch *w)
{
	if (!w->started || w->saver || (w->credit <= 0 && w->input >= 0) || !take_stall(w))
		return;

	*w->outcome = (struct sched_outcome){};
	w->saver = fork();
	if (!w->saver) {
		close(w->input);
		prctl(PR_SET_NAME, SCHED_WATCH_COMM);
		sched_snapshot__take(&w->history, &w->stalls, &w->stall, &w->folder, w->outcome);
		_exit(0);
	}
	if (w->saver < 0) {
		pr_err("Cannot make a snapshot: %m\n");
		w->saver = 0;
		w->status = w->status ?: 1;
	}
}

static void warn_of_losses(struct watch *w)
{
	u64 lost = w->stalls.marks.nr_lost - w->nr_lost;

	if (lost)
		pr_warning("%" PRIu64 " events were lost, which can hide a stall. Raise -m.\n",
			   lost);
	if (w->stalls.nr_dropped)
		pr_warning("%zu stall%s came too fast for a snapshot.\n", w->stalls.nr_dropped,
			   sched_plural(w->stalls.nr_dropped));
	if (lost || w->stalls.nr_dropped)
		w->warned = w->history.now;
	w->nr_lost += lost;
	w->stalls.nr_dropped = 0;
}

static int round_arrived(const struct sched_round *round, void *arg)
{
	struct watch *w = arg;
	char buf[16];

	if (!w->started) {
		w->started = true;
		pr_info("Watching for stalls of %s or more.\n",
			sched_duration(buf, w->stalls.over));
		if (w->argv[0] && !w->stopping && start_command(w))
			return -errno;
	}

	if (w->nr_spans && sched_span_finder__add(&w->stalls.spans, &w->history, round))
		return -ENOMEM;

	w->credit += (round->time - round->start) / CREDIT_SHARE;
	w->credit = min(w->credit, MAX_CREDIT);
	sched_stalls__scan(&w->stalls, round->time);
	save_next(w);
	if (!w->warned || round->time - w->warned >= WARNING_PERIOD)
		warn_of_losses(w);
	return 0;
}

static s64 nanoseconds(struct timeval tv)
{
	return (s64)tv.tv_sec * NSEC_PER_SEC + tv.tv_usec * NSEC_PER_USEC;
}

static void saver_ended(struct watch *w, int status, const struct rusage *usage)
{
	w->saver = 0;
	w->credit -= nanoseconds(usage->ru_utime) + nanoseconds(usage->ru_stime);
	if (WIFSIGNALED(status))
		pr_err("Cannot make a snapshot: %s\n", strsignal(WTERMSIG(status)));

	if (!w->outcome->done)
		w->status = w->status ?: 1;
	else if (w->outcome->real && w->stall.open)
		sched_stalls__told(&w->stalls, &w->stall, w->outcome->root);
}

static void reap(struct watch *w)
{
	struct rusage usage;
	int status;
	pid_t pid;

	while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
		if (pid == w->saver) {
			saver_ended(w, status, &usage);
		} else if (pid == w->recorder) {
			w->recorder = 0;
		} else if (pid == w->command) {
			w->command = 0;
			if (status && !w->stopping)
				w->status = WEXITSTATUS(status) ?: 128 + WTERMSIG(status);
			stop(w);
		}
	}
}

static void ask_for_snapshot(struct watch *w)
{
	u64 ns = max_t(u64, SCHED_OVERDUE * w->stalls.over, MIN_ASKED), now;
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	now = ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
	sched_stalls__ask(&w->stalls, (struct sched_period){ now - min(ns, now), now });
}

/* Returns false if the user will wait no longer. */
static bool take_signal(struct watch *w)
{
	struct signalfd_siginfo info;

	if (read(w->signals, &info, sizeof(info)) != sizeof(info))
		return true;

	if (info.ssi_signo == SIGCHLD) {
		reap(w);
	} else if (info.ssi_signo == SIGUSR2) {
		ask_for_snapshot(w);
	} else {
		/* timeout(1) and systemd signal twice. Only the terminal's second is meant. */
		if (w->interrupted && info.ssi_code == SI_KERNEL && info.ssi_signo == SIGINT)
			return false;
		w->interrupted = true;
		stop(w);
	}
	return true;
}

static void take_input(struct watch *w)
{
	int ret = sched_history__read(&w->history, w->input);

	if (ret > 0)
		return;

	if (ret == -EOPNOTSUPP)
		pr_err("'perf sched watch' needs the BPF recorder. 'perf sched record --waits -v' tells why that cannot be had.\n");
	else if (ret)
		pr_err("Cannot follow the recorder: %s\n", strerror(-ret));
	else if (!w->stopping)
		pr_err("The recorder has ended. 'perf sched record --waits' may tell why.\n");
	if (ret || !w->stopping)
		w->status = 1;

	close(w->input);
	w->input = -1;
	stop(w);
}

static void run(struct watch *w)
{
	while (w->input >= 0 || w->saver || w->recorder) {
		struct pollfd fds[] = {
			{ .fd = w->signals,	.events = POLLIN },
			{ .fd = w->input,	.events = POLLIN },
		};

		if (poll(fds, ARRAY_SIZE(fds), -1) < 0)
			continue;
		if (fds[0].revents && !take_signal(w)) {
			if (w->saver)
				kill(w->saver, SIGKILL);
			w->status = 1;
			return;
		}
		if (fds[1].revents)
			take_input(w);
		if (fds[0].revents || w->input < 0)
			save_next(w);
	}
	warn_of_losses(w);
}

static int watch(struct watch *w)
{
	const char *name;
	int err;

	w->outcome = mmap(NULL, sizeof(*w->outcome), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	err = w->outcome == MAP_FAILED ? -errno : catch_signals(w) ?: start_recorder(w);
	if (err) {
		pr_err("Cannot start the recorder: %s\n", strerror(-err));
		return 1;
	}

	/* Read the symbols while the recorder starts. */
	sched_kallsyms__init(&w->kallsyms);
	sched_kallsyms__write(&w->kallsyms, NULL, 0, &name);
	sched_stalls__init(&w->stalls);
	sched_history__init(&w->history);
	run(w);

	sched_history__exit(&w->history);
	sched_stalls__exit(&w->stalls);
	sched_kallsyms__exit(&w->kallsyms);
	return w->status;
}

static int parse_size(const char *text, size_t *size)
{
	struct parse_tag units[] = { { 'K', 1 << 10 }, { 'M', 1 << 20 }, { 'G', 1 << 30 }, {} };

	if (!text) {
		*size = max(sysconf(_SC_NPROCESSORS_ONLN) * SIZE_PER_CPU, MIN_DEFAULT);
		*size = min_t(size_t, *size, MAX_DEFAULT);
		return 0;
	}
	*size = parse_tag_value(text, units);
	if (*size < MIN_SIZE || *size > SSIZE_MAX || text[strspn(text, "0123456789") + 1])
		return sched_bad_option("size", text, "64K or more, such as 100M or 1G");
	return 0;
}

static int add_span(const struct option *opt, const char *arg, int unset)
{
	struct watch *w = opt->value;

	if (unset || w->nr_spans == MAX_SPANS) {
		pr_err("--span can be given up to %d times.\n", MAX_SPANS);
		return -1;
	}
	w->spans[w->nr_spans++] = arg;
	w->stalls.by_span = true;
	return 0;
}

static int check_options(struct watch *w, const char *over, const char *size, const char *keep)
{
	char *end = NULL;
	long nr = keep ? strtol(keep, &end, 10) : 10;

	if (input_name) {
		pr_err("watch looks at the running system, and takes no events from a file.\n");
		return -EINVAL;
	}
	if (w->nr_spans && (sched_selection.causes || sched_selection.cpus)) {
		pr_err("A span has no one cause or CPU, so --span excludes --cause and --cpu.\n");
		return -EINVAL;
	}
	if (!w->folder.path) {
		pr_err("Give a directory for the snapshots, with -o.\n");
		return -EINVAL;
	}
	if (sched_parse_duration(over, &w->stalls.over) || w->stalls.over < NSEC_PER_MSEC ||
	    w->stalls.over > 86400 * NSEC_PER_SEC)
		return sched_bad_option("over", over, "a time from 1ms to 86400s");
	if (nr < 1 || nr > INT_MAX || (end && *end))
		return sched_bad_option("keep", keep, "a number from 1");
	w->folder.keep = nr;
	return parse_size(size, &w->history.max_size) ?: sched_selection__parse(&sched_selection);
}

static int check_rights(void)
{
	if (perf_event_paranoid_check(-1) && sched_kallsyms__visible())
		return 0;
	pr_err("'perf sched watch' needs the scheduler's events and the kernel's addresses.\n"
	       "Run it as root, with the sysctl kernel.kptr_restrict below 2.\n");
	return -EACCES;
}

int cmd_sched_watch(int argc, const char **argv)
{
	static struct watch w;
	const char *over = NULL, *size = NULL, *keep = NULL;
	const struct option options[] = {
	OPT_ONCE(0, "over", &over, "time", "how long a wait must last (default: 500ms)"),
	OPT_ONCE('o', "output", &w.folder.path, "directory", "where to save the snapshots"),
	OPT_ONCE(0, "keep", &keep, "n", "keep only so many of the newest (default: 10)"),
	OPT_ONCE(0, "size", &size, "size", "of the ring (default: 8M a CPU, from 32M to 256M)"),
	OPT_CAUSES,
	OPT_CALLBACK(0, "span", &w, "binary:function",
		     "watch its calls in place of waits; or binary:start,end", add_span),
	OPT_BOOLEAN('g', NULL, &w.user_frames, "record user frames too"),
	OPT_ONCE('m', "mmap-pages", &w.pages, "pages", "size of each CPU's buffer in the kernel"),
	OPT_PARENT(sched_thread_options)
	};
	const char * const usage[] = {
		"perf sched watch -o <directory> [<options>] [-- <command>]",
		NULL
	};
	int status = 1;

	argc = parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);
	argv[argc] = NULL;
	w.argv = argv;
	w.credit = MAX_CREDIT;
	w.history.newest = &w.stalls.marks;
	w.history.arrived = round_arrived;
	w.history.arg = &w;
	w.stalls.sel = &sched_selection;
	w.stalls.self = getpid();
	w.stalls.kallsyms = &w.kallsyms;

	if (!check_options(&w, over ?: "500ms", size, keep) && !check_rights() &&
	    !sched_folder__open(&w.folder))
		status = watch(&w);

	sched_selection__exit(&sched_selection);
	return status;
}
