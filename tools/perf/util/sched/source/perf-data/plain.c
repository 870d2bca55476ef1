// SPDX-License-Identifier: GPL-2.0
/* Parse the usual samples of tracepoints quickly. See plain.h. */
#include <linux/bitops.h>
#include "util/callchain.h"
#include "util/compat.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "plain.h"

#define NEEDED	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)
#define ALLOWED	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD | \
		 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_CGROUP)

bool sched_plain__fits(const struct evsel *evsel)
{
	return (evsel->core.attr.sample_type & ~ALLOWED) == NEEDED && !evsel->needs_swap &&
	       !attr__defer_callchain(&evsel->core.attr);
}

/* These return what follows their field, or NULL if it does not end by @end. */
static const u64 *parse_chain(const u64 *at, const u64 *end, struct perf_sample *sample)
{
	sample->callchain = (struct ip_callchain *)at;
	return at < end && *at < (u64)(end - at) ? at + 1 + *at : NULL;
}

static const u64 *parse_raw(const u64 *at, const u64 *end, struct perf_sample *sample)
{
	u64 size;

	if (at == end)
		return NULL;
	sample->raw_size = *(const u32 *)at;
	sample->raw_data = (u32 *)at + 1;
	size = sizeof(u32) + (u64)sample->raw_size;
	return size % sizeof(*at) || size / sizeof(*at) > (u64)(end - at) ? NULL :
									    at + size / sizeof(*at);
}

static const u64 *parse_regs(const u64 *at, const u64 *end, struct perf_sample *sample)
{
	struct regs_dump *regs = perf_sample__user_regs(sample);
	long nr;

	if (!regs || at == end)
		return NULL;
	regs->abi = *at++;
	regs->mask = sample->evsel->core.attr.sample_regs_user;
	regs->regs = (u64 *)at;
	regs->cache_mask = 0;
	nr = regs->abi ? hweight64(regs->mask) : 0;
	return nr <= end - at ? at + nr : NULL;
}

bool sched_plain__parse(struct evsel *evsel, union perf_event *event, struct perf_sample *sample)
{
	const u64 *at = (const u64 *)event->sample.array;
	const u64 *end = (const u64 *)event + event->header.size / sizeof(*at);
	u64 type = evsel->core.attr.sample_type;

	if (event->header.size < sizeof(event->header) + evsel->sample_size)
		return false;

	sample->evsel = evsel;
	at += !!(type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = type & PERF_SAMPLE_IP ? *at++ : 0;
	sample->pid = ((const u32 *)at)[0];
	sample->tid = ((const u32 *)at)[1];
	sample->time = at[1];
	at += 2 + !!(type & PERF_SAMPLE_ID);
	sample->cpu = *(const u32 *)at;
	at += 1 + !!(type & PERF_SAMPLE_PERIOD);

	sample->callchain = NULL;
	if (type & PERF_SAMPLE_CALLCHAIN)
		at = parse_chain(at, end, sample);
	if (at)
		at = parse_raw(at, end, sample);
	if (at && (type & PERF_SAMPLE_REGS_USER))
		at = parse_regs(at, end, sample);
	if (!at || (at == end && (type & PERF_SAMPLE_CGROUP)))
		return false;
	sample->cgroup = type & PERF_SAMPLE_CGROUP ? *at : 0;
	return true;
}
