// SPDX-License-Identifier: GPL-2.0
/* Add up waits by object, in bounded memory. See object-sums.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "object-sums.h"
#include "tally.h"

static struct sched_object_sum *slot_of(const struct sched_object_sums *sums,
					const struct sched_object *object)
{
	u32 at = hash_64((unsigned long)object, 16) & (sums->size - 1);

	while (sums->list[at].object && sums->list[at].object != object)
		at = (at + 1) & (sums->size - 1);
	return &sums->list[at];
}

static void put(struct sched_object_sums *sums, struct sched_object_sum more)
{
	struct sched_object_sum *sum = slot_of(sums, more.object);

	sums->nr += !sum->object;
	sum->object = more.object;
	sum->ns += more.ns;
	sum->count += more.count;
}

static int cmp_names(const void *pa, const void *pb)
{
	const struct sched_object_sum *a = pa, *b = pb;

	if (!a->object || !b->object)
		return !a->object - !b->object;
	return strcmp(a->object->name, b->object->name);
}

/* The sum of the small ones is no object, and comes last. */
static int cmp_times(const void *pa, const void *pb)
{
	const struct sched_object_sum *a = pa, *b = pb;

	return (a->object == &sched_other_objects) - (b->object == &sched_other_objects) ?:
	       SCHED_CMP(b->ns, a->ns) ?: cmp_names(a, b);
}

void sched_object_sums__sort(struct sched_object_sums *sums)
{
	struct sched_object_sum *last = sums->list;

	if (!sums->nr)
		return;

	qsort(sums->list, sums->size, sizeof(*sums->list), cmp_names);
	for (int i = 1; i < sums->nr; i++) {
		struct sched_object_sum sum = sums->list[i];

		sums->list[i] = (struct sched_object_sum){};
		last += !!cmp_names(last, &sum);
		last->object = sum.object;
		last->ns += sum.ns;
		last->count += sum.count;
	}
	sums->nr = last + 1 - sums->list;
	qsort(sums->list, sums->nr, sizeof(*sums->list), cmp_times);
}

static int make_room(struct sched_object_sums *sums)
{
	bool full = sums->nr == SCHED_EXACT_OBJECTS;
	struct sched_object_sums new = { .size = full ? sums->size : 2 * sums->size ?: 2 };

	new.list = calloc(new.size, sizeof(*new.list));
	if (!new.list)
		return -ENOMEM;
	if (full)
		sched_object_sums__sort(sums);

	for (int i = 0; i < sums->size; i++) {
		struct sched_object_sum sum = sums->list[i];

		if (!sum.object)
			continue;
		if (full && i >= SCHED_EXACT_OBJECTS / 2)
			sum.object = &sched_other_objects;
		put(&new, sum);
	}
	free(sums->list);
	*sums = new;
	return 0;
}

int sched_object_sums__add(struct sched_object_sums *sums, struct sched_object_sum more)
{
	if (2 * sums->nr == sums->size && (!sums->size || !slot_of(sums, more.object)->object) &&
	    make_room(sums))
		return -ENOMEM;
	put(sums, more);
	return 0;
}

int sched_object_sums__merge(struct sched_object_sums *sums, const struct sched_object_sums *other)
{
	for (int i = 0; i < other->size; i++) {
		if (other->list[i].object && sched_object_sums__add(sums, other->list[i]))
			return -ENOMEM;
	}
	return 0;
}

void sched_object_sums__exit(struct sched_object_sums *sums)
{
	free(sums->list);
	*sums = (struct sched_object_sums){};
}

const struct sched_object_sum *sched_object_sums__top(const struct sched_object_sums *sums,
						      int rank, u64 least)
{
	if (rank >= sums->nr || sums->list[rank].ns <= least ||
	    sums->list[rank].object == &sched_other_objects)
		return NULL;
	return &sums->list[rank];
}
