// SPDX-License-Identifier: GPL-2.0
/*
 * make-perfetto [plain|deflate|zstd [COPIES PERIOD]] <SCRIPT >OUT: write a Perfetto trace,
 * with the packets in the order of SCRIPT. Each copy is PERIOD ms after the one before.
 *
 *   process PID PARENT ARGUMENT
 *   thread TID PID
 *   kernel RELEASE
 *   buffer overwritten|discarded       what became of some of Perfetto's own chunks
 *   bundle CPU [seq=2] [compact] [noflags] [lost] [dropped] [cleared] [machine=N]
 *
 * A bundle's events follow it, each after its time in ms. Time 0 is 1 s on the trace's
 * clock. A and B are NAME:TID, and A is on the CPU.
 *
 *   A switch B STATE                   the bits of prev_state
 *   A waking B CPU [FLAGS]             likewise wakeup, and wakeup_new
 *   A blocked B IOWAIT CALLER          CALLER is a number, which "symbol" may name
 *   A renames B                        likewise forks
 *   A print TEXT
 *   symbol NUMBER NAME                 has no time
 */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#define START		1000000000ULL
#define MAX_MESSAGE	(1 << 16)
#define NR_COLUMNS	13

struct message {
	size_t len;
	unsigned char bytes[MAX_MESSAGE];
};

struct task {
	const char *name;
	int tid;
};

static const char *compression = "plain";
static char *rest;
static double offset;

/* The bundle that is open, if @bundle has anything. */
static struct message packet, bundle, symbols, columns[NR_COLUMNS];
static uint64_t last_switch, last_waking;
static bool compact, flags;
static int nr_names;

static void raw(struct message *m, const void *bytes, size_t len)
{
	if (len > MAX_MESSAGE - m->len)
		errx(1, "a message is too long");
	memcpy(m->bytes + m->len, bytes, len);
	m->len += len;
}

static void varint(struct message *m, uint64_t value)
{
	do {
		unsigned char byte = (value & 127) | (value > 127) << 7;

		raw(m, &byte, 1);
	} while (value >>= 7);
}

static void number(struct message *m, int nr, uint64_t value)
{
	varint(m, nr << 3);
	varint(m, value);
}

static void bytes(struct message *m, int nr, const void *data, size_t len)
{
	varint(m, nr << 3 | 2);
	varint(m, len);
	raw(m, data, len);
}

static void string(struct message *m, int nr, const char *text)
{
	bytes(m, nr, text, strlen(text));
}

/* Empties @inner. */
static void nest(struct message *m, int nr, struct message *inner)
{
	bytes(m, nr, inner->bytes, inner->len);
	inner->len = 0;
}

static void write_packet(void)
{
	static struct message trace;
	unsigned char packed[2 * MAX_MESSAGE];
	uLongf len = sizeof(packed);

	nest(&trace, 1, &packet);
	if (strcmp(compression, "plain")) {
		if (*compression == 'z')
			len = ZSTD_compress(packed, len, trace.bytes, trace.len, 1);
		else
			compress(packed, &len, trace.bytes, trace.len);
		bytes(&packet, *compression == 'z' ? 133 : 50, packed, len);
		trace.len = 0;
		nest(&trace, 1, &packet);
	}
	fwrite(trace.bytes, 1, trace.len, stdout);
	trace.len = 0;
}

static char *word(void)
{
	char *found = strtok_r(NULL, "\n ", &rest);

	if (!found)
		errx(1, "a line is too short");
	return found;
}

static long next_number(void)
{
	return strtol(word(), NULL, 0);
}

static struct task next_task(void)
{
	char *name = word(), *colon = strrchr(name, ':');

	if (!colon)
		errx(1, "%s is not NAME:TID", name);
	*colon = '\0';
	return (struct task){ name, atoi(colon + 1) };
}

static void end_bundle(void)
{
	static struct message all;

	if (!bundle.len)
		return;
	raw(&all, columns[5].bytes, columns[5].len);
	columns[5].len = 0;
	for (int nr = 1; nr < NR_COLUMNS; nr++) {
		if (columns[nr].len)
			nest(&all, nr, &columns[nr]);
	}
	if (all.len)
		nest(&bundle, 4, &all);
	nest(&packet, 1, &bundle);
	if (symbols.len)
		nest(&packet, 12, &symbols);
	write_packet();
}

static void begin_bundle(void)
{
	const char *seq = strstr(rest, "seq="), *machine = strstr(rest, "machine=");

	compact = strstr(rest, "compact");
	flags = !strstr(rest, "noflags");
	number(&packet, 10, seq ? atoi(seq + strlen("seq=")) : 2);
	if (machine)
		number(&packet, 98, atoi(machine + strlen("machine=")));
	if (strstr(rest, "dropped"))
		number(&packet, 42, 1);
	if (strstr(rest, "cleared"))
		number(&packet, 13, 1);
	number(&bundle, 1, next_number());
	if (strstr(rest, "lost"))
		number(&bundle, 3, 1);
	last_switch = 0;
	last_waking = 0;
	nr_names = 0;
}

