/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SOURCE_H
#define __PERF_SCHED_SOURCE_H

/*
 * A recording of any format, as a stream of events in order of time.
 *
 *   perf.data ---.
 *   ftrace text -+--> sched_source__deliver() --> &sched_source.event
 *   trace.dat ---+
 *   Perfetto ----'
 *
 * The format is told by the first bytes of the input.
 */

#include <stdbool.h>
#include <sys/stat.h>
#include <linux/types.h>
#include "util/hashmap.h"
#include "util/stacks/table.h"
#include "event.h"
#include "hang.h"
#include "scope.h"

/**
 * struct sched_task_info - what a recording says of a thread, besides its events
 * @pid: its process, or 0
 * @kthread: it is a kernel thread
 * @command: it belongs to the recorded command
 * @preexisting: it is older than the recording
 * @left_out: only its switches to and from some other threads were recorded
 * @comm: its name so far, or ""
 */
struct sched_task_info {
	int pid;
	bool kthread;
	bool command;
	bool preexisting;
	bool left_out;
	char comm[SCHED_SHORT_NAME + 1];
};

struct sched_source;

/**
 * struct sched_format - a kind of file
 * @matches: whether an input that begins with these bytes is one. There are
 *	SCHED_FORMAT_HEAD of them, unless it is shorter.
 * @is_trace: optional, for a format that @matches more than traces. Whether the
 *	start of such an input shows that it is one. It may change that string.
 * @seeks: it cannot read a pipe, so that is first copied to a temporary file
 * @read: fills in the scope, and then delivers all events. It explains a failure,
 *	unless that is -ENOMEM or came from sched_source__deliver().
 * @task: optional; see sched_source__task()
 * @process_name: optional; see sched_source__process_name()
 * @exit: optional; frees &sched_source.priv
 */
struct sched_format {
	bool (*matches)(const char *head, size_t len);
	bool (*is_trace)(char *head);
	bool seeks;
	int (*read)(struct sched_source *src);
	bool (*task)(const struct sched_source *src, int tid, struct sched_task_info *info);
	const char *(*process_name)(const struct sched_source *src, int pid, int ns_pid);
	void (*exit)(struct sched_source *src);
};

#define SCHED_FORMAT_HEAD 128

extern const struct sched_format sched_format_perf_data;
extern const struct sched_format sched_format_text;

/**
 * struct sched_source - a recording; start with it zeroed, and set all up to @arg
 * @path: the file, or "-"; see sched_source__default_path()
 * @force: read it whoever owns it
 * @quiet: do not warn of missing call chains or symbols, and the like
 * @frames: give &sched_sleep.frames its user frames too, and a preemption its frames
 * @waker_frames: give &sched_wakeup.frames its user frames too
 * @futex_names: fill in &sched_futex.name
 * @own_names: as far as the recording's own names tell, which costs little: fill in
 *	&sched_futex.name, and give &sched_sleep.frames its user frames in state S
 * @samples: deliver SCHED_EV_SAMPLE
 * @spans: deliver SCHED_EV_SPAN_BEGIN and _END. Each distinct name then takes memory.
 * @wants_frames: optional. Asked before a user stack is unwound, which is slow,
 *	with the process, id and name of the thread that sleeps or is woken; the
 *	process may be 0. It is asked ahead of the events that are delivered.
 * @event: gets each event, and stops the reading by returning an error
 * @arg: passed to those two
 * @scope: what it covers; set before the first event
 * @file: what is read, whatever it was called
 * @start: the time of the first event
 * @end: that of the latest
 * @lost: the number of events that the kernel dropped, so far
 * @late: the number that came out of order, and were given the time of the one before
 * @nr_cpus: the number of CPUs that had events; set at the end
 * @pid_ns: it was recorded inside a pid namespace; set before a thread is current
 * @unnamed: NULL, or a phrase that says why kernel frames lack names, if that has
 *	cost any cause; set at the end
 * @hang: who was stuck just after it, if it tells; set at the end
 * @fd: for the format: the input, of which nothing has been consumed
 * @priv: for the format
 */
struct sched_source {
	const char *path;
	bool force;
	bool quiet;
	bool frames;
	bool waker_frames;
	bool futex_names;
	bool own_names;
	bool samples;
	bool spans;
	bool (*wants_frames)(int pid, int tid, const char *comm, void *arg);
	int (*event)(const struct sched_event *event, void *arg);
	void *arg;

	struct sched_scope scope;
	struct stat file;
	u64 start;
	u64 end;
	u64 lost;
	u64 late;
	int nr_cpus;
	bool pid_ns;
	const char *unnamed;
	struct sched_hang hang;

	int fd;
	void *priv;

	/* private: */
	const struct sched_format *format;
	struct stack_table interned;
};

/* "-" if standard input holds a recording, or else "perf.data". Consumes nothing. */
const char *sched_source__default_path(void);

/* Explains any failure itself. Call sched_source__exit() either way. */
int sched_source__read(struct sched_source *src);
void sched_source__exit(struct sched_source *src);

/* What is known of the thread that has @tid at the event being delivered, if anything. */
bool sched_source__task(const struct sched_source *src, int tid, struct sched_task_info *info);

/*
 * The name of a process, or NULL. The ids are as in &struct sched_current. Ask
 * no later than at the last switch of one of its threads, and copy the answer.
 */
const char *sched_source__process_name(const struct sched_source *src, int pid, int ns_pid);

/* For the formats. */

/* Keeps @start, @end and @late, and moves the time of an event that is late. */
int sched_source__deliver(struct sched_source *src, struct sched_event *event);

/* A copy of @len bytes that lives as long as @src, or NULL if out of memory. */
const char *sched_source__intern(struct sched_source *src, const char *str, size_t len);

/* Likewise for @nr names that have been interned, or are NULL. */
const struct sched_frames *sched_source__frames(struct sched_source *src, const char *const *names,
						u32 nr, u32 nr_kernel);

#endif /* __PERF_SCHED_SOURCE_H */
