// SPDX-License-Identifier: GPL-2.0
/* Perfetto's protobuf traces as a source of events: the second pass of index.h. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "index.h"
#include "reader.h"

/* Of the bundles that overlap in time. */
#define MAX_HELD_MIB	512

#define DEFAULT_PRIO	120
#define STATE_PARKED	0x40	/* since Linux 4.14 */

struct cpu {
	bool known;		/* whether @current is */
	int current;
	int prio;
	/* The latest event of each kind. Two writers that ask for one both get it. */
	u64 times[NR_TRACEPOINTS];
	u32 sequences[NR_TRACEPOINTS];
};

struct reader {
	struct sched_source *src;
	struct sched_ftrace *ft;
	struct perfetto_file file;
	struct perfetto_index index;
	struct perfetto_state *state;	/* of the part that is being loaded */
	u64 place;			/* rises through the file */
	size_t next_hole;
	struct rb_root bundles;		/* by the time of their next event */
	size_t held;
	struct cpu cpus[SCHED_MAX_CPUS];
};

static bool is_before(struct rb_node *node_a, const struct rb_node *node_b)
{
	const struct perfetto_bundle *a = rb_entry(node_a, struct perfetto_bundle, node);
	const struct perfetto_bundle *b = rb_entry(node_b, struct perfetto_bundle, node);

	return a->time != b->time ? a->time < b->time : a->place < b->place;
}

/* Takes @bundle, which is not in the tree. */
static void queue_or_delete(struct reader *r, struct perfetto_bundle *bundle)
{
	if (bundle->time != UINT64_MAX) {
		rb_add(&bundle->node, &r->bundles, is_before);
		return;
	}
	r->held -= bundle->size;
	perfetto_bundle__delete(bundle);
}

static int load_packet(struct proto msg, void *arg)
{
	struct perfetto_packet packet;
	struct perfetto_bundle *bundle;
	struct reader *r = arg;
	int err = perfetto_packet__parse(&packet, msg, r->state, r->src);

	if (err || !packet.bundle.len)
		return err;
	bundle = perfetto_bundle__new(packet.bundle);
	if (!bundle)
		return -ENOMEM;
	bundle->sequence = packet.sequence;
	bundle->place = r->place++;
	if (packet.sequence == r->state->sequence)
		err = perfetto_symbols__copy(&bundle->symbols, &r->state->symbols);
	bundle->size += bundle->symbols.nr * sizeof(*bundle->symbols.names);
	r->held += bundle->size;
	queue_or_delete(r, bundle);

	if (r->held <= (size_t)MAX_HELD_MIB << 20)
		return err;
	pr_err("%s is a Perfetto trace in which more than %d MiB overlap in time.\n", r->src->path,
	       MAX_HELD_MIB);
	return -EFBIG;
}

static int load_part(struct reader *r, struct perfetto_part *part)
{
	ssize_t ret = 1;

	r->state = &part->state;
	r->place = (u64)part->start << 24;
	fseeko(r->file.stream, part->start, SEEK_SET);
	while (ret > 0 && ftello(r->file.stream) < part->end)
		ret = perfetto_file__read(&r->file, load_packet, r);
	zfree(&part->state.symbols.names);
	return min_t(ssize_t, ret, 0);
}

/* The compact form leaves out who is on the CPU. Returns false if the event is of no use then. */
static bool set_current(struct cpu *cpu, struct perfetto_event *event)
{
	struct sched_fields *f = &event->fields;
	bool told = sched_fields__has(f, F_CURRENT);

	if (told && (!cpu->known || (u64)cpu->current != f->value[F_CURRENT])) {
		cpu->known = true;
		cpu->current = f->value[F_CURRENT];
		cpu->prio = DEFAULT_PRIO;
	}
	if (!told && cpu->known) {
		sched_fields__set(f, F_CURRENT, cpu->current, NULL);
		sched_fields__set(f, F_CURRENT_PRIO, cpu->prio, NULL);
	}
	if (event->id != TP_SWITCH)
		return cpu->known;

	/* It still shows who runs from now on. */
	if (!cpu->known) {
		event->id = TP_RUNTIME;
		sched_fields__set(f, F_CURRENT, f->value[F_TID], NULL);
		sched_fields__set(f, F_CURRENT_COMM, f->value[F_COMM], f->text[F_COMM]);
	}
	cpu->known = true;
	cpu->current = f->value[F_TID];
	cpu->prio = f->value[F_PRIO];
	return true;
}

