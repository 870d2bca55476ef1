// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that source/perf-data/quota.h describes.
 *
 * All recorders share one set, and each holds a shared lock on kprobe_events
 * while it uses them. So whoever gets the lock for itself is alone, and removes
 * them: the last to end, or the first to start after one was killed.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <linux/kernel.h>
#include "util/sched/source/tracepoints.h"
#include "probes.h"

#define PATH(name)		SCHED_QUOTA_GROUP "/" name
#define PROBE(name, rest)	"p:" PATH(name) " " rest "\n"
#define EVENT(name, terms)	SCHED_QUOTA_GROUP ":" name "/" terms "/"

/* The current task can be a waker on another CPU, and the quota an ancestor's. */
#define BY_NAME		" cpu=cfs_rq->rq->cpu cgroup=cfs_rq->tg->css.cgroup->kn->id"
#define BY_ADDRESS	" queue=$arg1:x64"

#define OTHER_EVENTS						\
	"," EVENT(SCHED_QUOTA_STOPS, "call-graph=no")		\
	"," EVENT(SCHED_QUOTA_MAY_FREE, "call-graph=no")	\
	"," EVENT(SCHED_QUOTA_FREES, "call-graph=no")

static int events_fd = -1;
static pid_t owner;

static bool command(const char *line)
{
	return write(events_fd, line, strlen(line)) >= 0;
}

/* Another recorder may have set it already. */
static bool add(const char *line)
{
	return command(line) || errno == EEXIST;
}

static void remove_if_alone(void)
{
	if (flock(events_fd, LOCK_EX | LOCK_NB))
		return;
	command("-:" PATH(SCHED_QUOTA_MAY_STOP) "\n");
	command("-:" PATH(SCHED_QUOTA_STOPS) "\n");
	command("-:" PATH(SCHED_QUOTA_MAY_FREE) "\n");
	command("-:" PATH(SCHED_QUOTA_FREES) "\n");
}

/* Safe in a signal handler. */
void sched_probes__remove(void)
{
	int saved_errno = errno;

	/* The recorded command gets here too, if it cannot be run. */
	if (events_fd < 0 || getpid() != owner)
		return;

	remove_if_alone();
	flock(events_fd, LOCK_UN);
	close(events_fd);
	events_fd = -1;
	errno = saved_errno;
}

/* For the time before perf record has its own handlers, and any events. */
static void remove_and_die(int sig)
{
	sched_probes__remove();
	signal(sig, SIG_DFL);
	raise(sig);
}

/* A probe that is in use cannot be removed, so perf record must end in good order. */
static void end_in_order(int sig __maybe_unused)
{
	raise(SIGTERM);
}

static void catch(int sig, void (*handler)(int))
{
	if (signal(sig, handler) == SIG_IGN)
		signal(sig, SIG_IGN);
}

const char *sched_probes__add(void)
{
	char *path = get_tracing_file("kprobe_events");
	bool by_name;

	/* With O_TRUNC, this would remove all probes of the system. */
	events_fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
	put_tracing_file(path);
	if (events_fd < 0)
		return NULL;

	owner = getpid();
	atexit(sched_probes__remove);
	catch(SIGINT, remove_and_die);
	catch(SIGTERM, remove_and_die);
	catch(SIGHUP, end_in_order);
	catch(SIGQUIT, end_in_order);
	catch(SIGPIPE, end_in_order);

	remove_if_alone();
	flock(events_fd, LOCK_SH);

	by_name = add(PROBE(SCHED_QUOTA_MAY_STOP, "throttle_cfs_rq" BY_NAME));
	if ((by_name ? add(PROBE(SCHED_QUOTA_MAY_FREE, "unthrottle_cfs_rq" BY_NAME)) :
		       add(PROBE(SCHED_QUOTA_MAY_STOP, "throttle_cfs_rq" BY_ADDRESS)) &&
		       add(PROBE(SCHED_QUOTA_MAY_FREE, "unthrottle_cfs_rq" BY_ADDRESS))) &&
	    add(PROBE(SCHED_QUOTA_STOPS, "tg_throttle_down")) &&
	    add(PROBE(SCHED_QUOTA_FREES, "tg_unthrottle_up")))
		return by_name ? EVENT(SCHED_QUOTA_MAY_STOP, "call-graph=no") OTHER_EVENTS :
				 EVENT(SCHED_QUOTA_MAY_STOP, "max-stack=16") OTHER_EVENTS;

	sched_probes__remove();
	return NULL;
}
