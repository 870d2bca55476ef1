/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FOLD_H
#define __PERF_FOLD_H

#include <stdbool.h>
#include <stdio.h>

struct evswitch;
struct hist_entry;
struct perf_session;
struct perf_time_interval;

#define FOLD_MAX_JOBS 1024

/* What perf report knows beyond callchain_param and symbol_conf. */
struct fold_opts {
	/* "stack count" for flame graphs, rather than "value stack". */
	bool flame_graph;
	const char *event;
	/* 0 for the CPUs available. */
	int jobs;
	/* -1 unless given. */
	int max_stack;
	bool stitch_lbr;

	const char *cpu_list;
	const char *symbol_filter;
	int socket_filter;
	struct perf_time_interval *ranges;
	int nr_ranges;
	struct evswitch *evswitch;
};

/* These say what went wrong before they return an error. */
int fold__setup_keys(const char *order, const char *default_order);

/* Reads the whole of @session, and prints a line for each distinct stack. */
int fold__report(struct perf_session *session, const struct fold_opts *opts, FILE *fp);

/* Prints the sort keys of @he, each followed by the separator. */
size_t fold__fprintf_keys(struct hist_entry *he, FILE *fp);

#endif /* __PERF_FOLD_H */
