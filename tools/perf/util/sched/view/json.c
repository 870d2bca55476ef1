// SPDX-License-Identifier: GPL-2.0
/* Write JSON. Unlike perf's other writers, this keeps names that are no UTF-8. See json.h. */
#include <inttypes.h>
#include <stdarg.h>
#include "json.h"
#include "text.h"

static void put_gap(struct sched_json *json, const char *otherwise)
{
	fputs(json->gap ?: otherwise, json->out);
	json->gap = NULL;
}

static void put_key(struct sched_json *json, const char *key)
{
	if (json->follows)
		fputc(',', json->out);
	put_gap(json, json->follows && !json->tight ? " " : "");
	json->follows = true;
	if (!key)
		return;

	fputc('"', json->out);
	fputs(key, json->out);
	fputs(json->tight ? "\":" : "\": ", json->out);
}

void sched_json__open(struct sched_json *json, const char *key, char bracket)
{
	put_key(json, key);
	fputc(bracket, json->out);
	json->follows = false;
}

void sched_json__close(struct sched_json *json, char bracket)
{
	put_gap(json, "");
	fputc(bracket, json->out);
	json->follows = true;
}

void sched_json__begin(struct sched_json *json, int version)
{
	sched_json__open(json, NULL, '{');
	sched_json__int(json, "version", version);
}

void sched_json__end(struct sched_json *json)
{
	sched_json__close(json, '}');
	fputc('\n', json->out);
}

void sched_json__open_rows(struct sched_json *json, const char *key)
{
	sched_json__break(json, "\n ");
	sched_json__open(json, key, '[');
}

void sched_json__open_row(struct sched_json *json)
{
	sched_json__break(json, "\n  ");
	sched_json__open(json, NULL, '{');
}

void sched_json__close_rows(struct sched_json *json)
{
	sched_json__break(json, "\n ");
	sched_json__close(json, ']');
}

void sched_json__printf(struct sched_json *json, const char *key, const char *fmt, ...)
{
	va_list args;

	put_key(json, key);
	va_start(args, fmt);
	vfprintf(json->out, fmt, args);
	va_end(args);
}

void sched_json__string(struct sched_json *json, const char *key, const char *value)
{
	put_key(json, key);
	if (!value) {
		fputs("null", json->out);
		return;
	}
	fputc('"', json->out);
	sched_fputs(json->out, value, SCHED_JSON, -1);
	fputc('"', json->out);
}

void sched_json__optional(struct sched_json *json, const char *key, const char *value)
{
	if (value)
		sched_json__string(json, key, value);
}

void sched_json__number(struct sched_json *json, const char *key, u64 value)
{
	sched_json__printf(json, key, "%" PRIu64, value);
}

void sched_json__int(struct sched_json *json, const char *key, long long value)
{
	sched_json__printf(json, key, "%lld", value);
}

void sched_json__bool(struct sched_json *json, const char *key, bool value)
{
	sched_json__printf(json, key, "%s", value ? "true" : "false");
}
