// SPDX-License-Identifier: GPL-2.0
/* perf sched why: one sentence that names the largest part, over a tree of them all. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/sched/model/recording.h"
#include "util/sched/query/path-tree.h"
#include "util/time-utils.h"
#include "culprit.h"
#include "findings.h"
#include "losses.h"
#include "why.h"

/* What fits a screen, and with --all, what still fits a line. */
#define MAX_LINES	20
#define MAX_HOPS	8
#define MAX_HOPS_ALL	32
#define MAX_DETAILS	3
#define OBJECT_WIDTH	128

struct text {
	const struct sched_tree *tree;
	FILE *out;
	int decimals;
	int width;		/* of the largest time */
	size_t hidden;		/* the first rank that is not shown */
	bool cut;
};

static const char *millis(const struct text *text, char buf[32], u64 ns)
{
	char plain[24], *to = buf;
	int digits;

	snprintf(plain, sizeof(plain), "%.*f", text->decimals, (double)ns / NSEC_PER_MSEC);
	digits = strcspn(plain, ".");
	for (const char *from = plain; *from; from++) {
		*to++ = *from;
		if (--digits > 0 && digits % 3 == 0)
			*to++ = ',';
	}
	*to = '\0';
	return buf;
}

static double percent(u64 part, u64 whole)
{
	return 100.0 * part / whole;
}

static void print_name(FILE *out, const char *name)
{
	sched_fputs(out, *name ? name : "[empty]", SCHED_TEXT, 64);
}

/* "cat:57", or else "3 x cat"; in @prose, "3 threads named cat". */
static void print_threads(FILE *out, const struct sched_node *node, bool prose)
{
	if (!node->label.name) {
		fprintf(out, "%u threads", node->nr_threads);
		return;
	}
	if (node->nr_threads > 1)
		fprintf(out, "%u %s ", node->nr_threads, prose ? "threads named" : "x");
	print_name(out, node->label.name);
	if (node->nr_threads == 1)
		fprintf(out, ":%d", node->thread->tid);
}

const char *sched_why__doing(enum sched_state state, enum sched_cause cause, bool throttled)
{
	static const char * const waiting[SCHED_NR_CAUSES] = {
		[SCHED_CAUSE_DISK]	= "waiting for the disk",
		[SCHED_CAUSE_NETWORK]	= "waiting for the network",
		[SCHED_CAUSE_PIPE]	= "waiting on a pipe",
		[SCHED_CAUSE_UNIX]	= "waiting on a Unix socket",
		[SCHED_CAUSE_EVENTFD]	= "waiting on an eventfd",
		[SCHED_CAUSE_TTY]	= "waiting on a terminal",
		[SCHED_CAUSE_CHILD]	= "waiting for a child",
		[SCHED_CAUSE_FUTEX]	= "waiting on a futex",
		[SCHED_CAUSE_FLOCK]	= "waiting for a file lock",
		[SCHED_CAUSE_LOCK]	= "waiting for a kernel lock",
		[SCHED_CAUSE_TIMER]	= "asleep on a timer",
		[SCHED_CAUSE_SIGNAL]	= "waiting for a signal",
		[SCHED_CAUSE_STOPPED]	= "stopped",
		[SCHED_CAUSE_IDLE]	= "idle",
		[SCHED_CAUSE_POLL]	= "waiting in a poll",
		[SCHED_CAUSE_MEMORY]	= "waiting for memory",
		[SCHED_CAUSE_IPC]	= "waiting on IPC",
	};

	if (state == SCHED_BLOCKED)
		return waiting[cause] ?: "blocked";
	if (state == SCHED_RUNNABLE)
		return throttled ? "throttled" : "waiting for a CPU";
	return "running";
}

static void print_syscall(FILE *out, const char *prefix, const char *syscall)
{
	if (syscall) {
		fputs(prefix, out);
		print_name(out, syscall);
		fputs("()", out);
	}
}

static void print_lock(FILE *out, const char *prefix, const struct sched_label *hop)
{
	if (hop->lock || hop->cause == SCHED_CAUSE_FLOCK)
		fputs(prefix, out);
	if (hop->lock)
		sched_lock_use__print(out, hop->lock);
	else if (hop->cause == SCHED_CAUSE_FLOCK)
		fputs("a file lock", out);
}

