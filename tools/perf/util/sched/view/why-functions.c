// SPDX-License-Identifier: GPL-2.0
/* perf sched why --json: the functions that were sampled in a running segment. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/sched/model/samples.h"
#include "util/sched/query/tally.h"
#include "why-functions.h"

struct function {
	const char *name;
	u64 ns;
	size_t nr_samples;
};

static int cmp_names(const void *pa, const void *pb)
{
	const struct function *a = pa, *b = pb;

	return a->name == b->name ? 0 : strcmp(a->name, b->name);
}

static int cmp_time(const void *pa, const void *pb)
{
	const struct function *a = pa, *b = pb;

	return SCHED_CMP(b->ns, a->ns) ?: cmp_names(a, b);
}

/* Leaves one entry for each name, the largest first. Returns their number. */
static size_t merge(struct function *list, size_t nr)
{
	size_t last = 0;

	qsort(list, nr, sizeof(*list), cmp_names);
	for (size_t i = 1; i < nr; i++) {
		if (list[i].name != list[last].name) {
			list[++last] = list[i];
		} else {
			list[last].ns += list[i].ns;
			list[last].nr_samples++;
		}
	}
	qsort(list, last + 1, sizeof(*list), cmp_time);
	return last + 1;
}

int sched_json__functions(struct sched_json *json, const struct sched_store *store,
			  const struct sched_interval *iv, u64 taken)
{
	size_t nr_samples, nr = 0;
	const struct sched_sample *samples = sched_store__samples(store, iv, &nr_samples);
	struct function *list;
	u64 all_ns = 0, running = sched_interval__ns(iv) - taken;

	if (!nr_samples)
		return 0;
	list = calloc(nr_samples, sizeof(*list));
	if (!list)
		return -ENOMEM;

	for (size_t i = 0; i < nr_samples; i++) {
		const char *name = sched_sample__function(&samples[i]);

		all_ns += samples[i].ns;
		if (name)
			list[nr++] = (struct function){ name, samples[i].ns, 1 };
	}
	nr = nr ? merge(list, nr) : 0;

	sched_json__open(json, "functions", '[');
	for (size_t i = 0; i < nr; i++) {
		sched_json__open(json, NULL, '{');
		sched_json__string(json, "name", list[i].name);
		sched_json__number(json, "ns", sched_samples__share(list[i].ns, all_ns, running));
		sched_json__number(json, "samples", list[i].nr_samples);
		sched_json__close(json, '}');
	}
	sched_json__close(json, ']');
	free(list);
	return 0;
}
