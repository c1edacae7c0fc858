/* A request's body: a multipart form of files and parameters, or else one bare file. */
#ifndef ANYN_SERVER_FORM_H
#define ANYN_SERVER_FORM_H

#include "server/arguments.h"
#include "server/uploads.h"

/* Start from zeros and the first two fields. */
struct form {
    struct arguments *arguments;
    struct uploads *uploads;

    struct MHD_PostProcessor *parser; /* NULL for a bare file */
    uint64_t received;
    bool may_be_joined;   /* it has had no line end, and has the type that `curl -d` gives */
    enum refusal refusal; /* of a part */
    enum { NO_PART, FILE_PART, TEXT_PART } part;
    bool part_is_empty, is_in_doubt; /* so far; and it was so when the parser last returned */
    struct buffer field;             /* a parameter's name */
    struct buffer pending;           /* a parameter, or what is not yet written of a file */
};

/* Refuses a body that is declared too long. */
enum refusal form_start(struct form *form, struct MHD_Connection *connection);
enum refusal form_take(struct form *form, const char *data, size_t bytes);
enum refusal form_finish(struct form *form);
void form_free(struct form *form);

#endif
