/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_COVERAGE_WARN_H
#define __PERF_SCHED_COVERAGE_WARN_H

struct sched_coverage;

void sched_coverage__warn(const struct sched_coverage *cov);

#endif /* __PERF_SCHED_COVERAGE_WARN_H */
