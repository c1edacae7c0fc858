/* Memory that grows at its end. Start from zeros, and free `data`. */
#ifndef ANYN_FORMATS_BUFFER_H
#define ANYN_FORMATS_BUFFER_H

#include "core/status.h"

#include <stdlib.h>
#include <string.h>

struct buffer {
    char *data;
    size_t size, capacity;
};

static inline anyn_status out_of_memory(void)
{
    return FAIL(ANYN_NO_MEMORY, "out of memory");
}

/* Makes room for `more` bytes past the size. */
static inline anyn_status buffer_reserve(struct buffer *buffer, size_t more)
{
    size_t needed = buffer->size + more;
    if (buffer->data && needed <= buffer->capacity)
        return ANYN_OK;
    size_t capacity = needed + buffer->capacity / 2 + 1;
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return out_of_memory();
    buffer->data = data;
    buffer->capacity = capacity;
    return ANYN_OK;
}

static inline anyn_status buffer_append(struct buffer *buffer, const void *data, size_t bytes)
{
    TRY(buffer_reserve(buffer, bytes));
    memcpy(buffer->data + buffer->size, data, bytes);
    buffer->size += bytes;
    return ANYN_OK;
}

/* The same, and then a NUL. */
static inline anyn_status buffer_append_string(struct buffer *buffer, const char *text,
                                               size_t bytes)
{
    TRY(buffer_reserve(buffer, bytes + 1));
    *(char *)mempcpy(buffer->data + buffer->size, text, bytes) = '\0';
    buffer->size += bytes + 1;
    return ANYN_OK;
}

#endif
