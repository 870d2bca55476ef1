// SPDX-License-Identifier: GPL-2.0
/* perf sched timeline: all of the picture that is around and over its bars. See picture.h. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/time-utils.h"
#include "text.h"
#include "picture.h"

#define MAX_TICKS	12
#define MAX_HOPS	2000
#define LABEL_WIDTH	18	/* in letters */

static const char style[] =
	"<style>\n"
	"text{font:12px sans-serif;fill:#222}\n"
	".title{font-size:15px;font-weight:bold}.process,.cpu{font-weight:bold}\n"
	".note{fill:#666;font-size:11px}.end{text-anchor:end}.mid{text-anchor:middle}\n"
	".cause,.holder{fill:#fff;font-size:10px;text-anchor:middle;pointer-events:none}\n"
	".running{fill:#2ca02c}.runnable{fill:#f5cb1b}.throttled{fill:#c23fd6}\n"
	".blocked{fill:#8b1a1a}.unknown{fill:#c4c4c4}.idle{fill:#f7f8fa}.others{fill:#4d5259}\n"
	".n0{fill:#3b7dd8}.n1{fill:#f28e2b}.n2{fill:#2bb5b0}.n3{fill:#e8769f}\n"
	".n4{fill:#a07850}.n5{fill:#23317a}.n6{fill:#9485d9}\n"
	".span{fill:#0b3d91}.band{fill:#f0f2f5}.grid{stroke:#d5d8dc;fill:none}\n"
	".arrow{stroke:#2b95ff;fill:none;marker-end:url(#head);pointer-events:none}\n"
	".veil{fill:#fff;fill-opacity:.72;fill-rule:evenodd;pointer-events:none}\n"
	".path{stroke:#0050d0;stroke-width:1.2;fill:none;pointer-events:none}\n"
	"#plot{shape-rendering:crispEdges}#plot>*:hover{opacity:.65}\n"
	"</style>\n"
	"<defs><marker id=\"head\" markerWidth=\"6\" markerHeight=\"6\" refX=\"5\" refY=\"3\" orient=\"auto\">\n"
	"<path d=\"M0 0L6 3L0 6z\" fill=\"#2b95ff\"/></marker></defs>\n";

/* Returns the width in letters. */
static int put_text(const struct picture *pic, const char *class, double x, int top,
		    const char *text, int max_width)
{
	int width;

	fprintf(pic->out, "<text class=\"%s\" x=\"%.0f\" y=\"%d\">", class, x, top + BASELINE);
	width = sched_fputs(pic->out, text, SCHED_XML, max_width);
	fputs("</text>\n", pic->out);
	return width;
}

/* Returns where the next key goes. */
static int put_key(const struct picture *pic, int x, int top, enum paint paint, const char *text)
{
	int width;

	fprintf(pic->out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"14\" height=\"14\"%s/>",
		picture__class(paint), x, top, paint == PAINT_IDLE ? " stroke=\"#c4c4c4\"" : "");
	width = put_text(pic, "key", x + 19, top, text, paint >= PAINT_NAME ? 15 : -1);
	return x + 42 + width * LETTER_WIDTH;
}

static bool has_arrows(const struct picture *pic)
{
	/* More than a few would hide the rows, and any would hide a path. */
	return pic->nr_arrows && pic->nr_arrows <= PIC_MAX_ARROWS && !pic->tl->nr_steps;
}

static void put_legends(const struct picture *pic)
{
	int x = PLOT_LEFT, top = 36;

	put_text(pic, "note", PIC_MARGIN, top, "A thread is", -1);
	x = put_key(pic, x, top, PAINT_RUNNING, "running");
	x = put_key(pic, x, top, PAINT_RUNNABLE, "runnable: waits for a CPU");
	if (pic->tl->throttled)
		x = put_key(pic, x, top, PAINT_THROTTLED, "throttled by a CPU quota");
	x = put_key(pic, x, top, PAINT_BLOCKED, "blocked, with the cause");
	x = put_key(pic, x, top, PAINT_UNKNOWN, "unknown");
	if (has_arrows(pic) || pic->tl->nr_steps) {
		fprintf(pic->out, "<path class=\"%s\" d=\"M%d %dh16\"/>",
			has_arrows(pic) ? "arrow" : "path", x, top + BAR_HEIGHT / 2);
		put_text(pic, "key", x + 21, top, has_arrows(pic) ? "wakeup" : "the path", -1);
	}
	if (!pic->nr_cpus)
		return;

	x = PLOT_LEFT;
	top += 20;
	put_text(pic, "note", PIC_MARGIN, top, "A CPU runs", -1);
	for (int i = 0; i < pic->nr_names; i++)
		x = put_key(pic, x, top, PAINT_NAME + i, pic->names[i].comm);
	if (pic->nr_names == PIC_NR_NAMES)
		x = put_key(pic, x, top, PAINT_OTHERS, "others");
	put_key(pic, x, top, PAINT_IDLE, "nothing");
}

