/* What npz, whose members are npy files, shares with npy. */
#ifndef ANYN_FORMATS_NPY_H
#define ANYN_FORMATS_NPY_H

#include "formats/reading.h"

/* Fills in the array from the header at the start of its source. */
anyn_status npy_describe(struct array *array, const struct reading *reading);

#endif
