// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <internal/lib.h>
#include "util/debug.h"
#include "util/sched/model/read.h"
#include "util/sched/proc/hang.h"
#include "util/sched/query/roots.h"
#include "util/sched/record/kallsyms.h"
#include "util/sched/record/namer.h"
#include "util/sched/record/relay.h"
#include "util/sched/source/hang-record.h"
#include "util/sched/view/findings.h"
#include "util/sched/view/hang.h"
#include "util/sched/view/text.h"
#include "util/sched/view/why.h"
#include "util/util.h"
#include "snapshot.h"

#define MAX_LOOK	((u64)NSEC_PER_SEC / 2)
#define MAX_OTHERS	5

/**
 * struct snapshot - one in the making
 * @stalls: what counts
 * @stall: what it is for
 * @from: where the history began, if that is too late for the stall or its lead; else 0
 * @needed: then, the size that the history would have needed
 * @hang: who is stuck, if the stall goes on
 * @rec: the recording
 * @listener: collects @waits
 * @waits: the long ones of the stall; in the end those that count, the longest first. A span
 *	is one that is running, with its name in @func, and is @cut if it changed threads.
 * @nr: their number
 * @max: the room for them
 */
struct snapshot {
	const struct sched_stalls *stalls;
	const struct sched_stall *stall;
	u64 from;
	u64 needed;
	struct sched_hang hang;
	struct sched_recording rec;
	struct sched_listener listener;
	struct sched_interval *waits;
	size_t nr, max;
};

static int write_unnamed(struct sched_history *history, const struct sched_stall *stall, int fd)
{
	u64 start = stall->all.start - min_t(u64, stall->all.start, SCHED_SNAPSHOT_LEAD);
	FILE *out = fdopen(dup(fd), "w");
	int err;

	if (!out)
		return -errno;
	err = sched_history__write(history, start, stall->all.end, out);
	err = err ?: ferror(out) ? -ENOMEM : 0;
	return (fclose(out) || lseek(fd, 0, SEEK_SET)) && !err ? -errno : err;
}

/* Closes @in. A namer that crashes on some program costs only names. */
static int add_names(struct sched_kallsyms *kallsyms, int in, int out)
{
	int to_namer[2], from_namer[2], err;
	pid_t namer;

	if (pipe(to_namer) || pipe(from_namer))
		return -errno;

	namer = fork();
	if (!namer) {
		close(to_namer[1]);
		close(from_namer[0]);
		if (verbose <= 0)
			perf_quiet_option();
		kallsyms->stale = true;
		_exit(!!sched_namer__pipe(kallsyms, to_namer[0], from_namer[1]));
	}
	close(to_namer[0]);
	close(from_namer[1]);
	err = sched_relay__run(in, dup(out), to_namer[1], from_namer[0]);
	if (namer > 0)
		waitpid(namer, NULL, 0);
	return err;
}

/* As at the end of any recording. */
static int add_hang(const struct sched_hang *hang, int fd)
{
	struct strbuf records = STRBUF_INIT;
	int err = sched_hang__encode(hang, &records);

	if (!err && writen(fd, records.buf, records.len) < 0)
		err = -errno;
	strbuf_release(&records);
	return err;
}

/* The longest wait, where the recording has only the end of it. */
static bool is_beheaded(const struct snapshot *s, const struct sched_interval *iv)
{
	return iv->thread->tid == s->stall->tid && s->stall->longest.start < s->from &&
	       iv->start <= s->rec.src.start;
}

static int add_wait(struct snapshot *s, const struct sched_interval *wait)
{
	const struct sched_stall *stall = s->stall;

	if (sched_interval__ns(wait) < s->stalls->over || wait->end <= stall->all.start ||
	    wait->start >= stall->all.end || (!stall->open && wait->end > stall->all.end))
		return 0;

	if (realloc_array_as_needed(s->waits, s->max, s->nr, NULL))
		return -ENOMEM;
	s->waits[s->nr++] = *wait;
	return 0;
}

