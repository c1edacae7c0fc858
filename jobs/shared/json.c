#include "jobs/shared/json.h"

#include "core/dtype.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/names.h"
#include "jobs/shared/shortage.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static json_object *made(json_object *value)
{
    shortage_note(value != NULL);
    return value;
}

json_object *json_record(void)
{
    return made(json_object_new_object());
}

json_object *json_list(void)
{
    return made(json_object_new_array());
}

json_object *json_flag(bool value)
{
    return made(json_object_new_boolean(value));
}

json_object *json_integer(int128 value)
{
    if (value == (int64_t)value)
        return made(json_object_new_int64((int64_t)value));
    return made(json_object_new_double_s((double)value, integer_digits(value).text));
}

json_object *json_float(double value)
{
    struct digits digits = float_digits(value, ANYN_F64);
    if (!isfinite(value))
        return made(json_object_new_string(digits.text));
    /* Many parsers would read "-0" as an integer, and lose its sign. */
    if (!strpbrk(digits.text, ".e"))
        memcpy(strchr(digits.text, '\0'), ".0", sizeof ".0");
    return made(json_object_new_double_s(value, digits.text));
}

json_object *json_element(anyn_value value, anyn_dtype dtype)
{
    if (is_float(dtype))
        return json_float(value.f);
    return json_integer(integer_value(value, dtype));
}

json_object *json_index(uint64_t index)
{
    return index == ANYN_NO_INDEX ? NULL : json_integer(index);
}

json_object *json_text(const char *text)
{
    if (!text)
        return NULL;
    char *valid = valid_utf8(text);
    json_object *string = made(valid ? json_object_new_string(valid) : NULL);
    free(valid);
    return string;
}

json_object *json_shape(const struct shape *shape)
{
    json_object *list = json_list();
    for (int axis = 0; axis < shape->axes; axis++)
        json_append(list, json_integer(shape->extents[axis]));
    return list;
}

/* After a shortage a container may be one that was freed for want of room in its own. */
static bool can_add_to(const json_object *container)
{
    return container && !shortage_noted();
}

void json_set(json_object *object, const char *key, json_object *value)
{
    unsigned options = JSON_C_OBJECT_KEY_IS_CONSTANT;
    if (!shortage_note(can_add_to(object) &&
                       json_object_object_add_ex(object, key, value, options) == 0))
        json_object_put(value);
}

void json_append(json_object *list, json_object *value)
{
    if (!shortage_note(can_add_to(list) && json_object_array_add(list, value) == 0))
        json_object_put(value);
}

/* ---- Writing ------------------------------------------------------------------------------- */

enum { INDENT = 2 }; /* json-c's */

static void start_line(const struct json_writer *writer)
{
    fprintf(writer->out, "\n%*s", writer->depth * INDENT, "");
}

static void start_value(struct json_writer *writer, const char *key)
{
    if (writer->depth != 0) {
        fputs(writer->has_value ? "," : "", writer->out);
        start_line(writer);
    }
    if (key)
        fprintf(writer->out, "\"%s\": ", key);
}

static void end_value(struct json_writer *writer)
{
    writer->has_value = true;
    if (writer->depth == 0)
        fputc('\n', writer->out);
}

void json_open(struct json_writer *writer, const char *key, char bracket)
{
    if (shortage_noted())
        return;
    start_value(writer, key);
    fputc(bracket, writer->out);
    writer->depth++;
    writer->has_value = false;
}

void json_close(struct json_writer *writer, char bracket)
{
    if (shortage_noted())
        return;
    writer->depth--;
    if (writer->has_value)
        start_line(writer);
    fputc(bracket, writer->out);
    end_value(writer);
}

void json_write(struct json_writer *writer, const char *key, json_object *value)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    errno = 0; /* json-c drops the text that it has no room for, and gives no other sign */
    const char *text = json_object_to_json_string_ext(value, style);
    shortage_note(text && errno != ENOMEM);
    if (text && !shortage_noted()) {
        start_value(writer, key);
        for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
            fwrite(text, 1, end - text, writer->out);
            start_line(writer);
        }
        fputs(text, writer->out);
        end_value(writer);
    }
    json_object_put(value);
}

void json_print(FILE *out, json_object *document)
{
    json_write(&(struct json_writer){.out = out}, NULL, document);
}
