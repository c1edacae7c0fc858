/* For code that calls a caller's function, and may be doing so in the middle of work on a GPU. */
#ifndef ANYN_CUDA_RESUME_H
#define ANYN_CUDA_RESUME_H

#include "anyn.h"

/* Makes the context of this thread's visit current again, if it is on one. The function may have
 * chosen another GPU, and then the legacy stream's handle would mean that one's. */
anyn_status gpu_resume(void);

#endif
