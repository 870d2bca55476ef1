// SPDX-License-Identifier: GPL-2.0
/* Choose which CPUs and threads a picture has, and where. See picture.h. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "picture.h"

/* Without --rows. */
#define MAX_FULL	100
#define MAX_THIN	500

/* Past this many threads, those that live for less than this fraction of the time are thin. */
#define FEW_ROWS	48
#define SHORT_LIFE	50

/* Fewer thin rows than this have no room for a label. */
#define MIN_THIN_RUN	5

#define MAX_SHAPES	12000

struct candidate {
	struct sched_totals *totals;
	size_t place;
	u64 weight;
	bool thin;
};

/* Besides idle kernel threads, leave out bystanders that slept throughout. */
static bool is_quiet(const struct sched_summary *sum, const struct sched_totals *totals)
{
	if (sum->opts.all || sum->filtered || totals->process->command)
		return false;
	return totals->idle || !totals->sums.load;
}

/* What is started for a purpose matters for as long as it lasts, even asleep. */
static u64 weight_of(const struct sched_summary *sum, const struct sched_totals *totals)
{
	const struct sched_thread *t = totals->thread;

	if (sum->opts.sort)
		return 0;
	if (t->born || (t->command && t->tid == t->pid))
		return totals->end - totals->start;
	return totals->sums.load;
}

static int cmp_weights(const void *pa, const void *pb)
{
	const struct candidate *a = pa, *b = pb;

	return SCHED_CMP(b->totals->process->command, a->totals->process->command) ?:
	       SCHED_CMP(b->weight, a->weight) ?: SCHED_CMP(a->place, b->place);
}

static int cmp_places(const void *pa, const void *pb)
{
	const struct candidate *a = pa, *b = pb;

	return SCHED_CMP(a->place, b->place);
}

static size_t list_candidates(struct picture *pic, struct candidate *all)
{
	const struct sched_summary *sum = pic->sum;
	size_t nr = 0;

	for (size_t i = 0; i < sum->nr_processes; i++) {
		for (size_t j = 0; j < sum->processes[i].nr_threads; j++) {
			struct sched_totals *totals = sum->processes[i].threads[j];

			if (is_quiet(sum, totals))
				continue;
			all[nr] = (struct candidate){ totals, nr, weight_of(sum, totals), false };
			nr++;
		}
	}
	pic->nr_quiet = sum->nr_threads - nr;

	for (size_t i = 0; nr > FEW_ROWS && i < nr; i++)
		all[i].thin = all[i].totals->end - all[i].totals->start <
			      (sum->end - sum->start) / SHORT_LIFE;
	return nr;
}

/* Keep the weightiest, in their order. Returns how many those are. */
static size_t choose_threads(struct candidate *all, size_t nr, unsigned int max_rows)
{
	size_t room[2] = { max_rows ?: MAX_FULL, max_rows ?: MAX_THIN }, kept = 0;

	qsort(all, nr, sizeof(*all), cmp_weights);
	for (size_t i = 0; i < nr && (!max_rows || kept < max_rows); i++) {
		if (room[all[i].thin]) {
			room[all[i].thin]--;
			all[kept++] = all[i];
		}
	}
	qsort(all, kept, sizeof(*all), cmp_places);

	for (size_t i = 0, run = 0; i <= kept; i++) {
		if (i < kept && all[i].thin) {
			run++;
			continue;
		}
		for (size_t j = i - run; run < MIN_THIN_RUN && j < i; j++)
			all[j].thin = false;
		run = 0;
	}
	return kept;
}

static void place_threads(struct picture *pic, const struct candidate *all)
{
	const struct sched_process *last = NULL;

	for (size_t i = 0; i < pic->nr_rows; i++) {
		struct row *row = &pic->rows[i];

		row->totals = all[i].totals;
		row->totals->priv = row;
		if (all[i].thin) {
			row->y = pic->bottom;
			row->height = THIN_HEIGHT;
			pic->bottom += THIN_HEIGHT;
			continue;
		}

		row->heading = row->totals->process != last &&
			       sched_process__needs_heading(row->totals->process);
		last = row->totals->process;
		pic->bottom += row->heading ? ROW_HEIGHT : 0;
		row->y = pic->bottom + (ROW_HEIGHT - BAR_HEIGHT) / 2;
		row->height = BAR_HEIGHT;
		pic->bottom += ROW_HEIGHT;
	}
}

