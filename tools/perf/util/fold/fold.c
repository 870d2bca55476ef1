// SPDX-License-Identifier: GPL-2.0
/* Folded stacks straight from samples, with no hist entries or call trees. */
#include <errno.h>
#include <stdlib.h>
#include "ui/progress.h"
#include "util/callchain.h"
#include "util/compat.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evswitch.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/stacks/names-reader.h"
#include "util/stacks/symbols.h"
#include "util/symbol.h"
#include "util/tool.h"
#include "count.h"
#include "events.h"
#include "filter.h"
#include "fold.h"
#include "jobs.h"
#include "line.h"
#include "resolve.h"
#include "scan.h"
#include "walk.h"

struct fold {
	struct perf_tool tool;
	struct perf_session *session;
	const struct fold_opts *opts;
	/* The history's handlers, and whether they have seen a fork. */
	event_op fork, mmap, mmap2;
	bool forked;
	bool inlines;

	struct names_reader names;
	struct stack_chains chains;
	struct stack_symbols symbols;
	struct fold_events events;
	struct fold_filter filter;
	struct fold_scan scan;
	struct fold_walk walk;
	struct fold_lines lines;
	/* One for each job. The first also takes the samples that come in order. */
	struct fold_counter *counters[FOLD_MAX_JOBS];
	size_t nr_counters;
};

static void restart(struct fold_events *events)
{
	struct fold *fold = container_of(events, struct fold, events);

	fold_counter__clear(fold->counters[0]);
	stack_table__clear(&fold->lines.lines.sums);
	stack_table__clear(&fold->symbols.missing);
	fold->lines.hidden = 0;
	fold->walk.cuts = (struct stack_cuts) {};
	fold->scan.nr_slices = 0;
}

/* Only unwound stacks show inlined functions. */
static void choose_inlines(const struct fold *fold)
{
	symbol_conf.inline_name = fold->inlines && evsel__has_stack_dumps(fold->events.first);
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct machine *machine)
{
	struct fold *fold = container_of(tool, struct fold, tool);
	struct fold_event *counted;

	if (evswitch__discard(fold->opts->evswitch, sample->evsel))
		return 0;

	counted = fold_events__findnew(&fold->events, sample->evsel);
	if (!counted)
		return -ENOMEM;

	counted->nr_samples++;
	if (!counted->selected)
		return 0;

	if (!counted->countable || fold->session->auxtrace || !machine__is_host(machine)) {
		choose_inlines(fold);
		return fold_walk__add(&fold->walk, machine, sample);
	}

	/* One that waited for its user frames comes after records that are later. */
	return fold_counter__add(fold->counters[0], sample,
				 sample->deferred_cookie ? sample->time : -1ULL);
}
DEFINE_SAMPLE_OP(process_sample)

static int claim_sample(struct perf_session *session, union perf_event *event, u64 offset,
			const char *path)
{
	struct fold *fold = container_of(session->tool, struct fold, tool);

	return fold_scan__claim(&fold->scan, event, offset, path);
}

static bool all_countable(struct fold *fold)
{
	struct evsel *evsel;

	evlist__for_each_entry(fold->session->evlist, evsel) {
		if (!fold_events__countable(&fold->events, evsel))
			return false;
	}
	return true;
}

/* Even a pipe has listed its events by the first of these. */
static int process_fork(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct fold *fold = container_of(tool, struct fold, tool);

	if (!fold->forked && all_countable(fold))
		machine__fork_maps_in_history_only(machine);
	fold->forked = true;
	return fold->fork(tool, event, sample, machine);
}

static int process_mmap(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct fold *fold = container_of(tool, struct fold, tool);
	event_op process = event->header.type == PERF_RECORD_MMAP ? fold->mmap : fold->mmap2;

	if (names_reader__replaces(&fold->names, event))
		return 0;
	return process(tool, event, sample, machine) ?: names_reader__mapped(&fold->names, event);
}

static int process_event_update(const struct perf_tool *tool, union perf_event *event,
				struct evlist **evlist)
{
	struct fold *fold = container_of(tool, struct fold, tool);

	return names_reader__process(&fold->names, event) ?:
	       perf_event__process_event_update(tool, event, evlist);
}

static int process_feature(const struct perf_tool *tool, struct perf_session *session,
			   union perf_event *event)
{
	/* The mark after the last feature, whose number depends on who wrote it. */
	if (event->feat.feat_id >= HEADER_LAST_FEATURE || event->header.size == sizeof(event->feat))
		return 0;

	return perf_event__process_feature(tool, session, event);
}
DEFINE_SESSION_OP(process_feature)

static int add_counters(struct fold *fold, size_t nr)
{
	for (; fold->nr_counters < nr; fold->nr_counters++) {
		fold->counters[fold->nr_counters] = fold_counter__new(&fold->chains, &fold->filter);
		if (!fold->counters[fold->nr_counters])
			return -ENOMEM;
	}
	return 0;
}

