// SPDX-License-Identifier: GPL-2.0
/* Make throttles and unthrottles of the hits of four probes. See quota.h. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/id-hashmap.h"
#include "quota.h"

bool sched_quota__stops_current(const struct sched_frames *frames)
{
	for (u32 i = 0; frames && i < frames->nr; i++) {
		const char *name = frames->name[i] ?: "";

		/* The queue of a thread that is being woken or moved, on any CPU. */
		if (strstr(name, "enqueue"))
			return false;
		if (strstarts(name, "__schedule") || !strcmp(name, "__sched_text_start") ||
		    strstarts(name, "task_tick"))
			return true;
	}
	return false;
}

bool sched_quotas__confirm(struct sched_quotas *quotas, struct sched_record *record)
{
	struct sched_quota_call *call = sched_quotas__call(quotas, &record->e);

	if (!call->open)
		return false;
	call->open = false;

	record->e.quota = call->quota;
	record->queue = call->queue;
	record->known = call->known;
	return true;
}

int sched_quotas__place(struct sched_quotas *quotas, struct sched_record *record)
{
	struct sched_quota *quota = &record->e.quota, *kept;

	if (record->queue && hashmap__find(&quotas->queues, record->queue, &kept)) {
		if (record->known)
			*kept = *quota;
		*quota = *kept;
		return 1;
	}
	if (record->queue && record->known &&
	    !id_hashmap__add_copy(&quotas->queues, record->queue, quota, sizeof(*quota)))
		return -ENOMEM;
	quotas->nr_unplaced += !record->known && record->e.kind == SCHED_EV_THROTTLE;
	return record->known;
}

void sched_quotas__warn(const struct sched_quotas *quotas)
{
	if (quotas->nr_unplaced)
		pr_warning("Warning: of %" PRIu64
			   " throttles by CPU quotas, it is unknown whom they stopped.\n"
			   "         That time shows as a plain wait for a CPU. Linux 6.6 with BTF can tell.\n",
			   quotas->nr_unplaced);
}

void sched_quotas__init(struct sched_quotas *quotas)
{
	id_hashmap__init(&quotas->queues);
}

void sched_quotas__exit(struct sched_quotas *quotas)
{
	id_hashmap__free_values(&quotas->queues);
}
