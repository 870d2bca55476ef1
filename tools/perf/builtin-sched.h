/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_SCHED_H
#define __PERF_BUILTIN_SCHED_H

/* The subcommands of 'perf sched' that have files of their own. */

#include <stdbool.h>

int cmd_sched_waits(int argc, const char **argv, bool force);
int cmd_sched_timeline(int argc, const char **argv, bool force);
int cmd_sched_record(int argc, const char **argv, int (*plain)(int argc, const char **argv));

/* The options that fill in the struct sched_summary @sum. */
#define OPTS_SCHED_SUMMARY(sum)								\
	OPT_STRING('i', "input", &input_name, "file", "input file name"),		\
	OPT_BOOLEAN('f', "force", &(sum)->rec.force, "don't complain, do it"),		\
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),				\
	OPT_STRING('p', "pid", &(sum)->opts.pids, "pid[,pid...]",			\
		   "only these processes"),						\
	OPT_STRING('t', "tid", &(sum)->opts.tids, "tid[,tid...]",			\
		   "only these threads"),						\
	OPT_STRING('c', "comms", &(sum)->opts.comms, "comm[,comm...]",			\
		   "only threads with these names"),					\
	OPT_STRING('C', "cpu", &(sum)->opts.cpus, "cpus",				\
		   "only time on, waiting for, or after leaving these CPUs"),		\
	OPT_STRING(0, "time", &(sum)->opts.time, "start,stop",				\
		   "only this span of time, in seconds"),				\
	OPT_STRING('s', "sort", &(sum)->opts.sort, "key",				\
		   "load (default), running, runnable, blocked, unknown, longest, pid, or a cause"), \
	OPT_BOOLEAN('a', "all", &(sum)->opts.all,					\
		    "leave nothing out, not even idle kernel threads"),			\
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file",			\
		   "vmlinux pathname"),							\
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file",			\
		   "kallsyms pathname"),						\
	OPT_CALLBACK(0, "symfs", NULL, "directory",					\
		     "look for files with symbols relative to this directory",		\
		     symbol__config_symfs)

#endif /* __PERF_BUILTIN_SCHED_H */
