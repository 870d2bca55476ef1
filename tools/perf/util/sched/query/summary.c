// SPDX-License-Identifier: GPL-2.0
/* Add up intervals by thread, and settle each selected thread. See summary.h. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/sched/model/read.h"
#include "summary.h"

static struct sched_summary *summary_of(struct sched_listener *listener)
{
	return container_of(listener, struct sched_summary, listener);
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
	if (iv->contended || sum->sel->causes)
		return true;
	return iv->cause != SCHED_CAUSE_IDLE &&
	       (iv->uninterruptible || (iv->waker.comm && iv->start > sum->rec->src.start));
}

/* That is only certain at its end. */
static bool is_wanted(const struct sched_summary *sum, const struct sched_thread *t)
{
	return t->traced && (sum->chosen ? test_bit(t->serial, sum->chosen) :
					   sched_selection__has_thread(sum->sel, t));
}

static int add_interval(struct sched_listener *listener, const struct sched_interval *iv)
{
	struct sched_summary *sum = summary_of(listener);
	bool percentiles = !sum->opts.table || sum->by == SCHED_BY_OBJECT;
	struct sched_interval copy;
	struct sched_totals *totals;
	struct sched_blame blame;
	struct sched_sums *sums;

	iv = sched_window__cut(&sum->window, iv, &copy);
	if (!iv || sum->err)
		return sum->err;
	sums = sched_totals__part(&sum->totals, iv);
	if (!sums)
		return -ENOMEM;

	if (iv->state == SCHED_RUNNING && sum->rec->coverage.scope.interrupts) {
		sched_store__blame(&sum->rec->store, iv, &blame, NULL, NULL);
		return sched_sums__add(sums, iv, &blame, false) ?:
		       sched_listeners__tell(sum->listeners, iv);
	}
	if (iv->state != SCHED_RUNNABLE && iv->state != SCHED_BLOCKED)
		return sched_sums__add(sums, iv, NULL, false) ?:
		       sched_listeners__tell(sum->listeners, iv);
	if (!sched_selection__has_wait(sum->sel, sched_wait__of(iv)))
		return sched_sums__add(sums, iv, NULL, false);
	if (sum->replays && iv->state == SCHED_RUNNABLE && !is_wanted(sum, iv->thread))
		return sched_sums__add(sums, iv, NULL, false);

	sched_store__blame(&sum->rec->store, iv, &blame, NULL, NULL);
	if (sched_sums__add(sums, iv, &blame, percentiles))
		return -ENOMEM;
	if (sum->by == SCHED_BY_OBJECT && iv->object) {
		sums = sched_totals__of_object(iv);
		if (!sums || sched_sums__add(sums, iv, &blame, percentiles))
			return -ENOMEM;
	}

	totals = iv->thread->priv;
	if (sum->max_longest && is_long_wait(sum, iv) &&
	    sched_longest__add(&totals->longest, sum->max_longest, iv, &blame))
		return -ENOMEM;
	return sched_listeners__tell(sum->listeners, iv);
}

static bool has_waited(const struct sched_totals *totals)
{
	const struct sched_part *part = totals->parts;

	while (part && !part->sums.waits)
		part = part->next;
	return part;
}

static int add_sample(struct sched_listener *listener, const struct sched_thread *t,
		      const struct sched_sample *sample)
{
	struct sched_interval at = { .start = sample->time, .end = sample->time + 1 }, copy;
	struct sched_summary *sum = summary_of(listener);
	int err = 0;

	at.cpu = sample->cpu;
	if (!sched_window__cut(&sum->window, &at, &copy))
		return 0;
	for (struct sched_listener *l = sum->listeners; l && !err; l = l->next)
		err = l->sample ? l->sample(l, t, sample) : 0;
	return err;
}

