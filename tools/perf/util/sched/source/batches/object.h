/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BATCHES_OBJECT_H
#define __PERF_SCHED_BATCHES_OBJECT_H

/* The name that users see for the definition of an object. */

#include "util/sched/source/event.h"
#include "batch.h"

/* No name is longer, with its NUL. */
#define SCHED_OBJECT_NAME_SIZE (SCHED_REC_MAX_SIZE + 32)

/*
 * Only the size in the head of @rec is trusted. Returns the length of @name, which is 0
 * if the record makes no sense, or has a form that is not known.
 */
size_t sched_rec_object__name(const struct sched_rec_object *rec, char *name,
			      enum sched_object_type *type);

#endif /* __PERF_SCHED_BATCHES_OBJECT_H */
