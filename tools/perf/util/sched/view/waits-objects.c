// SPDX-License-Identifier: GPL-2.0
/* perf sched waits --by object: a line for each file, peer, pipe and lock. */
#include <inttypes.h>
#include "culprit.h"
#include "waits.h"

/* Without --all. */
#define MAX_ROWS 40

static void put_row(FILE *out, const struct sched_group *group, const struct sched_wait *wait,
		    double unit)
{
	char buf[16];

	fprintf(out, "%9.1f %-8s %7u %8" PRIu64, wait->ns / unit, sched_wait__name(wait->what),
		wait->nr_threads, wait->count);
	fprintf(out, " %9s", sched_duration(buf, sched_lengths__percentile(&wait->lengths, 50)));
	fprintf(out, " %9s  ", sched_duration(buf, sched_lengths__percentile(&wait->lengths, 99)));
	sched_fputs(out, group->key.name, SCHED_TEXT, -1);
	fputc('\n', out);
}

size_t sched_waits__objects(const struct sched_summary *sum, FILE *out, size_t max_rows)
{
	size_t nr = sum->opts.all ? sum->groups.nr : min(sum->groups.nr, max_rows ?: MAX_ROWS);

	if (!sum->groups.nr) {
		fputs("\nNo wait is known to have been for a file, a peer, a pipe or a lock.\n",
		      out);
		return 0;
	}

	fprintf(out, "\n%9s %-8s %7s %8s %9s %9s  %s\n", "Time", "Cause", "Threads", "Waits", "p50",
		"p99", "Object");
	sched_rule(out, SCHED_TEXT_WIDTH);
	for (size_t i = 0; i < nr; i++) {
		const struct sched_group *group = sum->groups.all[i];

		for (const struct sched_wait *wait = group->sums.waits; wait; wait = wait->next)
			put_row(out, group, wait, sched_unit(sum->end - sum->start));
	}
	return sum->groups.nr - nr;
}
