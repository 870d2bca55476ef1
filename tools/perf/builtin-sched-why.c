// SPDX-License-Identifier: GPL-2.0
/* perf sched why: follow a thread's waits, or a command's finish, to their root cause. */
#include <errno.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/live-input.h"
#include "util/sched/model/read.h"
#include "util/sched/view/findings.h"
#include "util/sched/view/output.h"
#include "util/sched/view/spans.h"
#include "util/sched/view/why.h"
#include "util/util.h"
#include "builtin-sched.h"

static int ask(struct sched_why *why, struct sched_tail *tail)
{
	int err;

	if (!tail->name)
		return sched_why__ask(why, &sched_selection);
	err = sched_tail__ask(tail, why, &sched_selection);
	if (err == -ENOENT)
		sched_tail__explain_none(why);
	return err;
}

static int write_json(const struct sched_why *why, FILE *out)
{
	return why->tail ? sched_tail__json(why, out) : sched_why__json(why, out);
}

static int write_text(const struct sched_why *why, bool all, FILE *out)
{
	if (why->tail)
		return sched_tail__text(why, all, out);
	if (!why->nr_subjects) {
		sched_findings__text(&why->findings, &why->summary, out);
		fputs("To ask about a thread, give --tid, --pid or --comms.\n", out);
		return 0;
	}
	for (int i = 0; i < why->findings.nr; i++) {
		const struct sched_finding *f = &why->findings.list[i];

		if (!sched_why__leads_with(why, f))
			continue;
		sched_finding__text(f, &why->summary, out);
		fputc('\n', out);
	}
	return sched_why__text(why, all, out);
}

int cmd_sched_why(int argc, const char **argv, bool force)
{
	struct sched_recording rec = { .src.samples = true, .keep = true };
	struct sched_why why = { .rec = &rec };
	struct sched_tail tail = {};
	bool json = false, folded = false, all = false;
	const char *output = NULL;
	const struct option options[] = {
	OPT_BOOLEAN(0, "critical", &why.critical,
		    "what set the finishing time (default for a recorded command)"),
	OPT_BOOLEAN(0, "longest", &why.longest, "only each thread's longest wait"),
	OPT_ONCE(0, "spans", &tail.name, "name", "what makes the slowest of these spans slow"),
	OPT_CAUSES,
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

	sched_options__parse(argc, argv, options, usage);
	if (sched_selection.causes && (why.critical || tail.name))
		usage_with_options_msg(usage, options, "--cause takes no --critical or --spans");
	if (why.critical && tail.name)
		usage_with_options_msg(usage, options, "--critical and --spans exclude each other");
	if (json && folded)
		usage_with_options_msg(usage, options, "--json and --folded exclude each other");

	output = output ?: "-";
	why.wants_findings = json;
	rec.src.spans = tail.name;
	live_input__setup(input_name);
	err = sched_options__apply(&rec, force, output) ?: sched_recording__read(&rec) ?:
	      ask(&why, &tail);
	if (!err && folded && !why.nr_subjects) {
		pr_err("Nothing stands out. Choose a thread with --tid, --pid or --comms.\n");
		err = -ESRCH;
	}
	err = err ?: sched_output__open(&out, output);
	if (!err) {
		err = folded ? sched_why__folded(&why, out.file) :
		      json ? write_json(&why, out.file) : write_text(&why, all, out.file);
		err = sched_output__close(&out, err);
	}

	sched_tail__exit(&tail);
	sched_why__exit(&why);
	sched_recording__exit(&rec);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
