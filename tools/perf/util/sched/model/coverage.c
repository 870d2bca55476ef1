// SPDX-License-Identifier: GPL-2.0
/* Keep track of what a recording lacks. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/partition-point.h"
#include "util/util.h"
#include "coverage.h"

void sched_coverage__exit(struct sched_coverage *cov)
{
	zfree(&cov->gaps);
	cov->nr_gaps = 0;
	cov->max_gaps = 0;
}

int sched_coverage__add_gap(struct sched_coverage *cov, struct sched_gap gap)
{
	while (cov->nr_gaps && cov->gaps[cov->nr_gaps - 1].to >= gap.from) {
		const struct sched_gap *last = &cov->gaps[--cov->nr_gaps];

		gap.calm = last->calm && last->from <= gap.from;
		gap.untold &= last->untold;
		gap.from = min(gap.from, last->from);
		gap.to = max(gap.to, last->to);
	}

	if (realloc_array_as_needed(cov->gaps, cov->max_gaps, cov->nr_gaps, NULL))
		return -ENOMEM;
	cov->gaps[cov->nr_gaps++] = gap;
	return 0;
}

const struct sched_gap *sched_coverage__gap_after(const struct sched_coverage *cov, u64 time)
{
	size_t lo = partition_point(i, 0, cov->nr_gaps, cov->gaps[i].to <= time);

	return lo < cov->nr_gaps ? &cov->gaps[lo] : NULL;
}
