// SPDX-License-Identifier: GPL-2.0
/* perf sched diff: what threads waited for more, or less, than before. */
#include <string.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/live-input.h"
#include "util/sched/model/read.h"
#include "util/sched/view/changes.h"
#include "util/sched/view/output.h"
#include "util/util.h"
#include "builtin-sched.h"

static int read_side(struct sched_summary *sum, const char *path, const char *by, bool force)
{
	int err;

	sum->sel = &sched_selection;
	sum->opts.by = by;
	sum->opts.no_ids = true;
	sum->rec->src.path = path;
	sum->rec->src.force = force;
	sum->rec->src.own_names = true;

	err = sched_summary__read(sum);
	if (err)
		pr_err("Nothing to compare in %s.\n", path);
	return err;
}

static int write_diff(const struct sched_diff *diff, const char *output, bool json)
{
	struct sched_output out;
	int err = sched_output__open(&out, output);

	if (err)
		return err;
	if (json)
		sched_diff__json(diff, out.file);
	else
		sched_diff__table(diff, out.file);
	return sched_output__close(&out, 0);
}

int cmd_sched_diff(int argc, const char **argv, bool force)
{
	struct sched_recording recs[2] = {};
	struct sched_summary before = { .rec = &recs[0] }, after = { .rec = &recs[1] };
	struct sched_diff diff = { .sums = { &before, &after } };
	const char *first = "perf.data.old", *second = "perf.data";
	const char *output = NULL, *by = NULL;
	bool json = false;
	const struct option options[] = {
	OPT_ONCE(0, "by", &by, "comm|process|cgroup|object",
		 "what to match waits by (default: comm)"),
	OPT_CAUSES,
	OPT_BOOLEAN(0, "scale", &diff.scale,
		    "scale the second recording to the length of the first, for a steady load"),
	OPT_BOOLEAN('a', "all", &diff.all, "leave nothing out"),
	OPT_BOOLEAN(0, "json", &json, "print JSON instead of a table"),
	OPT_ONCE('o', "output", &output, "file", "output file name"),
	OPT_PARENT(sched_input_options)
	};
	const char * const usage[] = {
		"perf sched diff [<options>] [<before> <after>]",
		NULL
	};
	int err;

	argc = parse_options(argc, argv, options, usage, 0);
	if ((argc && argc != 2) || input_name)
		usage_with_options_msg(usage, options, "name two recordings, without -i");
	output = output ?: "-";
	by = by ?: "comm";
	if (strcmp(by, "comm") && strcmp(by, "process") && strcmp(by, "cgroup") &&
	    strcmp(by, "object"))
		return !!sched_bad_option("by", by, "comm, process, cgroup or object");
	if (argc) {
		first = argv[0];
		second = argv[1];
	}

	if (!live_input__setup(first) && !live_input__setup(second) && !json &&
	    !strcmp(output, "-"))
		setup_pager();

	err = sched_options__apply(before.rec, force, output) ?:
	      sched_output__spare(output, first) ?: sched_output__spare(output, second) ?:
	      read_side(&before, first, by, before.rec->src.force) ?:
	      read_side(&after, second, by, before.rec->src.force) ?:
	      sched_diff__compare(&diff) ?: write_diff(&diff, output, json);

	sched_diff__exit(&diff);
	sched_summary__exit(&after);
	sched_summary__exit(&before);
	sched_recording__exit(after.rec);
	sched_recording__exit(before.rec);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
