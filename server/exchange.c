#include "server/exchange.h"

#include "core/clock.h"
#include "server/access.h"
#include "server/clients.h"
#include "server/documents.h"
#include "server/form.h"
#include "server/health.h"
#include "server/schedule.h"

#include <inttypes.h>
#include <strings.h>

struct exchange {
    const struct limits *limits;
    struct MHD_Connection *connection;
    struct client *client;
    const struct document *document; /* or else it is for an endpoint */
    struct arguments arguments;
    struct uploads uploads;
    struct form form;
    struct reply reply;
    bool was_interrupted; /* by a refusal; the rest of the body is thrown away */
};

static atomic_bool is_closed;
static atomic_uint open_exchanges;

void exchanges_close(void)
{
    is_closed = true;
}

bool exchanges_are_over(void)
{
    return open_exchanges == 0;
}

/* ---- The headers --------------------------------------------------------------------------- */

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header_of(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return (length && strtoull(length, NULL, 10) != 0) ||
           header_of(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING);
}

static bool is_get(const char *method)
{
    return strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0;
}

static enum refusal refuse_method(struct exchange *exchange, bool takes_get, bool takes_post)
{
    static const char *const lists[] = {NULL, "GET, HEAD", "POST", "GET, HEAD, POST"};
    exchange->reply.allowed = lists[takes_get + 2 * takes_post];
    if (!exchange->reply.allowed)
        return FAIL(NOT_FOUND, "there is nothing at this path; /openapi.json lists what there is");
    return FAIL(WRONG_METHOD, "this path takes %s", exchange->reply.allowed);
}

static enum refusal route(struct exchange *exchange, const char *path, const char *method,
                          const struct endpoint **endpoint)
{
    const struct endpoint *by_files[2] = {NULL, NULL};
    for (const struct endpoint *const *each = endpoints; *each; each++)
        if (strcmp((*each)->path, path) == 0)
            by_files[(*each)->takes_files] = *each;
    bool is_post = strcmp(method, MHD_HTTP_METHOD_POST) == 0;
    *endpoint = is_post || is_get(method) ? by_files[is_post] : NULL;
    return *endpoint ? ACCEPTED : refuse_method(exchange, by_files[0], by_files[1]);
}

static enum refusal check_has_place(struct exchange *exchange)
{
    exchange->reply.ends_connection = exchange->client->is_surplus || is_closed;
    if (exchange->client->is_surplus)
        return FAIL(BUSY,
                    "the limit of %" PRIu64 " connections are open (--max-connections); try again "
                    "later",
                    exchange->limits->connections);
    return is_closed ? FAIL(CANCELLED, "the server is stopping") : ACCEPTED;
}

static enum refusal admit(struct exchange *exchange, const char *path, const char *method,
                          int device)
{
    struct MHD_Connection *connection = exchange->connection;
    ADMIT(check_has_place(exchange));
    ADMIT(access_check_host(connection));
    exchange->document = document_at(path);
    if (!exchange->document || !exchange->document->is_public)
        ADMIT(access_check_caller(connection));
    if (is_get(method) && has_body(connection))
        return FAIL(BAD_REQUEST, "a GET has no body");
    if (exchange->document)
        return is_get(method) ? ACCEPTED : refuse_method(exchange, true, false);

    const struct endpoint *endpoint;
    ADMIT(route(exchange, path, method, &endpoint));
    ADMIT(arguments_start(&exchange->arguments, endpoint, device));
    ADMIT(arguments_take_query(&exchange->arguments, connection));
    return endpoint->takes_files ? form_start(&exchange->form, connection) : ACCEPTED;
}

/* ---- The job ------------------------------------------------------------------------------- */

static enum refusal run_job(void *context, struct listener listener)
{
    static const char *const types[] = {
        [AS_JSON] = JSON_TYPE, [AS_TEXT] = "text/plain; charset=utf-8", [AS_PNG] = "image/png"};
    struct exchange *exchange = context;
    struct reply *reply = &exchange->reply;
    const struct endpoint *endpoint = exchange->arguments.endpoint;
    struct call call = exchange->arguments.call;
    call.uploads = &exchange->uploads.supplier;
    call.listener = listener;
    call.reply = reply;

