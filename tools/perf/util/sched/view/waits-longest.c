// SPDX-License-Identifier: GPL-2.0
/* perf sched waits --top and --min: the longest single waits. */
#include <string.h>
#include <linux/kernel.h>
#include "util/time-utils.h"
#include "culprit.h"
#include "waits.h"

#define NAME_WIDTH	16
#define FIXED_WIDTH	(NAME_WIDTH + 34)

static void put_reason(FILE *out, const struct sched_long_wait *wait, int width)
{
	const struct sched_interval *iv = &wait->iv;
	char buf[SCHED_LABEL_LEN];

	if (wait->by.quota && wait->by.quota->limit) {
		fputs(wait->by.quota->path, out);
	} else if (wait->by.quota) {
		width -= fprintf(out, "quota of ");
		sched_fputs(out, sched_path__tail(sched_cgroup__label(wait->by.quota, buf), width),
			    SCHED_TEXT, width);
	} else if (iv->state == SCHED_RUNNABLE) {
		if (!wait->by.who.ns)
			return;
		sched_verdict__print(out, &wait->by, SCHED_TEXT, width - strlen(" 100%"));
		fprintf(out, " %.0f%%", wait->by.who.ns * 100.0 / sched_interval__ns(iv));
	} else {
		int half = iv->func && wait->by.who.ns ? width / 2 : 0;

		if (wait->by.who.ns)
			sched_verdict__print(out, &wait->by, SCHED_TEXT, width - half);
		if (iv->func) {
			/* Only a thread's label can be long. */
			if (half)
				width -= min_t(int, width - half, wait->by.who.tid ?
					       (int)strlen(wait->by.who.comm) + 8 : 13);
			width -= fprintf(out, half ? " in " : "in ");
			sched_fputs(out, iv->func, SCHED_TEXT, width);
		}
	}
}

void sched_waits__longest(const struct sched_summary *sum, FILE *out)
{
	double unit = sched_unit(sum->end - sum->start);
	char start[32], time[32];
	int width = timestamp__scnprintf_usec(sum->end, start, sizeof(start));

	if (!sum->longest.nr) {
		fprintf(out, "\nThere is no wait of %s or more.\n",
			sched_duration(start, sum->min_ns));
		return;
	}

	fprintf(out, "\n%*s %11s  %-*s %7s  %-9s %s\n", width, "Start", "Wait", NAME_WIDTH,
		"Thread", "TID", "Waits for", "Waker or holder");
	sched_rule(out, SCHED_TEXT_WIDTH);

	for (size_t i = 0; i < sum->longest.nr && !ferror(out); i++) {
		const struct sched_long_wait *wait = &sum->longest.waits[i];
		const struct sched_interval *iv = &wait->iv;
		const char *what = iv->state == SCHED_RUNNABLE ? sched_delay__name(wait->by.delay) :
								  sched_cause__name(iv->cause);
		int room;

		timestamp__scnprintf_usec(iv->start, start, sizeof(start));
		snprintf(time, sizeof(time), "%s%.3f", iv->cut ? ">" : "",
			 sched_interval__ns(iv) / unit);
		fprintf(out, "%*s %11s  ", width, start, time);
		room = NAME_WIDTH - sched_fputs(out, iv->comm, SCHED_TEXT, NAME_WIDTH);
		fprintf(out, "%*d  %s", room + 8, wait->tid, what);
		if (wait->by.quota || iv->func || wait->by.who.ns) {
			fprintf(out, "%*s", 10 - (int)strlen(what), "");
			put_reason(out, wait, SCHED_TEXT_WIDTH - FIXED_WIDTH - width);
		}
		fputc('\n', out);
		if (iv->object && (sum->rec->coverage.scope.objects || !iv->object->lock)) {
			fprintf(out, "%*s for ", width + 13, "");
			sched_object__print(out, iv->object, SCHED_TEXT, -1);
			fputc('\n', out);
		}
	}

	if (!sum->opts.all && !sum->filtered && !sum->sel->causes)
		fputs(
		      "\nNot shown without --all or a filter: idle threads, and sleeps that span the start or the end.\n",
		      out);
}
