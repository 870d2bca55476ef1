// SPDX-License-Identifier: GPL-2.0
/* Turn --span into uprobe events. See spans.h, and span-probes.h for what they record. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "perf-sys.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "util/util.h"
#include "exits.h"
#include "spans.h"

/* By PERF_REG_*. Go keeps its goroutine in r14, or x28. */
#ifdef __aarch64__
enum { REG_STACK = 31, REG_GOROUTINE = 28 };
#define ARCH_NAME "aarch64"
#else
enum { REG_STACK = 7, REG_GOROUTINE = 22 };
#define ARCH_NAME "x86_64"
#endif

/* What the events are called at first, since -e takes few characters in a name. */
#define PLACEHOLDER	SCHED_PROBE_PREFIX "probe"
#define REF_CTR_SHIFT	32

struct probe {
	struct sched_site site;
	char *path;
	char *name;
};

static struct probe *probes;
static size_t nr_probes, max_probes;
static struct strbuf events = STRBUF_INIT;
static const struct record_observer *recorder;

/* A name without a slash is looked for here, and then in $PATH. */
static const char *find_binary(const char *name, char path[PATH_MAX])
{
	const char *dirs = getenv("PATH");

	if (strchr(name, '/') || !access(name, F_OK))
		return name;
	for (size_t len; dirs && *dirs; dirs += len + !!dirs[len]) {
		len = strcspn(dirs, ":");
		snprintf(path, PATH_MAX, "%.*s/%s", (int)len, dirs, name);
		if (!access(path, X_OK))
			return path;
	}
	return name;
}

/* Not one between the brackets of a C++ name. */
static char *find_comma(char *names)
{
	for (int depth = 0; *names; names++) {
		depth += !!strchr("<([", *names) - !!strchr(">)]", *names);
		if (*names == ',' && depth <= 0)
			return names;
	}
	return NULL;
}

static bool is_note(const struct sdt_note *note, const char *name)
{
	size_t len = strlen(note->provider);

	if (strstarts(name, note->provider) && name[len] == ':')
		name += len + 1;
	return !note->bit32 && !strcmp(note->name, name);
}

static bool add_notes(struct sched_sites *sites, struct sched_code *code, const char *name,
		      enum sched_probe_role role)
{
	const struct sdt_note *note;
	bool found = false;

	list_for_each_entry(note, &code->notes, note_list) {
		struct sched_site site = {
			role, note->addr.a64[SDT_NOTE_IDX_LOC], note->addr.a64[SDT_NOTE_IDX_REFCTR]
		};
		const void *nop = code->arm64 ? "\x1f\x20\x03\xd5" : "\x90";

		if (is_note(note, name) && site.offset < code->size - strlen(nop) &&
		    !memcmp(code->bytes + site.offset, nop, strlen(nop))) {
			sched_sites__add(sites, site);
			found = true;
		}
	}
	return found;
}

static int add_sites(struct sched_sites *sites, struct sched_code *code, const char *path,
		     const char *name, enum sched_probe_role role)
{
	struct symbol *sym;

	if (role != SCHED_PROBE_CALL && add_notes(sites, code, name, role))
		return 0;

	sym = sched_code__next_function(code, NULL, name);
	if (!sym && add_notes(sites, code, name, role)) {
		pr_err("%s is a USDT probe, which marks a moment. Give two: --span BINARY:START,END\n",
		       name);
		return -EINVAL;
	}
	if (!sym) {
		pr_err("%s has no function or USDT probe called %s.\n"
		       "It may be inlined or in a library. If the file is stripped, install its debug symbols.\n",
		       path, name);
		return -ENOENT;
	}

	for (; sym; sym = sched_code__next_function(code, sym, name)) {
		const char *why_not = role == SCHED_PROBE_CALL ?
				      sched_sites__add_calls(sites, code, sym) :
				      sched_sites__add_entry(sites, code, sym, role);

		if (why_not) {
			pr_err("Cannot mark spans: %s %s.\n", name, why_not);
			return -EINVAL;
		}
	}
	return 0;
}

