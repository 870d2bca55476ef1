// SPDX-License-Identifier: GPL-2.0
/* Fill a picture's rows with bars, and with cells where those are too short. See picture.h. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/time-utils.h"
#include "culprit.h"
#include "picture.h"

const char *picture__class(enum paint paint)
{
	static const char * const classes[NR_PAINTS] = {
		"unknown", "blocked", "throttled", "runnable", "running", "idle", "others",
		"n0", "n1", "n2", "n3", "n4", "n5", "n6",
	};

	return classes[paint];
}

static enum paint paint_of_name(const struct picture *pic, const char *comm)
{
	for (int i = 0; i < pic->nr_names; i++) {
		if (pic->names[i].comm == comm)
			return PAINT_NAME + i;
	}
	return PAINT_OTHERS;
}

static enum paint paint_of(const struct picture *pic, const struct sched_interval *bar,
			   const struct sched_verdict *by)
{
	static const enum paint paints[SCHED_NR_STATES] = {
		[SCHED_UNKNOWN]		= PAINT_UNKNOWN,
		[SCHED_RUNNING]		= PAINT_RUNNING,
		[SCHED_RUNNABLE]	= PAINT_RUNNABLE,
		[SCHED_BLOCKED]		= PAINT_BLOCKED,
	};

	if (!by)
		return bar->thread ? paint_of_name(pic, bar->comm) : PAINT_IDLE;
	return by->delay == SCHED_DELAY_THROTTLED ? PAINT_THROTTLED : paints[bar->state];
}

static void begin_rect(const struct picture *pic, enum paint paint, double left, double right,
		       double y, double height)
{
	fprintf(pic->out, "<rect class=\"%s\" x=\"%.2f\" y=\"%.6g\" width=\"%.4g\" height=\"%.3g\"",
		picture__class(paint), left, y, right - left, height);
}

static void put_span(FILE *out, u64 start, u64 end)
{
	char time[16], stamp[32];

	timestamp__scnprintf_usec(start, stamp, sizeof(stamp));
	fprintf(out, "\n%s from %s", sched_duration(time, end - start), stamp);
}

/* A thin row has no label of its own, and a thread may have had another name. */
static void put_owner(FILE *out, const struct row *row, const struct sched_interval *bar)
{
	if (!row->totals || row->height == THIN_HEIGHT || bar->comm != bar->thread->comm) {
		sched_fputs(out, bar->comm, SCHED_XML, 24);
		fprintf(out, ":%d%s", bar->thread->tid, row->totals ? " " : "");
	}
}

static void put_details(FILE *out, const struct sched_interval *bar, const struct sched_verdict *by)
{
	char buf[SCHED_LABEL_LEN];

	if (bar->state == SCHED_RUNNING || bar->state == SCHED_RUNNABLE)
		fprintf(out, "\non CPU %d", bar->cpu);
	if (bar->state == SCHED_RUNNABLE && by->delay == SCHED_DELAY_IDLE_CPU)
		fputs(", which was idle", out);
	if (by->quota) {
		fputs(by->quota->limit ? "\nby " : "\nby the quota of ", out);
		sched_fputs(out, sched_path__tail(sched_cgroup__label(by->quota, buf), 48),
			    SCHED_XML, 48);
	}
	if (bar->state == SCHED_BLOCKED && bar->func) {
		fputs("\nin ", out);
		sched_fputs(out, bar->func, SCHED_XML, 48);
	}
	if (bar->object) {
		fputs("\nfor ", out);
		sched_object__print(out, bar->object, SCHED_XML, 80);
	}
	if (!by->who.ns)
		return;

	if (bar->state == SCHED_RUNNABLE)
		fprintf(out, "\n%.0f%% behind ", by->who.ns * 100.0 / (bar->end - bar->start));
	else
		fputs("\nwoken by ", out);
	sched_verdict__print(out, by, SCHED_XML, 32);
}

/* The only bar of a row's cell. */
static void put_bar(const struct picture *pic, const struct row *row)
{
	const struct sched_verdict *by = row->totals ? &row->cell.by : NULL;
	const struct sched_interval *bar = &row->cell.first;
	double left = picture__x(pic, bar->start), right = picture__x(pic, bar->end);
	enum paint paint = paint_of(pic, bar, by);
	const char *label = NULL;
	FILE *out = pic->out;

	begin_rect(pic, paint, left, right, row->y, row->height);
	fputs("><title>", out);
	if (bar->thread)
		put_owner(out, row, bar);
	if (paint <= PAINT_IDLE)
		fputs(picture__class(paint), out);
	else
		label = bar->comm;

	if (paint == PAINT_THROTTLED)
		label = picture__class(paint);
	if (paint == PAINT_BLOCKED)
		label = sched_cause__name(bar->cause);
	if (paint == PAINT_BLOCKED || paint == PAINT_UNKNOWN)
		fprintf(out, ": %s", label ?: sched_doubt__name(bar->doubt));

	put_span(out, bar->start, bar->end);
	if (by)
		put_details(out, bar, by);
	fputs("</title></rect>\n", out);

	if (label && row->height == BAR_HEIGHT &&
	    right - left >= (strlen(label) + 1) * LETTER_WIDTH) {
		fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%d\">",
			by ? "cause" : "holder", (left + right) / 2,
			row->y + BASELINE - 1);
		sched_fputs(out, label, SCHED_XML, strlen(label));
		fputs("</text>\n", out);
	}
}

