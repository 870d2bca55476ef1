// SPDX-License-Identifier: GPL-2.0
/* Put each finding as a sentence: who, how long, because of what, and how to see more. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/symbol_conf.h"
#include "util/time-utils.h"
#include "culprit.h"
#include "findings.h"
#include "hang.h"
#include "losses.h"

#define MAX_STUCK_SHOWN 4

/* What a shell, and a pattern of --comms, takes as it is. */
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.:/@"

static void put_name(FILE *out, const char *name)
{
	sched_fputs(out, name, SCHED_TEXT, -1);
}

static void put_cgroup(FILE *out, const char *words, const struct sched_cgroup *cgroup)
{
	char buf[SCHED_LABEL_LEN];

	fprintf(out, "%s%s", words, cgroup->path ? "" : "cgroup ");
	put_name(out, sched_cgroup__label(cgroup, buf));
}

static void put_time(FILE *out, u64 ns)
{
	if (ns >= NSEC_PER_SEC)
		fprintf(out, "%.1f s", (double)ns / NSEC_PER_SEC);
	else
		fprintf(out, "%.0f ms", (double)ns / NSEC_PER_MSEC);
}

static bool are_many(const struct sched_finding *f)
{
	return f->group->nr_threads > 1;
}

/* How many of the group's threads had such waits. One may be in several parties of a lock. */
static size_t nr_waiters(const struct sched_finding *f)
{
	size_t nr = sched_sums__wait(&f->group->sums, f->what)->nr_threads, of_lock = 0;

	for (size_t i = 0; f->lock && i < f->lock->nr_parties[SCHED_WAITERS]; i++) {
		const struct sched_party *party = &f->lock->parties[SCHED_WAITERS][i];

		if (sched_group__has(f->group, party->comm, party->cgroup))
			of_lock += party->nr_threads;
	}
	return of_lock ? min(nr, of_lock) : nr;
}

static void put_subject(FILE *out, const struct sched_finding *f)
{
	size_t nr = nr_waiters(f);

	if (nr && nr < f->group->nr_threads && !sched_finding__is_of_running(f))
		fprintf(out, "%zu of the %zu ", nr, f->group->nr_threads);
	else if (are_many(f))
		fprintf(out, "The %zu ", f->group->nr_threads);
	put_name(out, sched_group__name(f->group));
	fputs(are_many(f) ? " threads" : "", out);
	if (f->namesakes && f->group->key.cgroup)
		put_cgroup(out, " in ", f->group->key.cgroup);
}

/* "redis was throttled for 3.7 s of 5.0", or "The 4 job threads waited 9.1 s in all, 74% of..." */
static void put_opening(FILE *out, const struct sched_finding *f, const char *passive)
{
	double total = sched_sums__total(&f->group->sums);

	put_subject(out, f);
	if (passive)
		fprintf(out, " %s %s for ", are_many(f) ? "were" : "was", passive);
	else
		fputs(" waited ", out);
	put_time(out, f->ns);

	if (are_many(f))
		fprintf(out, " in all, %.0f%% of their time,", f->ns * 100.0 / total);
	else if (f->ns >= NSEC_PER_SEC)
		fprintf(out, " of %.1f", total / NSEC_PER_SEC);
	else
		fprintf(out, " of %.0f", total / NSEC_PER_MSEC);
}

static void put_culprit(FILE *out, const struct sched_verdict *by)
{
	if (by->who.tid != SCHED_CROWD) {
		sched_verdict__print(out, by, SCHED_TEXT, -1);
	} else {
		if (by->nr_threads)
			fprintf(out, "%u ", by->nr_threads);
		put_name(out, by->who.comm ?: "");
		fputs(by->who.comm ? " threads" : "threads", out);
	}
	if (sched_cgroup__is_telling(by->who.cgroup))
		put_cgroup(out, " in ", by->who.cgroup);
}

static void put_function(FILE *out, const char *words, const char *func)
{
	if (func) {
		fputs(words, out);
		put_name(out, func);
		fputs("()", out);
	}
}

static void put_object(FILE *out, const struct sched_finding *f)
{
	if (!f->object || f->object->object->lock)
		return;
	fprintf(out, ", %.0f%% of that for ", f->object->ns * 100.0 / f->ns);
	put_name(out, f->object->object->name);
}

void sched_competitor__print(const struct sched_competitor *who, u64 all_bytes, FILE *out)
{
	fprintf(out, "Meanwhile %.0f%% of the disk's bytes were for ",
		who->bytes * 100.0 / all_bytes);
	put_name(out, who->comm ?: "processes");
	if (sched_cgroup__is_telling(who->cgroup))
		put_cgroup(out, " in ", who->cgroup);
}