/* Those that have more than one of @parts of @node's waits. */
static void print_objects(FILE *out, const char *prefix, const struct sched_node *node, int parts)
{
	const struct sched_object_sum *on;

	for (int i = 0; i < 2; i++) {
		on = sched_object_sums__top(&node->objects, i, node->waited / parts);
		if (!on)
			break;
		fputs(i ? ", " : prefix, out);
		sched_object__print(out, on->object, SCHED_TEXT, OBJECT_WIDTH);
		if (percent(on->ns, node->waited) < 99.5)
			fprintf(out, " (%.0f%%)", percent(on->ns, node->waited));
	}
}

/* The hop that leads to most of @end, if one does. @nearly_all says how much that is. */
static const struct sched_node *main_hop(const struct sched_tree *tree,
					 const struct sched_node *end, bool *nearly_all)
{
	for (size_t i = 0; i < tree->nr_nodes && tree->nodes[i]->ns > end->ns / 2; i++) {
		const struct sched_node *node = tree->nodes[i], *hop = node->parent;

		if (node->label.kind == SCHED_NODE_STATE && end->label.name &&
		    hop->label.name == end->label.name &&
		    sched_node__word(node) == sched_node__word(end)) {
			*nearly_all = percent(node->ns, end->ns) >= 90;
			return hop;
		}
	}
	return NULL;
}

static void print_main_detail(FILE *out, const struct sched_node *end,
			      const struct sched_node *detail)
{
	enum sched_cause cause = end->label.cause;

	if (detail->label.kind == SCHED_NODE_HOLDER && percent(detail->ns, end->ns) < 90)
		fputs(detail->label.name ? " mostly" : " that was mostly", out);
	else if (detail->label.kind == SCHED_NODE_HOLDER && !detail->label.name)
		fputs(" that was", out);

	if (detail->label.kind == SCHED_NODE_HOLDER && detail->label.name) {
		fputs(" held by ", out);
		print_threads(out, detail, true);
		sched_rank__print(out, detail->label.rank);
	} else if (detail->label.kind == SCHED_NODE_INTERRUPT) {
		fprintf(out, ", %.0f%% of that %s ", percent(detail->ns, end->ns),
			end->label.state == SCHED_RUNNING ? "lost to" : "behind");
		print_name(out, detail->label.name);
	} else if (detail->label.kind == SCHED_NODE_HOLDER) {
		fputs(" idle", out);
	} else if (end->label.state == SCHED_RUNNING) {
		fputs(", mostly in ", out);
		print_name(out, detail->label.name);
	} else if (detail->label.lock) {
		print_lock(out, ", for ", &detail->label);
	} else if (detail->label.kind != SCHED_NODE_FUNC || cause == SCHED_CAUSE_OTHER) {
		fputs(detail->label.kind == SCHED_NODE_LIMIT ? " by " : " in ", out);
		print_name(out, detail->label.name);
	} else if (cause == SCHED_CAUSE_DISK || cause == SCHED_CAUSE_LOCK ||
		   cause == SCHED_CAUSE_MEMORY) {
		/* For the other causes, the call goes without saying. */
		print_syscall(out, " in ", detail->label.syscall);
	}
}

/* An interrupt is news even with less than half of the time. */
static const struct sched_node *main_detail(const struct sched_node *end)
{
	for (const struct sched_node *node = end->child; node; node = node->next) {
		if (node->label.kind == SCHED_NODE_INTERRUPT && node->ns >= end->ns / 5)
			return node;
	}
	return end->child && end->child->ns > end->ns / 2 ? end->child : NULL;
}

