/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ID_HASHMAP_H
#define __PERF_ID_HASHMAP_H

#include <stdbool.h>
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/string.h>
#include "hashmap.h"

static inline size_t id_hashmap__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool id_hashmap__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

/* For keys that are numbers or addresses, and stand for themselves. */
static inline void id_hashmap__init(struct hashmap *map)
{
	hashmap__init(map, id_hashmap__hash, id_hashmap__equal, NULL);
}

/* Add a copy of @size bytes under a new @key. Returns it, or NULL if out of memory. */
static inline void *id_hashmap__add_copy(struct hashmap *map, long key, const void *value,
					 size_t size)
{
	void *copy = memdup(value, size);

	if (copy && !hashmap__add(map, key, copy))
		return copy;
	free(copy);
	return NULL;
}

/* Empty a map that owns its values. */
static inline void id_hashmap__free_values(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

#endif /* __PERF_ID_HASHMAP_H */
