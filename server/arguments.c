#include "server/arguments.h"

enum { MOST_PARAMETERS = 4096 };

struct kept_text {
    struct kept_text *next;
    char text[];
};

static anyn_status set_format(void *field, const char *text)
{
    static const char *const names[] = {
        [AS_JSON] = "json", [AS_TEXT] = "text", [AS_PNG] = "png", NULL};
    int index;
    TRY(parse_choice(text, names, &index));
    *(enum answer_format *)field = index;
    return ANYN_OK;
}

const struct setting call_settings[] = {
    {"device", "DEVICE", "auto, cpu, gpu or gpu:N; the server's --device by default", set_device,
     offsetof(struct call, device)},
    {"format", "FORMAT",
     "json (the default), text as the command prints it, or png for a picture alone", set_format,
     offsetof(struct call, format)},
    {0},
};

enum refusal arguments_start(struct arguments *arguments, const struct endpoint *endpoint,
                             int device)
{
    *arguments = (struct arguments){
        .endpoint = endpoint,
        .call = {.device = device, .request = calloc(1, endpoint->request_bytes + 1)}};
    return arguments->call.request ? ACCEPTED : refusal_for(out_of_memory());
}

/* ---- Operands ------------------------------------------------------------------------------ */

int operand_named(const struct endpoint *endpoint, const char *name)
{
    for (int i = 0; i < MAX_OPERANDS && endpoint->operands[i].name; i++)
        if (strcmp(name, endpoint->operands[i].name) == 0)
            return i;
    return -1;
}

enum refusal arguments_add_operand(struct arguments *arguments, int operand, const char *value)
{
    const struct operand *described = &arguments->endpoint->operands[operand];
    if (operand_count(&arguments->call, operand) != 0 && !described->may_repeat)
        return FAIL(BAD_REQUEST, "`%s` is given twice", described->name);
    return refusal_for(buffer_append(&arguments->call.operands[operand], &value, sizeof value));
}

static enum refusal refuse_file(const char *lead, const char *name)
{
    return FAIL(BAD_REQUEST, "`%s` %s an uploaded file, as in `curl -F %s=@data.npy`", name, lead,
                name);
}

static enum refusal take_operand(struct arguments *arguments, int operand, const char *text)
{
    const char *name = arguments->endpoint->operands[operand].name;
    if (arguments->endpoint->takes_files)
        return refuse_file("cannot name a file on the server. It must be", name);
    if (strchr(text, ' '))
        return FAIL(BAD_REQUEST, "`%s` is '%s', with a space; in a URL, + is written %%2B", name,
                    text);
    return arguments_add_operand(arguments, operand, text);
}

enum refusal arguments_check(const struct arguments *arguments)
{
    const struct endpoint *endpoint = arguments->endpoint;
    for (int i = 0; i < MAX_OPERANDS && endpoint->operands[i].name; i++) {
        const struct operand *operand = &endpoint->operands[i];
        if (operand->is_optional || operand_count(&arguments->call, i) != 0)
            continue;
        return endpoint->takes_files ? refuse_file("is missing. It is", operand->name)
                                     : FAIL(BAD_REQUEST, "`%s` is missing", operand->name);
    }
    if (arguments->call.format == AS_PNG && !endpoint->picture)
        return FAIL(BAD_REQUEST, "%s draws no picture", endpoint->path);
    return ACCEPTED;
}

/* ---- Settings ------------------------------------------------------------------------------ */

static enum refusal apply(const struct parameter_group *group, const struct setting *setting,
                          void *whole, const char *text)
{
    bool is_off = strcmp(text, "false") == 0 || strcmp(text, "0") == 0;
    bool is_on = !*text || strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (!setting->value && is_off)
        return ACCEPTED;
    if (!setting->value && !is_on)
        return FAIL(BAD_REQUEST, "`%s` is true or false, and not '%s'", setting->name, text);
    void *target = (char *)whole + group->offset;
    return refuse_as(BAD_REQUEST,
                     (group->apply ? group->apply : setting_apply)(setting, target, text));
}

static enum refusal take_setting(struct arguments *arguments, const char *name, const char *text)
{
    const struct endpoint *endpoint = arguments->endpoint;
    const struct setting *setting = setting_named(call_settings, name);
    if (setting || (setting = setting_named(endpoint->picture, name)))
        return apply(&(struct parameter_group){0}, setting, &arguments->call, text);
    for (int i = 0; i < MAX_GROUPS; i++)
        if ((setting = setting_named(endpoint->groups[i].settings, name)))
            return apply(&endpoint->groups[i], setting, arguments->call.request, text);
    return FAIL(BAD_REQUEST, "%s has no parameter '%.100s'; see /openapi.json", endpoint->path,
                name);
}

enum refusal arguments_take(struct arguments *arguments, const char *name, const char *value,
                            size_t bytes)
{
    if (arguments->text_count++ == MOST_PARAMETERS)
        return FAIL(BAD_REQUEST, "the limit is %d parameters", MOST_PARAMETERS);
    struct kept_text *kept = calloc(1, sizeof *kept + bytes + 1);
    if (!kept)
        return refusal_for(out_of_memory());
    kept->next = arguments->texts;
    arguments->texts = kept;
    memcpy(kept->text, value ? value : "", bytes);
    if (strlen(kept->text) != bytes)
        return FAIL(BAD_REQUEST, "the value of '%.100s' holds a NUL", name);
    int operand = operand_named(arguments->endpoint, name);
    return operand >= 0 ? take_operand(arguments, operand, kept->text)
                        : take_setting(arguments, name, kept->text);
}

struct query {
    struct arguments *arguments;
    enum refusal refusal;
};

static enum MHD_Result take_pair(void *context, enum MHD_ValueKind kind, const char *name,
                                 size_t name_bytes, const char *value, size_t bytes)
{
    (void)kind;
    struct query *query = context;
    if (name_bytes != 0 || value)
        query->refusal = arguments_take(query->arguments, name ? name : "", value, bytes);
    return query->refusal == ACCEPTED ? MHD_YES : MHD_NO;
}

enum refusal arguments_take_query(struct arguments *arguments, struct MHD_Connection *connection)
{
    struct query query = {arguments, ACCEPTED};
    http.get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_pair, &query);
    return query.refusal;
}

void arguments_free(struct arguments *arguments)
{
    while (arguments->texts) {
        struct kept_text *kept = arguments->texts;
        arguments->texts = kept->next;
        free(kept);
    }
    for (int i = 0; i < MAX_OPERANDS; i++)
        free(arguments->call.operands[i].data);
    free(arguments->call.request);
}
