/* What the entry points need from each device. The map is valid, and has one element or more. */
#ifndef ANYN_MAP_BACKENDS_H
#define ANYN_MAP_BACKENDS_H

#include "core/placement.h"
#include "map/rule.h"

/* On one thread, in the default floating-point mode. The build compiles cpu.c into one of these for
 * each type and instruction set. */
typedef void map_kernel(const struct map *map);

/* `threads` is the most to use, or 0 for all. */
void map_on_cpu(const struct map *map, unsigned threads);

/* For all work that involves a GPU: as the worker, or only as the holder of an array. */
anyn_status map_with_gpu(const struct map *map, const struct placement *placement);

anyn_status map_enqueue(const struct map *map, const struct placement *placement);

#endif
