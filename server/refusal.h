/* Why a request gets no report. As with a status, FAIL gives one its message. */
#ifndef ANYN_SERVER_REFUSAL_H
#define ANYN_SERVER_REFUSAL_H

#include "core/status.h"

enum refusal {
    ACCEPTED,
    BAD_REQUEST,
    NO_TOKEN,
    FORBIDDEN,
    NOT_FOUND,
    WRONG_METHOD,
    UPLOAD_LIMIT,
    BAD_INPUT,
    DECODER_FAILED,
    DECODED_LIMIT,
    REPLY_LIMIT,
    TIME_LIMIT,
    NO_GPU,
    QUEUE_FULL,
    BUSY,
    NO_ROOM,
    GPU_FAILED,
    CANCELLED,
    REFUSALS
};

/* How each goes over the wire. */
extern const struct refusal_form {
    unsigned status;
    const char *code, *meaning;
} refusal_forms[REFUSALS];

/* For a job's status. */
enum refusal refusal_for(anyn_status status);

static inline enum refusal refuse_as(enum refusal refusal, anyn_status status)
{
    return status == ANYN_OK ? ACCEPTED : refusal;
}

/* Returns from the calling function if `call` refuses. */
#define ADMIT(call)                                                                                \
    do {                                                                                           \
        enum refusal refusal_ = (call);                                                            \
        if (refusal_ != ACCEPTED)                                                                  \
            return refusal_;                                                                       \
    } while (0)

#endif
