/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_CHAINS_H
#define __PERF_SCHED_CHAINS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/event.h"
#include "util/sched/source/source.h"
#include "util/stacks/kernel-check.h"
#include "util/stacks/names-reader.h"

struct machine;
struct perf_sample;
struct stack_frames;

enum sched_chain_kind {
	SCHED_CHAIN_SLEEP,	/* the kernel's part of a switch's chain */
	SCHED_CHAIN_WAKEUP,	/* of a wakeup's */
	SCHED_CHAIN_QUOTA,	/* of a throttle's */
	SCHED_CHAIN_DUMP,	/* of a thread that a state dump found asleep */
	SCHED_CHAIN_WHOLE,	/* any, with its user frames */
	SCHED_CHAIN_OWN,	/* likewise, by the recording's own names alone */
	SCHED_CHAIN_VARIABLE,	/* just the address of a variable */
	SCHED_NR_CHAIN_KINDS
};

/**
 * struct sched_chain - what a call chain comes to; all zero if nothing
 * @clue: of a sleep or a wakeup
 * @frames: its names
 * @in_futex: the user registers hold the arguments of futex(2)
 */
struct sched_chain {
	struct sched_clue clue;
	const struct sched_frames *frames;
	bool in_futex;
};

/**
 * struct sched_chains - the distinct call chains of a recording
 * @src: owns the results
 * @names: the recording's own, if any; to be initialised before any chain is asked for
 * @check: of the kernel's symbols, where those come from elsewhere
 * @stacks: names whole chains; to be set before any is asked for
 * @chains: each is resolved to symbols only once
 * @latest: the id of the kernel chain of each kind that came last, or 0
 * @key: room for a process and a chain
 * @nr_resolved: how many of the distinct kernel chains of each kind had symbols that made sense
 * @nr_empty: how many sleeps have a chain without kernel frames
 * @nr_partial: how many distinct ones have no cause, and a frame with no name
 */
struct sched_chains {
	struct sched_source *src;
	struct names_reader names;
	struct kernel_check check;
	struct stack_frames *stacks;
	struct stack_table chains[SCHED_NR_CHAIN_KINDS];
	u32 latest[SCHED_CHAIN_WHOLE];
	u64 key[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	u64 nr_resolved[SCHED_CHAIN_WHOLE];
	u64 nr_empty;
	u64 nr_partial;
};

void sched_chains__init(struct sched_chains *chains, struct sched_source *src);
void sched_chains__exit(struct sched_chains *chains);

/* The result lasts until the next call. Returns NULL if out of memory. */
const struct sched_chain *sched_chains__kernel(struct sched_chains *chains, struct machine *machine,
					       const struct perf_sample *sample,
					       enum sched_chain_kind kind);

/* @generation must change whenever the maps of the sample's process do. */
int sched_chains__whole(struct sched_chains *chains, struct machine *machine,
			struct perf_sample *sample, u64 generation,
			const struct sched_frames **frames);

/* Likewise, the name of the variable at @address in the sample's process, or NULL. */
int sched_chains__variable(struct sched_chains *chains, struct machine *machine,
			   struct perf_sample *sample, u64 generation, u64 address,
			   const char **name);

/* Just the function of @sample, or else its file. Without own names, that takes maps. */
int sched_chains__leaf(struct sched_chains *chains, struct machine *machine,
		       const struct perf_sample *sample, const struct sched_frames **frames);

/* These need no maps, and so no order of time. */
bool sched_chains__has_own_frames(const struct sched_chains *chains,
				  const struct perf_sample *sample);
int sched_chains__own(struct sched_chains *chains, struct machine *machine,
		      const struct perf_sample *sample, const struct sched_frames **frames);
int sched_chains__own_variable(struct sched_chains *chains, const struct perf_sample *sample,
			       u64 address, const char **name);

/* Whether the user frames of @sample take an unwinder, and so are slow to get. */
bool sched_chains__must_unwind(const struct perf_sample *sample);

/* For &sched_source.unnamed, at the end. */
const char *sched_chains__unnamed(const struct sched_chains *chains);
void sched_chains__warn(const struct sched_chains *chains);

#endif /* __PERF_SCHED_CHAINS_H */