static void put_neighbour(FILE *out, const struct sched_finding *f)
{
	struct sched_competitor who = { f->by.who.comm, f->by.who.cgroup, f->by.who.ns };

	if (!f->disk)
		return;
	fputs(". ", out);
	sched_competitor__print(&who, f->disk->bytes, out);
}

static void put_cpu(FILE *out, const struct sched_finding *f)
{
	const struct sched_losses *losses = f->group->sums.losses;

	fputs(" for a CPU", out);
	if (!f->by.who.ns)
		return;

	fprintf(out, ", %.0f%% of that behind ", f->by.who.ns * 100.0 / f->ns);
	if (!f->own)
		put_culprit(out, &f->by);
	else if (are_many(f) && (f->group->pid > 0 || f->group->key.cgroup))
		fputs("each other", out);
	else
		fputs("others of that name", out);

	if (!f->own && losses && losses->worst.by.comm == f->by.who.comm)
		sched_rank__print(out, losses->worst.holder_rank);
}

static void put_taken(FILE *out, const struct sched_finding *f)
{
	put_subject(out, f);
	fputs(" lost ", out);
	put_time(out, f->ns);
	fprintf(out, ", %.0f%% of %s running time, to ",
		f->ns * 100.0 / f->group->sums.ns[SCHED_RUNNING], are_many(f) ? "their" : "its");
	if (f->trouble == SCHED_TROUBLE_STEAL) {
		fputs("the host, which did not run the virtual CPU", out);
		return;
	}

	fputs("interrupts", out);
	if (f->by.who.ns >= f->ns / 4) {
		fprintf(out, ", %.0f%% of that to ", f->by.who.ns * 100.0 / f->ns);
		put_culprit(out, &f->by);
	}
}

static void put_late(FILE *out, const struct sched_finding *f)
{
	const struct sched_lateness *late = f->late;

	fputs(are_many(f) ? "A thread of " : "", out);
	put_name(out, sched_group__name(f->group));
	if (late->rank == SCHED_RANK_DEADLINE)
		fputs(", a deadline thread,", out);
	else
		fprintf(out, ", at real-time priority %d,", late->rank - 1);
	fprintf(out, " was late by up to %.1f ms", (double)f->ns / NSEC_PER_MSEC);

	if (f->by.who.ns) {
		fprintf(out, ", %.0f%% of that behind ", f->by.who.ns * 100.0 / f->ns);
		put_culprit(out, &f->by);
		sched_rank__print(out, late->holder_rank);
	}
	if (late->timer_ns >= f->ns / 10)
		fprintf(out, ". Its timer fired %.1f ms late",
			(double)late->timer_ns / NSEC_PER_MSEC);
	if (!f->by.who.ns && late->explained < f->ns / 2)
		fputs(
		      ". Nothing ran in its way for most of that, so the kernel had interrupts or preemption off, or the CPU itself stalled",
		      out);
}

static void put_holder(FILE *out, const struct sched_finding *f)
{
	if (f->own && are_many(f)) {
		fputs(nr_waiters(f) == 1 ? ", held by another of them" :
					   ", which they held in turn", out);
	} else if (f->by.who.ns) {
		fputs(", held by ", out);
		put_culprit(out, &f->by);
	}
}

/* The waits of @t, its holder and so on, until one comes again. */
static void put_chain(FILE *out, const struct sched_hang_thread *t)
{
	const struct sched_hang_thread *shown[MAX_STUCK_SHOWN];

	for (size_t nr = 0; t; t = t->holder) {
		for (size_t i = 0; i < nr; i++) {
			if (shown[i] == t)
				return;
		}
		if (nr == ARRAY_SIZE(shown)) {
			fputs("; and so on", out);
			return;
		}
		fputs(nr ? "; " : ": ", out);
		sched_hang_thread__print(t, out);
		shown[nr++] = t;
	}
}

static void put_standstill(FILE *out, const struct sched_finding *f)
{
	bool deadlock = f->trouble == SCHED_TROUBLE_DEADLOCK;

	fprintf(out, "%zu thread%s %s at the end", f->nr_waiters,
		f->nr_waiters == 1 ? " was" : "s were", deadlock ? "deadlocked" : "stuck");
	if (f->ns) {
		fputs(deadlock || f->nr_waiters == 1 ? ", for " : ", for up to ", out);
		put_time(out, f->ns);
	}
	put_chain(out, f->waiter);
	if (f->nr_more)
		fprintf(out, ". 'perf sched waits --json' has %zu more deadlock%s, under 'hang'",
			f->nr_more, sched_plural(f->nr_more));
}

