// SPDX-License-Identifier: GPL-2.0
/* perf sched why: follow a thread's waits, or a command's finish, to their root cause. */
#include <errno.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/live-input.h"
#include "util/sched/view/findings.h"
#include "util/sched/view/output.h"
#include "util/sched/view/why.h"
#include "util/util.h"
#include "builtin-sched.h"

/* With no thread selected, the question may turn out to be about the first finding. */
static int read_and_ask(struct sched_why *why, struct sched_summary *sum,
			struct sched_findings *found)
{
	int err;

	if (sched_selection__by_thread(sum->sel) || why->critical || sum->sel->cpus) {
		sum->rec.interval = sched_store__add;
		sum->rec.slice = sched_store__add_slice;
		sum->rec.arg = &why->store;
		return sched_recording__read(&sum->rec) ?: sched_why__ask(why, &sum->rec, sum->sel);
	}

	sum->opts.findings = true;
	sum->raw = sched_store__add;
	sum->raw_slice = sched_store__add_slice;
	sum->raw_arg = &why->store;
	err = sched_summary__read(sum);
	if (err)
		return err;

	sched_summary__findings(sum, found);
	why->finding = found->nr ? found->list : NULL;
	err = sched_why__ask(why, &sum->rec, sum->sel);
	if (err != -ESRCH)
		return err;

	why->start = sum->start;
	why->end = sum->end;
	return 0;
}

int cmd_sched_why(int argc, const char **argv, bool force)
{
	struct sched_summary summary = { .sel = &sched_selection }, *sum = &summary;
	struct sched_findings found = {};
	struct sched_why why = {};
	bool json = false, folded = false, all = false;
	const char *output = NULL;
	const struct option options[] = {
	OPT_BOOLEAN(0, "critical", &why.critical,
		    "what set the finishing time (default for a recorded command)"),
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
	err = sched_options__apply(&sum->rec, force, output) ?: read_and_ask(&why, sum, &found);
	if (!err && folded && !why.nr_subjects) {
		pr_err("Nothing stands out. Choose a thread with --tid, --pid or --comms.\n");
		err = -ESRCH;
	}
	err = err ?: sched_output__open(&out, output);
	if (!err) {
		if (folded) {
			err = sched_why__folded(&why, out.file);
		} else if (json) {
			err = sched_why__begin_json(&why, out.file);
			if (!err && sum->opts.findings)
				sched_findings__json(&found, sum, out.file);
			sched_why__end_json(out.file);
		} else if (!why.nr_subjects) {
			sched_findings__text(&found, sum, out.file);
			fputs("To ask about a thread, give --tid, --pid or --comms.\n", out.file);
		} else {
			if (why.finding) {
				sched_finding__text(why.finding, sum, out.file);
				fputc('\n', out.file);
			}
			err = sched_why__text(&why, all, out.file);
		}
		err = sched_output__close(&out, err);
	}

	sched_why__exit(&why);
	sched_summary__exit(sum);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
