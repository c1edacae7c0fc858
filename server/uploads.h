/* The files of one request, which are the only files that its job can reach. */
#ifndef ANYN_SERVER_UPLOADS_H
#define ANYN_SERVER_UPLOADS_H

#include "formats/supplier.h"
#include "server/decoded_copy.h"
#include "server/store.h"

enum { MAX_UPLOADS = 64 };

/* The memory that a job will take for an array of numbers, which counts as decoded. */
typedef uint128 weigher(const void *request, const struct array *array);

struct upload {
    struct store store;
    struct decoded_copy copy;
    char name[256]; /* for the report; no two of a request's are the same */
};

struct uploads {
    struct supplier supplier; /* first, so that it leads back to the rest */
    const struct limits *limits;
    struct upload *list[MAX_UPLOADS];
    int count;

    /* Of the present run of the job. */
    struct listener listener;
    weigher *weigh; /* or NULL */
    const void *request;
    _Atomic uint64_t decoded_bytes;
    _Atomic enum refusal refusal; /* what a status could not say */
};

void uploads_start(struct uploads *uploads, const struct limits *limits);

/* Adds an empty one. `claimed` is whatever the client calls it, and `name` what the job will. */
enum refusal uploads_add(struct uploads *uploads, const char *claimed, char **name);

/* To the latest. */
enum refusal uploads_append(struct uploads *uploads, const char *data, size_t bytes);

/* A run of the job goes between these. The second frees what was decoded. */
void uploads_begin_run(struct uploads *uploads, struct listener listener, weigher *weigh,
                       const void *request);
enum refusal uploads_end_run(struct uploads *uploads, anyn_status status);

void uploads_free(struct uploads *uploads);

#endif
