/* Numeric addresses, and listening on one. */
#ifndef ANYN_SERVER_ADDRESS_H
#define ANYN_SERVER_ADDRESS_H

#include "anyn.h"

#include <netinet/in.h>
#include <stdbool.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Takes IPv4, IPv6 or "localhost", and looks no name up. Returns false for anything else. */
bool address_parse(union address *address, const char *text, uint16_t port);

bool address_is_loopback(const union address *address);

/* A port of 0 becomes the one that was taken. */
anyn_status address_listen(union address *address, int *listener);

/* "http://127.0.0.1:8470/" */
struct url {
    char text[INET6_ADDRSTRLEN + sizeof "http://[]:65535/"];
};
struct url address_url(const union address *address);

#endif