    int64_t start = nanoseconds();
    (void)health_watch(call.device);
    ADMIT(reply_begin(reply));
    reply->type = types[call.format];
    reply->stop = listener.stop;
    uploads_begin_run(&exchange->uploads, listener, endpoint->weigh, call.request);
    enum refusal refusal = uploads_end_run(&exchange->uploads, endpoint->run(&call));
    reply->nanoseconds = nanoseconds() - start;
    if (refusal == GPU_FAILED && call.device == ANYN_AUTO)
        (void)health_watch(ANYN_GPU(0));
    ADMIT(reply_end(reply));
    return refusal;
}

static enum refusal write_answer(struct exchange *exchange, const char *path)
{
    if (exchange->document) {
        ADMIT(reply_begin(&exchange->reply));
        ADMIT(exchange->document->write(&exchange->reply, path, exchange->connection));
        return reply_end(&exchange->reply);
    }
    ADMIT(form_finish(&exchange->form));
    ADMIT(arguments_check(&exchange->arguments));
    struct job job = {.socket = exchange->client->socket,
                      .tag = header_of(exchange->connection, "Anyn-Job")};
    return schedule_run(&job, exchange->limits, run_job, exchange);
}

/* ---- Answering ----------------------------------------------------------------------------- */

static enum MHD_Result answer(struct exchange *exchange, enum refusal refusal)
{
    if (refusal != ACCEPTED)
        reply_refuse(&exchange->reply, refusal);
    /* Freeing a large file takes a while, which a short answer need not wait for. */
    if (exchange->reply.store.is_open)
        uploads_free(&exchange->uploads);
    client_expect(exchange->client, exchange->reply.size, exchange->limits);
    return reply_queue(&exchange->reply, exchange->connection);
}

/* Closing a socket with bytes unread resets it, and the client would never see why. */
static enum MHD_Result interrupt(struct exchange *exchange, enum refusal refusal)
{
    reply_refuse(&exchange->reply, refusal);
    reply_interject(&exchange->reply, exchange->client->socket);
    uploads_free(&exchange->uploads);
    client_dismiss(exchange->client);
    exchange->was_interrupted = true;
    return MHD_YES;
}

static struct client *client_of(struct MHD_Connection *connection)
{
    return http.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static enum MHD_Result begin(const struct server_settings *settings,
                             struct MHD_Connection *connection, const char *path,
                             const char *method, void **state)
{
    struct exchange *exchange = client_of(connection) ? calloc(1, sizeof *exchange) : NULL;
    if (!exchange)
        return MHD_NO;
    *state = exchange;
    open_exchanges++;
    exchange->limits = exchange->reply.limits = &settings->limits;
    exchange->connection = connection;
    exchange->client = client_of(connection);
    exchange->form =
        (struct form){.arguments = &exchange->arguments, .uploads = &exchange->uploads};
    uploads_start(&exchange->uploads, exchange->limits);
    client_expect(exchange->client, 0, exchange->limits);

    enum refusal refusal = admit(exchange, path, method, settings->device);
    if (refusal == ACCEPTED)
        return MHD_YES;
    const char *expectation = header_of(connection, MHD_HTTP_HEADER_EXPECT);
    bool awaits_leave = expectation && strcasecmp(expectation, "100-continue") == 0;
    return has_body(connection) && !awaits_leave ? interrupt(exchange, refusal)
                                                 : answer(exchange, refusal);
}

enum MHD_Result exchange_step(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data,
                              size_t *bytes, void **state)
{
    (void)version;
    struct exchange *exchange = *state;
    if (!exchange)
        return begin(context, connection, path, method, state);
    size_t received = *bytes;
    *bytes = 0;
    if (exchange->was_interrupted)
        return received != 0 ? MHD_YES : MHD_NO;
    if (received == 0) {
        client_excuse(exchange->client);
        return answer(exchange, write_answer(exchange, path));
    }
    client_credit(exchange->client, received, exchange->limits);
    enum refusal refusal = check_has_place(exchange);
    if (refusal == ACCEPTED)
        refusal = form_take(&exchange->form, data, received);
    return refusal == ACCEPTED ? MHD_YES : interrupt(exchange, refusal);
}

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode why)
{
    (void)context, (void)connection, (void)why;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    client_expect(exchange->client, 0, exchange->limits);
    form_free(&exchange->form);
    uploads_free(&exchange->uploads);
    arguments_free(&exchange->arguments);
    reply_free(&exchange->reply);
    free(exchange);
    *state = NULL;
    open_exchanges--;
}
