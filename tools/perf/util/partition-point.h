/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PARTITION_POINT_H
#define __PERF_PARTITION_POINT_H

#include <linux/types.h>

/**
 * partition_point - a binary search for a boundary, where bsearch() only finds a match
 * @at: a name for the index in @before
 * @first: the lowest index
 * @end: one more than the highest
 * @before: an expression that is true up to some index, and false from there on
 *
 * Returns that index, which is @end if it is true for all.
 */
#define partition_point(at, first, end, before) ({		\
	u64 __low = (first), __high = (end);			\
								\
	while (__low < __high) {				\
		u64 at = __low + (__high - __low) / 2;		\
								\
		if (before)					\
			__low = at + 1;				\
		else						\
			__high = at;				\
	}							\
	__low;							\
})

#endif /* __PERF_PARTITION_POINT_H */
