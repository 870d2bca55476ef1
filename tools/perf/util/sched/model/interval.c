// SPDX-License-Identifier: GPL-2.0
/* The words for what an interval can be. */
#include "interval.h"

const char * const sched_interrupt = "[interrupt]";

const char *sched_wait__name(int what)
{
	return what == SCHED_WAIT_CPU ? "cpu" : sched_cause__name(what);
}

const char *sched_state__name(enum sched_state state)
{
	static const char * const names[SCHED_NR_STATES] = {
		[SCHED_UNKNOWN]		= "unknown",
		[SCHED_RUNNING]		= "running",
		[SCHED_RUNNABLE]	= "runnable",
		[SCHED_BLOCKED]		= "blocked",
	};

	return names[state];
}

const char *sched_doubt__name(enum sched_doubt doubt)
{
	static const char * const names[SCHED_NR_DOUBTS] = {
		[SCHED_DOUBT_EDGE]	= "edge",
		[SCHED_DOUBT_LOST]	= "lost_events",
		[SCHED_DOUBT_SWITCH]	= "missing_switch",
		[SCHED_DOUBT_WAKEUP]	= "missing_wakeup",
		[SCHED_DOUBT_SCOPE]	= "not_recorded",
	};

	return names[doubt];
}

const char *sched_delay__name(enum sched_delay delay)
{
	static const char * const names[SCHED_NR_DELAYS] = {
		[SCHED_DELAY_CPU]	= "cpu",
		[SCHED_DELAY_THROTTLED]	= "throttled",
		[SCHED_DELAY_IDLE_CPU]	= "idle_cpu",
	};

	return names[delay];
}
