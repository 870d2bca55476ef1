// SPDX-License-Identifier: GPL-2.0
/* Tell from the events of a perf.data file what it was set up to hold. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/string.h>
#include <traceevent/event-parse.h>
#include "util/cgroup.h"
#include "util/compat.h"
#include "util/env.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "scope.h"

/* The options of perf record that take no value. */
#define PLAIN_FLAGS "abdginqsvBNPRTW"

static struct evsel *find_tracepoint(struct evlist *evlist, const char *name)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT && evsel->tp_format &&
		    !strcmp(evsel->tp_format->name, name))
			return evsel;
	}
	return NULL;
}

static struct evsel *find_switch_events(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.context_switch)
			return evsel;
	}
	return NULL;
}

int sched_scope__synthesize(const struct perf_tool *tool, struct evlist *evlist,
			    int (*process)(const struct perf_tool *tool, union perf_event *event,
					   struct perf_sample *sample, struct machine *machine))
{
	size_t offset = offsetof(struct perf_record_event_update, name);
	struct evsel *evsel;
	int err = 0;

	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;
		union perf_event event = {};
		int len = scnprintf((char *)&event + offset, sizeof(event) - offset, "%s",
				    evsel->cgrp ? evsel->cgrp->name : "");

		if (!evsel->core.ids ||
		    (attr->type != PERF_TYPE_TRACEPOINT && !attr->context_switch &&
		     !evsel__is_bpf_output(evsel)))
			continue;
		event.header.type = PERF_RECORD_EVENT_UPDATE;
		event.header.size = PERF_ALIGN(offset + len + 1, sizeof(u64));
		event.event_update.type = PERF_EVENT_UPDATE__CGROUP;
		event.event_update.id = evsel->core.id[0];
		err = err ?: process(tool, &event, NULL, NULL);
	}
	return err;
}

int sched_scope__process_update(const struct perf_tool *tool __maybe_unused,
				union perf_event *event, struct evlist **evlist)
{
	const struct perf_record_event_update *update = &event->event_update;
	size_t offset = offsetof(struct perf_record_event_update, name);
	const char *name = (const char *)event + offset;
	struct evsel *evsel;

	if (event->header.size <= offset || update->type != PERF_EVENT_UPDATE__CGROUP ||
	    !*evlist || !memchr(name, '\0', event->header.size - offset))
		return 0;
	evsel = evlist__id2evsel(*evlist, update->id);
	if (!evsel || evsel->cgrp)
		return 0;
	evsel->cgrp = cgroup__new(name, /*do_open=*/false);
	return evsel->cgrp ? 0 : -ENOMEM;
}

/* In a file of an older perf, only the command line says that there was a -G. */
static bool names_cgroup(const struct perf_env *env)
{
	bool may_be_value = false;
	int at = 0;

	while (at < env->nr_cmdline && !strstarts(env->cmdline_argv[at], "rec"))
		at++;

	while (++at < env->nr_cmdline) {
		const char *arg = env->cmdline_argv[at];
		const char *rest = *arg ? arg + 1 + strspn(arg + 1, PLAIN_FLAGS) : arg;

		if (!strcmp(arg, "--") || (arg[0] != '-' && !may_be_value))
			break;
		if (strstarts(arg, "--cg") || (arg[0] == '-' && *rest == 'G'))
			return true;
		may_be_value = arg[0] == '-' && *rest && !strchr(arg, '=') &&
			strcmp(arg, "--waits") && strcmp(arg, "--tracepoints");
	}
	return false;
}

/* An event has an id for each CPU and task that it was opened on. */
static void find_targets(struct sched_scope *scope, struct evsel *evsel)
{
	const struct perf_env *env = evsel__env(evsel);
	unsigned int major, minor;

	if (env->os_release && sscanf(env->os_release, "%3u.%3u", &major, &minor) == 2)
		scope->kernel = SCHED_KERNEL(major, minor);

	scope->some_tasks = evsel->core.attr.enable_on_exec;
	for (u32 i = 0; i < evsel->core.ids; i++) {
		struct perf_sample_id *sid = evlist__id2sid(evsel->evlist, evsel->core.id[i]);

		/* Old files have no PERF_RECORD_ID_INDEX. */
		if (!sid || !sid->tid)
			continue;
		if (sid->tid != -1)
			scope->some_tasks = true;
		else if ((u32)sid->cpu.cpu < SCHED_SCOPE_MAX_CPUS)
			__set_bit(sid->cpu.cpu, scope->cpus);
	}

	scope->some_cgroups = !scope->some_tasks &&
			      (evsel->cgrp ? *evsel->cgrp->name : names_cgroup(env));
	scope->some_tasks |= scope->some_cgroups;
	scope->some_cpus = !scope->some_tasks && evsel->core.ids &&
			   (int)evsel->core.ids < env->nr_cpus_online;
}

void sched_scope__of_evlist(struct sched_scope *scope, struct evlist *evlist)
{
	struct evsel *switches = find_tracepoint(evlist, "sched_switch");
	struct evsel *halves = find_switch_events(evlist);

	if (switches) {
		scope->wakers = find_tracepoint(evlist, "sched_waking");
		scope->wakeups = scope->wakers || find_tracepoint(evlist, "sched_wakeup");
		scope->migrations = find_tracepoint(evlist, "sched_migrate_task");
		scope->runtime = find_tracepoint(evlist, "sched_stat_runtime");
		scope->cgroups = switches->core.attr.sample_type & PERF_SAMPLE_CGROUP;
	} else if (!halves) {
		return;
	}
	scope->overwrite = (switches ?: halves)->core.attr.write_backward;
	find_targets(scope, switches ?: halves);

	/* A task's own sched_switch is silent when it gets a CPU. */
	scope->sleeps = switches && halves && scope->some_tasks && !scope->some_cgroups &&
			!scope->wakeups;
	if (!switches || scope->sleeps) {
		scope->switches_only = true;
		scope->no_cpus = !(halves->core.attr.sample_type & PERF_SAMPLE_CPU);
		scope->migrations = false;
		scope->runtime = false;
		scope->cgroups = false;
	}
}
