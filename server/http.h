/* libmicrohttpd, loaded when the server starts. */
#ifndef ANYN_SERVER_HTTP_H
#define ANYN_SERVER_HTTP_H

#include "anyn.h"

#include <microhttpd.h>

/* clang-format off */
#define FOR_EACH_HTTP_CALL(X)                                                                      \
    X(start_daemon) X(stop_daemon) X(get_connection_info) X(get_reason_phrase_for)                 \
    X(lookup_connection_value) X(get_connection_values_n)                                          \
    X(create_post_processor) X(post_process) X(destroy_post_processor)                             \
    X(create_response_from_buffer) X(create_response_from_fd64) X(add_response_header)             \
    X(queue_response) X(destroy_response)
/* clang-format on */

#define HTTP_POINTER(name) __typeof__(MHD_##name) *(name);
extern struct http {
    FOR_EACH_HTTP_CALL(HTTP_POINTER)
} http;

anyn_status http_load(void);

/* NULL if the request has none. */
static inline const char *header_of(struct MHD_Connection *connection, const char *name)
{
    return http.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

#endif
