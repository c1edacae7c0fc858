#include "server/http.h"

#include "formats/blame.h"
#include "formats/loader.h"

struct http http;

anyn_status http_load(void)
{
#define HTTP_ENTRY(name) {"MHD_" #name, (void **)&http.name},
    static const struct library_call calls[] = {FOR_EACH_HTTP_CALL(HTTP_ENTRY){0}};
    return blame("the server needs libmicrohttpd", load_library(MICROHTTPD_FILE, calls));
}
