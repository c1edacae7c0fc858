/* Every way there is to get an answer: the harness asks each of them the same questions. */
#ifndef ANYN_TESTS_HARNESS_BACKENDS_H
#define ANYN_TESTS_HARNESS_BACKENDS_H

#include "cpu/isa.h"
#include "samples.h"

enum { LARGEST_SAMPLE_BYTES = 40 << 20, MAX_BACKENDS = 16 };

enum home { GUARDED_MEMORY, DEVICE_MEMORY, PINNED_MEMORY };

struct backend {
    char name[32];
    enum home home;
    int asked_device, working_device;
    bool asynchronous;
    enum isa isa;
    unsigned threads;
};

/* Each appends to the table, sets up the memory that its back ends need, and returns how many. */
int add_cpu_backends(struct backend *table);
int add_gpu_backends(struct backend *table);
void release_backends(void);

/* Copies a sample to the back end's memory, `offset` bytes into a cache line and amid poison. In
 * guarded memory, an array that starts or ends a cache line touches a page that cannot be read. */
const void *deliver(const struct backend *backend, const void *data, const struct sample *sample,
                    size_t offset);

/* Adds the back end's own settings to a question's. */
anyn_options options_for(const struct backend *backend, anyn_options question);

/* Behaves as anyn_reduce does. */
anyn_status ask(const struct backend *backend, const void *delivered, const struct sample *sample,
                unsigned figures, const anyn_options *options, anyn_result *result);

#endif
