/* Starting a decoder, and waiting for it. */
#ifndef ANYN_SERVER_DECODER_PROCESS_H
#define ANYN_SERVER_DECODER_PROCESS_H

#include "jobs/shared/progress.h"
#include "server/decoded.h"
#include "server/refusal.h"

/* Runs a decoder from `upload` to `output`, which holds its order, and sets the output's size. It
 * is killed if the listener says to stop. */
enum refusal decoder_run(const struct source *upload, struct source *output,
                         const struct selection *patterns, const struct listener *listener);

#endif