static int add_interval(struct sched_listener *listener, const struct sched_interval *iv)
{
	struct snapshot *s = container_of(listener, struct snapshot, listener);
	struct sched_interval wait = *iv;

	if (s->stall->span || (iv->state != SCHED_BLOCKED && iv->state != SCHED_RUNNABLE))
		return 0;
	if (is_beheaded(s, iv))
		wait.start = s->stall->longest.start;
	return add_wait(s, &wait);
}

static int add_span(struct snapshot *s, struct sched_thread *t, const struct sched_span *span)
{
	return add_wait(s, &(struct sched_interval){
		.thread = t, .start = span->start, .end = span->end, .state = SCHED_RUNNING,
		.func = span->name, .cut = span->moved,
	});
}

static int add_spans(struct snapshot *s)
{
	const struct sched_store *store = &s->rec.store;
	const struct sched_stall *stall = s->stall;
	struct sched_span beheaded = {
		.name = stall->span, .start = stall->longest.start, .end = stall->longest.end
	};
	struct sched_thread *t;
	int err = 0;

	sched_recording__for_each_thread(&s->rec, t) {
		if (!err && beheaded.start < s->rec.src.start &&
		    (t->ns_tid ?: t->tid) == stall->tid)
			err = add_span(s, t, &beheaded);
	}
	for (size_t i = 0; !err && i < store->nr_spans; i++) {
		const struct sched_track *track = sched_store__track(store, store->spans[i].serial);

		if (track && store->spans[i].end)
			err = add_span(s, (struct sched_thread *)track->thread, &store->spans[i]);
	}
	return err;
}

static bool counts(const struct snapshot *s, const struct sched_interval *iv)
{
	const struct sched_lock_use *use = sched_lock_uses__find(&s->rec.locks, &iv->lock);
	/* A state dump does not tell how a thread called futex(2), but its switch did. */
	bool lock = is_beheaded(s, iv) ||
		    (use && sched_lock_use__verdict(use) == SCHED_LOCK_CONTENDED);

	if (s->stall->open && iv->end < min(s->stall->all.end, s->rec.src.end))
		return false;
	if (iv->state == SCHED_RUNNING)
		return sched_selection__has_thread(s->stalls->sel, iv->thread);
	return sched_stalls__counts(s->stalls, iv->thread, iv->cpu, sched_wait__of(iv),
				    iv->state == SCHED_BLOCKED && iv->uninterruptible, lock);
}

static int compare_waits(const void *left, const void *right)
{
	u64 a = sched_interval__ns(left), b = sched_interval__ns(right);

	return (a < b) - (a > b);
}

static int judge(struct snapshot *s, int data)
{
	static char path[32];
	size_t nr = 0;
	int err;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", data);
	s->rec.src.path = path;
	s->rec.src.force = true;
	s->rec.src.quiet = true;
	s->rec.src.own_names = true;
	s->rec.src.samples = true;
	s->rec.src.spans = s->stall->span;
	s->rec.keep = true;
	s->listener.interval = add_interval;
	if (s->stall->tid)
		sched_listeners__add(&s->rec.listeners, &s->listener);
	err = sched_recording__read(&s->rec) ?: s->stall->span ? add_spans(s) : 0;

	for (size_t i = 0; !err && i < s->nr; i++) {
		if (counts(s, &s->waits[i]))
			s->waits[nr++] = s->waits[i];
	}
	s->nr = nr;
	if (nr)
		qsort(s->waits, nr, sizeof(*s->waits), compare_waits);
	return err;
}

/* The thread at the end of the chain of holders, or what that is stuck on in the kernel. */
static int find_root(const struct snapshot *s)
{
	const struct sched_thread *t = s->waits->thread;
	const struct sched_hang_thread *root = NULL;
	struct sched_roots roots;

	if (!sched_roots__init(&roots, &s->hang)) {
		for (size_t i = 0; i < roots.nr; i++) {
			if (roots.links[i].thread->tid == (t->ns_tid ?: t->tid))
				root = roots.links[i].root->thread;
		}
	}
	sched_roots__exit(&roots);

	if (root && root->state == 'D' && !root->holder)
		return -1 - (int)(root->on * SCHED_NR_CAUSES + root->cause);
	return root ? root->tid : 0;
}

