/* What an endpoint provides. To add one, write it in api/ and name it in endpoints.c. Its
 * parameters, their checks and its part of the OpenAPI document all come from this. */
#ifndef ANYN_SERVER_ENDPOINT_H
#define ANYN_SERVER_ENDPOINT_H

#include "server/reply.h"
#include "server/uploads.h"

enum { MAX_OPERANDS = 2, MAX_GROUPS = 4 };

/* What the command takes by position has a name here. */
struct operand {
    const char *name, *help;
    bool is_optional, may_repeat;
};

/* One of the command's tables of settings, and where in the request its struct is. */
struct parameter_group {
    const struct setting *settings;
    size_t offset;
    anyn_status (*apply)(const struct setting *setting, void *target,
                         const char *text); /* or NULL */
};

enum answer_format { AS_JSON, AS_TEXT, AS_PNG };

/* What every endpoint is given. */
struct call {
    int device;
    enum answer_format format;
    bool wants_picture;
    void *request; /* zeros but for the settings that were given */
    struct buffer
        operands[MAX_OPERANDS]; /* each is a list of strings: numbers, or uploads' names */
    struct supplier *uploads;
    struct listener listener;
    struct reply *reply;
};

struct endpoint {
    const char *path, *summary;
    const char *example; /* what follows `curl`; URL stands for the endpoint's own */
    const char *schema;  /* of its report, in openapi/schemas.json */
    bool takes_files;    /* then its operands are uploads and its method POST; otherwise GET */
    struct operand operands[MAX_OPERANDS];
    struct parameter_group groups[MAX_GROUPS];
    const struct setting *picture; /* a table of the flag that asks for one, in the call; or NULL */
    size_t request_bytes;
    weigher *weigh; /* NULL if the job only streams its files */

    /* Writes the report to call->reply->out. It may be run again, so it leaves the request be. */
    anyn_status (*run)(const struct call *call);
};

/* Ends with NULL. Those of one path are together. */
extern const struct endpoint *const endpoints[];

extern const struct endpoint stats_endpoint, compare_endpoint, find_endpoint, count_endpoint,
    nth_endpoint, list_endpoint, test_endpoint, test_file_endpoint, plan_endpoint, devices_endpoint;

static inline size_t operand_count(const struct call *call, int operand)
{
    return call->operands[operand].size / sizeof(char *);
}

static inline char *const *operand_values(const struct call *call, int operand)
{
    return (char *const *)call->operands[operand].data;
}

/* NULL if it was left out. */
static inline const char *operand_value(const struct call *call, int operand)
{
    return operand_count(call, operand) != 0 ? operand_values(call, operand)[0] : NULL;
}

#endif
