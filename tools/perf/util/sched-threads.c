// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <traceevent/event-parse.h>

#include "evsel.h"
#include "machine.h"
#include "sample.h"
#include "sched-threads.h"
#include "thread.h"

#define COMM_SIZE 16

struct life {
	struct list_head	node;
	struct thread		*thread;
	char			comm[COMM_SIZE];	/* as last recorded */
	pid_t			local_tid;		/* 0 until sampled in a namespace */
	bool			has_run;
	bool			exiting;		/* PERF_RECORD_EXIT was seen */
	bool			exited;
};

static size_t tid_hash(long tid, void *ctx __maybe_unused)
{
	return tid;
}

static bool tid_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void sched_threads__init(struct sched_threads *threads, struct machine *machine)
{
	*threads = (struct sched_threads) { .machine = machine };
	hashmap__init(&threads->by_tid, tid_hash, tid_equal, NULL);
	hashmap__init(&threads->global_ids, tid_hash, tid_equal, NULL);
	INIT_LIST_HEAD(&threads->lives);
}

void sched_threads__exit(struct sched_threads *threads)
{
	struct life *life, *next;

	list_for_each_entry_safe(life, next, &threads->lives, node) {
		thread__put(life->thread);
		free(life);
	}
	hashmap__clear(&threads->by_tid);
	hashmap__clear(&threads->global_ids);
}

static void find_fields(struct sched_thread_fields *fields, struct evsel *evsel,
			const char *tid, const char *comm)
{
	if (fields->format == evsel->tp_format)
		return;

	fields->format = evsel->tp_format;
	fields->tid = evsel__field(evsel, tid);
	fields->comm = evsel__field(evsel, comm);
}

/* Returns the tid, and the name in @comm. */
static pid_t read_fields(const struct sched_thread_fields *fields, struct evsel *evsel,
			 struct perf_sample *sample, char comm[COMM_SIZE])
{
	const char *end = sample->raw_data + sample->raw_size;
	const char *src = end;
	size_t len = 0;

	if (fields->comm && fields->comm->flags & TEP_FIELD_IS_DYNAMIC)
		src = evsel__strval(evsel, sample, fields->comm->name);
	else if (fields->comm)
		src = sample->raw_data + fields->comm->offset;

	if (src < end) {
		len = strnlen(src, min_t(size_t, (end - src), (COMM_SIZE - 1)));
		memcpy(comm, src, len);
	}
	comm[len] = '\0';

	return fields->tid ? format_field__intval(fields->tid, sample, evsel->needs_swap) : 0;
}

void sched_threads__mask_controls(char *str)
{
	for (; *str; str++) {
		if ((unsigned char)*str < ' ' || *str == 0x7f)
			*str = '?';
	}
}

static int set_name(struct thread *thread, const char *comm)
{
	char name[COMM_SIZE];

	scnprintf(name, sizeof(name), "%s", comm);
	sched_threads__mask_controls(name);
	return strcmp(name, thread__comm_str(thread)) ? thread__set_comm(thread, name, 0) : 0;
}

static pid_t global_id(struct sched_threads *threads, pid_t local)
{
	long id = local;

	if (sched_threads__in_namespace(threads) &&
	    !hashmap__find(&threads->global_ids, local, &id))
		return -1;
	return id;
}

/* The machine's thread for @life, unless its name shows it to be another. */
static struct thread *find_in_machine(struct sched_threads *threads, struct life *life)
{
	pid_t tid = life->local_tid ?: thread__tid(life->thread);
	struct thread *known;

	if (sched_threads__in_namespace(threads) && !life->local_tid)
		return NULL;

	known = machine__find_thread(threads->machine, -1, tid);
	if (known && !strstarts(thread__comm_str(known), life->comm))
		thread__zput(known);
	return known;
}

static int describe(struct sched_threads *threads, struct life *life)
{
	struct thread *known = find_in_machine(threads, life);
	const char *name = life->comm;
	int err = 0;

	if (known) {
		pid_t pid = global_id(threads, thread__pid(known));
		pid_t ppid = global_id(threads, thread__ppid(known));

		if (pid != -1)
			thread__set_pid(life->thread, pid);
		if (ppid != -1)
			thread__set_ppid(life->thread, ppid);
		/* procfs adds a worker's workqueue to its name. */
		if (!*name || strstarts(name, "kworker/"))
			name = thread__comm_str(known);
	}
	if (*name)
		err = set_name(life->thread, name);

	thread__put(known);
	return err;
}

static struct life *find(struct sched_threads *threads, pid_t tid)
{
	struct life *life = NULL;

	hashmap__find(&threads->by_tid, tid, &life);
	return life;
}

/* @comm is NULL if the event does not name the thread. */
static struct life *findnew(struct sched_threads *threads, pid_t tid, const char *comm)
{
	struct life *life = find(threads, tid);

	/* The idle tasks share tid 0, and each has a name of its own. */
	if (!tid)
		comm = "swapper";

	if (life && !life->exited) {
		if (!comm || !strcmp(comm, life->comm))
			return life;
	} else {
		/* It may be a thread that execs and has taken its leader's id. */
		bool exiting = life && life->exiting;

		life = zalloc(sizeof(*life));
		if (!life)
			return NULL;

		life->exiting = exiting;
		list_add_tail(&life->node, &threads->lives);
		life->thread = thread__new(tid ? -1 : 0, tid);
		if (!life->thread || hashmap__set(&threads->by_tid, tid, life, NULL, NULL))
			return NULL;
	}

