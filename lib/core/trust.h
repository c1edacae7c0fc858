/* Asking the driver where an address lies takes as long as a whole small call on the CPU. A front
 * that knows already can say so. */
#ifndef ANYN_CORE_TRUST_H
#define ANYN_CORE_TRUST_H

/* What is known to be in host memory, with no work of a GPU pending on it. */
enum trust { TRUST_NOTHING, TRUST_ALL_BUT_ARRAYS, TRUST_ALL };

/* It holds for this thread until a call has placed its arrays, and so never for memory that the
 * call goes on to allocate. A call may end before that: the front must then withdraw it. */
void trust_next_call(enum trust trust);

#endif
