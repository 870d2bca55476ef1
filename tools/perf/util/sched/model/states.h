/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_STATES_H
#define __PERF_SCHED_MODEL_STATES_H

#include "model.h"

/* @curr is the thread on the CPU of the event, or NULL. */
void sched_states__switch(struct sched_model *m, struct sched_task *curr,
			  const struct sched_event *e);
void sched_states__switch_out(struct sched_model *m, struct sched_task *curr,
			      const struct sched_event *e);
struct sched_task *sched_states__switch_in(struct sched_model *m, const struct sched_event *e);
void sched_states__wakeup(struct sched_model *m, struct sched_task *curr,
			  const struct sched_event *e);
void sched_states__migrate(struct sched_model *m, struct sched_task *curr,
			   const struct sched_event *e);
struct sched_task *sched_states__fork(struct sched_model *m, struct sched_task *curr,
				      const struct sched_event *e);
void sched_states__rename(struct sched_model *m, struct sched_task *curr,
			  const struct sched_event *e);
void sched_states__dump(struct sched_model *m, struct sched_task *curr,
			const struct sched_event *e);
void sched_states__blocked(struct sched_model *m, struct sched_task *curr,
			   const struct sched_event *e);
void sched_states__interrupt(struct sched_model *m, struct sched_task *curr,
			     const struct sched_event *e);
void sched_states__split(struct sched_model *m, struct sched_task *task);
struct sched_task *sched_states__add_dumped(struct sched_model *m, int tid,
					    const struct sched_dump *dump);
void sched_states__flush(struct sched_model *m);
void sched_states__finish(struct sched_model *m);

#endif /* __PERF_SCHED_MODEL_STATES_H */