static bool is_selected(const struct sched_summary *sum, const struct sched_thread *t)
{
	return (!sum->sel->causes || has_waited(t->priv)) && is_wanted(sum, t);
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

static int add_to_objects(struct sched_summary *sum, const struct sched_totals *totals)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(totals->by_object, entry, bucket) {
		const struct sched_object *object = entry->pkey;
		struct sched_group_key key = { .name = object->name };

		if (sched_groups__add(&sum->groups, &key, totals->thread, entry->pvalue))
			return -ENOMEM;
	}
	return 0;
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
	if (shown && !err && totals->by_object)
		err = add_to_objects(sum, totals);
	if (shown && !err)
		err = sched_longest__merge(&sum->longest, sum->max_longest, &totals->longest);

	err = sched_totals__merge_parts(totals) ?: err;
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
	return sum->by >= SCHED_BY_COMM ||
	       (!sum->opts.all &&
		sum->sections[sched_thread__is_subject(t)].nr_threads > SCHED_FEW_THREADS);
}

/* Returns whether the model may free @t. */
static bool thread_gone(struct sched_listener *listener, struct sched_thread *t)
{
	struct sched_summary *sum = summary_of(listener);
	struct sched_totals *totals = t->priv;

	if (!totals || !totals->parts || !is_selected(sum, t)) {
		if (totals)
			sched_totals__delete(totals);
		return !sched_selection__may_explain(sum->sel, t);
	}

	/* A lock's name is only certain at the end. */
	if (sum->by != SCHED_BY_OBJECT && !sched_totals__is_idle(totals, UINT64_MAX)) {
		sum->err = sum->err ?: settle(sum, totals);
		if (may_forget(sum, t)) {
			sched_totals__delete(totals);
			return true;
		}
	}
	return !sched_totals__own_thread(totals);
}

static int parse_options(struct sched_summary *sum)
{
	static const char * const groupings[SCHED_NR_GROUPINGS] = {
		"", "thread", "comm", "process", "cgroup", "object"
	};
	const struct sched_options *opts = &sum->opts;
	char *end;

	sum->sort_key = sched_sort_key__parse(opts->sort ?: "load");
	if (sum->sort_key < 0)
		return sched_bad_option("sort", opts->sort, SCHED_SORT_HELP);

	while (strcmp(opts->by ?: "", groupings[sum->by])) {
		if (++sum->by == SCHED_NR_GROUPINGS)
			return sched_bad_option("by", opts->by,
						"thread, comm, process, cgroup or object");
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
	sum->filtered = sum->chosen || sched_selection__by_thread(sum->sel);
	sum->window = (struct sched_window){ .sel = sum->sel, .src = &sum->rec->src };
	sum->listener.interval = add_interval;
	sum->listener.sample = add_sample;
	sum->listener.gone = sum->listeners || sum->opts.locks ? NULL : thread_gone;

	sched_locks__init(&sum->locks, sum->rec, sum->filtered);
	if (sum->opts.findings)
		sched_listeners__add(&sum->listeners, &sum->locks.listener);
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
			totals->idle = sched_totals__is_idle(totals, (sum->end - sum->start) / 100);
			if (settle(sum, totals))
				return -ENOMEM;
		}
		nr += totals->selected;
	}
	if (!nr)
		return 0;

	/* With nobody to ask about, a table leads with those who have most to complain of. */
	if (!sum->opts.sort && sum->by == SCHED_BY_OBJECT)
		sum->sort_key = SCHED_SORT_BLOCKED;
	else if (!sum->opts.sort && sum->opts.table && !sum->filtered &&
		 !sum->sections[true].nr_threads)
		sum->sort_key = SCHED_SORT_LOST;
	else if (!sum->opts.sort)
		sum->sort_key = sum->opts.by_birth ? SCHED_SORT_BIRTH : SCHED_SORT_LOAD;

	sum->threads = calloc(nr, sizeof(*sum->threads));
	if (!sum->threads)
		return -ENOMEM;
	list_for_each_entry(totals, &sum->totals, node) {
		if (totals->selected) {
			sched_sums__sort(&totals->sums);
			sum->threads[sum->nr_threads++] = totals;
		}
	}
	sum->processes = sched_processes__sort(sum->threads, nr, sum->sort_key, &sum->nr_processes);
	return sum->processes ? 0 : -ENOMEM;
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
	for (size_t i = 0; i < sum->peers.nr; i++)
		sched_sums__sort(&sum->peers.all[i]->sums);
	sched_longest__sort(&sum->longest);
	for (size_t i = 0; i < ARRAY_SIZE(sum->sections); i++)
		sched_sums__sort(&sum->sections[i].sums);
	return sum->nr_selected ? 0 : -ENODATA;
}

