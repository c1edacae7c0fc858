/* One pool of threads for the whole library: started on first use, asleep when idle, and started
 * afresh in a forked child. */
#ifndef ANYN_CPU_THREADS_H
#define ANYN_CPU_THREADS_H

#include <stdint.h>

enum { MAX_THREADS = 256 };

/* The pool's size, the caller included: ANYN_THREADS, or the affinity mask's. */
unsigned thread_count(void);

/* How many threads parallel_for would ask for, given at `most` (0 for all). */
unsigned threads_for(uint64_t tasks, unsigned most);

/* `worker` is below the number of threads asked for, and no two running tasks share one. */
typedef void task_function(void *context, uint64_t task, unsigned worker);

/* Runs tasks 0 to count - 1, handed out in rising order, on at most `threads` threads (0 for all),
 * of which the caller is one. It cannot fail: if threads cannot be made, or the pool is busy with
 * another call or with the one that this is nested in, the caller does the work. */
void parallel_for(uint64_t count, unsigned threads, task_function *function, void *context);

#endif
