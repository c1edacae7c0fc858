/* What cases.c asks of CUDA, which runtime.cu and driver.c each answer. */
#ifndef ANYN_TESTS_LAUNCH_API_H
#define ANYN_TESTS_LAUNCH_API_H

#include <anyn/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kernel { VISIT, VISIT_IN_SMALL_BLOCKS };

struct api_launch {
    enum kernel kernel;
    anyn_plan plan;
    size_t shared_bytes;
    uint64_t width, height, depth;
};

void api_start(char **arguments);
anyn_limits api_limits(enum kernel kernel, size_t shared_bytes);

/* Runs the kernel on a copy of `visits` and copies it back. Returns what the header's check did. */
const char *api_run(struct api_launch *launch, unsigned *visits, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
