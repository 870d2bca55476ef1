// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <traceevent/event-parse.h>

#include "util/compat.h"
#include "util/evsel.h"
#include "util/id-hashmap.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/thread.h"
#include "util/utf8.h"
#include "tids.h"

#define COMM_SIZE SCHED_TASK_COMM_LEN

struct life {
	struct sched_thread	id;
	struct thread		*thread;
	bool			has_run;
};

void sched_tids__init(struct sched_tids *tids, struct machine *machine)
{
	*tids = (struct sched_tids) { .machine = machine };
	sched_threads__init(&tids->threads, sizeof(struct life));
	id_hashmap__init(&tids->global_ids);
}

void sched_tids__exit(struct sched_tids *tids)
{
	struct life *life;

	list_for_each_entry(life, &tids->threads.list, id.node)
		thread__put(life->thread);
	sched_threads__exit(&tids->threads);
	hashmap__clear(&tids->global_ids);
}

static void find_fields(struct sched_tids_fields *fields, struct evsel *evsel,
			const char *tid, const char *comm)
{
	if (fields->format == evsel->tp_format)
		return;

	fields->format = evsel->tp_format;
	fields->tid = evsel__field(evsel, tid);
	fields->comm = evsel__field(evsel, comm);
}

/* Returns the tid, and the name in @comm. */
static pid_t read_fields(const struct sched_tids_fields *fields, struct perf_sample *sample,
			 char comm[COMM_SIZE])
{
	const char *end = sample->raw_data + sample->raw_size;
	const char *src = end;
	size_t len = 0;

	if (fields->comm && fields->comm->flags & TEP_FIELD_IS_DYNAMIC)
		src = perf_sample__strval(sample, fields->comm->name);
	else if (fields->comm)
		src = sample->raw_data + fields->comm->offset;

	if (src && src < end) {
		len = strnlen(src, min_t(size_t, (end - src), (COMM_SIZE - 1)));
		memcpy(comm, src, len);
	}
	comm[len] = '\0';

	if (!fields->tid)
		return 0;
	return format_field__intval(fields->tid, sample, sample->evsel->needs_swap);
}

static int set_name(struct thread *thread, const char *comm)
{
	char name[COMM_SIZE];

	scnprintf(name, sizeof(name), "%s", comm);
	utf8__mask(name);
	return strcmp(name, thread__comm_str(thread)) ? thread__set_comm(thread, name, 0) : 0;
}

static void set_pid(struct life *life, pid_t pid)
{
	life->id.pid = pid;
	thread__set_pid(life->thread, pid);
}

static pid_t global_id(struct sched_tids *tids, pid_t local)
{
	long id = local;

	if (sched_tids__in_namespace(tids) &&
	    !hashmap__find(&tids->global_ids, local, &id))
		return -1;
	return id;
}

/* The machine's thread for @life, unless its name shows it to be another. */
static struct thread *find_in_machine(struct sched_tids *tids, struct life *life)
{
	pid_t tid = life->id.ns_tid ?: life->id.tid;
	struct thread *known;

	if (sched_tids__in_namespace(tids) && !life->id.ns_tid)
		return NULL;

	known = machine__find_thread(tids->machine, -1, tid);
	if (known && !strstarts(thread__comm_str(known), life->id.comm))
		thread__zput(known);
	return known;
}

