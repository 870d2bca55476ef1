// SPDX-License-Identifier: GPL-2.0
/* Tell the user what a recording lacks, and how to record it. */
#include <inttypes.h>
#include "util/debug.h"
#include "util/time-utils.h"
#include "coverage.h"
#include "coverage-warn.h"

static void warn_of_scope(const struct sched_scope *scope)
{
	if (scope->sleeps) {
		pr_warning("Warning: no wakeups were recorded, so blocked time includes the wait for a CPU after one.\n"
			   "         For more, run 'perf sched record --waits' as root.\n");
		return;
	}
	if (scope->switches_only) {
		pr_warning("Warning: only context switches were recorded. Blocked time has no cause, and includes\n"
			   "         the wait for a CPU after a wakeup. For more, run 'perf sched record --waits' as root.\n");
		return;
	}

	if (scope->some_cgroups)
		pr_warning("Warning: only some cgroups were recorded, so when their tasks got a CPU is unknown.\n"
			   "         Record all tasks, with -a and without -G.\n");
	else if (scope->some_tasks && scope->ftrace)
		pr_warning("Warning: the trace has only the switches of some tasks, so what the others did is unknown.\n"
			   "         Trace all of them: without set_event_pid, a filter or grep.\n");
	else if (scope->some_tasks)
		pr_warning("Warning: only some tasks were recorded, so when they got a CPU is unknown.\n"
			   "         Record all of them, with -a.\n");
	else if (scope->some_cpus)
		pr_warning("Warning: only some CPUs were recorded, so what threads did off them is unknown, and a\n"
			   "         wait may include runs there. Record all of them, %s, unless the tasks are pinned.\n",
			   scope->ftrace ? "in tracing_cpumask" : "with -a");

	if (!scope->wakeups)
		pr_warning("Warning: no wakeups were recorded, so it is unknown when each sleep ended.\n"
			   "         Record sched:sched_waking too, as 'perf sched record' does.\n");
}

void sched_coverage__warn(const struct sched_coverage *cov)
{
	bool ftrace = cov->scope.ftrace;
	char time[32];

	warn_of_scope(&cov->scope);

	if (cov->dump_cut)
		pr_warning("Warning: the recording ended during the state dump, so threads may be missing.\n"
			   "         Record for longer.\n");

	if (cov->whole_from) {
		timestamp__scnprintf_usec(cov->whole_from, time, sizeof(time));
		pr_warning("Warning: older events may have been overwritten, so much before %s is unknown.\n"
			   "         Record with larger buffers to see further back.\n", time);
	}

	if (cov->nr_stopped) {
		timestamp__scnprintf_usec(cov->stopped_at, time, sizeof(time));
		pr_warning("Warning: CPU %d%s ceased to record at %s, as after going offline.\n"
			   "         What threads did off the other CPUs is unknown from then on. Record again.\n",
			   cov->stopped_cpu, cov->nr_stopped > 1 ? ", among others," : "", time);
	}

	timestamp__scnprintf_usec(cov->untold_at, time, sizeof(time));
	if (cov->lost)
		pr_warning("Warning: %" PRIu64 " events were lost.\n"
			   "         The time around them is unknown. Record with larger buffers (%s).\n",
			   cov->lost, ftrace ? "buffer_size_kb" : "-m");
	else if (cov->untold_at)
		pr_warning("Warning: events are missing after %s, with no loss reported. That time is unknown.\n"
			   "         Was tracing_on 0, a filter set, or a buffer full with the option overwrite off?\n",
			   time);
	else if (cov->breaks && !cov->scope.some_tasks)
		pr_warning("Warning: %" PRIu64
			   " switches do not follow from the one before, so the time around them\n"
			   "         is unknown. Record %s.\n",
			   cov->breaks, ftrace ? "without a filter or set_event_pid" :
			   "with -a and without a filter, as 'perf sched record' does");

	if (cov->late)
		pr_warning("Warning: %" PRIu64
			   " events came out of order, and count as later than they were.\n"
			   "         If the CPUs' clocks disagree, record with %s.\n",
			   cov->late, ftrace ? "the trace_clock mono" : "-k mono");
}