static void put_deadlock(FILE *out, const struct sched_finding *f)
{
	int shown = 0;

	fprintf(out, "%zu threads of process %d look deadlocked. For ", f->nr_stuck,
		f->stuck->who.pid);
	put_time(out, f->ns);
	fputs(", nobody released what they wait for:", out);

	for (size_t i = 0; i < f->nr_stuck && shown < MAX_STUCK_SHOWN; i++) {
		const struct sched_stuck *stuck = &f->stuck[i];

		if (i && stuck->use == stuck[-1].use)
			continue;
		fputs(shown++ ? ", " : " ", out);
		put_name(out, stuck->who.comm);
		fprintf(out, ":%d for ", stuck->who.tid);
		sched_lock_use__print(out, stuck->use);
	}
}

static void put_sentence(FILE *out, const struct sched_finding *f, const struct sched_summary *sum)
{
	switch (f->trouble) {
	case SCHED_TROUBLE_DEADLOCK:
	case SCHED_TROUBLE_STUCK:
		if (f->waiter)
			put_standstill(out, f);
		else
			put_deadlock(out, f);
		break;
	case SCHED_TROUBLE_HUNG:
		put_subject(out, f);
		fprintf(out, " %s in uninterruptible sleep all along",
			are_many(f) ? "were" : "was");
		put_function(out, ", in ", f->func);
		put_object(out, f);
		break;
	case SCHED_TROUBLE_THROTTLED:
		put_opening(out, f, "throttled");
		if (f->quota && !f->quota->limit)
			put_cgroup(out, " by the CPU quota of ", f->quota);
		else
			fprintf(out, " by %s", f->quota ? f->quota->limit : "a CPU quota");
		break;
	case SCHED_TROUBLE_MEMORY:
		put_opening(out, f, "stalled");
		fputs(" by a lack of memory", out);
		put_function(out, ", the longest in ", f->func);
		break;
	case SCHED_TROUBLE_IDLE_CPU:
		put_opening(out, f, NULL);
		fputs(" for a CPU that was idle. A CPU quota does that: see the cgroup's cpu.stat",
		      out);
		break;
	case SCHED_TROUBLE_CPU:
		put_opening(out, f, NULL);
		put_cpu(out, f);
		break;
	case SCHED_TROUBLE_DISK:
		put_opening(out, f, NULL);
		fputs(" for the disk", out);
		put_object(out, f);
		put_neighbour(out, f);
		break;
	case SCHED_TROUBLE_LOCK:
		put_opening(out, f, NULL);
		fputs(" for ", out);
		sched_lock_use__print(out, f->lock->use);
		if (!f->lock->use->name)
			put_function(out, " in ", f->lock->parties[SCHED_WAITERS]->func);
		put_holder(out, f);
		break;
	case SCHED_TROUBLE_KERNEL_LOCKS:
		put_opening(out, f, NULL);
		fputs(" for kernel locks", out);
		break;
	case SCHED_TROUBLE_FLOCK:
		put_opening(out, f, NULL);
		fputs(" for file locks", out);
		put_object(out, f);
		put_holder(out, f);
		break;
	case SCHED_TROUBLE_IRQ:
	case SCHED_TROUBLE_STEAL:
		put_taken(out, f);
		break;
	case SCHED_TROUBLE_LATE:
		put_late(out, f);
		break;
	case SCHED_TROUBLE_UNNAMED:
		put_time(out, f->ns);
		fprintf(out, " of blocked time has no cause: %s", sum->rec->src.unnamed);
		break;
	case SCHED_NR_TROUBLES:
	default:
		break;
	}
	fputc('.', out);

	if (f->trouble == SCHED_TROUBLE_CPU && !f->own && !sum->rec->coverage.scope.quotas)
		fputs(" " SCHED_NO_QUOTAS, out);
}

/* An option whose value may have any bytes. Where those could do harm, it says FILE. */
static void put_path(FILE *out, const char *option, const char *path)
{
	if (path && strcmp(path, "perf.data"))
		fprintf(out, " %s %s", option, path[strspn(path, PLAIN)] ? "FILE" : path);
}

static void put_selector(FILE *out, const struct sched_group *group)
{
	const char *name = sched_group__name(group);
	bool plain = *name && !name[strspn(name, group->pool[0] ? PLAIN "*" : PLAIN)] &&
		     !strstr(name, "://");

	if (group->nr_threads == 1 || (!plain && group->pid <= 0)) {
		fprintf(out, " --tid %d", group->tid);
		return;
	}
	if (group->pid > 0)
		fprintf(out, " --pid %d", group->pid);
	if (plain)
		fprintf(out, group->pool[0] ? " --comms '%s'" : " --comms %s", name);
}

static void put_moment(FILE *out, const struct sched_lateness *late)
{
	char start[32], end[32];

	timestamp__scnprintf_usec(late->span.start, start, sizeof(start));
	timestamp__scnprintf_usec(late->span.end + NSEC_PER_USEC - 1, end, sizeof(end));
	fprintf(out, " --tid %d --time %s,%s", late->tid, start, end);
}