	scnprintf(life->comm, sizeof(life->comm), "%s", comm ?: "");
	return describe(threads, life) ? NULL : life;
}

static struct life *findnew_by_fields(struct sched_threads *threads, struct evsel *evsel,
				      struct perf_sample *sample,
				      const struct sched_thread_fields *fields)
{
	char comm[COMM_SIZE];
	pid_t tid = read_fields(fields, evsel, sample, comm);

	return findnew(threads, tid, comm);
}

int sched_threads__sample(struct sched_threads *threads, struct evsel *evsel,
			  struct perf_sample *sample)
{
	pid_t tid = evsel__intval_common(evsel, sample, "common_pid");
	pid_t local_tid = sample->tid;
	struct life *life;

	/* It is 0 outside the namespace, and -1 late in an exit. */
	if (local_tid <= 0 || tid <= 0)
		return 0;
	if (local_tid == tid && !sched_threads__in_namespace(threads))
		return 0;
	if (hashmap__set(&threads->global_ids, local_tid, tid, NULL, NULL))
		return -ENOMEM;

	life = findnew(threads, tid, NULL);
	if (!life)
		return -ENOMEM;
	if (life->local_tid == local_tid)
		return 0;

	life->local_tid = local_tid;
	return describe(threads, life);
}

/* Return the thread of @life, which @sample was taken in. */
static struct thread *sampled(struct sched_threads *threads, struct life *life,
			      struct perf_sample *sample)
{
	pid_t pid = global_id(threads, sample->pid);

	if (!life)
		return NULL;

	if (pid > 0 && thread__tid(life->thread))
		thread__set_pid(life->thread, pid);
	return life->thread;
}

struct thread *sched_threads__current(struct sched_threads *threads, struct evsel *evsel,
				      struct perf_sample *sample)
{
	pid_t tid = evsel__intval_common(evsel, sample, "common_pid");
	struct thread *known = NULL;
	struct life *life;

	/* It may have renamed itself since an event last named it. */
	if ((pid_t)sample->tid > 0)
		known = machine__find_thread(threads->machine, -1, sample->tid);

	life = findnew(threads, tid,
		       known && thread__comm_set(known) ? thread__comm_str(known) : NULL);
	thread__put(known);
	return sampled(threads, life, sample);
}

struct thread *sched_threads__prev(struct sched_threads *threads, struct evsel *evsel,
				   struct perf_sample *sample, struct task_state state)
{
	struct life *life;

	find_fields(&threads->prev, evsel, "prev_pid", "prev_comm");
	life = findnew_by_fields(threads, evsel, sample, &threads->prev);
	if (life) {
		life->has_run = true;
		life->exited = task_state__exited(state);
	}
	return sampled(threads, life, sample);
}

struct thread *sched_threads__next(struct sched_threads *threads, struct evsel *evsel,
				   struct perf_sample *sample)
{
	struct life *life;

	find_fields(&threads->next, evsel, "next_pid", "next_comm");
	life = findnew_by_fields(threads, evsel, sample, &threads->next);
	if (!life)
		return NULL;

	life->has_run = true;
	return life->thread;
}

struct thread *sched_threads__wakee(struct sched_threads *threads, struct evsel *evsel,
				    struct perf_sample *sample)
{
	char comm[COMM_SIZE];
	struct life *life;
	pid_t tid;

	find_fields(&threads->wakee, evsel, "pid", "comm");
	tid = read_fields(&threads->wakee, evsel, sample, comm);
	life = find(threads, tid);
	if (life && life->has_run) {
		/*
		 * A new task proves an exit that was not recorded.  And a task
		 * that blocks late in its exit does so in state X or Z.
		 */
		if (!strcmp(evsel->tp_format->name, "sched_wakeup_new")) {
			life->exited = true;
			life->exiting = false;
		} else if (!strcmp(comm, life->comm)) {
			life->exited = false;
		}
	}

	life = findnew(threads, tid, comm);
	return life ? life->thread : NULL;
}

struct thread *sched_threads__subject(struct sched_threads *threads, struct evsel *evsel,
				      struct perf_sample *sample)
{
	struct life *life;

	find_fields(&threads->subject, evsel, "pid", "comm");
	life = findnew_by_fields(threads, evsel, sample, &threads->subject);
	return life ? life->thread : NULL;
}

void sched_threads__exiting(struct sched_threads *threads, pid_t local_tid)
{
	struct life *life = find(threads, global_id(threads, local_tid));

	if (life)
		life->exiting = true;
}

static bool succeeds(struct life *life, struct life *leader)
{
	return leader->exiting && thread__pid(life->thread) == thread__tid(leader->thread);
}

bool sched_threads__traded_ids(struct sched_threads *threads, pid_t tid1, pid_t tid2)
{
	struct life *a = find(threads, tid1), *b = find(threads, tid2);

	return a && b && (succeeds(a, b) || succeeds(b, a));
}

int sched_threads__for_each(struct sched_threads *threads,
			    int (*fn)(struct thread *thread, void *priv), void *priv)
{
	struct life *life;

	list_for_each_entry(life, &threads->lives, node) {
		int err = fn(life->thread, priv);

		if (err)
			return err;
	}
	return 0;
}
