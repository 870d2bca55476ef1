// SPDX-License-Identifier: GPL-2.0
/* Selects samples by their time, CPU and thread. */
#include <errno.h>
#include <perf/cpumap.h>
#include "util/callchain.h"
#include "util/compat.h"
#include "util/debug.h"
#include "util/env.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/symbol_conf.h"
#include "util/thread.h"
#include "util/time-utils.h"
#include "filter.h"
#include "opts.h"

int fold_filter__init(struct fold_filter *filter, const struct fold_opts *opts,
		      const struct perf_env *env)
{
	*filter = (struct fold_filter) {
		.opts = opts,
		.env = env,
		.by_period = opts->flame_graph ? callchain_param.value == CCVAL_PERIOD :
						 callchain_param.value != CCVAL_COUNT,
	};

	/* That is known only while the switches are read in order. */
	if (symbol_conf__uses_parallelism()) {
		ui__error("Folded stacks cannot be combined with --latency or --parallelism.\n");
		return -EINVAL;
	}

	if (opts->cpu_list) {
		filter->cpus = perf_cpu_map__new(opts->cpu_list);
		if (!filter->cpus) {
			ui__error("Invalid list of CPUs: %s\n", opts->cpu_list);
			return -EINVAL;
		}
	}
	return 0;
}

void fold_filter__exit(struct fold_filter *filter)
{
	perf_cpu_map__put(filter->cpus);
}

bool fold_filter__skips(const struct fold_filter *filter, const struct perf_sample *sample)
{
	const struct fold_opts *opts = filter->opts;
	struct perf_cpu cpu = { .cpu = sample->cpu };

	return (opts->nr_ranges &&
		perf_time__ranges_skip_sample(opts->ranges, opts->nr_ranges, sample->time)) ||
	       (filter->cpus && !perf_cpu_map__has(filter->cpus, cpu));
}

static bool other_socket(const struct fold_filter *filter, u32 cpu)
{
	const struct perf_env *env = filter->env;
	int socket = filter->opts->socket_filter;

	return socket >= 0 && (!env->cpu || cpu >= (u32)env->nr_cpus_avail ||
			       env->cpu[cpu].socket_id != socket);
}

bool fold_filter__hides(const struct fold_filter *filter, const struct perf_sample *sample,
			struct thread *thread, const char *comm)
{
	const struct symbol_conf *conf = &symbol_conf;

	return (conf->comm_list && !strlist__has_entry(conf->comm_list, comm)) ||
	       (conf->pid_list && !intlist__has_entry(conf->pid_list, thread__pid(thread))) ||
	       (conf->tid_list && !intlist__has_entry(conf->tid_list, thread__tid(thread))) ||
	       other_socket(filter, sample->cpu);
}
