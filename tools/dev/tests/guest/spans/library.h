/* SPDX-License-Identifier: GPL-2.0 */
int in_library(int i);
