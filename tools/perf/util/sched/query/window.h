/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WINDOW_H
#define __PERF_SCHED_WINDOW_H

/* The time and the CPUs that are selected, while a recording is read. */

#include "util/sched/model/recording.h"
#include "select.h"

/* Start with it zeroed, and set the first two. */
struct sched_window {
	const struct sched_selection *sel;
	const struct sched_source *src;
	struct sched_period span;		/* --time, once @known */
	bool known;
};

/* If --time depends on the recording's end, read it ahead for that. Explains any failure. */
int sched_window__find_end(struct sched_window *window);

static inline void sched_window__set(struct sched_window *window, const struct sched_source *src)
{
	sched_selection__window(window->sel, src->start, src->end, &window->span.start,
				&window->span.end);
	window->known = true;
}

/* What is selected of @iv: itself, a part of it in @copy, or NULL. */
static inline const struct sched_interval *sched_window__cut(struct sched_window *window,
							     const struct sched_interval *iv,
							     struct sched_interval *copy)
{
	if (!window->known)
		sched_window__set(window, window->src);
	if (iv->end <= window->span.start || iv->start >= window->span.end ||
	    window->span.start >= window->span.end ||
	    !sched_selection__has_cpu(window->sel, iv->cpu))
		return NULL;
	if (iv->start >= window->span.start && iv->end <= window->span.end)
		return iv;

	*copy = *iv;
	copy->start = max(iv->start, window->span.start);
	copy->end = min(iv->end, window->span.end);
	copy->cut = true;
	return copy;
}

#endif /* __PERF_SCHED_WINDOW_H */
