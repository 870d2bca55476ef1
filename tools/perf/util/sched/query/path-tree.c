// SPDX-License-Identifier: GPL-2.0
/* Add up paths into a tree. See path-tree.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "ui/progress.h"
#include "util/debug.h"
#include "util/util.h"
#include "util/sched/model/blame.h"
#include "util/sched/model/samples.h"
#include "path-tree.h"

/* With this many nodes, the tree takes no new chains and no new details. */
#define FULL_NODES	16384
#define HASH_BITS	16

/* Fewer say next to nothing of where a state's time went. */
#define MIN_SAMPLES	3

static bool is_full(const struct sched_tree *tree)
{
	return tree->nr_nodes >= FULL_NODES;
}

static bool same_label(const struct sched_label *a, const struct sched_label *b)
{
	return a->name == b->name && a->syscall == b->syscall && a->lock == b->lock &&
	       a->kind == b->kind && a->state == b->state && a->cause == b->cause &&
	       a->doubt == b->doubt && a->throttled == b->throttled && a->late == b->late &&
	       a->rank == b->rank;
}

static struct hlist_head *bucket_of(const struct sched_tree *tree, const struct sched_node *parent,
				    const struct sched_label *label)
{
	u64 key = (unsigned long)parent * 257 + (unsigned long)label->name +
		  (label->cause << 6 | label->kind << 2 | label->state);

	return &tree->buckets[hash_64(key, HASH_BITS)];
}

static struct sched_node *find(const struct sched_tree *tree, const struct sched_node *parent,
			       const struct sched_label *label)
{
	struct sched_node *node;

	hlist_for_each_entry(node, bucket_of(tree, parent, label), hash) {
		if (node->parent == parent && same_label(&node->label, label))
			return node;
	}
	return NULL;
}

static int add_member(struct sched_tree *tree, struct sched_node *node,
		      const struct sched_thread *thread)
{
	size_t nr = tree->members.nr_entries;
	u32 key[2];

	if (!thread || thread == node->thread)
		return 0;
	if (!node->thread) {
		node->thread = thread;
		node->nr_threads = 1;
		return 0;
	}

	key[0] = node->serial;
	key[1] = thread->serial;
	if (!stack_table__add(&tree->members, key, sizeof(key), 0))
		return -ENOMEM;
	node->nr_threads += tree->members.nr_entries - nr;
	return 0;
}

/* The child of @parent with @label, which @thread, if any, is one of. */
static struct sched_node *findnew(struct sched_tree *tree, struct sched_node *parent,
				  const struct sched_label *label,
				  const struct sched_thread *thread)
{
	struct sched_node **latest = &parent->latest[label->state];
	struct sched_node *node = *latest;

	if (!node || !same_label(&node->label, label))
		node = find(tree, parent, label);
	if (!node) {
		if (realloc_array_as_needed(tree->nodes, tree->max_nodes, tree->nr_nodes, NULL))
			return NULL;
		node = zalloc(sizeof(*node));
		if (!node)
			return NULL;
		node->label = *label;
		node->parent = parent;
		node->depth = parent->depth + 1;
		node->serial = tree->nr_nodes;
		tree->nodes[tree->nr_nodes++] = node;
		hlist_add_head(&node->hash, bucket_of(tree, parent, label));
	}
	*latest = node;
	return add_member(tree, node, thread) ? NULL : node;
}

static const char *name_of(struct sched_tree *tree, const char *comm)
{
	struct stack_entry *entry;
	char mask[SCHED_COMM_LEN];
	u32 id;

	if (!tree->masks.nr_entries)
		return comm;
	entry = stack_table__findnew(&tree->pools, &comm, sizeof(comm));
	if (entry && !entry->ptr) {
		sched_name__mask(comm, mask, sizeof(mask));
		id = stack_table__find(&tree->masks, mask, strlen(mask));
		entry->ptr = id && !stack_table__entry(&tree->masks, id)->ptr ?
			     stack_table__entry(&tree->masks, id)->key : (char *)comm;
	}
	return entry ? entry->ptr : comm;
}

static int add_wait(struct sched_node *node, const struct sched_facts *wait, u64 ns)
{
	node->waited += ns;
	if (wait && ns > node->longest) {
		node->longest = ns;
		node->facts = *wait;
	}
	if (!wait || !wait->object || wait->object->lock)
		return 0;
	return sched_object_sums__add(&node->objects,
				      (struct sched_object_sum){ wait->object, ns, 1 });
}

