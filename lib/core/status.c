#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_BYTES];

void set_message(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

void anyn_set_message(const char *text)
{
    set_message("%s", text);
}

const char *anyn_message(void)
{
    return message;
}

const char *anyn_version(void)
{
    return ANYN_VERSION;
}