/* The times are the recording's own, so that they can be given to --time. */
static void put_axis(const struct picture *pic)
{
	const struct sched_summary *sum = pic->sum;
	u64 span = sum->end - sum->start, power = 1, step;
	int decimals = 9, max_ticks = MAX_TICKS;

	/* Make room for labels of many digits. */
	if (sum->end / span > 100000000)
		max_ticks /= 2;

	for (; span / power / 5 >= (u64)max_ticks; power *= 10)
		decimals--;
	step = span / power < (u64)max_ticks ? power :
	       span / power / 2 < (u64)max_ticks ? 2 * power : 5 * power;

	for (u64 tick = DIV_ROUND_UP(sum->start, step) * step; tick <= sum->end; tick += step) {
		double x = picture__x(pic, tick);
		char label[32];
		int len = timestamp__scnprintf_nsec(tick, label, sizeof(label));

		len -= decimals > 0 ? 9 - decimals : 10;
		fprintf(pic->out,
			"<path class=\"grid\" d=\"M%.1f %dV%d\"/><text class=\"note mid\" x=\"%.1f\" y=\"%d\">%.*s s</text>\n",
			x, PLOT_TOP - 4, pic->bottom, x, PLOT_TOP - 8, len, label);
	}
}

static void put_band(const struct picture *pic, int top, int bottom)
{
	fprintf(pic->out, "<rect class=\"band\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
		top, PIC_WIDTH, bottom - top);
}

static void put_label(const struct picture *pic, const char *class, int indent, int top,
		      const char *name, int id)
{
	char text[16];

	put_text(pic, class, PIC_MARGIN + indent, top, name, LABEL_WIDTH);
	snprintf(text, sizeof(text), "%d", id);
	put_text(pic, "note end", PLOT_LEFT - 8, top, text, -1);
}

static void put_margin(const struct picture *pic, const struct row *row, const char *what,
		       const char *amount)
{
	put_text(pic, "wait", PLOT_RIGHT + 6, row->y, what, -1);
	put_text(pic, "note end", PIC_WIDTH - PIC_MARGIN / 2, row->y, amount, -1);
}

static void put_main_wait(const struct picture *pic, const struct row *row)
{
	const struct sched_sums *sums = &row->totals->sums;
	const char *what = NULL;
	char time[16];
	u64 most = 0;

	for (const struct sched_wait *wait = sums->waits; wait; wait = wait->next) {
		if (wait->what != SCHED_WAIT_CPU && wait->ns > most) {
			most = wait->ns;
			what = sched_wait__name(wait->what);
		}
	}
	for (int i = 0; i < SCHED_NR_DELAYS; i++) {
		if (sums->delay_ns[i] > most) {
			most = sums->delay_ns[i];
			what = sched_delay__name(i);
		}
	}
	if (what)
		put_margin(pic, row, what, sched_duration(time, most));
}

static void put_cpu_labels(const struct picture *pic)
{
	double span = pic->sum->end - pic->sum->start;
	char text[16];

	for (int i = 0; i < pic->nr_cpus; i++) {
		const struct row *row = &pic->cpus[i];

		snprintf(text, sizeof(text), "CPU %d", row->cpu);
		put_text(pic, "cpu", PIC_MARGIN, row->y, text, -1);
		snprintf(text, sizeof(text), "%.0f%%",
			 pic->tl->cpus[row->cpu].busy_ns / span * 100);
		put_margin(pic, row, "busy", text);
	}
}