static void add_row(int time, uint64_t delta, int pid, int prio, int name, struct task task)
{
	varint(&columns[time], delta);
	varint(&columns[pid], task.tid);
	varint(&columns[prio], 120);
	varint(&columns[name], nr_names++);
	string(&columns[5], 5, task.name);
}

/* Returns its number in FtraceEvent, or 0 if it went into the columns. */
static int add_fields(struct message *m, uint64_t time, struct task a, const char *what)
{
	struct task b = next_task();

	if (!strcmp(what, "switch") && compact) {
		add_row(1, time - last_switch, 3, 4, 6, b);
		varint(&columns[2], next_number());
		last_switch = time;
		return 0;
	}
	if (!strcmp(what, "waking") && compact) {
		add_row(7, time - last_waking, 8, 10, 11, b);
		varint(&columns[9], next_number());
		if (flags)
			varint(&columns[12], strtol(rest, NULL, 0));
		last_waking = time;
		return 0;
	}
	if (!strcmp(what, "switch")) {
		string(m, 1, a.name);
		number(m, 2, a.tid);
		number(m, 3, 120);
		number(m, 4, next_number());
		string(m, 5, b.name);
		number(m, 6, b.tid);
		number(m, 7, 120);
		return 4;
	}
	if (!strncmp(what, "wak", 3)) {
		string(m, 1, b.name);
		number(m, 2, b.tid);
		number(m, 3, 120);
		number(m, 5, next_number());
		return !strcmp(what, "waking") ? 20 : !strcmp(what, "wakeup") ? 17 : 114;
	}

	number(m, 1, b.tid);
	if (!strcmp(what, "blocked")) {
		number(m, 3, next_number());
		number(m, 2, next_number());
		return 18;
	}
	if (strcmp(what, "forks") && strcmp(what, "renames"))
		errx(1, "what is \"%s\"?", what);
	string(m, *what == 'f' ? 2 : 3, b.name);
	return *what == 'f' ? 235 : 236;
}

static void add_event(double ms)
{
	uint64_t time = START + (uint64_t)((ms + offset) * 1e6 + 0.5);
	static struct message event, fields;
	struct task a = next_task();
	const char *what = word();
	int nr = 3;

	if (!strcmp(what, "print"))
		string(&fields, 2, rest);
	else
		nr = add_fields(&fields, time, a, what);
	if (!nr)
		return;
	number(&event, 1, time);
	number(&event, 2, a.tid);
	nest(&event, nr, &fields);
	nest(&bundle, 2, &event);
}

static void read_line(char *line)
{
	const char *first = strtok_r(line, "\n ", &rest);
	static struct message inner, outer;

	if (!first)
		return;
	if (*first >= '0' && *first <= '9') {
		add_event(atof(first));
		return;
	}
	if (!strcmp(first, "symbol")) {
		number(&inner, 1, next_number());
		string(&inner, 2, word());
		nest(&symbols, 26, &inner);
		return;
	}

	end_bundle();
	if (!strcmp(first, "bundle")) {
		begin_bundle();
		return;
	}
	if (!strcmp(first, "process")) {
		number(&inner, 1, next_number());
		number(&inner, 2, next_number());
		string(&inner, 3, word());
	} else if (!strcmp(first, "thread")) {
		number(&inner, 1, next_number());
		number(&inner, 3, next_number());
	} else if (!strcmp(first, "kernel")) {
		string(&inner, 3, word());
	} else if (!strcmp(first, "buffer")) {
		number(&inner, *word() == 'o' ? 3 : 18, 1);
	} else {
		errx(1, "what is \"%s\"?", first);
	}
	nest(&outer, *first == 't' ? 2 : 1, &inner);
	nest(&packet, *first == 'k' ? 45 : *first == 'b' ? 35 : 2, &outer);
	write_packet();
}

int main(int argc, char **argv)
{
	long copies = argc > 3 ? atol(argv[2]) : 1;
	char *script = NULL, line[256];
	size_t size = 0;
	ssize_t len = getdelim(&script, &size, '\0', stdin);

	if (len <= 0)
		errx(2, "usage: make-perfetto [plain|deflate|zstd [COPIES PERIOD]] <SCRIPT >OUT");
	if (argc > 1)
		compression = argv[1];

	for (long copy = 0; copy < copies; copy++) {
		FILE *in = fmemopen(script, len, "r");

		offset = copy ? copy * atof(argv[3]) : 0;
		while (fgets(line, sizeof(line), in))
			read_line(line);
		end_bundle();
		fclose(in);
	}
	free(script);
	return !!fclose(stdout);
}
