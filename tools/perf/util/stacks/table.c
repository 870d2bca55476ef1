// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/hash.h>
#include <tools/libc_compat.h>
#include <linux/bitops.h>
#include "table.h"

struct stack_slot {
	u32 hash;
	u32 id;
};

/* Up to here, growing costs more than the room does. */
#define FEW_SLOTS (1 << 18)

#define HUGE_PAGE_SIZE (2 << 20)

/* A word at a time, and the multiplications do not wait for each other. */
static u32 hash_bytes(const char *key, size_t len)
{
	u64 hash = len, word;

	for (; len >= sizeof(word); key += sizeof(word), len -= sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = (hash << 23 | hash >> 41) + word * GOLDEN_RATIO_64;
	}
	for (word = 0; len; len--)
		word = word << 8 | (u8)*key++;

	hash += word * GOLDEN_RATIO_64;
	return ((hash ^ hash >> 29) * GOLDEN_RATIO_64) >> 32;
}

/* A large table is searched at random, so small pages cost it faults and TLB misses. */
static void advise_huge_pages(void *start, size_t size)
{
	size_t skew = (uintptr_t)start & (page_size - 1);

	if (size >= HUGE_PAGE_SIZE)
		madvise(start - skew, skew + size, MADV_HUGEPAGE);
}

static int grow_slots(struct stack_table *table)
{
	size_t nr = table->nr_slots * (table->nr_slots < FEW_SLOTS ? 4 : 2) ?: 1024;
	struct stack_slot *slots = reallocarray(NULL, nr, sizeof(*slots));

	if (!slots)
		return -ENOMEM;

	/* A page of calloc()'s that is read before it is written faults twice. */
	advise_huge_pages(slots, nr * sizeof(*slots));
	memset(slots, 0, nr * sizeof(*slots));
	for (size_t i = 0; i < table->nr_slots; i++) {
		size_t pos = table->slots[i].hash & (nr - 1);

		if (!table->slots[i].id)
			continue;
		while (slots[pos].id)
			pos = (pos + 1) & (nr - 1);
		slots[pos] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->nr_slots = nr;
	return 0;
}

static u32 append(struct stack_table *table, const void *key, size_t len, u64 value)
{
	size_t end = table->nr_words + stack_table__entry_words(table, len);
	size_t id = table->nr_words + 1;
	struct stack_entry *entry;

	if (end >= UINT32_MAX)
		return 0;

	if (end > table->max_words) {
		size_t nr = end * 2;
		u64 *words = reallocarray(table->words, nr, sizeof(*words));

		if (!words)
			return 0;
		advise_huge_pages(words, nr * sizeof(*words));
		table->words = words;
		table->max_words = nr;
	}
	for (size_t i = 0; i <= table->nr_private; i++)
		table->words[end - 1 - i] = 0;
	table->nr_words = end;
	table->nr_entries++;

	entry = stack_table__entry(table, id);
	entry->value = value;
	entry->len = len;
	memcpy(entry->key, key, len);
	return id;
}

/* Keys are short, and most are whole words, which memcmp() is slow to get to. */
static inline bool equal_bytes(const char *a, const char *b, size_t len)
{
	u64 word_a, word_b;

	for (; len >= sizeof(u64); a += sizeof(u64), b += sizeof(u64), len -= sizeof(u64)) {
		memcpy(&word_a, a, sizeof(u64));
		memcpy(&word_b, b, sizeof(u64));
		if (word_a != word_b)
			return false;
	}
	return !len || !memcmp(a, b, len);
}

/* The slot that has @key, or the free one where it belongs. */
static inline struct stack_slot *find_slot(const struct stack_table *table, u32 hash,
					   const void *key, size_t len)
{
	for (size_t pos = hash; ; pos++) {
		struct stack_slot *slot = &table->slots[pos & (table->nr_slots - 1)];
		const struct stack_entry *entry;

		if (!slot->id)
			return slot;
		if (slot->hash != hash)
			continue;

		entry = stack_table__entry(table, slot->id);
		if (entry->len == len && equal_bytes(entry->key, key, len))
			return slot;
	}
}

static inline u32 add(struct stack_table *table, u32 hash, const void *key, size_t len, u64 value)
{
	struct stack_slot *slot;

	if (table->nr_entries >= table->nr_slots / 2 && grow_slots(table))
		return 0;

	slot = find_slot(table, hash, key, len);
	if (slot->id) {
		stack_table__entry(table, slot->id)->value += value;
	} else {
		slot->hash = hash;
		slot->id = append(table, key, len, value);
	}
	return slot->id;
}

u32 stack_table__find(const struct stack_table *table, const void *key, size_t len)
{
	return table->nr_entries ? find_slot(table, hash_bytes(key, len), key, len)->id : 0;
}

u32 stack_table__add(struct stack_table *table, const void *key, size_t len, u64 value)
{
	return add(table, hash_bytes(key, len), key, len, value);
}

/* Inlined, or the compiler drops a call that seems to have no effect. */
static __always_inline void prefetch_entry(const struct stack_table *table, u32 hash, size_t len)
{
	for (size_t pos = hash; ; pos++) {
		const struct stack_slot *slot = &table->slots[pos & (table->nr_slots - 1)];

		if (!slot->id)
			return;
		if (slot->hash == hash) {
			stack_prefetch(stack_table__entry(table, slot->id),
				      stack_table__entry_words(table, len) * sizeof(u64));
			return;
		}
	}
}

int stack_table__add_batch(struct stack_table *table, struct stack_item *items, int nr)
{
	u32 hashes[STACK_BATCH];

	if (!table->slots && grow_slots(table))
		return -ENOMEM;

	for (int i = 0; i < nr; i++) {
		hashes[i] = hash_bytes(items[i].key, items[i].len);
		__builtin_prefetch(&table->slots[hashes[i] & (table->nr_slots - 1)]);
	}
	for (int i = 0; i < nr; i++)
		prefetch_entry(table, hashes[i], items[i].len);
	for (int i = 0; i < nr; i++) {
		items[i].id = add(table, hashes[i], items[i].key, items[i].len, items[i].value);
		if (!items[i].id)
			return -ENOMEM;
	}
	return 0;
}

int stack_table__keep_largest(struct stack_table *table, size_t nr)
{
	struct stack_table kept = { .nr_private = table->nr_private };
	size_t by_bits[65] = {};
	int least = 64;

	stack_table__for_each_id(table, id)
		by_bits[fls64(stack_table__entry(table, id)->value)]++;
	for (; least && by_bits[least] < nr; least--)
		nr -= by_bits[least];

	stack_table__for_each_id(table, id) {
		struct stack_entry *entry = stack_table__entry(table, id), *copy;
		int bits = fls64(entry->value);

		if (bits < least || (bits == least && !nr))
			continue;
		nr -= bits == least;
		copy = stack_table__findnew(&kept, entry->key, entry->len);
		if (!copy) {
			stack_table__exit(&kept);
			return -ENOMEM;
		}
		memcpy(copy, entry, stack_table__entry_words(table, entry->len) * sizeof(u64));
	}
	stack_table__exit(table);
	*table = kept;
	return 0;
}

void stack_table__clear(struct stack_table *table)
{
	if (table->nr_entries)
		memset(table->slots, 0, table->nr_slots * sizeof(*table->slots));
	table->nr_entries = 0;
	table->nr_words = 0;
}

void stack_table__exit(struct stack_table *table)
{
	free(table->slots);
	free(table->words);
}

void stack_table__free(struct stack_table *table)
{
	stack_table__for_each_id(table, id)
		free(stack_table__entry(table, id)->ptr);
	stack_table__exit(table);
}
