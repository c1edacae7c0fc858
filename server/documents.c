#include "server/documents.h"

#include "server/assets.h"
#include "server/health.h"
#include "server/openapi.h"
#include "server/schedule.h"

#include <fnmatch.h>

static enum refusal write_page(struct reply *reply, const char *path,
                               struct MHD_Connection *connection)
{
    (void)connection;
    const struct asset *asset = asset_named(path[1] ? path + 1 : "page/index.html");
    if (!asset)
        return FAIL(NOT_FOUND, "the page has no such file");
    reply->type = asset_type(asset);
    fwrite(asset->data, 1, asset->size, reply->out);
    return ACCEPTED;
}

static enum refusal write_openapi(struct reply *reply, const char *path,
                                  struct MHD_Connection *connection)
{
    (void)path;
    char origin[300];
    snprintf(origin, sizeof origin, "http://%s", header_of(connection, MHD_HTTP_HEADER_HOST));
    openapi_write(reply->out, origin);
    return ACCEPTED;
}

static enum refusal write_health(struct reply *reply, const char *path,
                                 struct MHD_Connection *connection)
{
    (void)path, (void)connection;
    struct json json;
    json_start(&json, reply->out);
    json_set(&json, "version", json_text(anyn_version()));
    bool is_well = health_check(&json);
    json_set(&json, "ok", json_flag(is_well));
    schedule_set_json(&json);
    limits_set_json(&json, reply->limits);
    json_finish(&json);
    reply->status = is_well ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
    return ACCEPTED;
}

static enum refusal write_progress(struct reply *reply, const char *path,
                                   struct MHD_Connection *connection)
{
    (void)connection;
    if (!schedule_write_progress(reply->out, path + strlen("/api/jobs/")))
        return FAIL(NOT_FOUND, "no job with that Anyn-Job header is running or queued");
    return ACCEPTED;
}

const struct document *document_at(const char *path)
{
    static const struct document documents[] = {
        {"/", true, write_page},
        {"/page/*", true, write_page},
        {"/openapi.json", true, write_openapi},
        {"/healthz", false, write_health},
        {"/api/jobs/*", false, write_progress},
    };
    for (size_t i = 0; i < sizeof documents / sizeof *documents; i++)
        if (fnmatch(documents[i].path, path, 0) == 0)
            return &documents[i];
    return NULL;
}
