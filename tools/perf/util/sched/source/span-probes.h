/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SPAN_PROBES_H
#define __PERF_SCHED_SPAN_PROBES_H

/*
 * In a perf.data, spans are the samples of uprobes. Each such event is called
 * "ROLE:NAME", and samples the one user register, if any, that its role needs.
 */

#include <stdbool.h>
#include <string.h>

enum sched_probe_role {
	SCHED_PROBE_BEGIN,
	SCHED_PROBE_END,
	/* With the stack pointer, which is the same at a function's entry and at its exit. */
	SCHED_PROBE_CALL,
	SCHED_PROBE_RETURN,
	SCHED_PROBE_POPPED,	/* in the caller, and 8 bytes higher */
	/* With the goroutine, which may change both its stack and its thread. */
	SCHED_PROBE_GO_BEGIN,
	SCHED_PROBE_GO_END,
	SCHED_PROBE_GO_YIELD,	/* a thread gives up the one that it had */
	SCHED_NR_PROBE_ROLES
};

#define SCHED_PROBE_PREFIX "span_"

static inline const char *sched_probe_role__name(enum sched_probe_role role)
{
	static const char * const names[SCHED_NR_PROBE_ROLES] = {
		[SCHED_PROBE_BEGIN]	= SCHED_PROBE_PREFIX "begin",
		[SCHED_PROBE_END]	= SCHED_PROBE_PREFIX "end",
		[SCHED_PROBE_CALL]	= SCHED_PROBE_PREFIX "call",
		[SCHED_PROBE_RETURN]	= SCHED_PROBE_PREFIX "return",
		[SCHED_PROBE_POPPED]	= SCHED_PROBE_PREFIX "popped",
		[SCHED_PROBE_GO_BEGIN]	= SCHED_PROBE_PREFIX "go_begin",
		[SCHED_PROBE_GO_END]	= SCHED_PROBE_PREFIX "go_end",
		[SCHED_PROBE_GO_YIELD]	= SCHED_PROBE_PREFIX "go_yield",
	};

	return names[role];
}

/* Leaves @name alone if @event is no probe. */
static inline enum sched_probe_role sched_probe_role__of(const char *event, const char **name)
{
	enum sched_probe_role role;

	for (role = 0; role < SCHED_NR_PROBE_ROLES; role++) {
		const char *prefix = sched_probe_role__name(role);
		size_t len = strlen(prefix);

		if (!strncmp(event, prefix, len) && event[len] == ':') {
			*name = event + len + 1;
			break;
		}
	}
	return role;
}

static inline bool sched_probe_role__begins(enum sched_probe_role role)
{
	return role == SCHED_PROBE_BEGIN || role == SCHED_PROBE_CALL ||
	       role == SCHED_PROBE_GO_BEGIN;
}

#endif /* __PERF_SCHED_SPAN_PROBES_H */
