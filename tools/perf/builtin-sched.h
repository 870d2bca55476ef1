/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_SCHED_H
#define __PERF_BUILTIN_SCHED_H

/* The subcommands of 'perf sched' that have files of their own. */

#include <stdbool.h>
#include <subcmd/parse-options.h>

int cmd_sched_waits(int argc, const char **argv, bool force);
int cmd_sched_timeline(int argc, const char **argv, bool force);
int cmd_sched_record(int argc, const char **argv, int (*plain)(int argc, const char **argv));

/* What to read, and the options that say so. */
extern struct sched_summary sched_summary;
extern const struct option sched_summary_options[];

#endif /* __PERF_BUILTIN_SCHED_H */
