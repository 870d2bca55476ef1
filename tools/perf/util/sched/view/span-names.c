// SPDX-License-Identifier: GPL-2.0
/* List the names of a recording's spans, for a user who has not hit one. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include "util/debug.h"
#include "util/sched/query/span-names.h"
#include "spans.h"
#include "text.h"

#define MAX_LISTED	30

/* Spans whose names differ only in their numbers. */
struct family {
	const char *name;	/* NULL if they have several */
	u32 mask;
	u64 count;
	u64 max_ns;
};

static int cmp_families(const void *pa, const void *pb)
{
	const struct family *a = pa, *b = pb;

	return SCHED_CMP(b->max_ns, a->max_ns) ?: SCHED_CMP(a->mask, b->mask);
}

/* Returns how many there are; a lack of memory cuts the list short. */
static size_t find_families(const struct sched_store *store, struct stack_table *masks,
			    struct family *families)
{
	size_t nr = 0;

	for (size_t i = 0; i < store->nr_spans; i++) {
		const struct sched_span *span = &store->spans[i];
		struct stack_entry *entry;
		struct family *family;
		char buf[SCHED_SPAN_MASK_LEN];
		const char *mask = sched_name__mask(span->name, buf, sizeof(buf)) ? buf :
										    span->name;
		u32 id = stack_table__add(masks, mask, strlen(mask), 0);

		if (!id)
			break;
		entry = stack_table__entry(masks, id);
		if (!entry->ptr) {
			families[nr] = (struct family){ .name = span->name, .mask = id };
			entry->ptr = &families[nr++];
		}
		family = entry->ptr;
		if (family->name != span->name)
			family->name = NULL;
		family->count++;
		if (span->end)
			family->max_ns = max(family->max_ns, sched_span__ns(span));
	}
	return nr;
}

static void list_names(const struct sched_store *store, FILE *out)
{
	struct family *families = calloc(store->nr_spans, sizeof(*families));
	struct stack_table masks = {};
	size_t nr = families ? find_families(store, &masks, families) : 0;
	char time[16];

	if (nr)
		qsort(families, nr, sizeof(*families), cmp_families);
	fprintf(out, "%10s %10s  %s\n", "count", "slowest", "name");
	for (size_t i = 0; i < nr && i < MAX_LISTED; i++) {
		const struct family *family = &families[i];

		fprintf(out, "%10" PRIu64 " %10s  ", family->count,
			family->max_ns ? sched_duration(time, family->max_ns) : "-");
		sched_fputs(out, family->name ?: stack_table__entry(&masks, family->mask)->key,
			    SCHED_TEXT, -1);
		fputc('\n', out);
	}
	if (nr > MAX_LISTED)
		fprintf(out, "... and %zu more, which a pattern such as '*draw*' finds.\n",
			nr - MAX_LISTED);
	stack_table__exit(&masks);
	free(families);
}

void sched_tail__explain_none(const struct sched_why *why)
{
	if (!why->rec->store.nr_spans) {
		pr_err("The recording has no spans. Mark them with 'perf sched record --waits --span BINARY:FUNCTION',\n"
		       "and see that the function is called. On Android, trace with atrace's categories.\n");
		return;
	}
	pr_err("No span is called '%s'. The recording has these:\n", why->tail->name);
	list_names(&why->rec->store, debug_file());
}
