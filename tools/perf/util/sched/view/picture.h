/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PICTURE_H
#define __PERF_SCHED_PICTURE_H

/*
 * The SVG of 'perf sched timeline':
 *
 *                 title and legends
 *   CPU 0         |aaaa|bb|    |aaaaaaa|  busy        picture-layout.c places the rows,
 *   name   tid    |====|-------|=======|  main wait   picture-bars.c fills them, and
 *   3 a, b             |=|                            timeline-svg.c does the rest
 *                        |==|
 *                 notes
 *
 * It has a fixed budget of shapes. When there are more bars than that, runs of
 * short ones are merged into cells, which are striped by the share of each paint.
 * No time is dropped, and long bars keep their exact edges.
 */

#include <stdbool.h>
#include <stdio.h>
#include "timeline.h"

/* In pixels. */
#define PIC_WIDTH	1280
#define PIC_MARGIN	12
#define PLOT_LEFT	200
#define PLOT_WIDTH	936
#define PLOT_RIGHT	(PLOT_LEFT + PLOT_WIDTH)
#define PLOT_TOP	104
#define ROW_HEIGHT	18
#define BAR_HEIGHT	14
#define THIN_HEIGHT	3	/* of the row, and the bar, of a short-lived thread */
#define BASELINE	11	/* of text, from the top of a bar */
#define LETTER_WIDTH	6

#define PIC_MAX_CPUS	32
#define PIC_MAX_ARROWS	100
#define PIC_NR_NAMES	7	/* that have a colour of their own on the CPUs */

/* From the top of a cell to its bottom. Each has a class of its name. */
enum paint {
	PAINT_UNKNOWN,
	PAINT_BLOCKED,
	PAINT_THROTTLED,
	PAINT_RUNNABLE,
	PAINT_RUNNING,
	PAINT_IDLE,
	PAINT_OTHERS,
	PAINT_NAME,
	NR_PAINTS = PAINT_NAME + PIC_NR_NAMES
};

/* Bars that are too short to draw one by one. */
struct cell {
	struct sched_interval first;
	struct sched_verdict by;	/* of that */
	u64 end;
	u64 count;
	u64 ns[NR_PAINTS];
	u64 cause_ns[SCHED_NR_CAUSES];
};

struct row {
	struct sched_totals *totals;	/* NULL for a CPU */
	int cpu;
	int y;			/* of its bars */
	int height;
	bool heading;		/* its process's name is above it */
	struct cell cell;
	u64 lit_from, lit_to;	/* the latest stretch of it that is on a path */
};

struct picture {
	struct sched_timeline *tl;
	const struct sched_summary *sum;
	FILE *out;
	struct row cpus[PIC_MAX_CPUS];	/* by number */
	int nr_cpus;
	int nr_cut_cpus;
	struct row *rows;
	size_t nr_rows;
	size_t nr_quiet;	/* threads left out, for either reason */
	size_t nr_cut;
	int bottom;
	u64 grain;		/* the shortest bar that is drawn on its own */
	struct sched_culprit names[PIC_NR_NAMES];
	int nr_names;
	bool spans;		/* some have been drawn */
	size_t nr_arrows;
	struct arrow {
		u64 from, to;
		int from_y, to_y;
	} arrows[PIC_MAX_ARROWS];
};

/* Chooses the rows, their places and the grain. Returns 0 or -ENOMEM. */
int picture__lay_out(struct picture *pic, unsigned int max_rows);

/* Draws all bars, and collects the arrows. */
int picture__draw_bars(struct picture *pic);
const char *picture__class(enum paint paint);

/* Returns whether there were any. */
bool picture__draw_spans(const struct picture *pic);

static inline double picture__pixels(const struct picture *pic, u64 ns)
{
	return (double)ns * PLOT_WIDTH / (pic->sum->end - pic->sum->start);
}

static inline double picture__x(const struct picture *pic, u64 time)
{
	return PLOT_LEFT + picture__pixels(pic, time - pic->sum->start);
}

/* NULL if it has none. */
static inline struct row *picture__row_of(const struct sched_thread *t)
{
	const struct sched_totals *totals = t->priv;

	return totals ? totals->priv : NULL;
}

#endif /* __PERF_SCHED_PICTURE_H */
