/* The open connections. libmicrohttpd drops one that is silent, but a byte now and then would keep
 * it for ever, so each also has a deadline. */
#ifndef ANYN_SERVER_CLIENTS_H
#define ANYN_SERVER_CLIENTS_H

#include "server/settings.h"

#include <stdatomic.h>
#include <sys/queue.h>

enum { SECOND = 1000000000 };

struct client {
    LIST_ENTRY(client) link;
    int socket;
    bool is_surplus; /* it came when the limit was reached, and is only to be told so */
    _Atomic int64_t deadline;
};

/* NULL if memory ran out. */
struct client *client_open(int socket, const struct limits *limits);
void client_close(struct client *client);

/* Gives it the idle time from now, and time to move `bytes` at the lowest rate that is allowed. */
void client_expect(struct client *client, uint64_t bytes, const struct limits *limits);

/* It has moved `bytes`, which earns it more time, up to the idle time from now. */
void client_credit(struct client *client, uint64_t bytes, const struct limits *limits);

/* While its job runs, it is the one that waits. */
void client_excuse(struct client *client);

/* It has been refused, and has a moment in which to read why. */
void client_dismiss(struct client *client);

/* Hangs up on those that are late. */
void clients_watch(void);

#endif
