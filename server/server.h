/* The jobs behind an HTTP API and a page. docs/server.md describes both. */
#ifndef ANYN_SERVER_SERVER_H
#define ANYN_SERVER_SERVER_H

#include "server/address.h"
#include "server/settings.h"

struct server {
    struct server_settings settings;
    struct MHD_Daemon *daemon;
    struct url url;
    bool needs_token;
};

/* Warms the devices, and starts to answer on other threads. It takes over SIGINT and SIGTERM, so it
 * must come before the process has threads. There can be only one, and it must not be moved. */
anyn_status server_start(struct server *server, const struct server_settings *settings);

/* Keeps time for it until one of those signals comes. Jobs then have a moment in which to end, and
 * the rest are cancelled. */
void server_run(struct server *server);

#endif