static int add_event(struct reader *r, struct perfetto_bundle *bundle)
{
	struct sched_ftrace_entry entry = { .event.ctx = { bundle->time, bundle->cpu } };
	struct cpu *cpu = &r->cpus[bundle->cpu];
	u64 time = bundle->time, state, caller;
	struct perfetto_event event;
	struct sched_fields *f = &event.fields;
	int ret;

	perfetto_bundle__take(bundle, &event);
	if (r->file.bad)
		return perfetto_file__damaged(&r->file, "it has changed while it was read");
	if (event.id == NR_TRACEPOINTS) {
		if (!cpu->known && f->value[F_CURRENT] <= SCHED_MAX_TID)
			set_current(cpu, &event);
		return 0;
	}
	if (cpu->times[event.id] == time && cpu->sequences[event.id] != bundle->sequence)
		return 0;
	cpu->times[event.id] = time;
	cpu->sequences[event.id] = bundle->sequence;

	entry.id = event.id;
	entry.context = event.flags < 0 ? SCHED_FTRACE_UNTOLD : sched_ftrace__context(event.flags);
	if (!set_current(cpu, &event))
		return 0;

	state = f->value[F_STATE];
	if (state == STATE_PARKED && r->src->scope.kernel >= SCHED_KERNEL(4, 14))
		f->value[F_STATE] = 'P';
	else if (event.id == TP_SWITCH)
		f->value[F_STATE] = sched_ftrace__state(state, f);

	caller = f->value[F_CALLER];
	if (caller && caller < bundle->symbols.nr && bundle->symbols.names[caller])
		sched_fields__set(f, F_FUNCTION, strlen(bundle->symbols.names[caller]),
				  bundle->symbols.names[caller]);

	ret = sched_tracepoint__decode(event.id, r->src, f, &entry.event);
	if (ret <= 0)
		return ret == -EINVAL ? perfetto_file__damaged(&r->file, f->bad) : ret;
	return sched_ftrace__record(r->ft, bundle->cpu, time) ?: sched_ftrace__add(r->ft, &entry);
}

/* Tell of those that begin before @time. */
static int add_holes(struct reader *r, u64 time)
{
	int err = 0;

	for (; !err && r->next_hole < r->index.nr_holes; r->next_hole++) {
		const struct perfetto_hole *hole = &r->index.holes[r->next_hole];

		if (hole->from >= time)
			break;
		r->cpus[hole->cpu].known = false;
		err = sched_ftrace__hole(r->ft, hole->cpu, hole->from, hole->to);
	}
	return err;
}

/* Those before @until. */
static int add_events(struct reader *r, u64 until)
{
	struct rb_node *first;
	int err = 0;

	while (!err && (first = rb_first(&r->bundles))) {
		struct perfetto_bundle *bundle = rb_entry(first, struct perfetto_bundle, node);

		if (bundle->time >= until)
			break;
		rb_erase(first, &r->bundles);
		err = add_holes(r, bundle->time) ?: add_event(r, bundle);
		queue_or_delete(r, bundle);
	}
	return err;
}

static int read_trace(struct reader *r)
{
	int err = perfetto_index__build(&r->index, &r->file, r->src, r->ft);

	for (size_t i = 0; !err && i < r->index.nr_parts; i++)
		err = add_events(r, r->index.parts[i].time) ?: load_part(r, &r->index.parts[i]);
	err = err ?: add_events(r, UINT64_MAX) ?: add_holes(r, UINT64_MAX);
	return err ?: sched_ftrace__finish(r->ft);
}

int sched_perfetto__read(struct sched_source *src)
{
	struct reader *r = zalloc(sizeof(*r));
	struct perfetto_bundle *bundle, *next;
	int err = -ENOMEM, fd;

	if (!r)
		return err;
	src->scope.perfetto = true;
	r->src = src;
	r->ft = sched_ftrace__new(src);
	r->file.path = src->path;
	fd = dup(src->fd);
	r->file.stream = fdopen(fd, "r");
	if (!r->file.stream)
		close(fd);
	else if (r->ft)
		err = read_trace(r);

	rbtree_postorder_for_each_entry_safe(bundle, next, &r->bundles, node)
		perfetto_bundle__delete(bundle);
	perfetto_index__exit(&r->index);
	perfetto_file__exit(&r->file);
	free(r);
	return err;
}