static int check_sites(const struct sched_sites *sites, const char *name)
{
	if (sites->full) {
		pr_err("Cannot mark spans: %s would take more than %d probes. Give START,END.\n",
		       name, SCHED_MAX_SITES);
		return -E2BIG;
	}
	for (size_t i = 0; i < sites->nr; i++) {
		for (size_t j = 0; j < i; j++) {
			if (sites->list[i].offset == sites->list[j].offset &&
			    sched_probe_role__begins(sites->list[i].role) !=
			    sched_probe_role__begins(sites->list[j].role)) {
				pr_err("Cannot mark spans: %s would begin and end at one place.\n",
				       name);
				return -EINVAL;
			}
		}
	}
	return 0;
}

static int add_probe(const struct sched_site *site, const char *path, const char *name)
{
	struct probe probe = { .site = *site, .path = strdup(path) };

	if (asprintf(&probe.name, "%s:%s", sched_probe_role__name(site->role), name) < 0)
		probe.name = NULL;
	if (!probe.path || !probe.name ||
	    realloc_array_as_needed(probes, max_probes, nr_probes, NULL)) {
		free(probe.path);
		free(probe.name);
		return -ENOMEM;
	}
	probes[nr_probes++] = probe;

	for (size_t i = 0; i + 1 < nr_probes; i++) {
		if (probes[i].site.offset == site->offset && !strcmp(probes[i].path, path) &&
		    !strcmp(probes[i].name, probe.name)) {
			pr_err("--span has %s twice.\n", name);
			return -EINVAL;
		}
	}
	return strbuf_addf(&events, "%suprobe/name=" PLACEHOLDER ",call-graph=no/",
			   events.len ? "," : "");
}

/* In the same tree as @binary, which may be a container's. */
static bool find_libc(const char *binary, char path[PATH_MAX])
{
	static const char * const dirs[] = { "lib/" ARCH_NAME "-linux-gnu", "lib64", "lib" };
	const char *root = strstarts(binary, "/proc/") ? strstr(binary, "/root/") : NULL;
	int len = root ? root - binary + strlen("/root") : 0;

	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++) {
		snprintf(path, PATH_MAX, "%.*s/%s/libc.so.6", len, binary, dirs[i]);
		if (!access(path, R_OK))
			return true;
	}
	return false;
}

static int add_last_calls(const struct sched_sites *own, const char *binary, const char *name)
{
	struct sched_sites sites = {};
	struct sched_code code = {};
	char path[PATH_MAX], callee[64];
	bool found = find_libc(binary, path);
	int err = found ? sched_code__open(&code, path) : 0;

	for (size_t i = 0; i < own->nr_last_calls && !err; i++) {
		const char *stub = own->last_calls[i]->name;
		struct sched_sites exits = {};
		struct symbol *sym = NULL;

		snprintf(callee, sizeof(callee), "%.*s", (int)strcspn(stub, "@"), stub);
		while (found && (sym = sched_code__next_function(&code, sym, callee)))
			sched_sites__add_exits(&exits, &code, sym);
		if (!exits.nr || exits.full) {
			pr_err("Cannot mark spans: %s ends by a jump to %s, whose returns cannot be found.\n",
			       name, callee);
			err = -ENOENT;
		}
		for (size_t j = 0; j < exits.nr; j++)
			sched_sites__add(&sites, exits.list[j]);
	}
	if (found)
		sched_code__close(&code);

	err = err ?: check_sites(&sites, name);
	for (size_t i = 0; i < sites.nr && !err; i++)
		err = add_probe(&sites.list[i], path, name);
	return err;
}

