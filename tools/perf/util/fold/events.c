// SPDX-License-Identifier: GPL-2.0
/* Which samples are folded. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include "util/callchain.h"
#include "util/compat.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "util/stacks/chain.h"
#include "util/util.h"
#include "events.h"

void fold_events__exit(struct fold_events *events)
{
	free(events->list);
}

bool fold_events__countable(struct fold_events *events, struct evsel *evsel)
{
	/* Guests and trace decoders have threads that the history does not see. */
	if (perf_guest || events->chains->session->auxtrace)
		return false;

	return callchain_param.key == CCKEY_FUNCTION && !callchain_param.branch_callstack &&
	       stack_chains__can_read(events->chains, evsel);
}

/* The "cycles/P" of "cpu_core/cycles/P", or the whole name if that has no PMU. */
static const char *without_pmu(struct evsel *evsel)
{
	const char *name = evsel__name(evsel), *slash = strchr(name, '/');

	if (!slash)
		return name;

	/* "cycles/period=10/" has terms there. */
	if (slash[1 + strcspn(slash + 1, "=,/")] == '=' && !strstarts(slash, "/event=") &&
	    !strstarts(slash, "/config="))
		return name;
	return slash + 1;
}

/* 0 for a generic event that names none, or for one that is the kernel's. */
static u32 pmu_type(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		return attr->config >> PERF_PMU_TYPE_SHIFT;
	return attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX ? attr->type : 0;
}

static bool on_other_pmu(struct evsel *a, struct evsel *b)
{
	const char *name_a = evsel__name(a), *name_b = evsel__name(b);
	u32 pmu_a = pmu_type(&a->core.attr), pmu_b = pmu_type(&b->core.attr);

	if (strcmp(without_pmu(a), without_pmu(b)))
		return false;

	/* x86 shows it in the names. */
	return (pmu_a && pmu_b && pmu_a != pmu_b) ||
	       (strstarts(name_a, "cpu_") && strstarts(name_b, "cpu_") && strcmp(name_a, name_b));
}

/* "cycles" names "cycles:u" or "cycles/period=1000/" if there is no "cycles". */
static bool name_matches(struct evsel *evsel, const char *name, const char *wanted)
{
	size_t len = strlen(wanted);

	if (strncmp(name, wanted, len))
		return false;
	if (!name[len])
		return true;
	/* "sched" is not the name of sched:sched_switch. */
	if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT && !strchr(wanted, ':'))
		return false;

	return (strchr(":/,", name[len]) || (len && wanted[len - 1] == '/')) &&
	       !evlist__find_evsel_by_str(evsel->evlist, wanted);
}

static bool is_wanted(const struct fold_events *events, struct evsel *evsel)
{
	return !events->wanted || name_matches(evsel, evsel__name(evsel), events->wanted) ||
	       name_matches(evsel, without_pmu(evsel), events->wanted);
}

/* Where @evsel ranks: at the first of its forms, so that they win or lose together. */
static int rank(const struct fold_events *events, struct evsel *evsel)
{
	struct evsel *pos;

	evlist__for_each_entry(evsel->evlist, pos) {
		if (pos == evsel || (on_other_pmu(pos, evsel) && is_wanted(events, pos)))
			return pos->core.idx;
	}
	return evsel->core.idx;
}

static void consider(struct fold_events *events, struct fold_event *event)
{
	struct evsel *evsel = event->evsel;
	int order = events->first ? rank(events, evsel) - rank(events, events->first) : 0;

	if (order > 0 || !is_wanted(events, evsel))
		return;

	if (order < 0) {
		for (size_t i = 0; i < events->nr; i++)
			events->list[i].selected = false;
		events->restart(events);
	}
	if (!events->first || order < 0 || evsel->core.idx < events->first->core.idx)
		events->first = evsel;

	event->selected = true;
	event->countable = fold_events__countable(events, evsel);
}

struct fold_event *fold_events__findnew(struct fold_events *events, struct evsel *evsel)
{
	struct fold_event *event;

	if (realloc_array_as_needed(events->list, events->nr, (size_t)evsel->core.idx, NULL))
		return NULL;

	event = &events->list[evsel->core.idx];
	if (!event->evsel) {
		event->evsel = evsel;
		consider(events, event);
	}
	return event;
}

void fold_events__warn(const struct fold_events *events)
{
	int nr_events = 0, nr_selected = 0;
	u64 folded = 0, left_out = 0;
	struct evsel *evsel;

	evlist__for_each_entry(events->first->evlist, evsel)
		nr_events += !evsel__is_dummy_event(evsel);
	if (nr_events < 2 || events->wanted)
		return;

	for (size_t i = 0; i < events->nr; i++) {
		const struct fold_event *event = &events->list[i];

		if (event->selected) {
			pr_warning("%s '%s'", nr_selected++ ? " and" : "Folding event",
				   evsel__name(event->evsel));
		}
		*(event->selected ? &folded : &left_out) += event->nr_samples;
	}

	pr_warning(": %" PRIu64 " samples.", folded);
	if (left_out) {
		pr_warning(" Left out %" PRIu64 " of other events. Choose another with --event.",
			   left_out);
	}
	pr_warning("\n");
}
