/* Takes a file's arrays of numbers through at full speed, in bounded memory. Each worker reads a
 * chunk into a buffer of its own and deals with it while it is still in cache, so reading overlaps
 * computing. Workers do not wait at the end of an array, so many small ones cost no more than one
 * large one. */
#ifndef ANYN_JOBS_SCAN_H
#define ANYN_JOBS_SCAN_H

#include "formats/file.h"
#include "jobs/progress.h"

/* Start from zeros and a device. It keeps its buffers from one file to the next. */
struct scanner {
    int device; /* ANYN_CPU or ANYN_GPU(n): the buffers are memory that it reads directly */
    struct listener listener;
    struct progress progress; /* the caller sets `input` and `inputs` */
    void *buffers;
    size_t capacity;
};

/* Consecutive elements, in this machine's byte order. `first` is their position in the array's
 * shape, counted in Fortran order if the array is in that order, and otherwise in C order. */
struct chunk {
    size_t array; /* which of the file's */
    const void *data;
    uint64_t count, first;
};

/* Calls that run at once have different workers. A worker never returns to an array it has left. */
typedef anyn_status chunk_function(void *context, struct chunk chunk, unsigned worker);

/* How many workers suit a file: at least 1. */
unsigned scan_workers(const struct scanner *scanner, const struct array_file *file);

/* Calls `visit` on every chunk. The first failure stops all workers, and becomes the caller's. */
anyn_status scan(struct scanner *scanner, struct array_file *file, unsigned workers,
                 chunk_function *visit, void *context);

void scanner_free(struct scanner *scanner);

#endif
