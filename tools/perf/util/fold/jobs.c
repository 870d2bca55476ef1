// SPDX-License-Identifier: GPL-2.0
/*
 * Folds a file in two passes. The session makes the first, which builds the
 * machine's history and only notes where the samples are. Then each job reads
 * its share of them, in file order, and counts their raw stacks.
 *
 * Most distinct stacks differ only in the instruction that was sampled, and
 * most of those are in the same function. So a job keeps each stack once
 * without that address, and counts (stack, address) pairs:
 *
 *   leaves   | 0x1004: 7 | 0x2010: 1 | 0x1008: 3 |
 *                  |           |           |
 *                  |     .-----|-----------'
 *                  v     v     v
 *   stacks   | ?, f, main | ?, g, main |
 */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/zalloc.h>
#include "perf.h"
#include "ui/progress.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evswitch.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/util.h"
#include "internal.h"

/* Whole records that the session has checked, from a sample to a sample. */
struct fold_slice {
	const char *path;
	int fd;
	u64 offset;
	u32 size;
	u32 nr_samples;
};

/* Holds the largest record, and stays in the CPU's cache once read. */
#define SLICE_SIZE (64 * 1024)

/* evsel__parse_sample() reads a few fields without checking that they fit. */
#define SLICE_SLACK 64

#define READ_AHEAD 2048

/* With fewer, a job repeats more of the others' stacks than it saves time. */
#define MIN_SLICES_PER_JOB 512

/* A job's share of one round. This bounds memory even if no stack repeats. */
#define MAX_SLICES_PER_JOB 4096

struct leaf {
	u64 ip;
	/* An id in the job's stacks. */
	u64 stack;
};

/* How many leaves ahead the resolver fetches what it will need. */
#define LOOK_AHEAD 4

/* A job's scratch space. */
struct batch {
	char records[SLICE_SIZE + SLICE_SLACK] __aligned(8);
	/* A batch ends with its slice, which bounds the size of its chains. */
	char stacks[SLICE_SIZE + FOLD_BATCH * sizeof(struct fold_stack)] __aligned(8);
	size_t used;
	struct fold_item stack_items[FOLD_BATCH], leaf_items[FOLD_BATCH];
	struct leaf leaves[FOLD_BATCH];
	int nr;
	u64 hidden;
};

struct job {
	const struct fold *fold;
	const struct fold_slice *first, *slice, *end;
	pthread_t thread;
	bool started;

	/* The value of a stack is the line that it last went to. */
	struct fold_table stacks, leaves;
	u64 hidden;
	int err;
};

static int path_to_fd(struct perf_data *data, const char *path)
{
	for (int i = 0; i < data->dir.nr; i++) {
		if (data->dir.files[i].path == path)
			return data->dir.files[i].fd;
	}
	return perf_data__fd(data);
}

static int add_to_slice(struct fold *fold, const char *path, u64 offset, u16 size)
{
	const u32 *nr_events = fold->session->evlist->stats.nr_events;
	/* These have data after them that their size does not cover. */
	u32 nr_trailers = nr_events[PERF_RECORD_HEADER_TRACING_DATA] +
			  nr_events[PERF_RECORD_AUXTRACE];
	struct fold_slice *slice = fold->nr_slices ? &fold->slices[fold->nr_slices - 1] : NULL;

	if (!slice || slice->path != path || nr_trailers != fold->nr_trailers ||
	    offset + size - slice->offset > SLICE_SIZE || (offset - slice->offset) % sizeof(u64)) {
		if (realloc_array_as_needed(fold->slices, fold->max_slices, fold->nr_slices, NULL))
			return -ENOMEM;

		slice = &fold->slices[fold->nr_slices++];
		*slice = (struct fold_slice) {
			.path = path,
			.fd = path_to_fd(fold->session->data, path),
			.offset = offset,
		};
		fold->nr_trailers = nr_trailers;
	}
	slice->size = offset + size - slice->offset;
	slice->nr_samples++;
	return 0;
}