static void put_wait(const struct sched_interval *iv, bool open, FILE *out)
{
	char buf[16];

	sched_fputs(out, iv->comm ?: iv->thread->comm, SCHED_TEXT, -1);
	sched_duration(buf, sched_interval__ns(iv));
	if (iv->state == SCHED_RUNNING) {
		fprintf(out, ":%d took %s in ", iv->thread->tid, buf);
		sched_fputs(out, iv->func, SCHED_TEXT, -1);
	} else {
		fprintf(out, ":%d %s %s (%s)", iv->thread->tid, open ? "has waited" : "waited", buf,
			sched_wait__name(sched_wait__of(iv)));
	}
}

static void put_heading(const struct snapshot *s, FILE *out)
{
	if (!s->nr) {
		fputs("SIGUSR2 asked for a snapshot.\n", out);
		return;
	}
	put_wait(s->waits, s->stall->open, out);
	if (s->nr > 1)
		fprintf(out, ", the longest of %zu %s", s->nr, s->stall->span ? "spans" : "waits");
	fputs(".\n", out);
}

static void put_gaps(const struct snapshot *s, FILE *out)
{
	u64 start = s->nr ? s->waits->start : s->stall->all.start;
	char buf[16];

	if (s->from > start && s->nr)
		fprintf(out, "The ring no longer held its start: the first %s are missing.",
			sched_duration(buf, s->from - start));
	else if (s->from > start)
		fprintf(out, "The ring held only the last %s.",
			sched_duration(buf, s->rec.src.end - s->rec.src.start));
	else if (s->from + SCHED_SNAPSHOT_LEAD > start && s->from && s->nr)
		fputs("The ring no longer held the whole second before it.", out);
	else
		start = 0;
	if (start)
		fprintf(out, " That needs --size %" PRIu64 "M.\n", (s->needed >> 20) + 1);

	if (s->rec.src.lost)
		fprintf(out, "%" PRIu64 " events were lost. Use a larger -m.\n", s->rec.src.lost);
}

static bool has_selected(const struct snapshot *s)
{
	const struct sched_thread *t;

	sched_recording__for_each_thread(&s->rec, t) {
		if (sched_selection__has_thread(s->stalls->sel, t))
			return true;
	}
	return false;
}

static int put_why(struct snapshot *s, const char *name, FILE *out)
{
	struct sched_why why = { .rec = &s->rec };
	struct sched_selection sel = *s->stalls->sel;
	char tid[16], time[64];
	int err = 0;

	sel.cpus = NULL;
	sel.causes = NULL;
	if (s->nr) {
		u64 start = max(s->waits->start, s->rec.src.start), end = s->waits->end;

		snprintf(tid, sizeof(tid), "%d", s->waits->thread->tid);
		snprintf(time, sizeof(time), "%" PRIu64 ".%09" PRIu64 ",%" PRIu64 ".%09" PRIu64,
			 (u64)(start / NSEC_PER_SEC), (u64)(start % NSEC_PER_SEC),
			 (u64)(end / NSEC_PER_SEC), (u64)(end % NSEC_PER_SEC));
		sel = (struct sched_selection){ .tids = tid, .time = time };
		err = sched_selection__parse(&sel);
	} else if (!has_selected(s)) {
		fputs("No thread matches the filters, so this is about all.\n", out);
		sel = (struct sched_selection){};
	}

	err = err ?: sched_why__ask(&why, &sel);
	if (!err && !why.nr_subjects) {
		sched_findings__text(&why.findings, &why.summary, out);
	} else if (!err) {
		if (why.finding)
			sched_finding__text(why.finding, &why.summary, out);
		err = sched_why__text(&why, /*all=*/false, out);
	}
	if (s->nr) {
		fprintf(out, "For more: perf sched why -i %s.data --tid %s --time %s\n", name, tid,
			time);
		sched_selection__exit(&sel);
	}
	sched_why__exit(&why);
	return err;
}

