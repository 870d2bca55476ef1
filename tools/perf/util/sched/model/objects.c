// SPDX-License-Identifier: GPL-2.0
/* Keep each object once, and only so many. See objects.h. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "objects.h"

/* A counter stands out with this many times the mean of all, and of their waits. */
#define STANDS_OUT 8

const struct sched_object sched_other_objects = { .name = "[others]" };

static bool stands_out(struct sched_objects *objects, const u8 *key, size_t len, u64 ns)
{
	u64 hash = 0, *counter;

	while (len--)
		hash = hash * 257 + *key++;
	counter = &objects->counters[hash_64(hash, 32) % SCHED_MAX_OBJECTS];
	*counter += ns;
	objects->counted_ns += ns;
	objects->nr_counted++;
	if (*counter / STANDS_OUT <= objects->counted_ns / SCHED_MAX_OBJECTS +
				     objects->counted_ns / objects->nr_counted)
		return false;
	*counter = 0;
	return true;
}

/* A new one has a copy of @key right after it, which is its name for now. */
static struct sched_object *findnew(struct stack_table *table, const void *key, size_t len)
{
	struct stack_entry *entry = stack_table__findnew(table, key, len);
	struct sched_object *object;

	if (!entry || entry->ptr)
		return entry ? entry->ptr : NULL;

	object = zalloc(sizeof(*object) + len + 1);
	if (object)
		object->name = memcpy(object + 1, key, len);
	entry->ptr = object;
	return object;
}

static const struct sched_object *admit(struct sched_objects *objects, struct stack_table *table,
					const void *key, size_t len, u64 ns)
{
	if (table->nr_entries < SCHED_MAX_OBJECTS || stack_table__find(table, key, len))
		return findnew(table, key, len);

	objects->counters = objects->counters ?: calloc(SCHED_MAX_OBJECTS, sizeof(u64));
	if (!objects->counters)
		return NULL;
	if (stands_out(objects, key, len, ns))
		return findnew(table, key, len);
	objects->full = true;
	return &sched_other_objects;
}

const struct sched_object *sched_objects__named(struct sched_objects *objects, const char *name,
						u64 ns)
{
	return admit(objects, &objects->by_name, name, strlen(name), ns);
}

static int name_lock(struct sched_objects *objects, struct sched_object *object,
		     const struct sched_lock_use *use)
{
	const char *name = use->name && *use->name ? use->name : "kernel lock";
	const struct sched_object *named;
	char address[48];

	if (use->address && !use->name) {
		snprintf(address, sizeof(address), "futex %ld:%#" PRIx64, use->key.pid,
			 use->address);
		name = address;
	}
	named = findnew(&objects->lock_names, name, strlen(name));
	if (!named)
		return -ENOMEM;
	object->name = named->name;
	object->lock = true;
	return 0;
}

const struct sched_object *sched_objects__lock(struct sched_objects *objects,
					       const struct sched_lock_use *use, u64 ns)
{
	const struct sched_object *object = admit(objects, &objects->by_lock, &use->key,
						  sizeof(use->key), ns);

	if (!object || object->lock || object == &sched_other_objects)
		return object;
	return name_lock(objects, (struct sched_object *)object, use) ? NULL : object;
}

int sched_objects__name_locks(struct sched_objects *objects, const struct sched_lock_uses *uses)
{
	stack_table__for_each_id(&objects->by_lock, id) {
		struct stack_entry *entry = stack_table__entry(&objects->by_lock, id);
		const struct sched_lock_use *use = sched_lock_uses__find(uses, (void *)entry->key);

		if (use && name_lock(objects, entry->ptr, use))
			return -ENOMEM;
	}
	return 0;
}

void sched_objects__exit(struct sched_objects *objects)
{
	stack_table__free(&objects->by_name);
	stack_table__free(&objects->by_lock);
	stack_table__free(&objects->lock_names);
	zfree(&objects->counters);
}