static int claim_sample(struct perf_session *session, union perf_event *event, u64 offset,
			const char *path)
{
	struct fold *fold = container_of(session->tool, struct fold, tool);
	struct evsel *evsel = evlist__event2evsel(session->evlist, event);

	/* The header said that there would be none, and @offset is not the sample's. */
	if (session->evlist->stats.nr_events[PERF_RECORD_COMPRESSED])
		return -EINVAL;

	/* Or each step to the next record waits for memory. */
	fold_prefetch((void *)event + READ_AHEAD, event->header.size);

	if (!evsel)
		return 0;
	if (!fold__select_event(fold, evsel))
		return 1;
	/* Parsing a branch stack writes to the evlist. */
	if (!fold->raw_chains || evsel__has_br_stack(evsel))
		return 0;

	return add_to_slice(fold, path, offset, event->header.size) ?: 1;
}

/* Takes over the samples, if they can be read again and in any order. */
void fold__defer_samples(struct fold *fold)
{
	struct perf_session *session = fold->session;
	struct perf_header *header = &session->header;
	const struct evswitch *evswitch = fold->opts->evswitch;
	struct evsel *evsel;

	if (perf_data__is_pipe(session->data) || header->needs_swap ||
	    perf_header__has_feat(header, HEADER_COMPRESSED) ||
	    perf_header__has_feat(header, HEADER_AUXTRACE) || evswitch->on || evswitch->off)
		return;

	evlist__for_each_entry(session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		/* With counter values, a period is the difference from the last sample. */
		if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME) ||
		    (attr->sample_type & PERF_SAMPLE_READ))
			return;
	}
	fold->tool.claim_sample = claim_sample;
}

/* Takes the sampled address out. In its place, notes where the chain had it. */
static void cut_leaf(struct fold_stack *stack)
{
	u64 context = stack->cpumode == PERF_RECORD_MISC_USER ? PERF_CONTEXT_USER :
		      stack->cpumode == PERF_RECORD_MISC_KERNEL ? PERF_CONTEXT_KERNEL : 0;
	bool in_chain = context && stack->nr > 1 && stack->ips[0] == context &&
			stack->ips[1] == stack->ip && stack->ip < PERF_CONTEXT_MAX;

	stack->ip = in_chain;
	if (in_chain)
		stack->ips[1] = 0;
}

static void restore_leaf(struct fold_stack *stack, u64 ip)
{
	if (stack->ip)
		stack->ips[1] = ip;
	stack->ip = ip;
}

static int flush_batch(struct job *job, struct batch *batch)
{
	int nr = batch->nr;

	batch->nr = 0;
	batch->used = 0;
	if (fold_table__add_batch(&job->stacks, batch->stack_items, nr))
		return -ENOMEM;

	for (int i = 0; i < nr; i++)
		batch->leaves[i].stack = batch->stack_items[i].id;
	return fold_table__add_batch(&job->leaves, batch->leaf_items, nr);
}

static int count_sample(struct job *job, union perf_event *event, struct batch *batch)
{
	struct fold_stack *stack = (struct fold_stack *)(batch->stacks + batch->used);
	const struct fold *fold = job->fold;
	struct perf_sample sample;
	int size = -EBADMSG;

	if (!evsel__parse_sample(fold->evsel, event, &sample))
		size = fold__sample_to_stack(fold, &sample, sample.time, stack, &batch->hidden);
	perf_sample__exit(&sample);
	if (size <= 0)
		return size;

	cut_leaf(stack);
	batch->leaves[batch->nr].ip = sample.ip;
	batch->stack_items[batch->nr] = (struct fold_item) { .key = stack, .len = size };
	batch->leaf_items[batch->nr] = (struct fold_item) {
		.key = &batch->leaves[batch->nr],
		.len = sizeof(struct leaf),
		.value = fold__value(fold, &sample),
	};
	batch->nr++;
	batch->used += size;
	return batch->nr == FOLD_BATCH ? flush_batch(job, batch) : 0;
}