static void put_others(const struct snapshot *s, FILE *out)
{
	if (s->nr > 1)
		fputs("\nMeanwhile:\n", out);
	for (size_t i = 1; i < s->nr && i <= MAX_OTHERS; i++) {
		fputs("  ", out);
		put_wait(&s->waits[i], s->stall->open, out);
		fputc('\n', out);
	}
	if (s->nr > MAX_OTHERS + 1)
		fprintf(out, "  ... and %zu more\n", s->nr - MAX_OTHERS - 1);
}

static u64 wall_time(u64 time)
{
	struct timespec real, mono;

	clock_gettime(CLOCK_REALTIME, &real);
	clock_gettime(CLOCK_MONOTONIC, &mono);
	return time + (s64)(real.tv_sec - mono.tv_sec) * NSEC_PER_SEC + real.tv_nsec - mono.tv_nsec;
}

static int save(struct snapshot *s, const struct sched_folder *folder, int data)
{
	char name[SCHED_SNAPSHOT_NAME_SIZE], *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	int err;

	if (!out)
		return -ENOMEM;
	sched_folder__name(folder, wall_time(s->nr ? s->waits->start : s->stall->all.end), name);

	put_heading(s, out);
	put_gaps(s, out);
	fputc('\n', out);
	if (s->hang.nr && !sched_hang__text(&s->hang, /*all=*/false, out))
		fputc('\n', out);
	if (s->nr && s->stall->span && s->waits->cut)
		fputs("Its goroutine changed threads, so there is no path to follow.\n", out);
	else if (put_why(s, name, out))
		fputs("'perf sched why' found no path to follow.\n", out);
	put_others(s, out);

	err = fclose(out) ? -ENOMEM : sched_folder__save(folder, name, data, text);
	if (!err) {
		printf("%s/%s.txt: ", folder->path, name);
		put_heading(s, stdout);
		fflush(stdout);
	}
	free(text);
	return err;
}

/* It is known how much has come since the longest wait began. Take that rate for the rest. */
static void check_size(struct snapshot *s, const struct sched_history *history)
{
	const struct sched_stall *stall = s->stall;
	u64 from = sched_history__start(history), since = from, size = history->size;

	if (!from || from + SCHED_SNAPSHOT_LEAD <= stall->all.start)
		return;
	if (stall->tid && stall->longest.start < from) {
		since = stall->longest.start;
		size = history->position - stall->position;
	}
	s->from = from;
	/* A round can begin a second before what is wanted of it. */
	s->needed = (double)size * (history->now - stall->all.start + 2 * SCHED_SNAPSHOT_LEAD) /
		    max_t(u64, history->now - since, 1);
	s->needed = max_t(u64, s->needed, history->max_size);
}

void sched_snapshot__take(struct sched_history *history, const struct sched_stalls *stalls,
			  const struct sched_stall *stall, const struct sched_folder *folder,
			  struct sched_outcome *outcome)
{
	int unnamed = memfd_create("unnamed", 0), data = memfd_create("snapshot", 0);
	struct sched_hang_query query = { .sel = stalls->sel, .ns = min(stalls->over, MAX_LOOK) };
	struct snapshot s = { .stalls = stalls, .stall = stall };
	int err = unnamed < 0 || data < 0 ? -errno : 0;

	if (stall->open && sched_hang__look(&s.hang, &query))
		s.hang.nr = 0;

	check_size(&s, history);
	err = err ?: write_unnamed(history, stall, unnamed) ?:
	      add_names(stalls->kallsyms, unnamed, data) ?: add_hang(&s.hang, data) ?:
	      judge(&s, data);
	if (err) {
		pr_err("Cannot make a snapshot: %s\n", strerror(-err));
	} else {
		outcome->real = s.nr;
		outcome->root = s.nr ? find_root(&s) : 0;
		if (!stall->tid || (s.nr && !sched_stalls__knows(stalls, outcome->root)))
			err = save(&s, folder, data);
		else
			pr_debug("The wait of thread %d is no new stall.\n", stall->tid);
	}
	outcome->done = !err;

	free(s.waits);
	sched_recording__exit(&s.rec);
	sched_hang__exit(&s.hang);
	close(data);
}
