/* The CPU's work on the calling thread. It needs the default floating-point mode. */
#ifndef ANYN_COMPARE_CPU_H
#define ANYN_COMPARE_CPU_H

#include "compare/backends.h"

/* Adds fewer than 2^29 pairs, which follow any that the comparison holds. */
void compare_piece(struct comparison *comparison, struct pairs pairs);

/* See compare_mark. */
void mark_piece(uint64_t *marks, const struct rule *rule, struct pairs pairs);

void merge_into(struct comparison *comparison, const struct comparison *other);
void report_of(struct comparison *comparison, anyn_report *report);

#endif
