// SPDX-License-Identifier: GPL-2.0
/* Add up intervals by thread, and settle each selected thread. See summary.h. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "processes.h"
#include "summary.h"

/* A kernel thread is idle if it stays below both of these, in percent of the time. */
#define IDLE_RUNNING	1
#define IDLE_LOAD	10

/* How far back to look for the part of a name that a thread takes again. */
#define MAX_REVISIT	16

/* A thread's time under one name, in one cgroup. */
struct sched_part {
	struct sched_part *next;
	const char *comm;
	const struct sched_cgroup *cgroup;
	struct sched_sums sums;
};

static bool has_groups(const struct sched_summary *sum)
{
	return sum->by >= SCHED_BY_COMM;
}

static struct sched_part *find_part(struct sched_totals *totals, const struct sched_interval *iv)
{
	const struct sched_cgroup *cgroup = iv->cgroup;
	const char *comm = iv->comm;
	struct sched_part **pos = &totals->parts, *part = *pos;

	/* A thread's cgroup shows once it runs, and it will have woken up in the same. */
	if (part && !part->cgroup)
		part->cgroup = cgroup;
	if (part && part->comm == comm && part->cgroup == cgroup)
		return part;

	for (int i = 0; part && (part->comm != comm || part->cgroup != cgroup); i++) {
		pos = &part->next;
		part = i < MAX_REVISIT ? *pos : NULL;
	}
	if (part)
		*pos = part->next;
	else
		part = zalloc(sizeof(*part));
	if (!part)
		return NULL;

	part->comm = comm;
	part->cgroup = cgroup;
	part->next = totals->parts;
	totals->parts = part;
	return part;
}

/* Cut a span to --time. Returns whether any of it is left. */
static bool cut_to_window(struct sched_summary *sum, u64 *start, u64 *end)
{
	if (!sum->has_window)
		sched_selection__window(sum->sel, sum->rec.src.start, 0, &sum->from, &sum->to);
	sum->has_window = true;

	*start = max(*start, sum->from);
	*end = min(*end, sum->to);
	return *start < *end;
}

/* A list of all threads' waits would be led by those that have nothing to do. */
static bool is_long_wait(const struct sched_summary *sum, const struct sched_interval *iv)
{
	if (iv->end - iv->start < sum->min_ns)
		return false;
	if (iv->state != SCHED_BLOCKED)
		return iv->state == SCHED_RUNNABLE;
	if (!sum->opts.table || sum->opts.all || sum->filtered)
		return true;
	return iv->cause != SCHED_CAUSE_IDLE &&
	       (iv->uninterruptible || (iv->waker.comm && iv->start > sum->rec.src.start));
}

static int add_interval(const struct sched_interval *iv, void *arg)
{
	struct sched_totals *totals = iv->thread->priv;
	struct sched_summary *sum = arg;
	u64 start = iv->start, end = iv->end;
	struct sched_interval cut;
	struct sched_blame blame;
	struct sched_part *part;
	int err = sum->raw ? sum->raw(iv, sum->raw_arg) : sum->err;

	if (err || !cut_to_window(sum, &start, &end) ||
	    !sched_selection__has_cpu(sum->sel, iv->cpu))
		return err;
	if (start != iv->start || end != iv->end) {
		cut = *iv;
		cut.start = start;
		cut.end = end;
		cut.cut = true;
		iv = &cut;
	}

	if (!totals) {
		totals = zalloc(sizeof(*totals));
		if (!totals)
			return -ENOMEM;
		totals->thread = iv->thread;
		totals->start = start;
		iv->thread->priv = totals;
		list_add_tail(&totals->node, &sum->totals);
	}
	totals->end = end;

	if (iv->state == SCHED_RUNNABLE)
		sched_recording__blame(&sum->rec, iv, &blame);
	part = find_part(totals, iv);
	if (!part || sched_sums__add(&part->sums, iv, &blame))
		return -ENOMEM;
	if (sum->max_longest && is_long_wait(sum, iv) &&
	    sched_longest__add(&totals->longest, sum->max_longest, iv, &blame))
		return -ENOMEM;
	if (sum->opts.findings && sched_locks__add(&sum->locks, iv))
		return -ENOMEM;

	return sum->interval ? sum->interval(iv, sum->arg) : 0;
}

static int add_slice(int cpu, const struct sched_slice *slice, void *arg)
{
	struct sched_summary *sum = arg;
	struct sched_slice cut = *slice;

	if (sum->raw_slice)
		return sum->raw_slice(cpu, slice, sum->raw_arg);
	if (!cut_to_window(sum, &cut.start, &cut.end) || !sched_selection__has_cpu(sum->sel, cpu))
		return 0;
	return sum->slice(cpu, &cut, sum->arg);
}

