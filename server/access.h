/* Who may use the server. A page from another site, open in the user's browser, can send requests
 * to any address, and can point a name of its own at this one. */
#ifndef ANYN_SERVER_ACCESS_H
#define ANYN_SERVER_ACCESS_H

#include "server/http.h"
#include "server/refusal.h"
#include "server/settings.h"

/* Reads the token, which must exist unless only this machine can connect. */
anyn_status access_start(const struct server_settings *settings, bool is_loopback);

bool access_needs_token(void);

/* For every request: whether its Host is one of this server's names. */
enum refusal access_check_host(struct MHD_Connection *connection);

/* For all but the page's own files: where it comes from, and its token. */
enum refusal access_check_caller(struct MHD_Connection *connection);

#endif
