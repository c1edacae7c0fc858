#include "jobs/shared/sided_reading.h"

/* --array pairs the two files, and TensorFlow gives names such as "b:0". */
static bool takes_side(const struct setting *setting)
{
    return setting->offset != offsetof(struct reading, arrays);
}

anyn_status sided_reading_apply(const struct setting *setting, void *target, const char *text)
{
    struct sided_reading *reading = target;
    for (int side = 0; side < SIDES; side++) {
        if (takes_side(setting) && text[0] == side_letter(side) && text[1] == ':') {
            TRY(setting_apply(setting, &reading->own[side], text + 2));
            return setting_apply(setting, &reading->all[side], text + 2);
        }
    }
    TRY(setting_apply(setting, &reading->all[0], text));
    return setting_apply(setting, &reading->all[1], text);
}

static const struct setting *setting_named_at(const char *text)
{
    for (const struct setting *setting = reading_settings; setting->name; setting++)
        if (takes_side(setting) && strncmp(text, setting->name, strlen(setting->name)) == 0)
            return setting;
    return NULL;
}

static bool value_follows(const struct setting *setting, const char *text)
{
    char word[32];
    struct reading unused = {0};
    return sscanf(text, "%*[ ]%31[a-z0-9_]", word) == 1 &&
           setting_apply(setting, &unused, word) == ANYN_OK;
}

anyn_status advise_for_side(int side, anyn_status status)
{
    static const char lead[] = " --";
    if (status == ANYN_OK)
        return status;
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s", anyn_message());
    for (char *at = message; (at = strstr(at, lead));) {
        at += strlen(lead);
        const struct setting *setting = setting_named_at(at);
        if (!setting)
            continue;
        at += strlen(setting->name);
        bool has_value = value_follows(setting, at);
        set_message(" %c:%s%s", side_letter(side), has_value ? "" : setting->value, at + has_value);
        snprintf(at, message + sizeof message - at, "%s", anyn_message());
    }
    return FAIL(status, "%s", message);
}
