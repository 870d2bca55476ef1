// SPDX-License-Identifier: GPL-2.0
/* perf sched waits: where each thread's time went, and what it waited for. */
#include <string.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/live-input.h"
#include "util/sched/model/read.h"
#include "util/sched/view/output.h"
#include "util/sched/view/waits-folded.h"
#include "util/sched/view/waits-locks.h"
#include "util/sched/view/waits.h"
#include "util/util.h"
#include "builtin-sched.h"

int cmd_sched_waits(int argc, const char **argv, bool force)
{
	struct sched_recording rec = {};
	struct sched_summary summary = { .sel = &sched_selection, .rec = &rec }, *sum = &summary;
	struct sched_folded stacks = {};
	bool json = false, folded = false, wakers = false, wall = false, by_lock = false;
	const char *output = NULL;
	const struct option options[] = {
	OPT_BOOLEAN(0, "json", &json, "print JSON instead of a table"),
	OPT_BOOLEAN(0, "folded", &folded, "print off-CPU stacks, for a flame graph"),
	OPT_BOOLEAN(0, "wakers", &wakers, "with --folded, put each waker's stack on top"),
	OPT_BOOLEAN(0, "wall", &wall, "with --folded, add the stacks of running time"),
	OPT_BOOLEAN(0, "locks", &by_lock, "list the contended futexes and kernel locks"),
	OPT_ONCE('o', "output", &output, "file", "output file name"),
	OPT_ONCE(0, "by", &sum->opts.by, "thread|comm|process|cgroup|object",
		 "one row for each of these (default: thread, or comm if they are many)"),
	OPT_ONCE(0, "top", &sum->opts.top, "n", "list the n longest single waits"),
	OPT_ONCE(0, "min", &sum->opts.min, "time",
		 "list the single waits of at least this time, such as 500us or 20ms"),
	OPT_CAUSES,
	OPT_ONCE('s', "sort", &sum->opts.sort, "key", SCHED_SORT_HELP),
	OPT_BOOLEAN('a', "all", &sum->opts.all, "leave nothing out, not even idle kernel threads"),
	OPT_PARENT(sched_input_options)
	};
	const char * const usage[] = {
		"perf sched waits [<options>]",
		NULL
	};
	struct sched_output out;
	int err;

	sched_options__parse(argc, argv, options, usage);
	if (json && folded)
		usage_with_options_msg(usage, options, "--json and --folded exclude each other");
	if (folded && (sum->opts.by || sum->opts.top || sum->opts.min || by_lock))
		usage_with_options_msg(usage, options,
				       "--folded takes no --by, --top, --min or --locks");
	if ((wakers || wall) && !folded)
		usage_with_options_msg(usage, options, "--%s needs --folded",
				       wakers ? "wakers" : "wall");
	if (by_lock && !json && (sum->opts.by || sum->opts.top || sum->opts.min))
		usage_with_options_msg(usage, options,
				       "the table of --locks takes no --by, --top or --min");
	if (sum->opts.sort && !json &&
	    (folded || by_lock || (!sum->opts.by && (sum->opts.top || sum->opts.min))))
		usage_with_options_msg(usage, options,
				       "--sort is for the table of threads, which %s replaces",
				       folded ? "--folded" : by_lock ? "--locks" :
				       sum->opts.top ? "--top" : "--min");

	output = output ?: "-";
	sum->opts.table = !json && !folded;
	if (folded)
		sched_folded__init(&stacks, sum, wakers, wall);
	sum->opts.findings = !folded;
	sum->opts.locks = by_lock;
	if (by_lock) {
		sched_summary__want_stacks(sum, /*wakers=*/true);
		sum->rec->src.futex_names = true;
	}
	if (!live_input__setup(input_name) && !folded && !json && !strcmp(output, "-"))
		setup_pager();

	err = sched_options__apply(sum->rec, force, output) ?: sched_summary__read(sum);
	if (!err)
		err = sched_output__open(&out, output);
	if (!err) {
		if (folded) {
			err = sched_folded__write(&stacks, sum, out.file);
		} else if (json) {
			sched_waits__json(sum, out.file);
		} else if (by_lock) {
			sched_waits__heading(sum, out.file);
			sched_locks__table(&sum->locks, sum->opts.all, out.file);
		} else {
			sched_waits__table(sum, out.file, 0);
		}
		err = sched_output__close(&out, err);
	}

	sched_folded__exit(&stacks);
	sched_summary__exit(sum);
	sched_recording__exit(&rec);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
