/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_FILE_H
#define PERF_FILE_H

/*
 * Write a perf.data file of tracepoints, as a 64-bit machine does. Records are put
 * together in buffers. Any error ends the program.
 */

#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>

typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

#define KERNEL_TEXT		0xffffffff81000000ULL
#define KERNEL_SYMBOL_SIZE	0x100
#define MAX_TRACEPOINTS		16

/* Every sample has these, and every other record ends in some of them. */
#define SAMPLE_BASICS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

/* For &tracepoint.fields. The common ones take the first 8 bytes. */
#define FIELD_TEXT(decl, offset, size) \
	"\tfield:" decl ";\toffset:" offset ";\tsize:" size ";\tsigned:0;\n"
#define FIELD(decl, offset, size) FIELD_TEXT(decl, #offset, #size)

#define SWITCH_FIELDS								\
	"" FIELD("char prev_comm[16]", 8, 16) FIELD("pid_t prev_pid", 24, 4)	\
	FIELD("int prev_prio", 28, 4) FIELD("long prev_state", 32, 8)		\
	FIELD("char next_comm[16]", 40, 16) FIELD("pid_t next_pid", 56, 4)	\
	FIELD("int next_prio", 60, 4)
#define RUNTIME_FIELDS \
	"" FIELD("char comm[16]", 8, 16) FIELD("pid_t pid", 24, 4) FIELD("u64 runtime", 32, 8)

/* The letters of prev_state's bits, and a print format that tells them. */
#define STATE_LETTERS	"SDTtXZPI"
#define SWITCH_PRINT								\
	"\"prev_pid=%d prev_state=%s next_pid=%d\", REC->prev_pid, "		\
	"REC->prev_state & 255 ? __print_flags(REC->prev_state & 255, \"|\", "	\
	"{ 1, \"S\" }, { 2, \"D\" }, { 4, \"T\" }, { 8, \"t\" }, { 16, \"X\" }, " \
	"{ 32, \"Z\" }, { 64, \"P\" }, { 128, \"I\" }) : \"R\", REC->next_pid"
#define PID_PRINT	"\"pid=%d\", REC->pid"

struct buffer {
	char *data;
	size_t len, size;
};

/* One without a @name is left out. Its place in the table gives its id. */
struct tracepoint {
	const char *system, *name, *fields, *print;
	struct perf_event_attr attr;	/* what it has beyond SAMPLE_BASICS; or a software event */
};

struct perf_file {
	const char *path;
	const char *arch;		/* may be NULL */
	struct tracepoint tracepoints[MAX_TRACEPOINTS];
	int nr_cpus;
	int nr_recorded;		/* the first so many CPUs */
	char cgroup[64];		/* that the first tracepoint is limited to, or "" */
	FILE *out;
	long data_start;
};

/* When and where a record is written, and by whom. */
struct origin {
	u64 time;
	u32 cpu, pid, tid;
};

void add(struct buffer *b, const void *data, size_t len);
void add_zeros(struct buffer *b, size_t len);
/* With its NUL, and padded to a multiple of 8 bytes. */
void add_string(struct buffer *b, const char *str);

#define ADD(b, type, ...) do {			\
	type values[] = { __VA_ARGS__ };	\
						\
	add(b, values, sizeof(values));		\
} while (0)

/* These return where the record starts, for end_record() or end_sideband(). */
size_t begin_record(struct buffer *b, u32 type, u16 misc);
size_t begin_sample(struct buffer *b, int tracepoint, const struct origin *at, u64 ip);
void end_record(struct buffer *b, size_t start);
/* End a record other than a sample. Those that perf makes up have no @at. */
void end_sideband(struct buffer *b, size_t start, const struct origin *at);

/* A sample's raw data: the common fields, then @fields, which is emptied. */
void add_raw(struct buffer *b, int tracepoint, int flags, u32 tid, struct buffer *fields);
void add_kernel_map(struct buffer *b);
void add_cgroup_limit(struct buffer *b, const struct perf_file *file);

/* The address of a call in the kernel's function number @symbol. */
static inline u64 kernel_address(int symbol)
{
	return KERNEL_TEXT + symbol * KERNEL_SYMBOL_SIZE + 0x10;
}

/* Write PATH.kallsyms. The first of @names is "_text". */
void perf_file__kallsyms(const struct perf_file *file, const char *const *names, int nr);

void perf_file__open(struct perf_file *file);
/* Write out @b, and empty it. */
void perf_file__write(struct perf_file *file, struct buffer *b);
void perf_file__end_round(struct perf_file *file);
void perf_file__close(struct perf_file *file);

#endif /* PERF_FILE_H */