static void free_parts(struct sched_totals *totals)
{
	while (totals->parts) {
		struct sched_part *part = totals->parts;

		totals->parts = part->next;
		sched_sums__exit(&part->sums);
		free(part);
	}
	sched_longest__exit(&totals->longest);
}

static void delete_totals(struct sched_totals *totals)
{
	free_parts(totals);
	sched_sums__exit(&totals->sums);
	if (totals->owns_thread)
		free(totals->thread);
	else
		totals->thread->priv = NULL;
	list_del(&totals->node);
	free(totals);
}

static bool is_selected(const struct sched_summary *sum, const struct sched_thread *t)
{
	return t->traced &&
	       (sum->choose ? sum->choose(t, sum->arg) : sched_selection__has_thread(sum->sel, t));
}

/* With @percent of the time being UINT64_MAX, whether it could turn out to be. */
static bool is_idle(const struct sched_totals *totals, u64 percent)
{
	u64 running = 0, load = 0, blocked = 0, idle = 0;

	for (const struct sched_part *part = totals->parts; part; part = part->next) {
		running += part->sums.ns[SCHED_RUNNING];
		load += part->sums.load;
		blocked += part->sums.ns[SCHED_BLOCKED];
		idle += sched_sums__wait(&part->sums, SCHED_CAUSE_IDLE)->ns;
	}
	return !totals->thread->command && (totals->thread->kthread || (idle && idle == blocked)) &&
	       running / IDLE_RUNNING < percent && load / IDLE_LOAD < percent;
}

static int add_to_groups(struct sched_summary *sum, const struct sched_thread *t,
			 const struct sched_part *part)
{
	struct sched_group_key key = {};
	const char *process = t->tid == t->pid ? t->comm : t->process ?: t->comm;

	if (sum->by == SCHED_BY_COMM) {
		key.name = part->comm;
		if (sum->opts.no_ids && t->tid != t->pid && strcmp(process, key.name))
			key.process = process;
	} else if (sum->by == SCHED_BY_CGROUP) {
		key.cgroup = part->cgroup;
	} else if (sum->by == SCHED_BY_PROCESS && sum->opts.no_ids) {
		key.name = process;
	} else {
		return 0;
	}
	return sched_groups__add(&sum->groups, &key, t, &part->sums);
}

/* Nobody asks what perf itself waited for, or the sleep that sets the recording's length. */
static bool has_findings(const struct sched_summary *sum, const struct sched_thread *t)
{
	if (!sum->opts.findings || sum->filtered)
		return sum->opts.findings;
	return t->command ? sched_thread__is_subject(t) : !t->kthread && strcmp(t->comm, "perf");
}

/* Count a selected thread wherever it belongs, and add up its parts. */
static int settle(struct sched_summary *sum, struct sched_totals *totals)
{
	bool shown = !sum->opts.table || !sched_summary__hides(sum, totals);
	const struct sched_thread *t = totals->thread;
	bool subject = sched_thread__is_subject(t);
	struct sched_section *section = &sum->sections[subject];
	int err = sum->filtered ? sched_locks__select(&sum->locks, t) : 0;
	struct sched_part *part;

	for (part = totals->parts; shown && part && !err; part = part->next) {
		struct sched_group_key key = { .name = part->comm, .command = subject };
		struct sched_group_key peers = { .name = part->comm, .cgroup = part->cgroup };

		err = add_to_groups(sum, t, part);
		if (!err && has_findings(sum, t))
			err = sched_groups__add(&sum->peers, &peers, t, &part->sums);
		if (!err && sum->opts.table)
			err = sched_groups__add(&sum->names, &key, t, &part->sums) ?:
			      sched_sums__merge(&section->sums, &part->sums, t);
	}
	if (shown && !err)
		err = sched_longest__merge(&sum->longest, sum->max_longest, &totals->longest);

	totals->sums = totals->parts->sums;
	totals->parts->sums = (struct sched_sums){};
	for (part = totals->parts->next; part && !err; part = part->next)
		err = sched_sums__merge(&totals->sums, &part->sums, t);
	free_parts(totals);

	sched_sums__sort(&totals->sums);
	totals->selected = true;
	section->nr_threads += shown;
	sum->nr_hidden += !shown;
	sum->nr_selected++;
	return err;
}

static bool may_forget(const struct sched_summary *sum, const struct sched_thread *t)
{
	if (!sum->opts.table || sum->by == SCHED_BY_THREAD ||
	    (sum->by == SCHED_BY_PROCESS && !sum->opts.no_ids))
		return false;
	return has_groups(sum) ||
	       (!sum->opts.all &&
		sum->sections[sched_thread__is_subject(t)].nr_threads > SCHED_FEW_THREADS);
}

