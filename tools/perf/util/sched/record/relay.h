/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RELAY_H
#define __PERF_SCHED_RELAY_H

/*
 * Copies a piped recording from @in to @out, with its names put in. @to_namer and
 * @from_namer lead to sched_namer__pipe(); without an answer from that, the rest
 * goes out with no names. It closes all four. Returns 0 or a negative error.
 */
int sched_relay__run(int in, int out, int to_namer, int from_namer);

#endif /* __PERF_SCHED_RELAY_H */