static void print_end(const struct text *text, const struct sched_node *end)
{
	bool nearly_all = false;
	const struct sched_node *hop = main_hop(text->tree, end, &nearly_all);
	FILE *out = text->out;

	if (end->label.state == SCHED_UNKNOWN) {
		fputs(end->label.doubt == SCHED_DOUBT_LOST ? "is unknown, as events were lost" :
							     "is unknown", out);
		return;
	}

	fputs("was ", out);
	if (end->nr_threads)
		print_threads(out, end, true);
	else
		fputs("one thread or another", out);
	fprintf(out, " %s",
		end->label.late ? SCHED_LATE_TIMER :
		sched_why__doing(end->label.state, end->label.cause, end->label.throttled));
	if (end->label.throttled && !(end->child && end->child->label.kind == SCHED_NODE_LIMIT))
		fputs(" by a CPU quota", out);
	if (main_detail(end))
		print_main_detail(out, end, main_detail(end));
	print_objects(out, " on ", end, 2);
	if (hop)
		print_lock(out, nearly_all ? ", holding " : ", mostly while holding ", &hop->label);
	if (hop && hop->label.syscall) {
		print_syscall(out, ", for ", hop->label.syscall);
		fputs(" by ", out);
		print_threads(out, hop->parent, true);
	}
	if (hop && (hop->label.syscall || hop->label.cause == SCHED_CAUSE_FLOCK))
		print_objects(out, " on ", hop, 2);
}

/*
 * Where the time is scattered over a crowd, such as a script's many children, it
 * says more to name the last single thread that most of it passes through.
 */
static const struct sched_node *bottleneck(const struct sched_tree *tree)
{
	const struct sched_node *end = tree->ends.child, *found = NULL;

	if (end->nr_threads == 1 || end->ns > tree->root.ns / 2)
		return NULL;

	for (const struct sched_node *node = tree->root.child->child;
	     node && node->ns > tree->root.ns / 2; node = node->child) {
		if (node->label.kind == SCHED_NODE_WAKER && node->nr_threads == 1)
			found = node;
	}
	return found;
}

static void print_sentence(const struct text *text, const struct sched_why *why)
{
	const struct sched_tree *tree = text->tree;
	const struct sched_node *through = bottleneck(tree), *end = tree->ends.child;
	const struct sched_competitor *neighbour =
		why->finding && why->finding->disk ? NULL : sched_tree__neighbour(tree);
	FILE *out = text->out;
	char buf[32];

	if (why->longest)
		fprintf(out, "The longest wait%s of ", sched_plural(why->nr_subjects));
	if (!why->finding && sched_why__by_cause(why) && !why->longest)
		fputs("Those waits of ", out);
	if (why->finding && !why->longest)
		fputs(sched_finding__is_of_running(why->finding) ? "That running" : "Those waits",
		      out);
	else
		print_threads(out, tree->root.child, true);

	/* Where no one has a tenth of the time, no one is named. */
	if (!through && end->ns < tree->root.ns / 10)
		end = tree->states.child;

	fprintf(out, " took %s ms%s. %s, %.0f%%, ", millis(text, buf, tree->root.ns),
		why->nr_subjects > 1 ? " in all" : "",
		(through ?: end)->ns > tree->root.ns / 2 ? "Most of it" : "The largest part",
		percent((through ?: end)->ns, tree->root.ns));
	if (through) {
		fputs("was ", out);
		print_threads(out, through, true);
		fputs(" and what it waited for", out);
	} else {
		print_end(text, end);
	}
	fputs(".\n", out);
	if (!through && end->label.state == SCHED_RUNNABLE && !end->label.throttled &&
	    !why->finding && !why->rec->coverage.scope.quotas)
		fputs(SCHED_NO_QUOTAS "\n", out);
	if (neighbour) {
		sched_competitor__print(neighbour, tree->disk->bytes, out);
		fputs(".\n", out);
	}
}

/* The largest details, with their shares of the state unless one has it all. */
static void print_details(FILE *out, const struct sched_node *state)
{
	const struct sched_node *node = state->child;
	bool holders = false;

	for (int i = 0; i < MAX_DETAILS && node && node->ns >= state->ns / 10; i++) {
		fputs(i ? ", " : "  ", out);
		if (node->label.lock) {
			print_lock(out, "for ", &node->label);
		} else if (node->label.kind == SCHED_NODE_INTERRUPT) {
			fputs(holders || state->label.state == SCHED_RUNNING ? "" : "behind ", out);
			print_name(out, node->label.name);
			holders = true;
		} else if (node->label.kind != SCHED_NODE_HOLDER) {
			print_name(out, node->label.name);
			print_syscall(out, " in ", node->label.syscall);
		} else if (node->label.name) {
			fputs(holders ? "" : "behind ", out);
			print_threads(out, node, false);
			sched_rank__print(out, node->label.rank);
			holders = true;
		} else {
			fputs("CPU idle", out);
			holders = false;
		}
		if (percent(node->ns, state->ns) < 99.5)
			fprintf(out, " (%.0f%%)", percent(node->ns, state->ns));
		node = node->next;
	}
}

