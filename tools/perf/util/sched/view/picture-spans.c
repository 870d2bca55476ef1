// SPDX-License-Identifier: GPL-2.0
/* perf sched timeline: the outermost spans of each thread, as a strip under its row. */
#include <inttypes.h>
#include <linux/kernel.h>
#include "picture.h"
#include "text.h"

#define STRIP_HEIGHT	3
#define MAX_STRIPS	3000

/* One span, or several that are too short to draw one by one. */
struct strip {
	const struct row *row;
	const struct sched_span *longest;
	u64 start;
	u64 end;
	u64 count;
};

static void put_strip(const struct picture *pic, const struct strip *strip)
{
	double pixels = picture__pixels(pic, strip->end - strip->start);
	char time[16];

	if (!strip->count)
		return;

	/* The stroke keeps one that follows another apart from it. */
	fprintf(pic->out,
		"<rect class=\"span\" x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\"%s><title>",
		picture__x(pic, strip->start), strip->row->y + BAR_HEIGHT, max(pixels, 0.5),
		STRIP_HEIGHT, pixels > 3 ? " stroke=\"#fff\" stroke-width=\".5\"" : "");
	if (strip->count > 1)
		fprintf(pic->out, "%" PRIu64 " spans; the longest is ", strip->count);
	sched_fputs(pic->out, strip->longest->name, SCHED_XML, 128);
	fprintf(pic->out, ": %s</title></rect>\n",
		sched_duration(time, sched_span__ns(strip->longest)));
}

/* Returns the number of strips. A span shorter than @grain joins others that begin within it. */
static size_t put_strips(const struct picture *pic, u64 grain, bool draw)
{
	const struct sched_store *store = &pic->sum->rec->store;
	struct strip strip = {};
	size_t nr = 0;

	for (size_t i = 0; i < store->nr_spans; i++) {
		const struct sched_span *span = &store->spans[i];
		struct sched_period part;
		const struct sched_thread *t = sched_timeline__span(pic->tl, span, &part);
		const struct row *row = t ? picture__row_of(t) : NULL;

		if (!row || row->height != BAR_HEIGHT ||
		    (row == strip.row && part.end <= strip.end))
			continue;

		if (row != strip.row || part.end - part.start >= grain ||
		    part.start - strip.start >= grain || strip.end - strip.start >= grain) {
			if (draw)
				put_strip(pic, &strip);
			strip = (struct strip){ .row = row, .longest = span, .start = part.start };
			nr++;
		}
		if (sched_span__ns(span) > sched_span__ns(strip.longest))
			strip.longest = span;
		strip.end = part.end;
		strip.count++;
	}
	if (draw)
		put_strip(pic, &strip);
	return nr;
}

bool picture__draw_spans(const struct picture *pic)
{
	u64 length = pic->sum->end - pic->sum->start, grain = 0;

	while (grain < length && put_strips(pic, grain, /*draw=*/false) > MAX_STRIPS)
		grain = 2 * grain ?: DIV_ROUND_UP(length, PLOT_WIDTH);
	return put_strips(pic, grain, /*draw=*/true);
}