static int read_session(struct fold *fold)
{
	struct perf_session *session = fold->session;
	const struct perf_tool *report_tool = session->tool;
	int err;

	if (perf_session__register_idle_thread(session) ||
	    machine__keep_history(&session->machines.host) || add_counters(fold, 1))
		return -ENOMEM;

	fold->tool = *report_tool;
	perf_tool__keep_history(&fold->tool);
	fold->fork = fold->tool.fork;
	fold->tool.fork = process_fork;
	fold->mmap = fold->tool.mmap;
	fold->tool.mmap = process_mmap;
	fold->mmap2 = fold->tool.mmap2;
	fold->tool.mmap2 = process_mmap;
	fold->tool.event_update = process_event_update;
	fold->tool.sample = TOOL_OP(process_sample);
	fold->tool.read = process_event_sample_stub;
	fold->tool.feature = TOOL_OP(process_feature);
	fold->tool.show_feat_hdr = SHOW_FEAT_NO_HEADER;
	if (fold_scan__possible(&fold->scan, fold->opts->evswitch))
		fold->tool.claim_sample = claim_sample;

	/* Lines are built from the leaf up, so that a depth limit keeps the leaf. */
	callchain_param.order = ORDER_CALLEE;
	symbol_conf.use_callchain = true;
	callchain_param_setup(evlist__combined_sample_type(session->evlist),
			      perf_session__e_machine(session, NULL));

	session->tool = &fold->tool;
	err = perf_session__process_events(session);
	session->tool = report_tool;
	if (err) {
		ui__error("Cannot read the records in %s.\n", session->data->path);
		return -EINVAL;
	}
	return 0;
}

static int check_samples(struct fold *fold)
{
	const char *path = fold->session->data->path;
	const struct fold_opts *opts = fold->opts;
	struct evsel *evsel = fold->events.first;

	if (!evsel && opts->event) {
		ui__error("%s has no samples of an event '%s'. 'perf evlist' lists its events.\n",
			  path, opts->event);
		return -ENODATA;
	}
	if (!evsel) {
		ui__error("The %s data has no samples%s!\n", path,
			  opts->evswitch->on ? " after the --switch-on event" : "");
		return -ENODATA;
	}

	if ((opts->cpu_list || opts->socket_filter >= 0 || fold__has_key(FOLD_KEY_CPU)) &&
	    !(evsel->core.attr.sample_type & PERF_SAMPLE_CPU)) {
		ui__error("The samples in %s have no CPU. Record with --sample-cpu.\n", path);
		return -EINVAL;
	}

	fold_events__warn(&fold->events);
	return 0;
}

static int count_and_name(struct fold *fold)
{
	size_t nr_jobs = fold_jobs__choose(&fold->scan, fold->opts->jobs);
	int err = add_counters(fold, nr_jobs);

	if (!err && fold->scan.nr_slices)
		err = fold_jobs__run(&fold->scan, fold->counters, nr_jobs);

	choose_inlines(fold);
	return err ?: fold__resolve(&fold->lines, &fold->symbols, fold->session,
				    fold->counters, nr_jobs, fold_jobs__limit(fold->opts->jobs));
}

static int print_result(struct fold *fold)
{
	const char *why = kernel_check__why(&fold->symbols.kernel, fold->session);
	struct stack_cuts cuts = fold->walk.cuts;

	for (size_t i = 0; i < fold->nr_counters; i++)
		stack_cuts__add(&cuts, &fold->counters[i]->reader.cuts);
	/* Where the rest is named, a trampoline or a stray address is not worth a word. */
	if (fold->symbols.kernel_unknown && !(fold->names.flags & NAMES_KERNEL) && why)
		pr_warning("Kernel frames are %s: %s.\nName a copy of its /proc/kallsyms with --kallsyms.\n",
			   STACK_UNKNOWN, why);
	stack_symbols__warn(&fold->symbols);
	stack_cuts__warn(&cuts);

	if (!fold->lines.lines.sums.nr_entries) {
		ui__error("No sample in %s passes the filters.\n", fold->session->data->path);
		return -ENODATA;
	}
	return fold_lines__print(&fold->lines, stdout);
}

int fold__report(struct perf_session *session, const struct fold_opts *opts)
{
	struct fold fold = {
		.session = session,
		.opts = opts,
		.inlines = symbol_conf.inline_name,
		.symbols = { .places = &fold.chains.places },
		.events = { .wanted = opts->event, .chains = &fold.chains, .restart = restart },
		.scan = { .session = session, .events = &fold.events },
		.walk = { &fold.chains, &fold.filter, &fold.lines, &fold.symbols, {} },
	};
	int err = stack_chains__init(&fold.chains, session, opts->max_stack);

	stdio_progress__init();
	err = fold_lines__init(&fold.lines, opts) ?: err ?:
	      fold_filter__init(&fold.filter, opts, perf_session__env(session)) ?:
	      names_reader__init(&fold.names, session) ?: read_session(&fold) ?:
	      check_samples(&fold) ?: count_and_name(&fold) ?: print_result(&fold);
	if (err == -ENOMEM)
		ui__error("Not enough memory to fold the stacks.\n");

	while (fold.nr_counters)
		fold_counter__delete(fold.counters[--fold.nr_counters]);
	fold_lines__exit(&fold.lines);
	fold_scan__exit(&fold.scan);
	fold_filter__exit(&fold.filter);
	fold_events__exit(&fold.events);
	stack_symbols__exit(&fold.symbols);
	stack_chains__exit(&fold.chains);
	names_reader__exit(&fold.names);
	return err;
}
