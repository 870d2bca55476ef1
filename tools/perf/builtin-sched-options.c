// SPDX-License-Identifier: GPL-2.0
/* The options that say what to read, for the subcommands built on util/sched. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/parse-options.h>
#include "ui/progress.h"
#include "util/debug.h"
#include "util/sched/model/recording.h"
#include "util/sched/query/select.h"
#include "util/sched/view/output.h"
#include "util/sched/view/text.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "util/util.h"
#include "builtin-sched.h"

struct sched_selection sched_selection;

static bool force_input;
static const char *other_input;

/* "perf sched" itself takes a -i too, before the subcommand. */
static int set_input(const struct option *opt __maybe_unused, const char *name, int unset)
{
	if (!unset && input_name && strcmp(input_name, name))
		other_input = input_name;
	input_name = unset ? NULL : name;
	return 0;
}

int sched_option__once(const struct option *opt, const char *value, int unset)
{
	const char **kept = opt->value;

	if (!unset && *kept && strcmp(*kept, value)) {
		pr_err("--%s was given twice, as '%s' and as '%s'.\n", opt->long_name, *kept,
		       value);
		exit(129);
	}
	*kept = unset ? NULL : value;
	return 0;
}

void sched_options__parse(int argc, const char **argv, const struct option *options,
			  const char * const usage[])
{
	if (!parse_options(argc, argv, options, usage, 0))
		return;
	fputs("Unexpected argument '", stderr);
	sched_fputs(stderr, argv[0], SCHED_TEXT, -1);
	fprintf(stderr, "'.\nUsage: %s\nFiles are named by options; -h lists those.\n", usage[0]);
	exit(129);
}

int sched_option__list(const struct option *opt, const char *value, int unset)
{
	const char **list = opt->value, *old = *list;
	char *new = NULL;

	if (!unset && asprintf(&new, "%s%s%s", old ?: "", old ? "," : "", value) < 0)
		return -1;
	free((char *)old);
	*list = new;
	return 0;
}

const struct option sched_thread_options[] = {
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_LIST('p', "pid", &sched_selection.pids, "pid[,pid...]",
		 "only these processes; ns:PID is an id in the recorder's pid namespace"),
	OPT_LIST('t', "tid", &sched_selection.tids, "tid[,tid...]", "only these threads"),
	OPT_LIST('c', "comms", &sched_selection.comms, "comm[,comm...]",
		 "only threads that had a name like one of these, such as 'worker*'"),
	OPT_LIST('C', "cpu", &sched_selection.cpus, "cpus",
		 "only time on, waiting for, or after leaving these CPUs"),
	OPT_CALLBACK(0, "symfs", NULL, "directory",
		     "look for files with symbols relative to this directory",
		     symbol__config_symfs),
	OPT_END()
};

const struct option sched_kernel_options[] = {
	OPT_ONCE('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	OPT_ONCE(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
	OPT_PARENT(sched_thread_options)
};

const struct option sched_input_options[] = {
	OPT_CALLBACK('i', "input", NULL, "file", "input file name", set_input),
	OPT_BOOLEAN('f', "force", &force_input, "don't complain, do it"),
	OPT_ONCE(0, "time", &sched_selection.time, "start,stop",
		 "only this span: in seconds, +seconds from the start, -seconds from the end, or N%"
	),
	OPT_PARENT(sched_kernel_options)
};

int sched_options__spare_files(const char *output)
{
	int err = sched_output__check(output) ?:
		  sched_output__spare(output, symbol_conf.kallsyms_name) ?:
		  sched_output__spare(output, symbol_conf.vmlinux_name);
	struct str_node *file;

	if (sched_selection.files) {
		strlist__for_each_entry(file, sched_selection.files)
			err = err ?: sched_output__spare(output, file->s);
	}
	return err;
}

int sched_options__apply(struct sched_recording *rec, bool force, const char *output)
{
	bool piped = !input_name || !strcmp(input_name, "-");

	if (other_input) {
		pr_err("Both %s and %s were given with -i, but only one can be read.\n",
		       other_input, input_name);
		return -EINVAL;
	}

	stdio_progress__init();
	rec->src.path = input_name ?: sched_source__default_path();
	rec->src.own_names = true;
	rec->src.force = force || force_input;
	return symbol__validate_sym_arguments() ?: sched_selection__parse(&sched_selection) ?:
	       sched_options__spare_files(output) ?:
	       sched_output__spare(output, piped ? "/dev/stdin" : input_name);
}
