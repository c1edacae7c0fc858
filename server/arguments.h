/* From a request's parameters to an endpoint's call. */
#ifndef ANYN_SERVER_ARGUMENTS_H
#define ANYN_SERVER_ARGUMENTS_H

#include "server/endpoint.h"

/* The fields of struct call that are parameters of every endpoint. */
extern const struct setting call_settings[];

struct arguments {
    const struct endpoint *endpoint;
    struct call call;
    struct kept_text *texts; /* the settings point into them */
    unsigned text_count;
};

/* Free them even if this fails. */
enum refusal arguments_start(struct arguments *arguments, const struct endpoint *endpoint,
                             int device);

/* Each of the URL's parameters, or one of a form's. `value` may be NULL. */
enum refusal arguments_take_query(struct arguments *arguments, struct MHD_Connection *connection);
enum refusal arguments_take(struct arguments *arguments, const char *name, const char *value,
                            size_t bytes);

/* -1 if the endpoint has none of that name. */
int operand_named(const struct endpoint *endpoint, const char *name);

/* Keeps `value`, which must outlive the call. */
enum refusal arguments_add_operand(struct arguments *arguments, int operand, const char *value);

/* Refuses a call that lacks something. */
enum refusal arguments_check(const struct arguments *arguments);

void arguments_free(struct arguments *arguments);

#endif
