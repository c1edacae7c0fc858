#include "server/clients.h"

#include "core/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { SLOWEST_BYTES_A_SECOND = 16384, SECONDS_TO_LEAVE = 2 };

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, client) list;
    uint64_t admitted;
} clients = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct client *client_open(int socket, const struct limits *limits)
{
    struct client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->socket = socket;
    pthread_mutex_lock(&clients.lock);
    client->is_surplus = clients.admitted == limits->connections;
    clients.admitted += !client->is_surplus;
    if (client->is_surplus)
        client_dismiss(client);
    else
        client_expect(client, 0, limits);
    LIST_INSERT_HEAD(&clients.list, client, link);
    pthread_mutex_unlock(&clients.lock);
    return client;
}

void client_close(struct client *client)
{
    pthread_mutex_lock(&clients.lock);
    clients.admitted -= !client->is_surplus;
    LIST_REMOVE(client, link);
    pthread_mutex_unlock(&clients.lock);
    free(client);
}

static int64_t time_to_move(uint64_t bytes)
{
    return (int64_t)min_u64(bytes, UINT64_C(1) << 40) * (SECOND / SLOWEST_BYTES_A_SECOND);
}

static int64_t idle_deadline(const struct limits *limits)
{
    return nanoseconds() + (int64_t)limits->idle_seconds * SECOND;
}

void client_expect(struct client *client, uint64_t bytes, const struct limits *limits)
{
    client->deadline = idle_deadline(limits) + time_to_move(bytes);
}

void client_credit(struct client *client, uint64_t bytes, const struct limits *limits)
{
    client->deadline = min_u64(client->deadline + time_to_move(bytes), idle_deadline(limits));
}

void client_excuse(struct client *client)
{
    client->deadline = INT64_MAX;
}

void client_dismiss(struct client *client)
{
    client->deadline = nanoseconds() + (int64_t)SECONDS_TO_LEAVE * SECOND;
}

/* The socket stays open, for libmicrohttpd to find ended and close. */
void clients_watch(void)
{
    int64_t now = nanoseconds();
    pthread_mutex_lock(&clients.lock);
    for (struct client *each = LIST_FIRST(&clients.list); each; each = LIST_NEXT(each, link))
        if (now > each->deadline)
            shutdown(each->socket, SHUT_RDWR);
    pthread_mutex_unlock(&clients.lock);
}
