/* What anyn_warm_up needs of the GPU back ends. */
#ifndef ANYN_WARM_UP_H
#define ANYN_WARM_UP_H

#include "anyn.h"

anyn_status gpu_warm_up(int device);

/* Each loads every kernel of one operation. */
struct visit;
anyn_status axes_load(const struct visit *visit);
anyn_status compare_load(const struct visit *visit);
anyn_status gather_load(const struct visit *visit);
anyn_status histogram_load(const struct visit *visit);
anyn_status map_load(const struct visit *visit);
anyn_status moduli_load(const struct visit *visit);
anyn_status primality_load(const struct visit *visit);
anyn_status reduce_load(const struct visit *visit);

#endif
