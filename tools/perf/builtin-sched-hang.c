// SPDX-License-Identifier: GPL-2.0
/* perf sched hang: who is stuck right now, on what, and who holds that. */
#include <errno.h>
#include <string.h>
#include <linux/time64.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/sched/proc/hang.h"
#include "util/sched/query/select.h"
#include "util/sched/view/hang.h"
#include "util/sched/view/output.h"
#include "util/util.h"
#include "builtin-sched.h"

static int check_options(const char *over, u64 *ns)
{
	if (input_name) {
		pr_err("hang looks at the running system. For a recording, use 'perf sched waits'.\n");
		return -EINVAL;
	}
	if (over && (sched_parse_duration(over, ns) || !*ns))
		return sched_bad_option("over", over, "a time such as 200ms or 5s");
	return sched_selection__parse(&sched_selection);
}

static int find_stuck(struct sched_hang *hang, const struct sched_hang_query *query)
{
	int err = sched_hang__look(hang, query);

	if (err) {
		pr_err("Cannot look at the threads in /proc: %s\n", strerror(-err));
	} else if (!hang->nr_asked) {
		pr_err("No thread matches the filters.\n");
		err = -ESRCH;
	}
	return err;
}

int cmd_sched_hang(int argc, const char **argv)
{
	struct sched_hang_query query = { .sel = &sched_selection, .ns = 500 * NSEC_PER_MSEC };
	bool json = false, all = false;
	const char *output = NULL, *over = NULL;
	const struct option options[] = {
	OPT_ONCE(0, "over", &over, "time", "how long a wait must last (default: 500ms)"),
	OPT_BOOLEAN('a', "all", &all, "give each thread a line, and cut no list short"),
	OPT_BOOLEAN(0, "idle", &query.idle, "also list the threads that are not stuck"),
	OPT_BOOLEAN(0, "json", &json, "print JSON"),
	OPT_ONCE('o', "output", &output, "file", "output file name"),
	OPT_PARENT(sched_thread_options)
	};
	const char * const usage[] = {
		"perf sched hang [<options>]",
		NULL
	};
	struct sched_hang hang = {};
	struct sched_output out;
	int err;

	sched_options__parse(argc, argv, options, usage);

	output = output ?: "-";
	err = check_options(over, &query.ns) ?: sched_options__spare_files(output) ?:
	      find_stuck(&hang, &query) ?: sched_output__open(&out, output);
	if (!err) {
		err = json ? sched_hang__json(&hang, out.file) :
			     sched_hang__text(&hang, all, out.file);
		if (err)
			pr_err("Not enough memory for the report.\n");
		err = sched_output__close(&out, err);
	}

	sched_hang__exit(&hang);
	sched_selection__exit(&sched_selection);
	return err ? 1 : 0;
}
