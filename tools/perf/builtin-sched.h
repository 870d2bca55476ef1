/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_SCHED_H
#define __PERF_BUILTIN_SCHED_H

/* The subcommands of 'perf sched' that have files of their own. */

#include <stdbool.h>
#include <subcmd/parse-options.h>

int cmd_sched_waits(int argc, const char **argv, bool force);
int cmd_sched_timeline(int argc, const char **argv, bool force);
int cmd_sched_why(int argc, const char **argv, bool force);
int cmd_sched_diff(int argc, const char **argv, bool force);
int cmd_sched_record(int argc, const char **argv, int (*plain)(int argc, const char **argv));
int cmd_sched_top(int argc, const char **argv);
int cmd_sched_hang(int argc, const char **argv);
int cmd_sched_watch(int argc, const char **argv);

/* As 'record --waits', to a reader on this machine, which needs no names and cannot wait. */
int sched_record__live(int argc, const char **argv);

struct sched_recording;

/* For OPT_PARENT(): which threads; those with the kernel's symbols; and with -i, -f and --time. */
extern const struct option sched_thread_options[];
extern const struct option sched_kernel_options[];
extern const struct option sched_input_options[];
extern struct sched_selection sched_selection;

/* As OPT_STRING(), but a list that is given twice has the members of both. */
#define OPT_LIST(s, l, v, a, h) OPT_CALLBACK(s, l, v, a, h, sched_option__list)
int sched_option__list(const struct option *opt, const char *value, int unset);

#define OPT_CAUSES \
	OPT_LIST(0, "cause", &sched_selection.causes, "cause[,cause...]", \
		 "only waits for these, such as disk, network or cpu")

/* As OPT_STRING(), for a value that starts as NULL; but a second, other value is refused. */
#define OPT_ONCE(s, l, v, a, h) OPT_CALLBACK(s, l, v, a, h, sched_option__once)
int sched_option__once(const struct option *opt, const char *value, int unset);

/* For a command that takes only options. Exits at anything else. */
void sched_options__parse(int argc, const char **argv, const struct option *options,
			  const char * const usage[]);

/*
 * After parse_options(): check those options, tell @rec what to read, and make sure
 * that writing to @output would destroy nothing. Explains failures.
 */
int sched_options__apply(struct sched_recording *rec, bool force, const char *output);

/* Of that, only make sure that @output is no recording, nor a file that an option names. */
int sched_options__spare_files(const char *output);

#endif /* __PERF_BUILTIN_SCHED_H */