/* Returns whether the model may free @t. */
static bool thread_gone(struct sched_thread *t, void *arg)
{
	struct sched_totals *totals = t->priv;
	struct sched_summary *sum = arg;
	struct sched_thread *copy;

	if (!totals || !totals->parts || !is_selected(sum, t)) {
		if (totals)
			delete_totals(totals);
		return !sched_selection__may_explain(sum->sel, t);
	}

	if (!is_idle(totals, UINT64_MAX)) {
		sum->err = sum->err ?: settle(sum, totals);
		if (may_forget(sum, t)) {
			delete_totals(totals);
			return true;
		}
	}

	copy = memdup(t, sizeof(*t));
	if (!copy)
		return false;
	copy->old_names = NULL;
	copy->nr_old_names = 0;
	totals->thread = copy;
	totals->owns_thread = true;
	return true;
}

static int parse_options(struct sched_summary *sum)
{
	static const char * const groupings[SCHED_NR_GROUPINGS] = {
		"", "thread", "comm", "process", "cgroup"
	};
	const struct sched_options *opts = &sum->opts;
	char *end;

	sum->sort_key = sched_sort_key__parse(opts->sort ?: "load");
	if (sum->sort_key < 0)
		return sched_bad_option("sort", opts->sort, SCHED_SORT_HELP);

	while (strcmp(opts->by ?: "", groupings[sum->by])) {
		if (++sum->by == SCHED_NR_GROUPINGS)
			return sched_bad_option("by", opts->by, "thread, comm, process or cgroup");
	}

	if (opts->min && sched_parse_duration(opts->min, &sum->min_ns))
		return sched_bad_option("min", opts->min, "a time such as 500us, 20ms or 1.5s");
	if (opts->min)
		sum->max_longest = SIZE_MAX;
	if (opts->top) {
		sum->max_longest = strtoul(opts->top, &end, 10);
		if (!isdigit(*opts->top) || *end || !sum->max_longest)
			return sched_bad_option("top", opts->top, "a number above 0");
	}
	return 0;
}

int sched_summary__begin(struct sched_summary *sum)
{
	INIT_LIST_HEAD(&sum->totals);
	sum->filtered = sum->choose || sched_selection__by_thread(sum->sel);
	sum->rec.interval = add_interval;
	sum->rec.slice = sum->slice || sum->raw_slice ? add_slice : NULL;
	sum->rec.gone = sum->interval || sum->raw || sum->opts.locks ? NULL : thread_gone;
	sum->locks.rec = &sum->rec;
	sum->locks.some_threads = sum->filtered;
	sum->rec.arg = sum;
	return parse_options(sum);
}

static int group_processes(struct sched_summary *sum)
{
	for (size_t i = 0; i < sum->nr_threads; i++) {
		const struct sched_totals *totals = sum->threads[i];
		const struct sched_process *p = totals->process;
		struct sched_group_key key = {
			.name	= p->name,
			.serial	= p->first->serial,
			.pid	= p->pid,
		};

		if (sum->opts.table && sched_summary__hides(sum, totals))
			continue;
		if (sched_groups__add(&sum->groups, &key, totals->thread, &totals->sums))
			return -ENOMEM;
	}
	return 0;
}

static int settle_rest(struct sched_summary *sum)
{
	struct sched_totals *totals;
	size_t nr = 0;

	list_for_each_entry(totals, &sum->totals, node) {
		if (totals->parts && (totals->owns_thread || is_selected(sum, totals->thread))) {
			totals->idle = is_idle(totals, (sum->end - sum->start) / 100);
			if (settle(sum, totals))
				return -ENOMEM;
		}
		nr += totals->selected;
	}
	if (!nr)
		return 0;

	/* With nobody to ask about, a table leads with those who have most to complain of. */
	if (!sum->opts.sort)
		sum->sort_key = sum->opts.table && !sum->filtered && !sum->sections[true].nr_threads ?
				SCHED_SORT_LOST : SCHED_SORT_LOAD;

	sum->threads = calloc(nr, sizeof(*sum->threads));
	if (!sum->threads)
		return -ENOMEM;
	list_for_each_entry(totals, &sum->totals, node) {
		totals->rank = sched_sums__rank(&totals->sums, sum->sort_key);
		if (totals->selected)
			sum->threads[sum->nr_threads++] = totals;
	}
	return sched_summary__sort_processes(sum);
}