static bool is_elision(const struct sched_node *node)
{
	return node->label.kind == SCHED_NODE_ELISION;
}

static void *add_hop(void *chain, const struct sched_hop *hop, void *arg)
{
	static const struct sched_label elision = { .kind = SCHED_NODE_ELISION };
	struct sched_tree *tree = arg;
	struct sched_label label = {
		.name		= name_of(tree, hop->comm),
		.lock		= hop->wait ? sched_why__lock(tree->why, hop->wait) : NULL,
		.syscall	= hop->wait && hop->worker ? hop->wait->syscall : NULL,
		.kind		= hop->wait ? SCHED_NODE_WAKER : SCHED_NODE_PARENT,
		.cause		= hop->wait ? hop->wait->cause : SCHED_CAUSE_OTHER,
	};
	struct sched_node *from = chain;

	/* A queue of like threads, each waiting for the next, is one hop. */
	if (same_label(&from->label, &label) || is_elision(from->parent))
		from = from->parent;
	else if (from->depth > tree->max_hops && !is_elision(from))
		from = findnew(tree, from, &elision, NULL);
	if (!from)
		return NULL;

	if (is_full(tree) && from->depth > 1 && !find(tree, from, &label))
		return is_elision(from) ? from : findnew(tree, from, &elision, NULL);
	from = findnew(tree, from, &label, hop->thread);
	return from && !add_wait(from, hop->wait, hop->ns) ? from : NULL;
}

/* An interval counts twice: under its chain, and among the ends. */
struct places {
	struct sched_tree *tree;
	struct sched_node *states[2];
	u8 holder_rank;
};

static int add_detail(const struct places *to, const struct sched_label *label,
		      const struct sched_thread *thread, u64 ns)
{
	for (size_t i = 0; i < ARRAY_SIZE(to->states); i++) {
		struct sched_node *node;

		if (is_full(to->tree) && !find(to->tree, to->states[i], label))
			continue;
		node = findnew(to->tree, to->states[i], label, thread);
		if (!node)
			return -ENOMEM;
		node->ns += ns;
	}
	return 0;
}

static int add_holder(u64 start __maybe_unused, const struct sched_culprit *who, void *arg)
{
	const struct places *to = arg;
	const struct sched_store *store = &to->tree->why->rec->store;
	struct sched_label label = {
		.name = who->tid ? name_of(to->tree, who->comm) : NULL,
		.kind = SCHED_NODE_HOLDER,
		.rank = to->holder_rank,
	};

	return add_detail(to, &label, who->tid ? store->threads[who->serial].thread : NULL,
			  who->ns);
}

static int add_taken(const struct places *to, const struct sched_taken *taken)
{
	for (size_t i = 0; i < ARRAY_SIZE(to->states); i++)
		to->states[i]->taken += taken->total;

	for (const struct sched_culprit *c = taken->list; c < taken->list + taken->nr; c++) {
		struct sched_label label = { .name = c->comm, .kind = SCHED_NODE_INTERRUPT };

		if (add_detail(to, &label, NULL, c->ns))
			return -ENOMEM;
	}
	return 0;
}

static int add_details(struct places *to, const struct sched_interval *iv)
{
	const struct sched_why *why = to->tree->why;
	struct sched_label label = {
		.name		= iv->func,
		.syscall	= iv->syscall,
		.lock		= sched_why__lock(why, &iv->facts),
		.kind		= SCHED_NODE_FUNC,
	};
	struct sched_blame blame;

	to->holder_rank = iv->nr_legs ? iv->legs->holder_rank : 0;
	if (sched_store__blame(&why->rec->store, iv, &blame, add_holder, to) ||
	    add_taken(to, &blame.taken))
		return -ENOMEM;
	if (iv->state == SCHED_RUNNING || sched_interval__late(iv))
		return 0;

	if (iv->state == SCHED_BLOCKED && iv->cause == SCHED_CAUSE_DISK)
		to->tree->disk_ns += sched_interval__ns(iv);
	if (sched_competitors__add(&to->tree->disk, &blame.disk, sched_interval__ns(iv)))
		return -ENOMEM;

	if (iv->state == SCHED_RUNNABLE) {
		label.name = blame.quota ? blame.quota->path : NULL;
		label.kind = label.name && blame.quota->limit ? SCHED_NODE_LIMIT : SCHED_NODE_QUOTA;
	}
	return label.name ? add_detail(to, &label, NULL, sched_interval__ns(iv)) : 0;
}

