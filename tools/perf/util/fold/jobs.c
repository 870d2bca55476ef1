// SPDX-License-Identifier: GPL-2.0
/*
 * The second pass over a file. Each job takes a run of slices at a time, and
 * has a counter of its own. Sums do not depend on who took which.
 */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <linux/string.h>
#include "perf.h"
#include "ui/progress.h"
#include "util/compat.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "count.h"
#include "events.h"
#include "jobs.h"
#include "opts.h"
#include "scan.h"

/* evsel__parse_sample() reads a few fields without checking that they fit. */
#define RECORD_SLACK 64
#define MIN_PAGE_SIZE 4096

/* With fewer, a job repeats more of the others' stacks than it saves time. */
#define MIN_SLICES_PER_JOB 256

/* The part of a large sample that is most likely to be read. */
#define STACK_TOP_SIZE 2048

#define MAX_SLICES_PER_RUN 32

/* Of a file, this much is mapped at a time, and what a slice may reach beyond. */
#define WINDOW_SIZE (32 << 20)
#define WINDOW_LEN (WINDOW_SIZE + FOLD_SLICE_SIZE + RECORD_SLACK)

struct work {
	const struct fold_scan *scan;
	size_t run;
	struct mutex lock;
	/* The first slice that no job has taken. */
	size_t next;
};

struct job {
	char record[PERF_SAMPLE_MAX_SIZE + RECORD_SLACK] __aligned(8);
	struct work *work;
	struct fold_counter *counter;
	/*
	 * Shallow copies, by index, of the evsels whose samples were claimed.
	 * Parsing may count a reference, which all jobs would wait for.
	 */
	struct evsel **evsels;
	pthread_t thread;
	bool started;

	char *window;
	u64 window_offset;
	int window_fd;

	/* The slice being counted, or that failed. */
	size_t slice;
	u64 nr_samples;
	long tid;
	int err;
};

static int copy_evsels(struct job *job)
{
	const struct fold_events *events = job->work->scan->events;

	job->evsels = calloc(events->nr, sizeof(*job->evsels));
	if (!job->evsels)
		return -ENOMEM;

	for (size_t i = 0; i < events->nr; i++) {
		const struct fold_event *event = &events->list[i];

		if (!event->selected || !event->countable || evsel__has_br_stack(event->evsel))
			continue;

		/* Or a copy might make a name of its own. */
		evsel__name(event->evsel);
		job->evsels[i] = memdup(event->evsel, sizeof(*event->evsel));
		if (!job->evsels[i])
			return -ENOMEM;
	}
	return 0;
}

static struct evsel *job__evsel(struct job *job, union perf_event *event)
{
	const struct fold_scan *scan = job->work->scan;
	struct evsel *evsel = evlist__event2evsel(scan->session->evlist, event);

	return evsel && (size_t)evsel->core.idx < scan->events->nr ? job->evsels[evsel->core.idx] :
								     NULL;
}

static int count_sample(struct job *job, struct evsel *evsel, union perf_event *event)
{
	struct perf_sample sample;
	int err = -EBADMSG;

	if (!evsel__parse_sample(evsel, event, &sample)) {
		sample.evsel = evsel;
		err = fold_counter__add(job->counter, &sample, sample.time);
	}
	perf_sample__exit(&sample);
	return err;
}

static char *map_slice(struct job *job, const struct fold_slice *slice)
{
	u64 offset = slice->offset - slice->offset % WINDOW_SIZE;

	if (!job->window || job->window_fd != slice->fd || job->window_offset != offset) {
		void *window = mmap(job->window, WINDOW_LEN, PROT_READ,
				    MAP_SHARED | (job->window ? MAP_FIXED : 0), slice->fd, offset);

		if (window == MAP_FAILED)
			return NULL;
		job->window = window;
		job->window_fd = slice->fd;
		job->window_offset = offset;
	}
	return job->window + (slice->offset - offset);
}

static int count_slice(struct job *job, const struct fold_slice *slice)
{
	struct perf_event_header header;
	char *records = map_slice(job, slice);
	u32 nr_samples = 0;

	if (!records)
		return errno == ENOMEM ? -ENOMEM : -EIO;

	/* The file may have changed since the session read it. */
	for (u32 pos = 0; pos < slice->size; pos += header.size) {
		union perf_event *event = (union perf_event *)(records + pos);
		struct evsel *evsel;
		int err;

		memcpy(&header, records + pos, sizeof(header));
		if (header.size < sizeof(header) || header.size > slice->size - pos)
			return -EBADMSG;

		evsel = header.type == PERF_RECORD_SAMPLE ? job__evsel(job, event) : NULL;
		if (!evsel)
			continue;

		fold_prefetch_after(event, header.size, STACK_TOP_SIZE);

		/* The file may end with this page. */
		if (-(slice->offset + pos + header.size) % MIN_PAGE_SIZE < RECORD_SLACK)
			event = memcpy(job->record, event, header.size);

		err = count_sample(job, evsel, event);
		if (err)
			return err;
		nr_samples++;
	}
	job->nr_samples += nr_samples;
	return nr_samples == slice->nr_samples ? 0 : -EBADMSG;
}