static int add_probes(const char *binary, const char *start, const char *end)
{
	char buf[PATH_MAX], real[PATH_MAX];
	const char *path = find_binary(binary, buf);
	struct sched_sites sites = {};
	struct sched_code code = {};
	int err;

	if (access(path, F_OK)) {
		pr_err("Cannot find %s: %m.\n", binary);
		return -ENOENT;
	}
	/* A link in /proc may lead to another mount namespace, where its text does not. */
	if (!strstarts(path, "/proc/"))
		path = realpath(path, real) ?: path;

	err = sched_code__open(&code, path) ?:
	      add_sites(&sites, &code, path, start, end ? SCHED_PROBE_BEGIN : SCHED_PROBE_CALL);
	if (!err && end)
		err = add_sites(&sites, &code, path, end, SCHED_PROBE_END);
	if (!err && sites.list[0].role == SCHED_PROBE_GO_BEGIN)
		err = add_sites(&sites, &code, path, "runtime.schedule", SCHED_PROBE_GO_YIELD);
	err = err ?: check_sites(&sites, start);
	if (!err && sites.nr_last_calls)
		err = add_last_calls(&sites, path, start);
	sched_code__close(&code);

	for (size_t i = 0; i < sites.nr && !err; i++)
		err = add_probe(&sites.list[i], path, start);
	return err;
}

/* The kernel checks the caller's rights before it looks for a path, so this sets no probe. */
static int check_kernel(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	int type;

	if (sysfs__read_int("bus/event_source/devices/uprobe/type", &type)) {
		pr_err("--span needs a kernel with CONFIG_UPROBE_EVENTS.\n");
		return -EOPNOTSUPP;
	}
	attr.type = type;
	if (sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) < 0 && errno != EINVAL) {
		pr_err("Cannot set the uprobes of --span: %m. That needs root.\n");
		return -EACCES;
	}
	return 0;
}

int sched_span_probes__add(const char *spec)
{
	char *binary = strdup(spec), *start, *end;
	int err;

	if (!binary)
		return -ENOMEM;
	start = strchr(binary, ':');
	end = start ? find_comma(start) : NULL;
	if (start)
		*start++ = '\0';
	if (end)
		*end++ = '\0';

	if (!*binary || !start || !*start || (end && (!*end || find_comma(end)))) {
		pr_err("Invalid --span '%s': expected BINARY:FUNCTION or BINARY:START,END.\n",
		       spec);
		err = -EINVAL;
	} else {
		err = add_probes(binary, start, end) ?: check_kernel();
	}
	free(binary);
	return err;
}

static void configure(struct evsel *evsel, struct probe *probe)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	enum sched_probe_role role = probe->site.role;

	free(evsel->name);
	evsel->name = probe->name;
	probe->name = NULL;

	attr->config = probe->site.semaphore << REF_CTR_SHIFT;
	attr->uprobe_path = (unsigned long)probe->path;
	attr->probe_offset = probe->site.offset;
	attr->freq = 0;
	attr->sample_period = 1;

	evsel__reset_sample_bit(evsel, RAW);
	evsel__reset_sample_bit(evsel, REGS_USER);
	attr->sample_regs_user = 0;
	if (role == SCHED_PROBE_CALL || role == SCHED_PROBE_RETURN || role == SCHED_PROBE_POPPED)
		attr->sample_regs_user = 1ULL << REG_STACK;
	else if (role == SCHED_PROBE_GO_BEGIN || role == SCHED_PROBE_GO_END)
		attr->sample_regs_user = 1ULL << REG_GOROUTINE;
	if (attr->sample_regs_user)
		evsel__set_sample_bit(evsel, REGS_USER);
}

static int configured(struct evlist *evlist)
{
	struct evsel *evsel;
	size_t nr = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->name && strstr(evsel->name, PLACEHOLDER) && nr < nr_probes)
			configure(evsel, &probes[nr++]);
	}
	return recorder->configured ? recorder->configured(evlist) : 0;
}

const char *sched_span_probes__arm(void)
{
	static struct record_observer observer;

	recorder = record_observer;
	observer = *recorder;
	observer.configured = configured;
	record_observer = &observer;
	return events.buf;
}

void sched_span_probes__exit(void)
{
	while (nr_probes) {
		free(probes[--nr_probes].path);
		free(probes[nr_probes].name);
	}
	zfree(&probes);
	max_probes = 0;
	strbuf_release(&events);
}
