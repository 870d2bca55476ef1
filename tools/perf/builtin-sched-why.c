// SPDX-License-Identifier: GPL-2.0
/* perf sched why: follow a thread's waits, or a command's finish, to their root cause. */
#include <string.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/live-input.h"
#include "util/sched/model/recording.h"
#include "util/sched/query/select.h"
#include "util/sched/view/output.h"
#include "util/sched/view/why.h"
#include "util/util.h"
#include "builtin-sched.h"

/* "sleep 10" is how to record a service for a while, and of no interest itself. */
static void hint_selection(const struct sched_why *why)
{
	if (!sched_selection__by_thread(&sched_selection) &&
	    !strcmp(why->subjects[0].track->thread->comm, "sleep"))
		pr_warning("This is about the recorded command. For another thread, give --tid, --pid or --comms.\n");
}

int cmd_sched_why(int argc, const char **argv, bool force)
{
	struct sched_why why = {};
	struct sched_recording rec = {
		.interval	= sched_store__add,
		.slice		= sched_store__add_slice,
		.arg		= &why.store,
	};
	bool json = false, folded = false, all = false;
	const char *output = NULL;
	const struct option options[] = {
	OPT_BOOLEAN(0, "critical", &why.critical,
		    "what set the finishing time (default if no thread is selected)"),
	OPT_BOOLEAN(0, "longest", &why.longest, "only each thread's longest wait"),
	OPT_BOOLEAN('a', "all", &all, "do not cut the tree to a screen"),
	OPT_BOOLEAN(0, "json", &json, "print the path as JSON instead of a tree"),
	OPT_BOOLEAN(0, "folded", &folded, "print the chains of wakers, for a flame graph"),
	OPT_ONCE('o', "output", &output, "file", "output file name"),
	OPT_PARENT(sched_input_options)
	};
	const char * const usage[] = {
		"perf sched why [<options>]",
		NULL
	};
	struct sched_output out;
	int err;

	if (parse_options(argc, argv, options, usage, 0))
		usage_with_options(usage, options);
	if (json && folded)
		usage_with_options_msg(usage, options, "--json and --folded exclude each other");

	output = output ?: "-";
	live_input__setup(input_name);
	err = sched_options__apply(&rec, force, output) ?: sched_recording__read(&rec) ?:
	      sched_why__ask(&why, &rec, &sched_selection) ?:
	      sched_output__open(&out, output);
	if (!err) {
		hint_selection(&why);
		if (folded)
			err = sched_why__folded(&why, out.file);
		else if (json)
			err = sched_why__json(&why, out.file);
		else
			err = sched_why__text(&why, all, out.file);
		err = sched_output__close(&out, err);
	}

	sched_why__exit(&why);
	sched_recording__exit(&rec);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