static void put_cell_title(const struct picture *pic, const struct row *row)
{
	const struct cell *cell = &row->cell;
	FILE *out = pic->out;
	int cause = 0;

	for (int i = 0; i < SCHED_NR_CAUSES; i++) {
		if (cell->cause_ns[i] > cell->cause_ns[cause])
			cause = i;
	}

	fputs("<title>", out);
	if (row->totals)
		put_owner(out, row, &cell->first);
	fprintf(out, "%" PRIu64 " intervals", cell->count);
	put_span(out, cell->first.start, cell->end);

	for (int i = 0; i < NR_PAINTS; i++) {
		if (!cell->ns[i])
			continue;
		fprintf(out, "\n%.0f%% ", cell->ns[i] * 100.0 / (cell->end - cell->first.start));
		if (i < PAINT_NAME)
			fputs(picture__class(i), out);
		else
			sched_fputs(out, pic->names[i - PAINT_NAME].comm, SCHED_XML, 16);
		if (i == PAINT_BLOCKED)
			fprintf(out, ", mostly %s", sched_cause__name(cause));
	}
	fputs("</title>", out);
}

static void put_cell(const struct picture *pic, const struct row *row)
{
	const struct cell *cell = &row->cell;
	double left = picture__x(pic, cell->first.start), right = picture__x(pic, cell->end);
	double y = row->y;

	fputs("<g>", pic->out);
	put_cell_title(pic, row);
	for (int i = 0; i < NR_PAINTS; i++) {
		double height = (double)cell->ns[i] * row->height / (cell->end - cell->first.start);

		if (!height)
			continue;
		begin_rect(pic, i, left, right, y, height);
		fputs("/>", pic->out);
		y += height;
	}
	fputs("</g>\n", pic->out);
}

static void flush_cell(const struct picture *pic, struct row *row)
{
	if (!row->cell.count)
		return;

	if (row->cell.count == 1)
		put_bar(pic, row);
	else
		put_cell(pic, row);
	memset(&row->cell, 0, sizeof(row->cell));
}

static void add_arrow(struct picture *pic, const struct sched_interval *bar)
{
	const struct sched_thread *waker = sched_timeline__arrow(pic->tl, bar);
	const struct row *from = waker ? picture__row_of(waker) : NULL;
	const struct row *to = picture__row_of(bar->thread);

	if (!from)
		return;
	if (pic->nr_arrows < PIC_MAX_ARROWS)
		pic->arrows[pic->nr_arrows] = (struct arrow){
			.from	= bar->woken,
			.to	= bar->start,
			.from_y	= from->y + from->height / 2,
			.to_y	= to->y + (from->y > to->y ? to->height : 0),
		};
	pic->nr_arrows++;
}

static struct row *row_of_cpu(struct picture *pic, int cpu)
{
	for (int i = 0; i < pic->nr_cpus; i++) {
		if (pic->cpus[i].cpu == cpu)
			return &pic->cpus[i];
	}
	return NULL;
}

static void add_bar(const struct sched_interval *bar, const struct sched_verdict *by, void *arg)
{
	struct picture *pic = arg;
	struct row *row = by ? picture__row_of(bar->thread) : row_of_cpu(pic, bar->cpu);
	u64 ns = bar->end - bar->start;
	struct cell *cell;

	if (!row)
		return;
	if (by)
		add_arrow(pic, bar);

	/* --cpu and lost events leave gaps in a row, which only a short one may span. */
	cell = &row->cell;
	if (ns >= pic->grain || bar->start - cell->end >= pic->grain)
		flush_cell(pic, row);

	if (!cell->count++) {
		cell->first = *bar;
		cell->by = by ? *by : (struct sched_verdict){};
	}
	cell->end = bar->end;
	cell->ns[paint_of(pic, bar, by)] += ns;
	if (bar->state == SCHED_BLOCKED)
		cell->cause_ns[bar->cause] += ns;

	if (cell->end - cell->first.start >= pic->grain)
		flush_cell(pic, row);
}

int picture__draw_bars(struct picture *pic)
{
	int err;

	/* What no turn covers is unknown. */
	for (int i = 0; i < pic->nr_cpus; i++) {
		begin_rect(pic, PAINT_UNKNOWN, PLOT_LEFT, PLOT_RIGHT, pic->cpus[i].y, BAR_HEIGHT);
		fputs("/>\n", pic->out);
	}

	fputs("<g id=\"plot\">\n", pic->out);
	err = sched_timeline__draw(pic->tl, pic->out, add_bar, pic);
	for (int i = 0; i < pic->nr_cpus; i++)
		flush_cell(pic, &pic->cpus[i]);
	for (size_t i = 0; i < pic->nr_rows; i++)
		flush_cell(pic, &pic->rows[i]);
	fputs("</g>\n", pic->out);
	return err;
}
