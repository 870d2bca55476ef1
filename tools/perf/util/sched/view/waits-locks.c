// SPDX-License-Identifier: GPL-2.0
/* perf sched waits --locks: contended locks, and apart from them, idle condition waits. */
#include <inttypes.h>
#include <stdint.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "culprit.h"
#include "waits-locks.h"

#define MAX_LOCKS	10
#define MAX_IDLE	3
#define MAX_PARTIES	3

#define NAME_WIDTH	44
#define PROCESS_WIDTH	23

static const char * const roles[SCHED_NR_ROLES] = {
	[SCHED_WAITERS]		= "waiters",
	[SCHED_RELEASERS]	= "releasers",
};

static double millis(u64 ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static void print_party(FILE *out, const struct sched_party *party)
{
	if (party->nr_threads > 1)
		fprintf(out, "%u x ", party->nr_threads);
	sched_fputs(out, party->comm, SCHED_TEXT, PROCESS_WIDTH);
	if (party->nr_threads == 1 && party->tid)
		fprintf(out, ":%d", party->tid);
	if (party->func) {
		fputs(" in ", out);
		sched_fputs(out, party->func, SCHED_TEXT, NAME_WIDTH);
	}
}

static void print_parties(FILE *out, const struct sched_lock *lock, enum sched_role role, bool all)
{
	for (size_t i = 0; i < lock->nr_parties[role]; i++) {
		const struct sched_party *party = &lock->parties[role][i];

		if (!all && i && (i == MAX_PARTIES || party->ns < lock->ns / 20))
			break;
		fprintf(out, "  %-9s %4.0f%%  ", i ? "" : roles[role],
			100.0 * party->ns / lock->ns);
		print_party(out, party);
		fputc('\n', out);
	}
}

static void print_lock(FILE *out, const struct sched_lock *lock, bool all)
{
	const struct sched_lock_use *use = lock->use;
	int width;

	if (use->name && *use->name)
		width = sched_fputs(out, use->name, SCHED_TEXT, NAME_WIDTH);
	else if (use->address)
		width = fprintf(out, "%#" PRIx64, use->address);
	else
		width = fprintf(out, "[unknown]");
	fprintf(out, "%*s ", NAME_WIDTH - width, "");

	width = sched_fputs(out, use->key.pid >= 0 ? lock->process ?: "" : "[kernel]", SCHED_TEXT,
			    15);
	if (use->key.pid >= 0)
		width += fprintf(out, ":%d", (int)use->key.pid);
	fprintf(out, "%*s %10.1f %9" PRIu64 " %10.1f\n", PROCESS_WIDTH - width, "",
		millis(lock->ns), lock->count, millis(lock->longest));

	print_parties(out, lock, SCHED_WAITERS, all);
	if (all || lock->verdict != SCHED_LOCK_IDLE)
		print_parties(out, lock, SCHED_RELEASERS, all);
}

/* Returns how many there are. */
static size_t print_section(FILE *out, const struct sched_locks *locks,
			    enum sched_lock_verdict verdict, bool all)
{
	static const char * const titles[] = {
		[SCHED_LOCK_CONTENDED]	= "Contended locks",
		[SCHED_LOCK_UNDECIDED]	= "Undecided: locks, or a pool's idle waits",
		[SCHED_LOCK_IDLE]	= "Idle: conditions, semaphores, joins",
	};
	bool first = verdict == SCHED_LOCK_CONTENDED;
	size_t nr = 0, limit = all ? SIZE_MAX : first ? MAX_LOCKS : MAX_IDLE;

	for (size_t i = 0; i < locks->nr; i++) {
		if (locks->list[i].verdict != verdict || nr++ >= limit)
			continue;
		if (nr == 1) {
			fprintf(out, "%s%-*s %-*s %10s %9s %10s\n", first ? "" : "\n", NAME_WIDTH,
				titles[verdict], PROCESS_WIDTH, "Process", "Waited, ms", "Waits",
				"Longest");
			sched_rule(out, SCHED_TEXT_WIDTH);
		}
		print_lock(out, &locks->list[i], all);
	}
	if (nr > limit)
		fprintf(out, "Not shown without --all: %zu more.\n", nr - limit);
	return nr;
}

static bool any_stuck(const struct sched_hang *hang)
{
	for (size_t i = 0; i < hang->nr; i++) {
		if (hang->threads[i].on == SCHED_ON_MUTEX || hang->threads[i].on == SCHED_ON_RWLOCK)
			return true;
	}
	return false;
}

void sched_locks__table(const struct sched_locks *locks, bool all, FILE *out)
{
	if (!print_section(out, locks, SCHED_LOCK_CONTENDED, all))
		fputs(any_stuck(&locks->rec->src.hang) ?
		      "No lock changed hands. For who is stuck on one, leave out --locks.\n" :
		      "None of the selected threads is known to have waited for a lock.\n", out);
	if (print_section(out, locks, SCHED_LOCK_UNDECIDED, all))
		fputs("Each is one thread's own word; " SCHED_UNDECIDED_HELP "\n", out);
	print_section(out, locks, SCHED_LOCK_IDLE, all);

	if (locks->unplaced_ns)
		fprintf(out, "\nThe address is not known for %.1f ms of futex waits.\n",
			millis(locks->unplaced_ns));
}

static void json_parties(struct sched_json *json, const struct sched_lock *lock,
			 enum sched_role role)
{
	sched_json__open(json, roles[role], '[');
	for (size_t i = 0; i < lock->nr_parties[role]; i++) {
		const struct sched_party *party = &lock->parties[role][i];

		sched_json__open(json, NULL, '{');
		sched_json__number(json, "threads", party->nr_threads);
		if (party->nr_threads == 1)
			sched_json__number(json, "tid", party->tid);
		sched_json__string(json, "comm", party->comm);
		sched_json__optional(json, "function", party->func);
		sched_json__number(json, "ns", party->ns);
		sched_json__number(json, "count", party->count);
		sched_json__close(json, '}');
	}
	sched_json__close(json, ']');
}

static void json_section(struct sched_json *json, const struct sched_locks *locks, bool idle)
{
	sched_json__break(json, "\n");
	sched_json__open(json, idle ? "idle_locks" : "locks", '[');
	for (size_t i = 0; i < locks->nr; i++) {
		const struct sched_lock *lock = &locks->list[i];
		const struct sched_lock_use *use = lock->use;
		char address[20];

		if ((lock->verdict != SCHED_LOCK_CONTENDED) != idle)
			continue;
		snprintf(address, sizeof(address), "%#" PRIx64, use->address);
		sched_json__break(json, "\n");
		sched_json__open(json, NULL, '{');
		sched_json__int(json, "pid", use->key.pid);
		sched_json__string(json, "kind", use->address ? "futex" : "kernel");
		sched_json__string(json, "address", use->address ? address : NULL);
		sched_json__string(json, "name", use->name && *use->name ? use->name : NULL);
		if (lock->verdict == SCHED_LOCK_UNDECIDED)
			sched_json__bool(json, "undecided", true);
		sched_json__number(json, "ns", lock->ns);
		sched_json__number(json, "count", lock->count);
		sched_json__number(json, "longest_ns", lock->longest);
		sched_json__number(json, "longest_start_ns", lock->longest_start);
		for (int role = 0; role < SCHED_NR_ROLES; role++)
			json_parties(json, lock, role);
		sched_json__close(json, '}');
	}
	sched_json__close(json, ']');
}

void sched_locks__json(const struct sched_locks *locks, struct sched_json *json)
{
	json_section(json, locks, /*idle=*/false);
	json_section(json, locks, /*idle=*/true);
}
