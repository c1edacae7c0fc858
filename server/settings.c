#include "server/settings.h"

#include "core/status.h"
#include "jobs/shared/number.h"

static anyn_status set_port(void *field, const char *text)
{
    return parse_number(text, UINT16_MAX, field);
}

static anyn_status add_host(void *field, const char *text)
{
    struct host_names *hosts = field;
    if (hosts->count == MAX_ALLOWED_HOSTS)
        return FAIL(ANYN_INVALID, "the limit is %d of them", MAX_ALLOWED_HOSTS);
    if (!*text || strpbrk(text, ":/"))
        return FAIL(ANYN_INVALID, "'%s' is not a bare name, such as gpu.example.org", text);
    hosts->names[hosts->count++] = text;
    return ANYN_OK;
}

const struct setting listening_settings[] = {
    {"port", "P", "8470 by default; 0 takes any that is free", set_port,
     offsetof(struct server_settings, port)},
    {"listen", "ADDRESS", "127.0.0.1 by default. One that other machines can reach needs a token",
     set_text, offsetof(struct server_settings, address)},
    {"token-file", "FILE", "holds the token that requests must bear; or set ANYN_TOKEN", set_text,
     offsetof(struct server_settings, token_file)},
    {"allow-host", "NAME", "another name by which clients reach the server; may be repeated",
     add_host, offsetof(struct server_settings, hosts)},
    {0},
};

static anyn_status set_positive(void *field, const char *text, uint64_t most)
{
    TRY(parse_number(text, most, field));
    return *(uint64_t *)field != 0 ? ANYN_OK : FAIL(ANYN_INVALID, "it must be 1 or more");
}

/* These bounds are far past any use, and spare the arithmetic on limits from overflow. */
static anyn_status set_bytes(void *field, const char *text)
{
    return set_positive(field, text, UINT64_C(1) << 50);
}

static anyn_status set_amount(void *field, const char *text)
{
    return set_positive(field, text, 10000000);
}

const struct setting limit_settings[] = {
    {"max-upload", "BYTES", "in one request; 2^32 by default", set_bytes,
     offsetof(struct limits, upload_bytes)},
    {"max-decoded", "BYTES", "from a request's images, archives and tables; 2^30 by default",
     set_bytes, offsetof(struct limits, decoded_bytes)},
    {"max-reply", "BYTES", "in one answer; 2^30 by default", set_bytes,
     offsetof(struct limits, reply_bytes)},
    {"max-disk", "BYTES", "of uploads and answers in TMPDIR at once; 2^34 by default", set_bytes,
     offsetof(struct limits, disk_bytes)},
    {"max-time", "S", "seconds that a job may run, or wait its turn; 300 by default", set_amount,
     offsetof(struct limits, job_seconds)},
    {"max-idle", "S", "seconds that a client may dawdle; 30 by default", set_amount,
     offsetof(struct limits, idle_seconds)},
    {"max-connections", "N", "open at once; 256 by default", set_amount,
     offsetof(struct limits, connections)},
    {"max-jobs", "N", "long jobs that run at once; 4 by default", set_amount,
     offsetof(struct limits, long_jobs)},
    {"max-queue", "N", "long jobs that wait for those; 32 by default", set_count,
     offsetof(struct limits, queue)},
    {0},
};

void limits_set_json(struct json *json, const struct limits *limits)
{
    json_open_record(json, "limits");
    for (const struct setting *limit = limit_settings; limit->name; limit++)
        json_set(json, limit->name,
                 json_integer(*(const uint64_t *)((const char *)limits + limit->offset)));
    json_close(json);
}