static void put_command(FILE *out, const struct sched_finding *f, const struct sched_summary *sum)
{
	const struct sched_source *src = &sum->rec->src;
	bool locks = f->stuck || f->trouble == SCHED_TROUBLE_KERNEL_LOCKS;

	/* What came through a pipe cannot be read again. */
	if ((!f->group && !f->stuck) || S_ISFIFO(src->file.st_mode) ||
	    (!locks && !sum->rec->coverage.scope.wakeups))
		return;

	fputs(locks ? "perf sched waits --locks" : "perf sched why", out);
	put_path(out, "-i", src->path);
	put_path(out, "--kallsyms", symbol_conf.kallsyms_name);
	if (f->stuck)
		fprintf(out, " --pid %d", f->stuck->who.pid);
	else if (f->late)
		put_moment(out, f->late);
	else
		put_selector(out, f->group);

	/* Over their whole lives, something else might lead. */
	if (!locks && !f->late && !sched_finding__is_of_running(f) &&
	    f->ns < sched_sums__total(&f->group->sums) / 2 && f->what != SCHED_WAIT_CPU)
		fprintf(out, " --cause %s", sched_wait__name(f->what));
	if (sum->sel->time && !f->late)
		fprintf(out, " --time=%s", sum->sel->time[strspn(sum->sel->time, PLAIN ",%")] ?
			"TIME" : sum->sel->time);
}

/* What @put prints, to be freed; or NULL. */
static char *spell(void (*put)(FILE *, const struct sched_finding *, const struct sched_summary *),
		   const struct sched_finding *f, const struct sched_summary *sum)
{
	char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	if (out) {
		put(out, f, sum);
		fclose(out);
	}
	return text;
}

/* Print @text as an item of a list, broken at spaces, and free it. Returns the number of lines. */
static int put_item(FILE *out, char *item)
{
	int lines = 0;

	for (const char *text = item ?: ""; *text; lines++) {
		size_t len = strlen(text);

		if (len > SCHED_TEXT_WIDTH - 2) {
			const char *space = memrchr(text, ' ', SCHED_TEXT_WIDTH - 1);

			len = (space ?: strchrnul(text, ' ')) - text;
		}
		fprintf(out, "%c %.*s\n", lines ? ' ' : '*', (int)len, text);
		text += len + !!text[len];
	}
	free(item);
	return lines;
}

void sched_finding__text(const struct sched_finding *f, const struct sched_summary *sum, FILE *out)
{
	put_item(out, spell(put_sentence, f, sum));
}

static void put_nothing(FILE *out, const struct sched_finding *f, const struct sched_summary *sum)
{
	fputs(f->group ? "Nothing stands out for certain" : "Nothing stands out", out);
	if (sum->rec->coverage.scope.switches_only)
		fputs(", but this recording shows no causes", out);
	fputc('.', out);
	if (!f->group)
		return;

	fputc(' ', out);
	put_subject(out, f);
	fputs(" wait for each other a lot, on what may be a lock: " SCHED_UNDECIDED_HELP, out);
}

int sched_findings__text(const struct sched_findings *found, const struct sched_summary *sum,
			 FILE *out)
{
	int lines = 0;

	if (!found->nr)
		return put_item(out,
				spell(put_nothing,
				      &(struct sched_finding){ .group = found->undecided }, sum));

	for (int i = 0; i < found->nr; i++) {
		char *command = spell(put_command, &found->list[i], sum);

		lines += put_item(out, spell(put_sentence, &found->list[i], sum));
		if (command && *command)
			lines += fprintf(out, "  More: %s\n", command) > 0;
		free(command);
	}
	return lines;
}

void sched_findings__json(const struct sched_findings *found, const struct sched_summary *sum,
			  struct sched_json *json)
{
	sched_json__open_rows(json, "findings");
	for (const struct sched_finding *f = found->list; f < found->list + found->nr; f++) {
		char *text = spell(put_sentence, f, sum), *command = spell(put_command, f, sum);

		sched_json__open_row(json);
		sched_json__string(json, "kind", sched_finding__kind(f));
		sched_json__number(json, "ns", f->ns);
		sched_json__string(json, "comm", f->group ? sched_group__name(f->group) :
						 f->waiter ? f->waiter->comm :
						 f->stuck ? f->stuck->who.comm : "");
		sched_json__string(json, "text", text ?: "");
		if (command && *command)
			sched_json__string(json, "command", command);
		sched_json__close(json, '}');
		free(command);
		free(text);
	}
	if (found->nr)
		sched_json__close_rows(json);
	else
		sched_json__close(json, ']');
}
