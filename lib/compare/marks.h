/* Which pairs mismatch, for the jobs that count pixels and draw pictures. */
#ifndef ANYN_COMPARE_MARKS_H
#define ANYN_COMPARE_MARKS_H

#include "anyn.h"

/* Sets bit i % 64 of marks[i / 64] if pair i is a mismatch of any kind, and clears the other bits
 * of those words. All of it is host memory, and the calling thread does the work. */
anyn_status compare_mark(uint64_t *marks, const void *a, const void *b, uint64_t count,
                         const anyn_comparison *comparison);

#endif
