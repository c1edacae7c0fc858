/* An answer. It is written whole before any is sent, so its status is always the true one. */
#ifndef ANYN_SERVER_REPLY_H
#define ANYN_SERVER_REPLY_H

#include "server/http.h"
#include "server/store.h"

#include <stdatomic.h>

#define JSON_TYPE "application/json"

/* Start from zeros and the limits. */
struct reply {
    const struct limits *limits;
    unsigned status;
    const char *type;
    const char *allowed; /* the methods, for a refusal of another */
    int64_t nanoseconds; /* that the job took; 0 if there was none */
    bool ends_connection;
    const atomic_bool *stop; /* once it is true, writing fails; may be NULL */

    FILE *out;
    uint64_t size;
    struct buffer start; /* the body, until it is too long for memory */
    struct store store;  /* and then */
    enum refusal trouble;
};

/* Starts the body afresh, as JSON with status 200, to be written to `out`. */
enum refusal reply_begin(struct reply *reply);

/* Says whether all of it was kept. */
enum refusal reply_end(struct reply *reply);

/* For an answer that is bound to be this long. If that is too long, reply_end will say so. */
bool reply_has_room(struct reply *reply, uint64_t bytes);

/* Makes it a whole answer: the refusal and this thread's message, as JSON. */
void reply_refuse(struct reply *reply, enum refusal refusal);

enum MHD_Result reply_queue(struct reply *reply, struct MHD_Connection *connection);

/* Sends a refusal at once, and nothing after it. libmicrohttpd cannot answer during an upload. */
void reply_interject(struct reply *reply, int socket);

void reply_free(struct reply *reply);

#endif