/* These get their real time from share_samples(). */
static int add_samples(const struct places *to, const struct sched_interval *iv)
{
	const struct sched_store *store = &to->tree->why->rec->store;
	size_t nr;
	const struct sched_sample *sample = sched_store__samples(store, iv, &nr);

	for (; nr--; sample++) {
		struct sched_label label = {
			.name = sched_sample__function(sample),
			.kind = SCHED_NODE_FUNC,
		};

		for (size_t i = 0; i < ARRAY_SIZE(to->states); i++) {
			to->states[i]->nr_samples++;
			to->states[i]->sampled += sample->ns;
		}
		if (label.name && add_detail(to, &label, NULL, sample->ns))
			return -ENOMEM;
	}
	return 0;
}

static void share_samples(struct sched_tree *tree)
{
	for (size_t i = 0; i < tree->nr_nodes; i++) {
		struct sched_node *node = tree->nodes[i], *state = node->parent;

		if (state->nr_samples && node->label.kind == SCHED_NODE_FUNC)
			node->ns = state->nr_samples < MIN_SAMPLES ? 0 :
				   sched_samples__share(node->ns, state->sampled,
							state->ns - state->taken);
	}
}

static int add_state(const struct sched_interval *iv, void *chain, void *arg)
{
	struct sched_label label = {
		.kind		= SCHED_NODE_STATE,
		.state		= iv->state,
		.cause		= iv->cause,
		.doubt		= iv->doubt,
		.throttled	= iv->nr_legs && iv->legs->throttled,
		.late		= sched_interval__late(iv),
	};
	struct places to = { .tree = arg };
	struct sched_node *from = chain;

	to.states[0] = findnew(to.tree, from, &label, NULL);
	label.name = name_of(to.tree, iv->comm);
	to.states[1] = findnew(to.tree, &to.tree->ends, &label, iv->thread);
	for (size_t i = 0; i < ARRAY_SIZE(to.states); i++) {
		if (!to.states[i] || add_wait(to.states[i], &iv->facts, sched_interval__ns(iv)))
			return -ENOMEM;
		to.states[i]->ns += sched_interval__ns(iv);
	}
	return add_details(&to, iv) ?: iv->state == SCHED_RUNNING ? add_samples(&to, iv) : 0;
}

/* Past its timer's expiry, a thread is late rather than asleep. */
static int add_interval(const struct sched_interval *iv, void *chain, void *arg)
{
	struct sched_interval asleep, late;

	if (!sched_interval__late(iv))
		return add_state(iv, chain, arg);

	asleep = *iv;
	asleep.end -= sched_interval__late(iv);
	late = *iv;
	late.start = asleep.end;
	late.cause = SCHED_CAUSE_TIMER;
	late.object = NULL;
	return (asleep.end > asleep.start ? add_state(&asleep, chain, arg) : 0) ?:
	       add_state(&late, chain, arg);
}

static int no_memory(void)
{
	pr_err("Not enough memory to add up the paths.\n");
	return -ENOMEM;
}

static const char *subject_name(const struct sched_why *why, size_t i)
{
	const struct sched_subject *subject = &why->subjects[i];

	return sched_store__facts(&why->rec->store,
				  sched_track__find(subject->track, subject->end - 1))->comm;
}

static int find_pools(struct sched_tree *tree, const struct sched_why *why)
{
	for (size_t i = 0; i < why->nr_subjects; i++) {
		const char *name = subject_name(why, i);
		size_t nr = tree->masks.nr_entries;
		struct stack_entry *entry;
		char mask[SCHED_COMM_LEN];

		sched_name__mask(name, mask, sizeof(mask));
		entry = stack_table__findnew(&tree->masks, mask, strlen(mask));
		if (!entry)
			return no_memory();
		entry->ptr = nr < tree->masks.nr_entries || entry->ptr == name ? (char *)name :
										 NULL;
	}
	return 0;
}

