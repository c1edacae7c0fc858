/* One request, from its headers to its answer. These are libmicrohttpd's callbacks, and their
 * context is the struct server_settings. Each connection has a thread, on which its jobs run. */
#ifndef ANYN_SERVER_EXCHANGE_H
#define ANYN_SERVER_EXCHANGE_H

#include "server/http.h"

#include <stdbool.h>

/* It is called with the headers, with each piece of the body, and at the body's end. */
enum MHD_Result exchange_step(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data,
                              size_t *bytes, void **state);

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode why);

/* Refuses every request from now on. */
void exchanges_close(void);

bool exchanges_are_over(void);

#endif