/* One label for the thin rows from @first on, with their commonest names. Returns their number. */
static size_t put_thin_label(const struct picture *pic, const struct row *first, bool band)
{
	struct sched_culprit top[SCHED_MAX_SHARES];
	struct sched_tally names = {};
	char text[32 + SCHED_COMM_LEN];
	size_t nr;
	int nr_top;

	/* A name that there is no memory to count goes without a line. */
	for (nr = 0; first[nr].height == THIN_HEIGHT; nr++)
		sched_tally__add(&names, &(struct sched_culprit){
			.comm = first[nr].totals->thread->comm, .ns = 1, .tid = SCHED_CROWD
		});
	nr_top = sched_tally__top(&names, top, nr * THIN_HEIGHT / BAR_HEIGHT);
	sched_tally__exit(&names);

	if (band)
		put_band(pic, first->y, first->y + nr * THIN_HEIGHT);
	for (int i = 0; i < nr_top; i++) {
		snprintf(text, sizeof(text), "%" PRIu64 " \xc3\x97 %s", top[i].ns, top[i].comm);
		put_text(pic, "many", PIC_MARGIN, first->y + i * BAR_HEIGHT + 1, text,
			 LABEL_WIDTH + 6);
	}
	return nr;
}

/* Far from the margins, as in a waterfall, a row is hard to follow to its label. */
static void put_name_beside(const struct picture *pic, const struct row *row)
{
	const struct sched_totals *totals = row->totals;
	double left = picture__x(pic, totals->start);

	if (left - PLOT_LEFT > LABEL_WIDTH * LETTER_WIDTH + 8)
		put_text(pic, "note end", left - 4, row->y, totals->thread->comm, LABEL_WIDTH);
}

static void put_labels(const struct picture *pic)
{
	const int gap = (ROW_HEIGHT - BAR_HEIGHT) / 2;
	const struct sched_process *last = NULL;
	bool band = false;

	for (size_t i = 0; i < pic->nr_rows; i++) {
		const struct row *row = &pic->rows[i];
		const struct sched_totals *totals = row->totals;
		bool indent = sched_process__needs_heading(totals->process);
		int above = row->heading ? ROW_HEIGHT : 0;

		band ^= totals->process != last;
		last = totals->process;
		if (row->height == THIN_HEIGHT) {
			i += put_thin_label(pic, row, band) - 1;
			continue;
		}

		if (band)
			put_band(pic, row->y - gap - above, row->y + BAR_HEIGHT + gap);
		if (row->heading)
			put_label(pic, "process", 0, row->y - above, last->name, last->pid);
		put_label(pic, indent ? "thread" : "process", indent ? 10 : 0, row->y,
			  totals->thread->comm, totals->thread->tid);
		put_name_beside(pic, row);
		put_main_wait(pic, row);
	}
}

static void put_arrows(const struct picture *pic)
{
	for (size_t i = 0; has_arrows(pic) && i < pic->nr_arrows; i++) {
		const struct arrow *arrow = &pic->arrows[i];

		fprintf(pic->out, "<path class=\"arrow\" d=\"M%.1f %dL%.1f %d\"/>\n",
			picture__x(pic, arrow->from), arrow->from_y, picture__x(pic, arrow->to),
			arrow->to_y);
	}
}

/*
 * A line from row to row wherever a path changes threads, but at most one a pixel.
 * It is only defined here, to be used over the veil.
 */
static void put_hops(const struct picture *pic)
{
	const struct sched_step *steps = pic->tl->steps;
	int nr = 0, last_x = -1;

	fputs("<defs><path id=\"hops\" class=\"path\" d=\"M0 0", pic->out);
	for (size_t i = 1; i < pic->tl->nr_steps && nr < MAX_HOPS; i++) {
		const struct row *from = picture__row_of(steps[i - 1].thread);
		const struct row *to = picture__row_of(steps[i].thread);
		double x = picture__x(pic, steps[i].start);

		if (!from || !to || steps[i - 1].end != steps[i].start || (int)x == last_x)
			continue;
		fprintf(pic->out, "M%.1f %dV%d", x, from->y + (to->y > from->y ? from->height : 0),
			to->y + (to->y > from->y ? 0 : to->height));
		last_x = x;
		nr++;
	}
	fprintf(pic->out, "\"%s/></defs>\n", nr > PIC_MAX_ARROWS ? " opacity=\".3\"" : "");
}

static void put_lit(const struct picture *pic, const struct row *row)
{
	if (row->lit_to)
		fprintf(pic->out, "M%.2f %dH%.2fv%dH%.2fz", picture__x(pic, row->lit_from), row->y,
			picture__x(pic, row->lit_to), row->height, picture__x(pic, row->lit_from));
}

static int cmp_steps(const void *pa, const void *pb)
{
	const struct sched_step *a = pa, *b = pb;

	return SCHED_CMP(a->start, b->start);
}

