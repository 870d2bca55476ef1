/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WHY_FUNCTIONS_H
#define __PERF_SCHED_WHY_FUNCTIONS_H

#include "util/sched/model/store.h"
#include "json.h"

/*
 * The member "functions" for the running @iv, if it has samples. They get none of the time
 * that was @taken from it. Returns 0 or -ENOMEM.
 */
int sched_json__functions(struct sched_json *json, const struct sched_store *store,
			  const struct sched_interval *iv, u64 taken);

#endif /* __PERF_SCHED_WHY_FUNCTIONS_H */
