#include "jobs/json.h"

#include "core/dtype.h"
#include "jobs/digits.h"
#include "jobs/names.h"

#include <math.h>
#include <stdlib.h>

json_object *json_integer(int128 value)
{
    if (value == (int64_t)value)
        return json_object_new_int64((int64_t)value);
    return json_object_new_double_s((double)value, integer_digits(value).text);
}

json_object *json_float(double value)
{
    struct digits digits = float_digits(value, ANYN_F64);
    if (!isfinite(value))
        return json_object_new_string(digits.text);
    /* Many parsers would read "-0" as an integer, and lose its sign. */
    if (!strpbrk(digits.text, ".e"))
        memcpy(strchr(digits.text, '\0'), ".0", sizeof ".0");
    return json_object_new_double_s(value, digits.text);
}

json_object *json_element(anyn_value value, anyn_dtype dtype)
{
    if (is_float(dtype))
        return json_float(value.f);
    return is_signed_integer(dtype) ? json_integer(value.i) : json_integer(value.u);
}

json_object *json_index(uint64_t index)
{
    return index == ANYN_NO_INDEX ? NULL : json_integer(index);
}

json_object *json_text(const char *text)
{
    char *valid = text ? valid_utf8(text) : NULL;
    json_object *string = valid ? json_object_new_string(valid) : NULL;
    free(valid);
    return string;
}

json_object *json_shape(const struct shape *shape)
{
    json_object *list = json_object_new_array();
    for (int axis = 0; axis < shape->axes; axis++)
        json_object_array_add(list, json_integer(shape->extents[axis]));
    return list;
}

void json_set(json_object *object, const char *key, json_object *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
}
