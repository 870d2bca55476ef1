// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <asm/barrier.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include "util/compat.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sched/source/batches/formats.h"
#include "util/strbuf.h"
#include "batcher.h"
#include "bpf.h"
#include "sampler.h"

#if defined(__x86_64__)
#define E_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define E_MACHINE EM_AARCH64
#else
#define E_MACHINE EM_NONE
#endif

/**
 * struct recorder - there is one
 * @programs: the caller's
 * @some_cpus: see sched_bpf__begin()
 * @mode: of the programs
 * @paused: the events were disabled through --control
 * @dumped: this file has had its state dump, be it still in @dump
 * @dump: records that have yet to be written
 * @streams: for each ring
 * @batcher: for all of them
 */
static struct recorder {
	struct sched_programs *programs;
	bool some_cpus;
	enum sched_ring_mode mode;
	bool paused;
	bool dumped;
	struct strbuf dump;
	struct sched_stream *streams;
	struct sched_batcher batcher;
} rec;

const char *sched_bpf__begin(struct sched_programs *p, bool some_cpus)
{
	const char *why_not = sched_programs__load(p);

	if (why_not)
		return why_not;

	rec.streams = calloc(p->nr_rings, sizeof(*rec.streams));
	if (!rec.streams) {
		sched_programs__unload(p);
		return "there is not enough memory";
	}
	for (int cpu = 0; cpu < p->nr_rings; cpu++)
		sched_stream__init(&rec.streams[cpu]);
	rec.programs = p;
	rec.some_cpus = some_cpus;
	rec.dump = (struct strbuf)STRBUF_INIT;
	/* With -z, a batch must fit one of perf's own buffers. */
	rec.batcher.limit = min_t(size_t, SCHED_BATCHER_LIMIT, p->ring_size / 4);
	return NULL;
}

void sched_bpf__end(void)
{
	u64 nr_ringless, nr_unwound = 0;

	if (!rec.programs)
		return;

	nr_ringless = sched_programs__nr_ringless(rec.programs);
	if (nr_ringless)
		pr_warning("%" PRIu64
			   " events are missing, of CPUs that were added to the machine meanwhile.\n",
			   nr_ringless);
	for (int cpu = 0; cpu < rec.programs->nr_rings; cpu++) {
		nr_unwound += sched_programs__ring(rec.programs, cpu)->nr_unwound;
		sched_stream__exit(&rec.streams[cpu]);
	}
	pr_debug("%" PRIu64 " kernel stacks were unwound.\n", nr_unwound);
	zfree(&rec.streams);
	strbuf_release(&rec.dump);
	sched_programs__unload(rec.programs);
	rec.programs = NULL;
}

static bool is_recorded(enum sched_batch_event event)
{
	if (event == SCHED_BATCH_INTERRUPT)
		return rec.programs->interrupts;
	if (event == SCHED_BATCH_DISK)
		return rec.programs->disks;
	return rec.programs->quotas ||
	       (event != SCHED_BATCH_THROTTLE && event != SCHED_BATCH_UNTHROTTLE);
}

const char *sched_bpf__events(void)
{
	static char list[SCHED_BATCH_NR_EVENTS * 64];
	int len = 0;

	for (int event = 0; event < SCHED_BATCH_NR_EVENTS; event++) {
		if (is_recorded(event))
			len += scnprintf(list + len, sizeof(list) - len,
					 ",bpf-output/call-graph=no,name='%s:%s'/",
					 sched_batch_formats[event].system ?: "sched",
					 sched_batch_formats[event].name ?: "batches");
	}
	return list + 1;
}

static void leave_out_cpus(const struct evsel *carrier)
{
	for (int cpu = 0; cpu < rec.programs->nr_rings; cpu++)
		sched_programs__ring(rec.programs, cpu)->left_out =
			!perf_cpu_map__has(carrier->core.cpus, (struct perf_cpu){ .cpu = cpu });
}

int sched_bpf__configured(struct evlist *evlist)
{
	struct evsel *evsel = evlist__first(evlist);
	struct sched_batch_config config = {
		.version	= SCHED_BATCH_VERSION,
		.flags		= (rec.programs->user_frames ? SCHED_BATCH_HAS_USER_STACKS : 0) |
				  (rec.programs->cgroups ? SCHED_BATCH_HAS_CGROUPS : 0),
		.e_machine	= E_MACHINE,
		.nr_cpus_online	= sysconf(_SC_NPROCESSORS_ONLN),
		.nr_cpus_avail	= rec.programs->nr_rings,
	};

	if (rec.some_cpus)
		leave_out_cpus(evsel);

	for (; config.event < SCHED_BATCH_NR_EVENTS; config.event++) {
		if (!is_recorded(config.event))
			continue;
		sched_batch_config__set(&config, &evsel->core.attr);
		evsel->core.attr.sample_type = SCHED_BATCH_SAMPLE_TYPE;
		evsel->core.attr.sample_regs_user = 0;
		evsel->sample_size = __evsel__sample_size(SCHED_BATCH_SAMPLE_TYPE);
		evsel__calc_id_pos(evsel);
		evsel = evsel__next(evsel);
	}
	return sched_sampler__configured(evlist) ?:
	       min(evlist__add_wakeup_eventfd(evlist, rec.programs->doorbell), 0);
}