static int describe(struct sched_tids *tids, struct life *life)
{
	struct thread *known = find_in_machine(tids, life);
	const char *name = life->id.comm;
	int err = 0;

	if (known) {
		pid_t pid = global_id(tids, thread__pid(known));
		pid_t ppid = global_id(tids, thread__ppid(known));

		if (pid != -1)
			set_pid(life, pid);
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

static struct life *find(struct sched_tids *tids, pid_t tid)
{
	return (struct life *)sched_threads__find(&tids->threads, tid);
}

/* @comm is NULL if the event does not name the thread. */
static struct life *findnew(struct sched_tids *tids, pid_t tid, const char *comm)
{
	struct life *life = find(tids, tid);

	/* The idle tasks share tid 0, and each has a name of its own. */
	if (!tid)
		comm = "swapper";

	if (life && !life->id.dead) {
		if (!comm || !strcmp(comm, life->id.comm))
			return life;
	} else {
		/* It may be a thread that execs and has taken its leader's id. */
		bool exiting = life && life->id.exiting;

		life = (struct life *)sched_threads__add(&tids->threads, tid);
		if (!life)
			return NULL;

		life->id.exiting = exiting;
		life->thread = thread__new(tid ? -1 : 0, tid);
		if (!life->thread)
			return NULL;
	}

	if (comm &&
	    sched_threads__rename(&tids->threads, &life->id, comm, strnlen(comm, COMM_SIZE - 1)))
		return NULL;
	return describe(tids, life) ? NULL : life;
}

static struct life *findnew_by_fields(struct sched_tids *tids, struct perf_sample *sample,
				      const struct sched_tids_fields *fields)
{
	char comm[COMM_SIZE];
	pid_t tid = read_fields(fields, sample, comm);

	return findnew(tids, tid, comm);
}

int sched_tids__sample(struct sched_tids *tids, struct perf_sample *sample)
{
	pid_t tid = perf_sample__intval_common(sample, "common_pid");
	pid_t local_tid = sample->tid;
	struct life *life;

	/* It is 0 outside the namespace, and -1 late in an exit. */
	if (local_tid <= 0 || tid <= 0)
		return 0;
	if (local_tid == tid && !sched_tids__in_namespace(tids))
		return 0;
	if (hashmap__set(&tids->global_ids, local_tid, tid, NULL, NULL))
		return -ENOMEM;

	life = findnew(tids, tid, NULL);
	if (!life)
		return -ENOMEM;
	if (life->id.ns_tid == local_tid)
		return 0;

	life->id.ns_tid = local_tid;
	return describe(tids, life);
}

/* Return the thread of @life, which @sample was taken in. */
static struct thread *sampled(struct sched_tids *tids, struct life *life,
			      struct perf_sample *sample)
{
	pid_t pid = global_id(tids, sample->pid);

	if (!life)
		return NULL;

	if (pid > 0 && life->id.tid)
		set_pid(life, pid);
	return life->thread;
}

struct thread *sched_tids__current(struct sched_tids *tids, struct perf_sample *sample)
{
	pid_t tid = perf_sample__intval_common(sample, "common_pid");
	struct thread *known = NULL;
	struct life *life;

	/* It may have renamed itself since an event last named it. */
	if ((pid_t)sample->tid > 0)
		known = machine__find_thread(tids->machine, -1, sample->tid);

	life = findnew(tids, tid,
		       known && thread__comm_set(known) ? thread__comm_str(known) : NULL);
	thread__put(known);
	return sampled(tids, life, sample);
}

struct thread *sched_tids__prev(struct sched_tids *tids, struct perf_sample *sample,
				struct task_state state)
{
	struct life *life;

	find_fields(&tids->prev, sample->evsel, "prev_pid", "prev_comm");
	life = findnew_by_fields(tids, sample, &tids->prev);
	if (life) {
		life->has_run = true;
		life->id.dead = task_state__exited(state);
	}
	return sampled(tids, life, sample);
}

struct thread *sched_tids__next(struct sched_tids *tids, struct perf_sample *sample)
{
	struct life *life;

	find_fields(&tids->next, sample->evsel, "next_pid", "next_comm");
	life = findnew_by_fields(tids, sample, &tids->next);
	if (!life)
		return NULL;

	life->has_run = true;
	return life->thread;
}

struct thread *sched_tids__wakee(struct sched_tids *tids, struct perf_sample *sample)
{
	char comm[COMM_SIZE];
	struct life *life;
	pid_t tid;

	find_fields(&tids->wakee, sample->evsel, "pid", "comm");
	tid = read_fields(&tids->wakee, sample, comm);
	life = find(tids, tid);
	if (life && life->has_run) {
		/*
		 * A new task proves an exit that was not recorded.  And a task
		 * that blocks late in its exit does so in state X or Z.
		 */
		if (!strcmp(sample->evsel->tp_format->name, "sched_wakeup_new")) {
			life->id.dead = true;
			life->id.exiting = false;
		} else if (!strcmp(comm, life->id.comm)) {
			life->id.dead = false;
		}
	}

	life = findnew(tids, tid, comm);
	return life ? life->thread : NULL;
}

struct thread *sched_tids__subject(struct sched_tids *tids, struct perf_sample *sample)
{
	struct life *life;

	find_fields(&tids->subject, sample->evsel, "pid", "comm");
	life = findnew_by_fields(tids, sample, &tids->subject);
	return life ? life->thread : NULL;
}

void sched_tids__exiting(struct sched_tids *tids, pid_t local_tid)
{
	struct life *life = find(tids, global_id(tids, local_tid));

	if (life)
		life->id.exiting = true;
}

bool sched_tids__traded_ids(struct sched_tids *tids, pid_t tid1, pid_t tid2)
{
	struct life *a = find(tids, tid1), *b = find(tids, tid2);

	return a && b && (sched_threads__took_over(&tids->threads, &a->id, tid2) ||
			  sched_threads__took_over(&tids->threads, &b->id, tid1));
}

int sched_tids__for_each(struct sched_tids *tids,
			 int (*fn)(struct thread *thread, void *priv), void *priv)
{
	struct life *life;

	list_for_each_entry(life, &tids->threads.list, id.node) {
		int err = fn(life->thread, priv);

		if (err)
			return err;
	}
	return 0;
}