static int add_subjects(struct sched_tree *tree, const struct sched_why *why)
{
	struct sched_walk walk = { .hop = add_hop, .interval = add_interval, .arg = tree };
	struct ui_progress progress;
	int err = tree->merge && why->nr_subjects > 1 ? find_pools(tree, why) : 0;

	ui_progress__init(&progress, why->nr_subjects, "Following wakeups...");
	for (size_t i = 0; i < why->nr_subjects && !err; i++) {
		const struct sched_subject *subject = &why->subjects[i];
		struct sched_label label = {
			.name = tree->masks.nr_entries > 1 ? NULL :
							     name_of(tree, subject_name(why, i)),
			.kind = SCHED_NODE_SUBJECT,
		};
		struct sched_node *node = findnew(tree, &tree->root, &label,
						  subject->track->thread);

		err = node ? sched_why__walk_waits(why, subject, &walk, node) : no_memory();
		ui_progress__update(&progress, 1);
	}
	ui_progress__finish();
	sched_walk__exit(&walk);
	return err;
}

static int sum_states(struct sched_tree *tree)
{
	for (size_t i = 0, nr = tree->nr_nodes; i < nr; i++) {
		struct sched_node *end = tree->nodes[i], *state;
		struct sched_label label = end->label;

		if (end->parent != &tree->ends)
			continue;
		label.name = NULL;
		label.doubt = 0;
		state = findnew(tree, &tree->states, &label, NULL);
		if (!state)
			return no_memory();
		state->ns += end->ns;
	}
	return 0;
}

static int cmp_nodes(const void *pa, const void *pb)
{
	const struct sched_node *a = *(struct sched_node * const *)pa;
	const struct sched_node *b = *(struct sched_node * const *)pb;

	if (a->ns != b->ns)
		return a->ns > b->ns ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

int sched_tree__build(struct sched_tree *tree, const struct sched_why *why)
{
	int err;

	tree->why = why;
	tree->buckets = calloc(1 << HASH_BITS, sizeof(*tree->buckets));
	if (!tree->buckets)
		return no_memory();

	err = add_subjects(tree, why) ?: sum_states(tree);
	if (err)
		return err;

	share_samples(tree);

	/* A node is younger than its parent. */
	for (size_t i = tree->nr_nodes; i--; ) {
		if (!sched_node__is_detail(tree->nodes[i]))
			tree->nodes[i]->parent->ns += tree->nodes[i]->ns;
	}

	qsort(tree->nodes, tree->nr_nodes, sizeof(*tree->nodes), cmp_nodes);
	for (size_t i = tree->nr_nodes; i--; ) {
		struct sched_node *node = tree->nodes[i];

		node->rank = i;
		sched_object_sums__sort(&node->objects);
		/* A critical path can pass through a thread in no time. */
		if (!node->ns)
			continue;
		node->next = node->parent->child;
		node->parent->child = node;
	}
	return 0;
}

static bool is_on_path(const struct sched_competitor *c, const void *arg)
{
	const struct sched_tree *tree = arg;

	for (size_t i = 0; i < tree->nr_nodes; i++) {
		const struct sched_thread *t = tree->nodes[i]->thread;

		if (!t || sched_node__is_detail(tree->nodes[i]) ||
		    (t->cgroup && c->cgroup && t->cgroup != c->cgroup))
			continue;
		if (!c->comm || !strcmp(c->comm, t->comm) || !strcmp(c->comm, t->process ?: ""))
			return true;
	}
	return false;
}

const struct sched_competitor *sched_tree__neighbour(const struct sched_tree *tree)
{
	if (!tree->disk || tree->disk_ns < tree->root.ns / 4)
		return NULL;
	return sched_competitors__neighbour(tree->disk, tree->disk_ns, is_on_path, tree);
}

void sched_tree__exit(struct sched_tree *tree)
{
	for (size_t i = 0; i < tree->nr_nodes; i++) {
		sched_object_sums__exit(&tree->nodes[i]->objects);
		free(tree->nodes[i]);
	}
	free(tree->nodes);
	free(tree->buckets);
	free(tree->disk);
	stack_table__exit(&tree->members);
	stack_table__exit(&tree->masks);
	stack_table__exit(&tree->pools);
}

const char *sched_node__word(const struct sched_node *node)
{
	const struct sched_label *label = &node->label;

	if (label->kind == SCHED_NODE_PARENT)
		return "fork";
	if (label->late)
		return "late";
	if (label->kind == SCHED_NODE_WAKER || label->state == SCHED_BLOCKED)
		return sched_cause__name(label->cause);
	if (label->throttled)
		return sched_delay__name(SCHED_DELAY_THROTTLED);
	return sched_state__name(label->state);
}