/* After a failure, hands out no more. All slices before that one were taken already. */
static size_t take_run(struct work *work, bool failed)
{
	size_t first;

	mutex_lock(&work->lock);
	if (failed)
		work->next = work->scan->nr_slices;
	first = work->next;
	work->next += work->run;
	mutex_unlock(&work->lock);
	return first;
}

static void run_job(struct job *job, struct ui_progress *progress)
{
	struct work *work = job->work;
	const struct fold_scan *scan = work->scan;

	job->tid = syscall(SYS_gettid);
	for (; job->slice < scan->nr_slices; job->slice = take_run(work, /*failed=*/false)) {
		size_t end = min(job->slice + work->run, scan->nr_slices);

		for (; job->slice < end; job->slice++) {
			job->err = count_slice(job, &scan->slices[job->slice]);
			if (job->err) {
				take_run(work, /*failed=*/true);
				return;
			}
		}
		if (progress)
			ui_progress__update(progress, end - progress->curr);
	}
	job->err = fold_counter__flush(job->counter);
}

static void *job_thread(void *job)
{
	/* Files in a container are opened after setns(), which needs a root of one's own. */
	unshare(CLONE_FS);
	run_job(job, NULL);
	return NULL;
}

static void run_jobs(struct job *jobs, size_t nr, size_t nr_slices)
{
	struct ui_progress progress;

	for (size_t i = 1; i < nr; i++)
		jobs[i].started = !pthread_create(&jobs[i].thread, NULL, job_thread, &jobs[i]);
	if (nr > 1)
		unshare(CLONE_FS);

	/* This thread runs the first job, and any that got no thread. */
	ui_progress__init(&progress, nr_slices, "Counting stacks...");
	for (size_t i = 0; i < nr; i++) {
		if (jobs[i].started)
			pthread_join(jobs[i].thread, NULL);
		else
			run_job(&jobs[i], i ? NULL : &progress);
	}
	ui_progress__finish();
}

/* The first in the file, so that the message is the same for any number of jobs. */
static int report_error(const struct fold_scan *scan, const struct job *jobs, size_t nr)
{
	const struct job *failed = NULL;
	const struct fold_slice *slice;

	for (const struct job *job = jobs; job < jobs + nr; job++) {
		pr_debug("Thread %ld counted %" PRIu64 " samples\n", job->tid, job->nr_samples);
		if (job->err && (!failed || job->slice < failed->slice))
			failed = job;
	}
	if (!failed || failed->err == -ENOMEM)
		return failed ? -ENOMEM : 0;

	slice = &scan->slices[failed->slice];
	ui__error("%s: %s in the %u bytes at offset %#" PRIx64 ".\n", slice->path,
		  failed->err == -EIO ? "Read error" : "Corrupt sample", slice->size,
		  slice->offset);
	return -EINVAL;
}

size_t fold_jobs__limit(int wanted)
{
	cpu_set_t cpus[DIV_ROUND_UP(MAX_NR_CPUS, CPU_SETSIZE)];

	if (wanted || sched_getaffinity(0, sizeof(cpus), cpus))
		return wanted ?: 1;
	return min(CPU_COUNT_S(sizeof(cpus), cpus), FOLD_MAX_JOBS);
}

size_t fold_jobs__choose(const struct fold_scan *scan, int wanted)
{
	size_t useful = wanted ? scan->nr_slices : scan->nr_slices / MIN_SLICES_PER_JOB;

	return min(fold_jobs__limit(wanted), useful) ?: 1;
}

int fold_jobs__run(const struct fold_scan *scan, struct fold_counter **counters, size_t nr)
{
	struct work work = {
		.scan = scan,
		.run = min_t(size_t, scan->nr_slices / nr, MAX_SLICES_PER_RUN),
	};
	struct job *jobs = calloc(nr, sizeof(*jobs));
	int err = 0;

	if (!jobs)
		return -ENOMEM;

	for (size_t i = 0; i < nr && !err; i++) {
		jobs[i].work = &work;
		jobs[i].counter = counters[i];
		jobs[i].slice = work.next;
		work.next += work.run;
		err = copy_evsels(&jobs[i]);
	}

	if (!err) {
		pr_debug("Folding with %zu jobs\n", nr);
		mutex_init(&work.lock);
		run_jobs(jobs, nr, scan->nr_slices);
		mutex_destroy(&work.lock);
		err = report_error(scan, jobs, nr);
	}

	for (size_t i = 0; i < nr && jobs[i].evsels; i++) {
		for (size_t j = 0; j < scan->events->nr; j++)
			free(jobs[i].evsels[j]);
		free(jobs[i].evsels);
		if (jobs[i].window)
			munmap(jobs[i].window, WINDOW_LEN);
	}
	free(jobs);
	return err;
}