static void set_mode(enum sched_ring_mode mode)
{
	int err;

	if (mode != rec.mode)
		sched_programs__set_mode(rec.programs, mode);
	rec.mode = mode;
	if (mode != SCHED_RING_ON || rec.dumped)
		return;

	rec.dumped = true;
	err = sched_programs__dump(rec.programs, &rec.dump);
	if (err) {
		rec.dump.len = 0;
		pr_warning("The state dump failed, so threads that never run will be missing: %s\n",
			   strerror(-err));
	}
	/* A reader knows that a dump is complete once its maker has slept. */
	usleep(200);
}

void sched_bpf__enabled(struct evlist *evlist)
{
	set_mode(evlist__enabled(evlist) ? SCHED_RING_ON :
		 rec.paused ? SCHED_RING_PAUSED : SCHED_RING_OFF);
}

/* A time with the programs off would leave no trace, and pass for part of a wait. */
void sched_bpf__toggled(struct evlist *evlist, bool enabled)
{
	rec.paused = !enabled && rec.mode != SCHED_RING_OFF;
	sched_bpf__enabled(evlist);
}

void sched_bpf__new_file(void)
{
	for (int cpu = 0; cpu < rec.programs->nr_rings; cpu++)
		rec.streams[cpu].begun = false;
	rec.dumped = false;
}

static u64 now(void)
{
	struct timespec ts;

	clock_gettime(rec.programs->clock, &ts);
	return ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
}

/*
 * The programs tell of a loss before the CPU's next event, which can be too late for
 * this file. Returns how many events have been dropped after @head, which it sets.
 */
static u64 lost_after_head(struct sched_ring *ring, u64 *head)
{
	u64 lost;

	/* An event that is being written may have taken the count. */
	do {
		/* Pairs with publish() in the programs. */
		*head = smp_load_acquire(&ring->head);
		/* Before the place, which they move before they clear this. */
		lost = smp_load_acquire(&ring->lost);
	} while (READ_ONCE(ring->pos) != *head);
	return lost;
}

static int add_lost(u64 nr)
{
	u64 time = now();
	const struct {
		struct sched_rec_time time;
		struct sched_rec_lost lost;
	} records = {
		.time = { { SCHED_REC_TIME, sizeof(records.time) / 4 }, time >> 32 },
		.lost = { { { SCHED_REC_LOST, sizeof(records.lost) / 4 }, time }, nr },
	};

	return min_t(ssize_t, sched_batcher__add(&rec.batcher, &records, sizeof(records)), 0);
}

/* The programs have now written those two records too, and counted the @told again. */
static void deduct_lost(struct sched_ring *ring, u64 told)
{
	u64 at = (ring->tail + sizeof(struct sched_rec_time)) & (rec.programs->ring_size - 1);
	struct sched_rec_lost *lost = (struct sched_rec_lost *)(ring->data + at);

	lost->nr -= told;
	if (!lost->nr)
		lost->event.head.kind = SCHED_REC_PAD;
}

static int drain_ring(int cpu, enum record_end end)
{
	struct sched_ring *ring = sched_programs__ring(rec.programs, cpu);
	/* Pairs with publish() in the programs. */
	u64 head = smp_load_acquire(&ring->head), tail = ring->tail;
	u64 size = rec.programs->ring_size, lost = 0;
	int err = 0;

	if (end != RECORD_END_ROUND)
		lost = lost_after_head(ring, &head);
	else if (rec.programs->interrupts)
		sched_sampler__follow(cpu, &ring->irqs, rec.batcher.time);

	if (ring->lost_told && tail != head) {
		deduct_lost(ring, ring->lost_told);
		ring->lost_told = 0;
	}
	if (tail != head || lost > ring->lost_told)
		err = sched_batcher__begin(&rec.batcher, &rec.streams[cpu], cpu);

	while (!err && tail < head) {
		u64 at = tail & (size - 1), len = min(head - tail, size - at);
		ssize_t taken = sched_batcher__add(&rec.batcher, ring->data + at,
						   min_t(u64, len, rec.batcher.limit));

		if (taken < 0)
			return taken;
		tail += taken;
		/* The records have been copied. Pairs with has_room() in the programs. */
		smp_store_release(&ring->tail, tail);
	}
	WRITE_ONCE(ring->rung, false);

	if (!err && lost > ring->lost_told) {
		err = add_lost(lost - ring->lost_told);
		ring->lost_told = lost;
	}
	return err ?: sched_batcher__end(&rec.batcher);
}

static int drain_dump(void)
{
	struct sched_stream stream;
	ssize_t ret;

	sched_stream__init(&stream);
	ret = sched_batcher__begin(&rec.batcher, &stream, SCHED_STREAM_DUMP) ?:
	      sched_batcher__add(&rec.batcher, rec.dump.buf, rec.dump.len);
	if (ret >= 0)
		ret = sched_batcher__end(&rec.batcher);
	sched_stream__exit(&stream);
	strbuf_release(&rec.dump);
	rec.dump = (struct strbuf)STRBUF_INIT;
	return ret;
}

int sched_bpf__drain(struct evlist *evlist, enum record_end end, record_write_fn write, void *arg)
{
	int err = 0;

	if (end == RECORD_END_ALL)
		set_mode(SCHED_RING_OFF);
	else
		sched_bpf__enabled(evlist);
	sched_programs__answer(rec.programs);

	rec.batcher.time = now();
	rec.batcher.id = evlist__first(evlist)->core.id[0];
	rec.batcher.write = write;
	rec.batcher.arg = arg;

	for (int cpu = 0; cpu < rec.programs->nr_rings && !err; cpu++)
		err = drain_ring(cpu, end);
	return err || !rec.dump.len ? err : drain_dump();
}