void sched_summary__reset(struct sched_summary *sum)
{
	struct sched_totals *totals, *next;

	list_for_each_entry_safe(totals, next, &sum->totals, node)
		sched_totals__delete(totals);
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

/* Unwinding is slow. A name that a thread has yet to take cannot count. */
static bool may_be_selected(int pid, int tid, const char *comm, void *arg)
{
	struct sched_recording *rec = arg;
	const struct sched_selection *sel = summary_of(rec->listeners)->sel;
	const struct sched_thread now = { .pid = pid, .tid = tid, .comm = comm }, *known;

	if (rec->src.pid_ns || (!pid && sel->pids) || sched_selection__has_thread(sel, &now))
		return true;

	known = rec->threads.nr ? sched_threads__find(&rec->threads, tid) : NULL;
	return known && sched_selection__has_thread(sel, known);
}

void sched_summary__want_stacks(struct sched_summary *sum, bool wakers)
{
	sum->rec->src.frames = true;
	sum->rec->src.waker_frames = wakers;
	sum->rec->src.wants_frames = may_be_selected;
}

static int add_all(struct sched_summary *sum)
{
	struct sched_recording *rec = sum->rec;

	if (!rec->model) {
		sched_listeners__add(&rec->listeners, &sum->listener);
		return sched_window__find_end(&sum->window) ?: sched_recording__read(rec);
	}
	sum->replays = true;
	if (!sched_store__replay(&rec->store, &sum->listener))
		return 0;
	pr_err("Not enough memory to add up the threads.\n");
	return -ENOMEM;
}

int sched_summary__read(struct sched_summary *sum)
{
	const struct sched_source *src = &sum->rec->src;
	int err = sched_summary__begin(sum) ?: add_all(sum) ?:
		  sched_selection__span(sum->sel, src->start, src->end, &sum->start, &sum->end);

	if (err)
		return err;

	err = sched_summary__finish(sum, sum->start, sum->end);
	if (err == -ENODATA && sum->sel->causes)
		pr_err("None of the selected threads waited for that --cause.\n");
	else if (err == -ENODATA)
		sched_selection__explain_none(sum->sel, sum->rec);
	else
		sched_selection__hint_ids(sum->sel, sum->rec);

	if (sum->opts.locks && sum->locks.unplaced_ns && !sum->rec->coverage.scope.futexes)
		pr_warning("The recording does not say which futex a thread waited on. Record with 'perf sched record --waits'.\n");
	if (!err && sum->by == SCHED_BY_OBJECT && !sum->rec->coverage.scope.objects)
		pr_warning("Warning: the recording does not tell files and peers.\n"
			   "         Record with 'perf sched record --waits', on a kernel with BTF.\n");
	if (!err && sum->by == SCHED_BY_CGROUP && !sum->rec->coverage.scope.cgroups)
		pr_warning("Warning: the recording does not tell the threads' cgroups.\n"
			   "         Record with 'perf sched record --waits'.\n");
	return err;
}

void sched_summary__exit(struct sched_summary *sum)
{
	/* It may not have begun. */
	if (sum->totals.next)
		sched_summary__reset(sum);
}
