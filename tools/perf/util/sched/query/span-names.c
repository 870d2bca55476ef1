// SPDX-License-Identifier: GPL-2.0
/* Match the names of spans: exactly if any does so, and else loosely. */
#include <fnmatch.h>
#include <string.h>
#include <linux/string.h>
#include "span-names.h"

static bool fits_loosely(const char *wanted, const char *name)
{
	const char *probe = strchr(name, ':');
	char mask[SCHED_SPAN_MASK_LEN];

	/* Android numbers its frames: "Choreographer#doFrame 4711". */
	if (strstarts(name, wanted)) {
		const char *rest = name + strlen(wanted);

		if (*rest == ' ' && !rest[strspn(rest, " -0123456789")])
			return true;
	}
	/* A USDT probe can go without its provider. */
	if (probe && !strcmp(probe + 1, wanted))
		return true;
	return !fnmatch(wanted, name, 0) ||
	       (sched_name__mask(name, mask, sizeof(mask)) && !strcmp(mask, wanted));
}

bool sched_span_name__fits(struct sched_span_name *name, const struct sched_span *span)
{
	if (span->name != name->last) {
		name->last = span->name;
		name->last_fits = name->exact ? !strcmp(name->wanted, span->name) :
						fits_loosely(name->wanted, span->name);
	}
	return name->last_fits;
}

static bool any_fits(struct sched_span_name *name, const struct sched_store *store, bool exact)
{
	name->exact = exact;
	name->last = NULL;
	for (size_t i = 0; i < store->nr_spans; i++) {
		if (sched_span_name__fits(name, &store->spans[i]))
			return true;
	}
	return false;
}

bool sched_span_name__find(struct sched_span_name *name, const struct sched_store *store)
{
	return any_fits(name, store, /*exact=*/true) || any_fits(name, store, /*exact=*/false);
}
