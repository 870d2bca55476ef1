// SPDX-License-Identifier: GPL-2.0
/* Make an event of the sample of a span's uprobe. See span-probes.h. */
#include <errno.h>
#include <string.h>
#include <linux/string.h>
#include "util/compat.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/sched/source/source.h"
#include "util/sched/source/span-probes.h"
#include "queue.h"
#include "spans.h"

/* The one that was sampled, or 0. */
static u64 register_of(struct perf_sample *sample)
{
	const struct regs_dump *regs;

	if (!(sample->evsel->core.attr.sample_type & PERF_SAMPLE_REGS_USER))
		return 0;
	regs = perf_sample__user_regs(sample);
	return regs && regs->abi && regs->mask ? regs->regs[0] : 0;
}

int sched_sample__span(struct sched_source *src, struct perf_sample *sample,
		       struct sched_record *own)
{
	const char *event = sample->evsel->name, *name = NULL;
	struct sched_event *e = &own->e;
	enum sched_probe_role role;

	if (!event || !strstarts(event, SCHED_PROBE_PREFIX))
		return 0;
	role = sched_probe_role__of(event, &name);
	if (!name)
		return 0;

	*own = (struct sched_record){ .e.tid = sample->tid, .pid = sample->pid };
	e->kind = sched_probe_role__begins(role) ? SCHED_EV_SPAN_BEGIN : SCHED_EV_SPAN_END;
	if (role == SCHED_PROBE_CALL || role == SCHED_PROBE_RETURN)
		e->frame = register_of(sample);
	else if (role == SCHED_PROBE_POPPED)
		e->frame = register_of(sample) - sizeof(u64);
	else if (role == SCHED_PROBE_GO_BEGIN || role == SCHED_PROBE_GO_END)
		e->goroutine = register_of(sample);
	else if (role == SCHED_PROBE_GO_YIELD)
		e->kind = SCHED_EV_SPAN_YIELD;

	e->span = sched_source__intern(src, name, strlen(name));
	return e->span ? 1 : -ENOMEM;
}
