/* Where the server listens, and what it will put up with. */
#ifndef ANYN_SERVER_SETTINGS_H
#define ANYN_SERVER_SETTINGS_H

#include "jobs/shared/json.h"
#include "jobs/shared/settings.h"

enum { MAX_ALLOWED_HOSTS = 16 };

struct host_names {
    const char *names[MAX_ALLOWED_HOSTS];
    int count;
};

struct limits {
    uint64_t upload_bytes, decoded_bytes, reply_bytes, disk_bytes;
    uint64_t job_seconds, idle_seconds;
    uint64_t connections, long_jobs, queue;
};

struct server_settings {
    const char *address, *token_file;
    uint64_t port;
    struct host_names hosts;
    struct limits limits;
    int device; /* of a request that names none */
};

/* clang-format off */
#define SERVER_DEFAULTS                                                                            \
    {.address = "127.0.0.1", .port = 8470,                                                         \
     .limits = {.upload_bytes = UINT64_C(1) << 32, .decoded_bytes = UINT64_C(1) << 30,             \
                .reply_bytes = UINT64_C(1) << 30, .disk_bytes = UINT64_C(1) << 34,                 \
                .job_seconds = 300, .idle_seconds = 30,                                            \
                .connections = 256, .long_jobs = 4, .queue = 32}}
/* clang-format on */

/* Its fields but the limits and the device; and the fields of struct limits. */
extern const struct setting listening_settings[], limit_settings[];

/* Each limit, by the name of its option. */
void limits_set_json(struct json *json, const struct limits *limits);

#endif
