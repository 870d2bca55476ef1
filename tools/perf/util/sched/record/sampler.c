// SPDX-License-Identifier: GPL-2.0
/*
 * It is cpu-clock, which every machine has, and which takes no counter from others.
 * Its samples are evenly spaced in time, so that all have the same weight.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <api/fs/fs.h>
#include <internal/cpumap.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include <subcmd/parse-options.h>
#include "util/bpf_skel/sched_ring.h"
#include "util/compat.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evsel_config.h"
#include "util/record.h"
#include "util/strbuf.h"
#include "sampler.h"

/* Out of step with the tick, and with work that has a round period. */
#define DEFAULT_FREQ 99

static struct {
	int freq;
	bool asked;		/* by -F, and so for isolated CPUs too */
	char event[64];
	struct evsel *evsel;	/* unless @asked */
} sampler;

/* The kernel's lists of CPUs that are not to be disturbed. */
static const char * const isolated_lists[] = {
	"devices/system/cpu/isolated",
	"devices/system/cpu/nohz_full",
	"fs/cgroup/cpuset.cpus.isolated",
};

static struct perf_cpu_map *read_cpus(const char *path)
{
	struct perf_cpu_map *cpus = NULL;
	char *list;
	size_t len;

	if (sysfs__read_str(path, &list, &len))
		return NULL;
	if (len && isdigit(*list)) {
		list[strcspn(list, "\n")] = '\0';
		cpus = perf_cpu_map__new(list);
	}
	free(list);
	return cpus;
}

/* Adds to @list those of @cpus that are not isolated. Returns 1 if any CPU is, 0 or an error. */
static int list_ordinary(const struct perf_cpu_map *cpus, struct strbuf *list)
{
	struct perf_cpu_map *isolated[ARRAY_SIZE(isolated_lists)];
	int nr = 0, err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(isolated); i++) {
		isolated[nr] = read_cpus(isolated_lists[i]);
		nr += !!isolated[nr];
	}
	for (int at = 0; at < (int)perf_cpu_map__nr(cpus) && !err; at++) {
		struct perf_cpu cpu = perf_cpu_map__cpu(cpus, at);
		int i = 0;

		while (i < nr && !perf_cpu_map__has(isolated[i], cpu))
			i++;
		if (i == nr)
			err = strbuf_addf(list, "%s%d", list->len ? "," : "", cpu.cpu);
	}
	for (int i = 0; i < nr; i++)
		perf_cpu_map__put(isolated[i]);
	return err ?: !!nr;
}

static bool has_cpus(const struct sched_sampling *want)
{
	struct perf_cpu_map *cpus = perf_cpu_map__new(want->cpus);
	struct strbuf list = STRBUF_INIT;
	bool has = cpus && (!list_ordinary(cpus, &list) || (list.len && !want->per_thread));

	strbuf_release(&list);
	perf_cpu_map__put(cpus);
	return has;
}

static int set_freq(const struct sched_sampling *want, bool silent)
{
	unsigned long freq = DEFAULT_FREQ;
	int max_freq = INT_MAX;
	char *end;

	sysctl__read_int("kernel/perf_event_max_sample_rate", &max_freq);
	if (want->freq && !strcasecmp(want->freq, "max")) {
		freq = max_freq;
	} else if (want->freq) {
		freq = strtoul(want->freq, &end, 10);
		if (!isdigit(*want->freq) || *end) {
			pr_err("-F takes a number of samples a second, 0 for none, or 'max'.\n");
			return -EINVAL;
		}
	}

	if (want->freq && freq > (unsigned long)max_freq) {
		if (want->strict || !silent)
			pr_warning("The sysctl kernel.perf_event_max_sample_rate limits -F to %d.\n",
				   max_freq);
		if (want->strict)
			return -EINVAL;
	}
	sampler.freq = min_t(unsigned long, freq, max_freq);
	sampler.asked = want->freq;
	return 0;
}

static int ignore_option(const struct option *opt __maybe_unused, const char *arg __maybe_unused,
			 int unset __maybe_unused)
{
	return 0;
}

int sched_sampler__begin(const struct sched_sampling *want, bool silent, const char **event)
{
	int err = set_freq(want, silent);

	/* perf record would give that rate to the scheduler's events too, and drop most. */
	for (struct option *opt = record_options; opt->type != OPTION_END; opt++) {
		if (opt->short_name == 'F')
			opt->callback = ignore_option;
	}

	*event = NULL;
	if (err || !sampler.freq || (!sampler.asked && !has_cpus(want)))
		return err;

	snprintf(sampler.event, sizeof(sampler.event), "cpu-clock/freq=%d%s/I%s", sampler.freq,
		 want->chains ? "" : ",call-graph=no", perf_event_paranoid_check(1) ? "" : "u");
	*event = sampler.event;
	return 0;
}

static int leave_out_isolated(struct evsel *evsel)
{
	struct strbuf list = STRBUF_INIT;
	int ret = list_ordinary(evsel->core.cpus, &list);

	if (ret > 0 && list.len) {
		perf_cpu_map__put(evsel->core.cpus);
		evsel->core.cpus = perf_cpu_map__new(list.buf);
		ret = evsel->core.cpus ? 0 : -ENOMEM;
	}
	strbuf_release(&list);
	return min(ret, 0);
}

int sched_sampler__configured(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!sampler.asked && evsel->name && !strcmp(evsel->name, sampler.event)) {
			sampler.evsel = evsel;
			return leave_out_isolated(evsel);
		}
		/* The user's own events get -F, as from perf record. */
		if (sampler.asked && sampler.freq && evsel->core.attr.freq &&
		    !evsel__get_config_term(evsel, FREQ))
			evsel->core.attr.sample_freq = sampler.freq;
	}
	return 0;
}

/* Only with high resolution is the tick itself an hrtimer. */
static bool tick_is_timer(void)
{
	struct timespec resolution;

	return !clock_getres(CLOCK_MONOTONIC, &resolution) && resolution.tv_nsec == 1;
}

void sched_sampler__follow(int cpu, struct sched_ring_irqs *irqs, u64 now)
{
	struct evsel *evsel = sampler.evsel;
	int at = evsel ? perf_cpu_map__idx(evsel->core.cpus, (struct perf_cpu){ .cpu = cpu }) : -1;

	if (at < 0)
		return;

	/* Whoever enables the event again does so on every CPU. */
	if (irqs->stopped && (evsel->disabled || !READ_ONCE(irqs->dozing))) {
		irqs->stopped = false;
		if (!evsel->disabled)
			evsel__enable_cpu(evsel, at);
	} else if (irqs->stopped || now - irqs->looked < NSEC_PER_SEC / 10 * 9) {
		return;
	} else if (irqs->looked && !evsel->disabled && !READ_ONCE(irqs->busy) && tick_is_timer()) {
		WRITE_ONCE(irqs->dozing, true);
		irqs->stopped = !evsel__disable_cpu(evsel, at);
	}
	irqs->looked = now;
	WRITE_ONCE(irqs->busy, false);
}