/* A veil over the threads, with a hole wherever a path is. This puts the steps in order. */
static void put_veil(struct picture *pic)
{
	const struct sched_timeline *tl = pic->tl;
	u64 gap = max(pic->grain, (pic->sum->end - pic->sum->start) / PLOT_WIDTH);

	qsort(tl->steps, tl->nr_steps, sizeof(*tl->steps), cmp_steps);
	fprintf(pic->out, "<path class=\"veil\" d=\"M%d %dH%dV%dH%dz", PLOT_LEFT, pic->rows->y,
		PLOT_RIGHT, pic->bottom, PLOT_LEFT);

	for (size_t i = 0; i < tl->nr_steps; i++) {
		const struct sched_step *step = &tl->steps[i];
		struct row *row = picture__row_of(step->thread);

		if (!row)
			continue;
		if (!row->lit_to || step->start > row->lit_to + gap) {
			put_lit(pic, row);
			row->lit_from = step->start;
		}
		row->lit_to = max(row->lit_to, step->end);
	}
	for (size_t i = 0; i < pic->nr_rows; i++)
		put_lit(pic, &pic->rows[i]);
	fputs("\"/>\n", pic->out);
}

static void put_head(const struct picture *pic)
{
	const struct sched_summary *sum = pic->sum;
	int height = pic->bottom + 44;
	char span[16];

	fprintf(pic->out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
		"%s<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		PIC_WIDTH, height, PIC_WIDTH, height, style);
	fprintf(pic->out,
		"<text class=\"title\" x=\"%d\" y=\"23\">Where each thread's time went: %s on %d CPU%s</text>\n",
		PIC_MARGIN, sched_duration(span, sum->end - sum->start), sum->rec->src.nr_cpus,
		sched_plural(sum->rec->src.nr_cpus));
	put_text(pic, "note end", PIC_WIDTH - PIC_MARGIN / 2, PLOT_TOP - 8 - BASELINE,
		 "main wait", -1);
}

static void put_notes(const struct picture *pic)
{
	FILE *out = pic->out;

	fprintf(out, "<text class=\"note\" x=\"%d\" y=\"%d\">Point at a bar for details.",
		PIC_MARGIN, pic->bottom + 18);
	if (pic->spans)
		fputs(" Blue strips are spans.", out);
	if (pic->grain)
		fputs(" Stripes show the shares of intervals too short to draw.", out);
	if (pic->tl->nr_steps)
		fputs(" What is not on the path is pale.", out);
	else if (pic->grain || pic->nr_arrows > PIC_MAX_ARROWS)
		fputs(" Zoom in with --time to see each wakeup.", out);

	fprintf(out, "</text>\n<text class=\"note\" x=\"%d\" y=\"%d\">", PIC_MARGIN,
		pic->bottom + 34);
	if (pic->nr_cut)
		fprintf(out, "Threads left out for lack of rows (--rows): %zu. ", pic->nr_cut);
	if (pic->nr_quiet)
		fprintf(out, "Idle threads left out (--all): %zu. ", pic->nr_quiet);
	if (pic->nr_cut_cpus)
		fprintf(out, "Less busy CPUs left out (--cpu): %d. ", pic->nr_cut_cpus);
	if (pic->sum->rec->src.lost)
		fprintf(out, "Events lost: %" PRIu64 ".", pic->sum->rec->src.lost);
	fputs("</text>\n", out);
}

static int draw(struct picture *pic)
{
	int err;

	put_head(pic);
	put_cpu_labels(pic);
	put_labels(pic);
	put_axis(pic);
	err = picture__draw_bars(pic);
	pic->spans = picture__draw_spans(pic);
	put_arrows(pic);
	if (pic->tl->nr_steps) {
		put_hops(pic);
		put_veil(pic);
		fputs("<use href=\"#hops\"/>\n", pic->out);
	}
	put_legends(pic);
	put_notes(pic);
	fputs("</svg>\n", pic->out);
	return err;
}

int sched_timeline__svg(struct sched_timeline *tl, FILE *out, unsigned int max_rows)
{
	struct picture pic = { .tl = tl, .sum = tl->sum, .out = out };
	int err = picture__lay_out(&pic, max_rows);

	if (err) {
		pr_err("Not enough memory for the picture.\n");
	} else if (!pic.nr_rows) {
		pr_err("All threads were idle. Use --all to draw them anyway.\n");
		err = -ENODATA;
	} else {
		if (pic.nr_cut)
			pr_warning("Drawing %zu of %zu threads. Select others, or use --rows.\n",
				   pic.nr_rows, pic.nr_rows + pic.nr_cut);
		err = draw(&pic);
	}
	free(pic.rows);
	return err;
}
