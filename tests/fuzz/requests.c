/* The input is a request, sent over loopback to a server in this process. */
#include "server/decoded.h"
#include "server/server.h"
#include "tests/fuzz/input.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 50, SMALL_BYTES = 1 << 18 };

static struct server server;
static union address address;

static void *keep_time(void *unused)
{
    (void)unused;
    server_run(&server);
    _exit(EXIT_SUCCESS); /* it has taken a signal that was meant for the fuzzer */
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    if (*argc > 1 && strcmp((*argv)[1], DECODER_OPTION) == 0)
        _exit(decoder_main(*argc - 2, *argv + 2));
    struct server_settings settings = SERVER_DEFAULTS;
    settings.port = 0;
    settings.device = ANYN_CPU;
    settings.limits.decoded_bytes = settings.limits.reply_bytes = SMALL_BYTES;
    pthread_t thread;
    require(server_start(&server, &settings) == ANYN_OK &&
                pthread_create(&thread, NULL, keep_time, NULL) == 0,
            "the server starts");
    long port = strtol(strrchr(server.url.text, ':') + 1, NULL, 10);
    require(address_parse(&address, settings.address, port), "it has an address");
    return 0;
}

/* A change to the body would seldom come with the right length, so that is added here. */
static void send_request(int connection, const uint8_t *data, size_t size)
{
    const uint8_t *gap = memmem(data, size, "\r\n\r\n", 4);
    size_t head = gap ? (size_t)(gap - data) : size;
    size_t body = gap ? size - head - 4 : 0;
    char ending[80];
    int bytes = snprintf(ending, sizeof ending,
                         "\r\nConnection: close\r\nContent-Length: %zu\r\n\r\n", body);
    send(connection, data, head, MSG_MORE);
    send(connection, ending, bytes, body ? MSG_MORE : 0);
    send(connection, data + size - body, body, 0);
}

static bool contains(const char *piece, ssize_t bytes, const char *text)
{
    return bytes > 0 && memmem(piece, bytes, text, strlen(text));
}

/* Leaving is what ends a long job, or a wait for more of the request. */
static void read_answer(int connection)
{
    char piece[4096];
    bool is_refused = false; /* a report in text may repeat any words of the request */
    poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, PATIENCE_MILLISECONDS);
    shutdown(connection, SHUT_WR);
    for (ssize_t got; (got = recv(connection, piece, sizeof piece, 0)) != 0;) {
        if (got < 0 && errno != EINTR)
            break;
        is_refused |= contains(piece, got, "HTTP/1.1 422 ");
        require(!is_refused || !contains(piece, got, "\"code\": \"decoder_failed\""),
                "no decoder crashes");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    /* libFuzzer's timer is a signal, which may come at any moment. */
    require(TEMP_FAILURE_RETRY(connect(connection, &address.any, sizeof address.v4)) == 0,
            "the server still listens");
    send_request(connection, data, size);
    read_answer(connection);
    close(connection);
    return 0;
}
