#include "server/openapi.h"

#include "jobs/shared/json.h"
#include "server/access.h"
#include "server/arguments.h"
#include "server/assets.h"

#include <stdarg.h>

__attribute__((format(printf, 3, 4))) static void set_formatted(struct json *json, const char *key,
                                                                const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_set(json, key, json_text(text));
}

static void set_reference(struct json *json, const char *key, const char *kind, const char *name)
{
    json_open_record(json, key);
    set_formatted(json, "$ref", "#/components/%s/%s", kind, name);
    json_close(json);
}

static void set_empty(struct json *json, const char *key)
{
    json_open_record(json, key);
    json_close(json);
}

/* ---- What an endpoint takes ---------------------------------------------------------------- */

static void set_operand_schema(struct json *json, const char *key, const struct operand *operand,
                               bool is_file)
{
    json_open_record(json, key);
    json_set(json, "type", json_text(operand->may_repeat ? "array" : "string"));
    if (operand->may_repeat)
        set_operand_schema(json, "items", &(struct operand){0}, is_file);
    else if (is_file)
        json_set(json, "format", json_text("binary"));
    if (is_file && operand->help)
        json_set(json, "description", json_text(operand->help));
    json_close(json);
}

static void open_parameter(struct json *json, const char *name)
{
    json_open_record(json, NULL);
    json_set(json, "name", json_text(name));
    json_set(json, "in", json_text("query"));
}

static void append_settings(struct json *json, const struct setting *settings)
{
    for (const struct setting *each = settings; each && each->name; each++) {
        open_parameter(json, each->name);
        if (each->value)
            set_formatted(json, "description", "`%s`: %s", each->value, each->help);
        else
            json_set(json, "description", json_text(each->help));
        json_open_record(json, "schema");
        json_set(json, "type", json_text(each->value ? "string" : "boolean"));
        json_close(json);
        json_close(json);
    }
}

static void set_parameters(struct json *json, const struct endpoint *endpoint)
{
    json_open_list(json, "parameters");
    for (int i = 0; i < MAX_OPERANDS && endpoint->operands[i].name && !endpoint->takes_files; i++) {
        const struct operand *operand = &endpoint->operands[i];
        open_parameter(json, operand->name);
        json_set(json, "description", json_text(operand->help));
        set_operand_schema(json, "schema", operand, false);
        json_set(json, "required", json_flag(!operand->is_optional));
        json_close(json);
    }
    for (int i = 0; i < MAX_GROUPS; i++)
        append_settings(json, endpoint->groups[i].settings);
    append_settings(json, endpoint->picture);
    append_settings(json, call_settings);
    set_reference(json, NULL, "parameters", "Job");
    json_close(json);
}

static void set_form_schema(struct json *json, const struct operand *operands)
{
    json_open_record(json, "schema");
    json_set(json, "type", json_text("object"));
    json_open_record(json, "properties");
    for (int i = 0; i < MAX_OPERANDS && operands[i].name; i++)
        set_operand_schema(json, operands[i].name, &operands[i], true);
    json_close(json);
    json_open_list(json, "required");
    for (int i = 0; i < MAX_OPERANDS && operands[i].name; i++)
        json_append(json, json_text(operands[i].name));
    json_close(json);
    json_close(json);
}

static void set_body(struct json *json, const struct endpoint *endpoint)
{
    json_open_record(json, "requestBody");
    json_set(json, "required", json_flag(true));
    json_open_record(json, "content");
    json_open_record(json, "multipart/form-data");
    set_form_schema(json, endpoint->operands);
    json_close(json);
    if (!endpoint->operands[1].name)
        set_empty(json, "application/octet-stream");
    json_close(json);
    json_close(json);
}

/* ---- What it gives ------------------------------------------------------------------------- */

static void set_success(struct json *json, const struct endpoint *endpoint)
{
    json_open_record(json, "200");
    json_set(json, "description", json_text("The report, whether its answer is yes or no"));
    json_open_record(json, "headers");
    set_reference(json, "Server-Timing", "headers", "Timing");
    json_close(json);
    json_open_record(json, "content");
    json_open_record(json, JSON_TYPE);
    set_reference(json, "schema", "schemas", endpoint->schema);
    json_close(json);
    set_empty(json, "text/plain");
    if (endpoint->picture)
        set_empty(json, "image/png");
    json_close(json);
    json_close(json);
}

static void set_operation(struct json *json, const struct endpoint *endpoint, const char *origin)
{
    static const char mark[] = "URL";
    const char *url = strstr(endpoint->example, mark);
    json_open_record(json, endpoint->takes_files ? "post" : "get");
    json_set(json, "operationId", json_text(endpoint->schema));
    json_set(json, "summary", json_text(endpoint->summary));
    set_formatted(json, "description", "    curl %.*s%s%s%s", (int)(url - endpoint->example),
                  endpoint->example, origin, endpoint->path, url + strlen(mark));
    set_parameters(json, endpoint);
    if (endpoint->takes_files)
        set_body(json, endpoint);
    json_open_record(json, "responses");
    set_success(json, endpoint);
    set_reference(json, "default", "responses", "Refusal");
    json_close(json);
    json_close(json);
}

/* ---- The document -------------------------------------------------------------------------- */

/* Opens a record with the members that are in openapi/KEY.json. */
static void open_part(struct json *json, const char *key)
{
    char name[32];
    snprintf(name, sizeof name, "openapi/%s.json", key);
    json_open_record(json, key);
    json_splice(json, asset_named(name)->data);
}

static void set_paths(struct json *json, const char *origin)
{
    open_part(json, "paths");
    for (const struct endpoint *const *each = endpoints; *each;) {
        const char *path = (*each)->path;
        json_open_record(json, path);
        for (; *each && strcmp((*each)->path, path) == 0; each++)
            set_operation(json, *each, origin);
        json_close(json);
    }
    json_close(json);
}

static void set_refusal_codes(struct json *json)
{
    json_open_record(json, "RefusalCode");
    json_open_list(json, "oneOf");
    for (const struct refusal_form *form = refusal_forms + 1; form < refusal_forms + REFUSALS;
         form++) {
        json_open_record(json, NULL);
        json_set(json, "const", json_text(form->code));
        set_formatted(json, "description", "%u: %s", form->status, form->meaning);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

void openapi_write(FILE *out, const char *origin)
{
    struct json json;
    json_start(&json, out);
    json_set(&json, "openapi", json_text("3.1.0"));
    open_part(&json, "info");
    json_set(&json, "version", json_text(anyn_version()));
    json_close(&json);
    if (access_needs_token())
        json_splice(&json, "{\n  \"security\": [{\"token\": []}]\n}");
    set_paths(&json, origin);
    open_part(&json, "components");
    open_part(&json, "schemas");
    set_refusal_codes(&json);
    json_finish(&json);
}
