#include "server/address.h"

#include "core/status.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool address_parse(union address *address, const char *text, uint16_t port)
{
    const char *digits = strcasecmp(text, "localhost") == 0 ? "127.0.0.1" : text;
    *address = (union address){.v4 = {.sin_family = AF_INET, .sin_port = htons(port)}};
    if (inet_pton(AF_INET, digits, &address->v4.sin_addr) == 1)
        return true;
    *address = (union address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
    return inet_pton(AF_INET6, digits, &address->v6.sin6_addr) == 1;
}

static bool is_v4(const union address *address)
{
    return address->any.sa_family == AF_INET;
}

bool address_is_loopback(const union address *address)
{
    return is_v4(address) ? ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                          : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

anyn_status address_listen(union address *address, int *listener)
{
    const int on = 1;
    socklen_t bytes = is_v4(address) ? sizeof address->v4 : sizeof address->v6;
    *listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*listener >= 0 && setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(*listener, &address->any, bytes) == 0 && listen(*listener, SOMAXCONN) == 0 &&
        getsockname(*listener, &address->any, &bytes) == 0)
        return ANYN_OK;
    int cause = errno;
    if (*listener >= 0)
        close(*listener);
    return FAIL(ANYN_INVALID, "cannot listen at %s: %s%s", address_url(address).text,
                strerror(cause), cause == EADDRINUSE ? "; choose another with --port" : "");
}

struct url address_url(const union address *address)
{
    char host[INET6_ADDRSTRLEN];
    struct url url;
    if (is_v4(address))
        snprintf(url.text, sizeof url.text, "http://%s:%hu/",
                 inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                 ntohs(address->v4.sin_port));
    else
        snprintf(url.text, sizeof url.text, "http://[%s]:%hu/",
                 inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host),
                 ntohs(address->v6.sin6_port));
    return url;
}