static int count_slice(struct job *job, const struct fold_slice *slice, struct batch *batch)
{
	const struct fold *fold = job->fold;
	struct perf_event_header header;
	u32 nr_samples = 0;

	if (preadn(slice->fd, batch->records, slice->size, slice->offset) != (ssize_t)slice->size)
		return -EIO;

	/* The file may have changed since the session read it. */
	for (u32 pos = 0; pos < slice->size; pos += header.size) {
		union perf_event *event = (union perf_event *)(batch->records + pos);
		int err;

		memcpy(&header, batch->records + pos, sizeof(header));
		if (header.size < sizeof(header) || header.size > slice->size - pos)
			return -EBADMSG;

		if (header.type != PERF_RECORD_SAMPLE ||
		    evlist__event2evsel(fold->session->evlist, event) != fold->evsel)
			continue;

		err = count_sample(job, event, batch);
		if (err)
			return err;
		nr_samples++;
	}
	return nr_samples == slice->nr_samples ? flush_batch(job, batch) : -EBADMSG;
}

/* Only the main thread has @progress, and moves it by @step a slice. */
static void run_job(struct job *job, struct ui_progress *progress, u64 step)
{
	struct batch *batch = zalloc(sizeof(*batch));

	if (!batch) {
		job->err = -ENOMEM;
		return;
	}

	for (job->slice = job->first; job->slice < job->end; job->slice++) {
		job->err = count_slice(job, job->slice, batch);
		if (job->err)
			break;
		if (progress)
			ui_progress__update(progress, step);
	}
	job->hidden = batch->hidden;
	free(batch);
}

static void *job_thread(void *job)
{
	/*
	 * Symbols in a container are read after setns(), which fails while the
	 * root directory is shared, as it is for a moment after a join.
	 */
	unshare(CLONE_FS);
	run_job(job, NULL, 0);
	return NULL;
}

static size_t choose_nr_jobs(const struct fold *fold)
{
	cpu_set_t cpus[DIV_ROUND_UP(MAX_NR_CPUS, CPU_SETSIZE)];
	size_t nr = fold->opts->jobs;

	if (!nr && !sched_getaffinity(0, sizeof(cpus), cpus)) {
		nr = min(CPU_COUNT_S(sizeof(cpus), cpus), FOLD_MAX_JOBS);
		nr = min(nr, fold->nr_slices / MIN_SLICES_PER_JOB);
	}
	return min(nr, fold->nr_slices) ?: 1;
}

static int job__error(const struct job *job)
{
	if (job->err && job->err != -ENOMEM) {
		ui__error("%s: %s in the %u bytes at offset %#" PRIx64 ".\n", job->slice->path,
			  job->err == -EIO ? "Read error" : "Corrupt sample",
			  job->slice->size, job->slice->offset);
	}
	return job->err;
}

static struct fold_entry *nth_leaf(const struct job *job, size_t n)
{
	n = min(n, job->leaves.nr_entries - 1);
	return fold_table__entry(&job->leaves, 1 + n * fold_entry__nr_words(sizeof(struct leaf)));
}

static struct fold_entry *stack_of(const struct job *job, const struct fold_entry *leaf)
{
	return fold_table__entry(&job->stacks, ((const struct leaf *)leaf->key)->stack);
}

static u64 ip_of(const struct fold_entry *leaf)
{
	return ((const struct leaf *)leaf->key)->ip;
}

static void prefetch_leaf(struct fold *fold, const struct job *job, const struct fold_entry *leaf)
{
	const struct fold_entry *entry = stack_of(job, leaf);
	const struct fold_stack *stack = (const struct fold_stack *)entry->key;

	fold__prefetch_frame(fold, &stack->maps, stack->cpumode, ip_of(leaf));
	if (entry->value)
		__builtin_prefetch(fold_table__entry(&fold->lines, entry->value));
	else
		fold_prefetch(stack, entry->len);
}

