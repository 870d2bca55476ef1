// SPDX-License-Identifier: GPL-2.0
/* perf sched timeline: each thread's states over time, to look at. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/live-input.h"
#include "util/sched/model/read.h"
#include "util/sched/view/output.h"
#include "util/sched/view/timeline.h"
#include "util/util.h"
#include "builtin-sched.h"

static int find_paths(struct sched_timeline *timeline, struct sched_why *why)
{
	int err = sched_why__ask(why, timeline->sum->sel);

	if (!err && !why->nr_subjects) {
		pr_err("Nothing stands out. Choose a thread with --tid, --pid or --comms.\n");
		err = -ESRCH;
	}
	err = err ?: sched_timeline__add_paths(timeline, why);
	sched_why__exit(why);
	return err;
}

int cmd_sched_timeline(int argc, const char **argv, bool force)
{
	struct sched_recording rec = { .keep = true, .src.spans = true };
	struct sched_summary summary = { .sel = &sched_selection, .rec = &rec }, *sum = &summary;
	const char *output = NULL, *format = NULL, *max_rows = NULL;
	struct sched_timeline timeline = { .sum = sum };
	struct sched_why why = { .rec = &rec };
	unsigned long rows = 0;
	bool paths = false;
	const struct option options[] = {
	OPT_ONCE('o', "output", &output, "file",
		 "output file name, ending in .svg or .json (default: timeline.svg)"),
	OPT_ONCE(0, "format", &format, "svg|json", "output format, whatever the file's name"),
	OPT_ONCE(0, "rows", &max_rows, "n",
		 "most threads to draw in an SVG (default: 100, and 500 short-lived ones)"),
	OPT_BOOLEAN(0, "why", &paths, "draw the path that 'perf sched why' finds"),
	OPT_BOOLEAN(0, "critical", &why.critical, "with --why: what set the finishing time"),
	OPT_BOOLEAN(0, "longest", &why.longest, "with --why: only each thread's longest wait"),
	OPT_ONCE('s', "sort", &sum->opts.sort, "key", SCHED_SORT_HELP),
	OPT_BOOLEAN('a', "all", &sum->opts.all, "leave nothing out, not even idle kernel threads"),
	OPT_PARENT(sched_input_options)
	};
	const char * const usage[] = {
		"perf sched timeline [<options>]",
		NULL
	};
	struct sched_output out;
	bool json;
	char *end;
	int err;

	sched_options__parse(argc, argv, options, usage);
	if ((why.critical || why.longest) && !paths)
		usage_with_options_msg(usage, options, "--%s needs --why",
				       why.critical ? "critical" : "longest");

	if (!format && (!output || !strcmp(output, "-")))
		format = "svg";
	if (!format)
		format = strrchr(output, '.') ? strrchr(output, '.') + 1 : "";
	json = !strcasecmp(format, "json");
	if (!json && strcasecmp(format, "svg")) {
		pr_err("Unknown format: name a .svg or .json file, or use --format svg or --format json.\n");
		return 1;
	}
	if (max_rows && json)
		usage_with_options_msg(usage, options,
				       "--rows is for an SVG; JSON has every thread");
	if (max_rows)
		rows = strtoul(max_rows, &end, 10);
	if (max_rows && (*end || !rows || rows > SCHED_SVG_MAX_ROWS)) {
		pr_err("--rows must be from 1 to %d. JSON output has no such limit.\n",
		       SCHED_SVG_MAX_ROWS);
		return 1;
	}
	if (sum->opts.sort && sched_sort_key__parse(sum->opts.sort) < 0)
		return !!sched_bad_option("sort", sum->opts.sort, SCHED_SORT_HELP);
	if (!output)
		output = json ? "timeline.json" : "timeline.svg";

	live_input__setup(input_name);
	err = sched_options__apply(&rec, force, output) ?: sched_recording__read(&rec);
	if (!err && paths)
		err = find_paths(&timeline, &why);
	err = err ?: sched_timeline__add_up(&timeline) ?: sched_output__open(&out, output);
	if (!err) {
		err = json ? sched_timeline__json(&timeline, out.file) :
			     sched_timeline__svg(&timeline, out.file, rows);
		err = sched_output__close(&out, err);
	}
	if (!err && strcmp(output, "-"))
		pr_info("Wrote %s. Open it in %s.\n", output,
			json ? "Perfetto or chrome://tracing" : "a web browser");

	sched_timeline__exit(&timeline);
	sched_summary__exit(sum);
	sched_recording__exit(&rec);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
