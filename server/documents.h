/* The paths that run no job: the page, the OpenAPI document, health and progress. */
#ifndef ANYN_SERVER_DOCUMENTS_H
#define ANYN_SERVER_DOCUMENTS_H

#include "server/reply.h"

struct document {
    const char *path; /* a pattern, as in the shell */
    bool is_public;   /* it is the same for everybody, and is how a user comes to give the token */
    enum refusal (*write)(struct reply *reply, const char *path, struct MHD_Connection *connection);
};

/* NULL if there is none. */
const struct document *document_at(const char *path);

#endif