static void print_label(FILE *out, const struct sched_node *node)
{
	if (node->label.kind == SCHED_NODE_ELISION) {
		fputs("... by way of others", out);
	} else if (node->label.kind != SCHED_NODE_STATE) {
		fprintf(out, "%s <- ", sched_node__word(node));
		print_threads(out, node, false);
		print_lock(out, "  holding ", &node->label);
		print_syscall(out, "  for ", node->label.syscall);
	} else if (node->label.state == SCHED_UNKNOWN) {
		fprintf(out, "%s  %s", sched_node__word(node),
			sched_doubt__name(node->label.doubt));
	} else {
		fputs(sched_node__word(node), out);
		print_details(out, node);
	}
	print_objects(out, "  on ", node, 5);
}

/* The depth of this recursion is that of the tree, which is limited. */
static void print_children(struct text *text, const struct sched_node *parent, int indent)
{
	for (const struct sched_node *node = parent->child; node; node = node->next) {
		char buf[32];

		if (node->rank >= text->hidden) {
			text->cut = true;
			break;
		}
		fprintf(text->out, "%*s %3.0f%%  ", indent + text->width,
			millis(text, buf, node->ns),
			percent(node->ns, text->tree->root.ns));
		print_label(text->out, node);
		fputc('\n', text->out);
		if (node->label.kind != SCHED_NODE_STATE)
			print_children(text, node, indent + 2);
	}
}

/* The rank from which nodes would not fit, or are below 1% and far below the largest. */
static size_t first_hidden(const struct sched_tree *tree, const struct sched_node *top)
{
	u64 least = min(tree->root.ns / 100, top->child->ns / 4);
	int lines = 0;
	size_t i;

	for (i = 0; i < tree->nr_nodes && tree->nodes[i]->ns >= least && lines < MAX_LINES; i++) {
		const struct sched_node *node = tree->nodes[i];

		lines += node != top && !sched_node__is_detail(node) &&
			 node->parent != &tree->ends && node->parent != &tree->states;
	}
	return i;
}

static void print_footer(const struct text *text, const struct sched_why *why)
{
	const struct sched_node *states = &text->tree->states;
	char start[32], end[32];

	fputs("\nIn all:", text->out);
	for (const struct sched_node *node = states->child;
	     node && node->ns >= states->ns / 100; node = node->next) {
		fprintf(text->out, "%s %s %.0f%%", node == states->child ? "" : ",",
			sched_node__word(node), percent(node->ns, states->ns));
	}

	timestamp__scnprintf_usec(why->start, start, sizeof(start));
	timestamp__scnprintf_usec(why->end, end, sizeof(end));
	fprintf(text->out, ".\nThe %s%s from %s to %s.%s\n",
		why->critical ? "critical path" : "span", sched_plural(why->nr_subjects), start,
		end, text->cut ? " --all shows the smaller parts." : "");
}

int sched_why__text(const struct sched_why *why, bool all, FILE *out)
{
	struct sched_tree tree = { .max_hops = all ? MAX_HOPS_ALL : MAX_HOPS, .merge = true };
	struct text text = { .tree = &tree, .out = out };
	int err = sched_tree__build(&tree, why);

	if (!err) {
		const struct sched_node *top = tree.root.child;
		char buf[32];

		/* Three digits at least, down to the nanosecond. */
		for (u64 ns = 100 * NSEC_PER_MSEC; ns > tree.root.ns && text.decimals < 6; ns /= 10)
			text.decimals++;
		text.width = strlen(millis(&text, buf, tree.root.ns));
		text.hidden = all ? tree.nr_nodes : first_hidden(&tree, top);

		if (!why->tail)
			print_sentence(&text, why);
		print_children(&text, top, 2);
		print_footer(&text, why);
	}
	sched_tree__exit(&tree);
	return err;
}