static int resolve_leaf(struct fold *fold, const struct job *job, const struct fold_entry *leaf)
{
	struct fold_entry *entry = stack_of(job, leaf);
	const struct fold_stack *stack = (const struct fold_stack *)entry->key;
	int err;

	if (entry->value && fold__add_to_line(fold, entry->value, stack, ip_of(leaf), leaf->value))
		return 0;

	memcpy(fold->stack, stack, entry->len);
	restore_leaf(fold->stack, ip_of(leaf));
	err = fold__add_stack(fold, fold->stack, leaf->value);
	entry->value = fold->last_line;
	return err;
}

static int resolve_leaves(struct fold *fold, const struct job *job, struct ui_progress *progress)
{
	u64 start = progress->curr, nr_slices = job->end - job->first;
	size_t nr = job->leaves.nr_entries;
	int err = 0;

	fold->hidden += job->hidden;
	for (size_t i = 0; i < nr && !err; i++) {
		fold_prefetch(stack_of(job, nth_leaf(job, i + 2 * LOOK_AHEAD)),
			      sizeof(struct fold_entry) + sizeof(struct fold_stack));
		prefetch_leaf(fold, job, nth_leaf(job, i + LOOK_AHEAD));

		err = resolve_leaf(fold, job, nth_leaf(job, i));
		ui_progress__update(progress, start + nr_slices * i / nr - progress->curr);
	}
	return err;
}

static int run_round(struct fold *fold, const struct fold_slice *slices, size_t nr_slices,
		     struct job *jobs, size_t nr_jobs, struct ui_progress *progress)
{
	int err = 0;

	for (size_t i = 0; i < nr_jobs; i++) {
		struct job *job = &jobs[i];

		fold_table__clear(&job->stacks);
		fold_table__clear(&job->leaves);
		job->fold = fold;
		job->first = slices + (u64)nr_slices * i / nr_jobs;
		job->end = slices + (u64)nr_slices * (i + 1) / nr_jobs;
		job->started = i && !pthread_create(&job->thread, NULL, job_thread, job);
	}

	/* This thread runs the first job, and any that got no thread. */
	for (size_t i = 0; i < nr_jobs; i++) {
		if (jobs[i].started)
			pthread_join(jobs[i].thread, NULL);
		else
			run_job(&jobs[i], progress, i ? 0 : nr_jobs);
	}

	/*
	 * Taken job by job, stacks first appear in the order of the file. So
	 * symbols are loaded in the same order, whatever the number of jobs.
	 */
	for (size_t i = 0; i < nr_jobs && !err; i++)
		err = job__error(&jobs[i]) ?: resolve_leaves(fold, &jobs[i], progress);
	return err;
}

int fold__run_jobs(struct fold *fold)
{
	size_t nr_jobs = choose_nr_jobs(fold), round = nr_jobs * MAX_SLICES_PER_JOB;
	struct ui_progress progress;
	struct job *jobs;
	int err = 0;

	if (!fold->nr_slices)
		return 0;

	jobs = calloc(nr_jobs, sizeof(*jobs));
	if (!jobs)
		return -ENOMEM;

	pr_debug("Folding with %zu jobs\n", nr_jobs);
	/* A slice counts once for being read, and once for being resolved. */
	ui_progress__init(&progress, 2 * fold->nr_slices, "Folding stacks...");
	for (size_t done = 0; done < fold->nr_slices && !err; done += round) {
		err = run_round(fold, fold->slices + done, min(round, fold->nr_slices - done),
				jobs, nr_jobs, &progress);
	}
	ui_progress__finish();

	for (size_t i = 0; i < nr_jobs; i++) {
		fold_table__exit(&jobs[i].stacks);
		fold_table__exit(&jobs[i].leaves);
	}
	free(jobs);
	return err;
}
