#include "server/openapi.h"

#include "jobs/shared/shortage.h"
#include "server/access.h"
#include "server/arguments.h"
#include "server/assets.h"

#include <stdarg.h>

/* Adds an empty record, and returns it. */
static json_object *add_record(json_object *parent, const char *key)
{
    json_set(parent, key, json_record());
    return json_object_object_get(parent, key);
}

static json_object *record_of(const char *key, json_object *value)
{
    json_object *record = json_record();
    json_set(record, key, value);
    return record;
}

static json_object *list_of(json_object *value)
{
    json_object *list = json_list();
    json_append(list, value);
    return list;
}

static json_object *of_type(const char *type)
{
    return record_of("type", json_text(type));
}

__attribute__((format(printf, 1, 2))) static json_object *formatted(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return json_text(text);
}

static json_object *reference(const char *kind, const char *name)
{
    return record_of("$ref", formatted("#/components/%s/%s", kind, name));
}

/* ---- What an endpoint takes ---------------------------------------------------------------- */

static json_object *operand_schema(const struct operand *operand, bool is_file)
{
    json_object *schema = of_type("string");
    if (is_file)
        json_set(schema, "format", json_text("binary"));
    if (!operand->may_repeat)
        return schema;
    json_object *list = of_type("array");
    json_set(list, "items", schema);
    return list;
}

static json_object *parameter(const char *name, json_object *description, json_object *schema)
{
    json_object *record = record_of("name", json_text(name));
    json_set(record, "in", json_text("query"));
    json_set(record, "description", description);
    json_set(record, "schema", schema);
    return record;
}

static void add_settings(json_object *list, const struct setting *settings)
{
    for (const struct setting *each = settings; each && each->name; each++)
        json_append(list,
                    each->value
                        ? parameter(each->name, formatted("`%s`: %s", each->value, each->help),
                                    of_type("string"))
                        : parameter(each->name, json_text(each->help), of_type("boolean")));
}

static json_object *parameters_of(const struct endpoint *endpoint)
{
    json_object *list = json_list();
    for (int i = 0; i < MAX_OPERANDS && endpoint->operands[i].name && !endpoint->takes_files; i++) {
        const struct operand *operand = &endpoint->operands[i];
        json_object *record =
            parameter(operand->name, json_text(operand->help), operand_schema(operand, false));
        json_set(record, "required", json_flag(!operand->is_optional));
        json_append(list, record);
    }
    for (int i = 0; i < MAX_GROUPS; i++)
        add_settings(list, endpoint->groups[i].settings);
    add_settings(list, endpoint->picture);
    add_settings(list, call_settings);
    json_append(list, reference("parameters", "Job"));
    return list;
}

static json_object *body_of(const struct endpoint *endpoint)
{
    json_object *form = of_type("object");
    json_object *fields = add_record(form, "properties");
    json_object *required = json_list();
    for (int i = 0; i < MAX_OPERANDS && endpoint->operands[i].name; i++) {
        const struct operand *operand = &endpoint->operands[i];
        json_object *schema = operand_schema(operand, true);
        json_set(schema, "description", json_text(operand->help));
        json_set(fields, operand->name, schema);
        json_append(required, json_text(operand->name));
    }
    json_set(form, "required", required);
    json_object *body = record_of("required", json_flag(true));
    json_object *content = add_record(body, "content");
    json_set(content, "multipart/form-data", record_of("schema", form));
    if (!endpoint->operands[1].name)
        add_record(content, "application/octet-stream");
    return body;
}

/* ---- What it gives ------------------------------------------------------------------------- */

static json_object *responses_of(const struct endpoint *endpoint)
{
    json_object *responses = json_record();
    json_object *success = add_record(responses, "200");
    json_set(success, "description", json_text("The report, whether its answer is yes or no"));
    json_set(add_record(success, "headers"), "Server-Timing", reference("headers", "Timing"));
    json_object *content = add_record(success, "content");
    json_set(content, JSON_TYPE, record_of("schema", reference("schemas", endpoint->schema)));
    add_record(content, "text/plain");
    if (endpoint->picture)
        add_record(content, "image/png");
    json_set(responses, "default", reference("responses", "Refusal"));
    return responses;
}

static json_object *operation_of(const struct endpoint *endpoint, const char *origin)
{
    static const char mark[] = "URL";
    const char *url = strstr(endpoint->example, mark);
    json_object *operation = record_of("operationId", json_text(endpoint->schema));
    json_set(operation, "summary", json_text(endpoint->summary));
    json_set(operation, "description",
             formatted("    curl %.*s%s%s%s", (int)(url - endpoint->example), endpoint->example,
                       origin, endpoint->path, url + strlen(mark)));
    json_set(operation, "parameters", parameters_of(endpoint));
    if (endpoint->takes_files)
        json_set(operation, "requestBody", body_of(endpoint));
    json_set(operation, "responses", responses_of(endpoint));
    return operation;
}

static json_object *refusal_codes(void)
{
    json_object *codes = json_list();
    for (const struct refusal_form *form = refusal_forms + 1; form < refusal_forms + REFUSALS;
         form++) {
        json_object *code = record_of("const", json_text(form->code));
        json_set(code, "description", formatted("%u: %s", form->status, form->meaning));
        json_append(codes, code);
    }
    return record_of("oneOf", codes);
}

json_object *openapi_json(const char *origin)
{
    json_object *root = json_tokener_parse(asset_named("openapi.json")->data);
    shortage_note(root != NULL);
    json_set(json_object_object_get(root, "info"), "version", json_text(anyn_version()));
    if (access_needs_token())
        json_set(root, "security", list_of(record_of("token", json_list())));
    json_object *components = json_object_object_get(root, "components");
    json_set(json_object_object_get(components, "schemas"), "RefusalCode", refusal_codes());

    json_object *paths = json_object_object_get(root, "paths");
    for (const struct endpoint *const *each = endpoints; *each; each++) {
        json_object *path = json_object_object_get(paths, (*each)->path);
        json_set(path ? path : add_record(paths, (*each)->path),
                 (*each)->takes_files ? "post" : "get", operation_of(*each, origin));
    }
    return root;
}