int sched_summary__finish(struct sched_summary *sum, u64 start, u64 end)
{
	int err;

	sum->start = start;
	sum->end = end;
	err = sum->err ?: settle_rest(sum) ?:
	      sched_groups__merge_pools(&sum->names, SCHED_POOL_MIN) ?:
	      sched_groups__merge_pools(&sum->peers, 2) ?: sched_locks__finish(&sum->locks);
	if (!err && sum->by == SCHED_BY_PROCESS && !sum->opts.no_ids)
		err = group_processes(sum);
	if (err) {
		pr_err("Not enough memory to add up the threads.\n");
		return err;
	}

	sched_groups__sort(&sum->names, sum->sort_key);
	sched_groups__sort(&sum->groups, sum->sort_key);
	sched_longest__sort(&sum->longest);
	for (size_t i = 0; i < ARRAY_SIZE(sum->sections); i++)
		sched_sums__sort(&sum->sections[i].sums);
	return sum->nr_selected ? 0 : -ENODATA;
}

void sched_summary__reset(struct sched_summary *sum)
{
	struct sched_totals *totals, *next;

	list_for_each_entry_safe(totals, next, &sum->totals, node)
		delete_totals(totals);
	for (size_t i = 0; i < ARRAY_SIZE(sum->sections); i++) {
		sched_sums__exit(&sum->sections[i].sums);
		sum->sections[i].nr_threads = 0;
	}
	sched_groups__exit(&sum->names);
	sched_groups__exit(&sum->peers);
	sched_locks__reset(&sum->locks);
	sched_groups__exit(&sum->groups);
	sched_longest__exit(&sum->longest);
	zfree(&sum->processes);
	zfree(&sum->threads);
	sum->nr_processes = 0;
	sum->nr_threads = 0;
	sum->nr_selected = 0;
	sum->nr_hidden = 0;
}

static int ignore_event(const struct sched_event *event __maybe_unused, void *arg __maybe_unused)
{
	return 0;
}

static bool is_stream(const char *path)
{
	struct stat st;
	bool seeks;
	int fd;

	if (!strcmp(path, "-"))
		return fstat(STDIN_FILENO, &st) || !S_ISREG(st.st_mode) ||
		       lseek(STDIN_FILENO, 0, SEEK_CUR) < 0;
	if (!stat(path, &st) && !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode))
		return true;

	/* tracefs's trace_pipe passes for a file. */
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	seeks = lseek(fd, 0, SEEK_CUR) >= 0;
	close(fd);
	return !seeks;
}

/* Intervals are cut as they come, so the end has to be known from an earlier reading. */
static int find_window(struct sched_summary *sum)
{
	struct sched_source src = {
		.path	= sum->rec.src.path,
		.force	= sum->rec.src.force,
		.quiet	= true,
		.event	= ignore_event,
	};
	int err;

	if (is_stream(src.path)) {
		pr_err("A pipe's end is not known in time for --time '%s'. Use a file, or +SECONDS.\n",
		       sum->sel->time);
		return -ESPIPE;
	}

	err = sched_source__read(&src);
	sched_selection__window(sum->sel, src.start, src.end, &sum->from, &sum->to);
	sum->has_window = true;
	sched_source__exit(&src);
	return err;
}

int sched_summary__load(struct sched_summary *sum)
{
	int err = sched_summary__begin(sum);

	if (!err && sched_selection__needs_last(sum->sel))
		err = find_window(sum);
	return err ?: sched_recording__read(&sum->rec) ?:
	       sched_selection__span(sum->sel, sum->rec.src.start, sum->rec.src.end, &sum->start,
				     &sum->end);
}

int sched_summary__conclude(struct sched_summary *sum)
{
	int err = sched_summary__finish(sum, sum->start, sum->end);

	if (err == -ENODATA)
		sched_selection__explain_none(sum->sel, &sum->rec);
	else
		sched_selection__hint_ids(sum->sel, &sum->rec);

	if (sum->opts.locks && sum->locks.unplaced_ns && !sum->rec.coverage.scope.futexes)
		pr_warning("The recording does not say which futex a thread waited on. Record with 'perf sched record --waits'.\n");
	if (!err && sum->by == SCHED_BY_CGROUP && !sum->rec.coverage.scope.cgroups)
		pr_warning("Warning: the recording does not tell the threads' cgroups.\n"
			   "         Record with 'perf sched record --waits'.\n");
	return err;
}

int sched_summary__read(struct sched_summary *sum)
{
	return sched_summary__load(sum) ?: sched_summary__conclude(sum);
}

void sched_summary__exit(struct sched_summary *sum)
{
	/* It may not have begun. */
	if (sum->totals.next)
		sched_summary__reset(sum);
	sched_recording__exit(&sum->rec);
}
