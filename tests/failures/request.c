/* The server, in this process, and a client on loopback that allocates nothing. */
#include "core/status.h"
#include "server/http.h"
#include "server/server.h"
#include "tests/failures/trial.h"
#include "tests/failures/works.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct server_settings settings = SERVER_DEFAULTS;
static struct server server;
static char request[4096];
static ssize_t request_bytes;

static bool starts(const void *unused)
{
    (void)unused;
    return server.daemon || server_start(&server, &settings) == ANYN_OK;
}

/* Gives the reply's length. The request must ask for the connection to be closed. */
static size_t exchange(char *reply, size_t room)
{
    union address address;
    address_parse(&address, settings.address, strtol(strrchr(server.url.text, ':') + 1, NULL, 10));
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(connect(connection, &address.any, sizeof address.v4) == 0, "the server still listens");
    send(connection, request, request_bytes, MSG_NOSIGNAL);
    size_t bytes = 0;
    for (ssize_t got; (got = recv(connection, reply + bytes, room - bytes, 0)) > 0;)
        bytes += got;
    close(connection);
    return bytes;
}

static bool is_answered(const void *unused)
{
    (void)unused;
    static char reply[1 << 18];
    size_t bytes = exchange(reply, sizeof reply - 1);
    reply[bytes] = '\0';
    const char *body = strstr(reply, "\r\n\r\n");
    bool is_sound = strstr(reply, "HTTP/1.1 200") == reply;
    if (body && (is_sound || strstr(body, "gets a sum wrong"))) /* as the stand-in does */
        return fwrite(body, reply + bytes - body, 1, stdout) == 1;
    /* With no memory for a connection or a reply, there is nothing to do but to hang up. */
    set_message("%s", bytes != 0 ? reply : "no memory to answer with");
    return false;
}

int try_request(char **words)
{
    settings.port = 0;
    settings.device = strcmp(words[0], "cpu") == 0 ? ANYN_CPU : ANYN_GPU(0);
    if (settings.device != ANYN_CPU) /* which has a trial of its own */
        require(anyn_warm_up(settings.device) == ANYN_OK, "the GPU warms up");
    require(http_load() == ANYN_OK, "there is libmicrohttpd");
    if (!words[1])
        return fail_in_turn(&(struct work){.succeeds = starts, .skips_repeats = true});
    request_bytes = read(open(words[1], O_RDONLY | O_CLOEXEC), request, sizeof request);
    require(request_bytes > 0, "there is such a request");
    return fail_in_turn(&(struct work){.prepares = starts, .succeeds = is_answered});
}
