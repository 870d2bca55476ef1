// SPDX-License-Identifier: GPL-2.0
/* Spell who or what held a thread up, in the same way in every view. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "culprit.h"

/* A name is not cut shorter than this for the sake of an id. */
#define MIN_NAME 12

const char *sched_cgroup__label(const struct sched_cgroup *cgroup, char buf[SCHED_LABEL_LEN])
{
	if (!cgroup)
		return "[unknown]";
	if (cgroup->path || !sched_cgroup__is_telling(cgroup))
		return cgroup->path ?: "/";
	snprintf(buf, SCHED_LABEL_LEN, "#%" PRIu64, cgroup->id);
	return buf;
}

const char *sched_path__tail(const char *path, int width)
{
	const char *tail = path;

	while (strlen(tail) > (size_t)width && strchr(tail, '/'))
		tail = strchr(tail, '/') + 1;
	return tail;
}

void sched_verdict__print(FILE *out, const struct sched_verdict *verdict, enum sched_syntax syntax,
			  int width)
{
	static const char * const interrupts[SCHED_NR_WAKER_KINDS] = {
		[SCHED_WAKER_TIMER]	= "[timer irq]",
		[SCHED_WAKER_DISK]	= "[disk irq]",
		[SCHED_WAKER_NETWORK]	= "[network irq]",
		[SCHED_WAKER_SOFTIRQ]	= "[softirq]",
	};
	const struct sched_culprit *who = &verdict->who;
	char buf[SCHED_LABEL_LEN] = "";
	int len;

	if (width < 0)
		width = INT_MAX;

	if (!who->tid) {
		sched_fputs(out, interrupts[who->kind] ?: who->comm, syntax, width);
	} else if (!who->comm) {
		const char *label = sched_cgroup__label(who->cgroup, buf);

		if (*label != '/' || (int)(strlen(label) + strlen("cgroup ")) <= width)
			width -= fprintf(out, "cgroup ");
		sched_fputs(out, sched_path__tail(label, width), syntax, width);
	} else if (who->tid == SCHED_CROWD) {
		if (verdict->nr_threads)
			width -= fprintf(out, "%u ", verdict->nr_threads);
		sched_fputs(out, who->comm, syntax, width);
	} else {
		len = scnprintf(buf, sizeof(buf), ":%d", who->tid);
		if (width - len < min_t(int, strlen(who->comm), MIN_NAME))
			len = 0;
		sched_fputs(out, who->comm, syntax, width - len);
		fprintf(out, "%.*s", len, buf);
	}
}

void sched_object__print(FILE *out, const struct sched_object *object, enum sched_syntax syntax,
			 int width)
{
	const char *name = object->name;
	size_t len = strlen(name);

	if (width >= 0 && len > (size_t)width) {
		width = max(width - fprintf(out, "..."), 0);
		for (name += len - width; (*name & 0xc0) == 0x80; )
			name++;
	}
	sched_fputs(out, name, syntax, width);
}

void sched_lock_use__print(FILE *out, const struct sched_lock_use *use)
{
	bool function = !use->address && use->key.pid < 0;

	if (!use->name || !*use->name) {
		fprintf(out, use->address ? "the lock at %#" PRIx64 : "a kernel lock",
			use->address);
		return;
	}
	/* CPython has no other condition there that its threads hand to each other. */
	if (use->nr_unlike && strstarts(use->name, "_PyRuntime+"))
		fputs("Python's GIL, at ", out);
	else
		fputs(function ? "the kernel lock of " : use->runtime ? "the " : "the lock ", out);
	sched_fputs(out, use->name, SCHED_TEXT, 64);
	fputs(function ? "()" : "", out);
}

void sched_json__thread(struct sched_json *json, const struct sched_thread *t, const char *comm)
{
	sched_json__int(json, "pid", t->pid);
	sched_json__int(json, "tid", t->tid);
	sched_json__string(json, "comm", comm);
}

void sched_json__cgroup(struct sched_json *json, const char *key, const struct sched_cgroup *cgroup)
{
	char id_key[SCHED_LABEL_LEN];

	if (!cgroup)
		return;
	sched_json__optional(json, key, cgroup->path);
	snprintf(id_key, sizeof(id_key), "%s_id", key);
	if (cgroup->id && !cgroup->limit)
		sched_json__number(json, id_key, cgroup->id);
}

void sched_json__object(struct sched_json *json, const struct sched_interval *iv)
{
	if (iv->object && iv->object != &sched_other_objects)
		sched_json__string(json, "object", iv->object->name);
}

void sched_json__delays(struct sched_json *json, const u64 ns[SCHED_NR_DELAYS],
			const struct sched_cgroup *quota)
{
	sched_json__open(json, "runnable_why_ns", '{');
	for (int i = 0; i < SCHED_NR_DELAYS; i++)
		sched_json__number(json, sched_delay__name(i), ns[i]);
	sched_json__close(json, '}');
	sched_json__cgroup(json, "throttled_by", quota);
}

void sched_json__culprit(struct sched_json *json, const char *key, const struct sched_culprit *who,
			 u32 nr_threads, bool waker)
{
	sched_json__open(json, key, '{');
	sched_json__int(json, "tid", who->tid);
	sched_json__string(json, "comm", who->comm ?: "[several]");
	sched_json__number(json, "ns", who->ns);
	if (waker)
		sched_json__string(json, "kind", sched_waker_kind__name(who->kind));
	if (who->tid == SCHED_CROWD && nr_threads)
		sched_json__number(json, "threads", nr_threads);
	sched_json__cgroup(json, "cgroup", who->cgroup);
	sched_json__close(json, '}');
}
