#include "server/reply.h"

#include "jobs/shared/shortage.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 256 << 10, MOST_HEADERS = 16 };

/* ---- The body ------------------------------------------------------------------------------ */

bool reply_has_room(struct reply *reply, uint64_t bytes)
{
    if (bytes > reply->limits->reply_bytes)
        reply->trouble = REPLY_LIMIT;
    return reply->trouble == ACCEPTED;
}

static enum refusal keep(struct reply *reply, const char *data, size_t bytes)
{
    if (reply->stop && *reply->stop)
        return CANCELLED;
    reply->size += bytes;
    if (reply->status == MHD_HTTP_OK && !reply_has_room(reply, reply->size))
        return REPLY_LIMIT;
    if (reply->size <= MOST_IN_MEMORY)
        return refuse_as(NO_ROOM, buffer_append(&reply->start, data, bytes));
    if (!reply->store.is_open)
        ADMIT(store_append(&reply->store, reply->start.data, reply->start.size, reply->limits));
    return store_append(&reply->store, data, bytes, reply->limits);
}

static ssize_t write_body(void *context, const char *data, size_t bytes)
{
    struct reply *reply = context;
    if (reply->trouble == ACCEPTED)
        reply->trouble = keep(reply, data, bytes);
    return reply->trouble == ACCEPTED ? (ssize_t)bytes : 0;
}

static void close_body(struct reply *reply)
{
    if (reply->out)
        fclose(reply->out);
    reply->out = NULL;
}

enum refusal reply_begin(struct reply *reply)
{
    reply_free(reply);
    reply->status = MHD_HTTP_OK;
    reply->type = JSON_TYPE;
    reply->out = fopencookie(reply, "w", (cookie_io_functions_t){.write = write_body});
    return reply->out ? ACCEPTED : FAIL(NO_ROOM, "out of memory");
}

enum refusal reply_end(struct reply *reply)
{
    close_body(reply);
    reply->stop = NULL;
    /* The note stays with this thread, which ends with its connection. */
    reply->ends_connection |= shortage_noted();
    if (shortage_noted())
        return FAIL(NO_ROOM, "out of memory");
    if (reply->trouble == NO_ROOM)
        return FAIL(NO_ROOM, "there is no room for the answer in memory, TMPDIR or --max-disk");
    if (reply->trouble == REPLY_LIMIT)
        return FAIL(REPLY_LIMIT,
                    "the answer is longer than the limit of %" PRIu64
                    " bytes (--max-reply); ask for less at a time",
                    reply->limits->reply_bytes);
    return reply->trouble == CANCELLED ? FAIL(CANCELLED, "cancelled") : ACCEPTED;
}

void reply_refuse(struct reply *reply, enum refusal refusal)
{
    bool can_write = reply_begin(reply) == ACCEPTED;
    reply->status = refusal_forms[refusal].status;
    if (can_write) {
        bool was_short = shortage_restore(false); /* or the refusal would lose its words too */
        struct json json;
        json_start(&json, reply->out);
        json_set(&json, "code", json_text(refusal_forms[refusal].code));
        json_set(&json, "error", json_text(anyn_message()));
        json_finish(&json);
        shortage_note(!was_short);
    }
    reply_end(reply);
}

void reply_free(struct reply *reply)
{
    close_body(reply);
    free(reply->start.data);
    store_free(&reply->store);
    reply->start = (struct buffer){0};
    reply->size = 0;
    reply->trouble = ACCEPTED;
}

/* ---- Sending ------------------------------------------------------------------------------- */

/* No header holds anything that a client wrote. */
struct headers {
    struct header {
        const char *name, *value;
    } list[MOST_HEADERS];
    int count;
    char timing[48];
};

static void add(struct headers *headers, const char *name, const char *value)
{
    headers->list[headers->count++] = (struct header){name, value};
}

static void list_headers(struct headers *headers, const struct reply *reply)
{
    static const char for_data[] = "default-src 'none'; frame-ancestors 'none'";
    static const char for_page[] =
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'";
    unsigned status = reply->status;
    headers->count = 0;
    add(headers, "Content-Type", reply->type);
    add(headers, "Content-Security-Policy", strstr(reply->type, "html") ? for_page : for_data);
    add(headers, "X-Content-Type-Options", "nosniff");
    add(headers, "Cross-Origin-Resource-Policy", "same-origin");
    add(headers, "Cache-Control", "no-store");
    if (reply->nanoseconds != 0) {
        snprintf(headers->timing, sizeof headers->timing, "job;dur=%d.%03d",
                 (int)(reply->nanoseconds / 1000000), (int)(reply->nanoseconds / 1000 % 1000));
        add(headers, "Server-Timing", headers->timing);
    }
    if (status == MHD_HTTP_UNAUTHORIZED)
        add(headers, "WWW-Authenticate", "Bearer");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        add(headers, "Allow", reply->allowed);
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        add(headers, "Retry-After", "1");
    if (reply->ends_connection)
        add(headers, "Connection", "close");
}

static struct MHD_Response *response_for(struct reply *reply)
{
    if (!reply->store.is_open)
        return http.create_response_from_buffer(reply->start.size, reply->start.data,
                                                MHD_RESPMEM_MUST_COPY);
    int descriptor = store_share(&reply->store);
    if (descriptor < 0)
        return NULL;
    struct MHD_Response *response = http.create_response_from_fd64(reply->size, descriptor);
    if (!response)
        close(descriptor);
    return response;
}

enum MHD_Result reply_queue(struct reply *reply, struct MHD_Connection *connection)
{
    struct MHD_Response *response = response_for(reply);
    if (!response)
        return MHD_NO;
    struct headers headers;
    list_headers(&headers, reply);
    bool is_whole = true;
    for (const struct header *each = headers.list; each < headers.list + headers.count; each++)
        is_whole &= http.add_response_header(response, each->name, each->value) == MHD_YES;
    enum MHD_Result result =
        is_whole ? http.queue_response(connection, reply->status, response) : MHD_NO;
    http.destroy_response(response);
    return result;
}

void reply_interject(struct reply *reply, int socket)
{
    char text[8192]; /* a message is under 1 KiB, and an escape makes at most six bytes of one */
    struct headers headers;
    reply->ends_connection = true;
    list_headers(&headers, reply);
    int length =
        snprintf(text, sizeof text, "HTTP/1.1 %u %s\r\nContent-Length: %zu\r\n", reply->status,
                 http.get_reason_phrase_for(reply->status), reply->start.size);
    for (const struct header *each = headers.list; each < headers.list + headers.count; each++)
        length +=
            snprintf(text + length, sizeof text - length, "%s: %s\r\n", each->name, each->value);
    snprintf(text + length, sizeof text - length, "\r\n%.*s", (int)reply->start.size,
             reply->start.data ? reply->start.data : "");
    send(socket, text, strlen(text), MSG_NOSIGNAL);
    shutdown(socket, SHUT_WR);
}
