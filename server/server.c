#include "server/server.h"
#include "formats/libjson.h"

#include "core/clock.h"
#include "server/access.h"
#include "server/clients.h"
#include "server/exchange.h"
#include "server/health.h"
#include "server/schedule.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    TICK_NANOSECONDS = SECOND / 50,
    SECONDS_TO_FINISH = 2, /* after a signal; and as long again to be cancelled and answered */
    CONNECTION_BYTES = 32 << 10, /* any more is mapped afresh for each, at half again its cost */
    STACK_BYTES = 2 << 20,       /* small enough that glibc keeps a good many for new threads */
    KEPT_BYTES = 16 << 20,       /* in an arena, so that a short job meets no page faults */
    SURPLUS_CONNECTIONS = 256    /* past the limit, that are told so; any more are just closed */
};

/* A shell has a job in the background ignore Ctrl-C, and that stays so. */
static sigset_t stopping_signals(void)
{
    sigset_t signals;
    struct sigaction inherited;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    if (sigaction(SIGINT, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGINT);
    return signals;
}

static void prepare_to_serve(void)
{
    /* A decoder's descriptors must not be taken for the standard ones that they are to become. */
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    /* Left to itself, malloc learns to keep ever larger blocks, in an arena for each thread. */
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_ARENA_MAX, 4);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, a decoder's status is lost */
    sigset_t signals = stopping_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void note_connection(void *context, struct MHD_Connection *connection, void **client,
                            enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *client = client_open(
            http.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
            context);
    else if (*client)
        client_close(*client);
}

static struct MHD_Daemon *start_daemon(struct server_settings *settings, int listener)
{
    struct limits *limits = &settings->limits;
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, limits->connections + SURPLUS_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, limits->idle_seconds, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)note_connection, limits},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_end, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    /* With ITC, a connection that ends is forgotten at once, and not when the next one comes. */
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    return http.start_daemon(flags, 0, NULL, NULL, exchange_step, settings, MHD_OPTION_ARRAY,
                             options, MHD_OPTION_END);
}

anyn_status server_start(struct server *server, const struct server_settings *settings)
{
    union address address;
    int listener;
    if (!address_parse(&address, settings->address, settings->port))
        return FAIL(ANYN_INVALID,
                    "--listen: '%s' is not an address such as 127.0.0.1 or ::", settings->address);
    TRY(access_start(settings, address_is_loopback(&address)));
    TRY(http_load());
    TRY(libjson_load());
    prepare_to_serve();
    TRY(address_listen(&address, &listener));
    anyn_status status = health_start(settings->device);
    if (status != ANYN_OK) {
        close(listener);
        return status;
    }
    *server = (struct server){*settings, NULL, address_url(&address), access_needs_token()};
    server->daemon = start_daemon(&server->settings, listener);
    if (server->daemon)
        return ANYN_OK;
    close(listener); /* which it has done itself after some failures */
    return FAIL(ANYN_NO_MEMORY, "no memory, thread or descriptor for libmicrohttpd to start with");
}

/* Returns whether a signal came. */
static bool tick(const struct server *server, bool stops_jobs)
{
    sigset_t signals = stopping_signals();
    clients_watch();
    schedule_watch(&server->settings.limits, stops_jobs);
    return sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS}) > 0;
}

/* Another signal cuts it short. */
static void drain(const struct server *server, bool stops_jobs)
{
    int64_t deadline = nanoseconds() + (int64_t)SECONDS_TO_FINISH * SECOND;
    while (!exchanges_are_over() && nanoseconds() < deadline && !tick(server, stops_jobs))
        continue;
}

void server_run(struct server *server)
{
    while (!tick(server, false))
        continue;
    exchanges_close();
    drain(server, false);
    drain(server, true);
    /* Stopping the daemon waits for each thread, and one may be held by a GPU that has hung. */
    if (!exchanges_are_over())
        _exit(EXIT_SUCCESS);
    http.stop_daemon(server->daemon);
}