/* If they do not all fit, the busiest. */
static void place_cpus(struct picture *pic)
{
	const struct sched_cpu_use *use = pic->tl->cpus;

	for (int cpu = 0; cpu < pic->sum->rec->store.nr_cpus; cpu++) {
		int least = 0;

		if (!use[cpu].nr_turns)
			continue;

		if (pic->nr_cpus == PIC_MAX_CPUS) {
			pic->nr_cut_cpus++;
			for (int i = 0; i < PIC_MAX_CPUS; i++) {
				if (use[pic->cpus[i].cpu].busy_ns <=
				    use[pic->cpus[least].cpu].busy_ns)
					least = i;
			}
			if (use[cpu].busy_ns <= use[pic->cpus[least].cpu].busy_ns)
				continue;
			for (pic->nr_cpus--; least < pic->nr_cpus; least++)
				pic->cpus[least].cpu = pic->cpus[least + 1].cpu;
		}
		pic->cpus[pic->nr_cpus++].cpu = cpu;
	}

	for (int i = 0; i < pic->nr_cpus; i++) {
		pic->cpus[i].y = pic->bottom + (ROW_HEIGHT - BAR_HEIGHT) / 2;
		pic->cpus[i].height = BAR_HEIGHT;
		pic->bottom += ROW_HEIGHT;
	}
	pic->bottom += pic->nr_cpus ? ROW_HEIGHT / 2 : 0;
}

/* A row has at most two shapes a grain: a long bar, and a cell before it. */
static u64 count_shapes(const struct picture *pic, u64 grain)
{
	u64 span = pic->sum->end - pic->sum->start, shapes = 0;

	for (size_t i = 0; i < pic->nr_rows; i++) {
		const struct sched_totals *totals = pic->rows[i].totals;
		u64 bars = totals->sums.nr_intervals;

		if (totals->sums.delay_ns[SCHED_DELAY_THROTTLED])
			bars += pic->tl->nr_splits;
		shapes += grain ? min(bars, (totals->end - totals->start) / grain * 2 + 3) : bars;
	}

	/* A CPU's cells have twice the stripes. */
	for (int i = 0; i < pic->nr_cpus; i++) {
		u64 bars = pic->tl->cpus[pic->cpus[i].cpu].nr_turns;

		shapes += grain && bars > span / grain * 2 ? span / grain * 4 : bars;
	}
	return shapes;
}

static void choose_grain(struct picture *pic)
{
	u64 span = pic->sum->end - pic->sum->start;

	for (u64 grains = PLOT_WIDTH; grains && count_shapes(pic, pic->grain) > MAX_SHAPES;
	     grains = grains * 3 / 4)
		pic->grain = DIV_ROUND_UP(span, grains);
}

int picture__lay_out(struct picture *pic, unsigned int max_rows)
{
	struct candidate *all = calloc(pic->sum->nr_threads, sizeof(*all));
	size_t nr;

	if (!all)
		return -ENOMEM;
	nr = list_candidates(pic, all);
	pic->nr_rows = choose_threads(all, nr, max_rows);
	pic->nr_cut = nr - pic->nr_rows;

	pic->rows = calloc(pic->nr_rows + 1, sizeof(*pic->rows));
	if (pic->rows) {
		pic->bottom = PLOT_TOP;
		place_cpus(pic);
		place_threads(pic, all);
		choose_grain(pic);
		pic->nr_names = sched_tally__top(&pic->tl->names, pic->names, PIC_NR_NAMES);
	}
	free(all);
	return pic->rows ? 0 : -ENOMEM;
}
