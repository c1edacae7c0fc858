#include "server/http.h"

#include "formats/blame.h"
#include "formats/loader.h"

struct http http;

anyn_status http_load(void)
{
#define HTTP_NAME(name) CALL_NAME(MHD_##name)
    return blame("the server",
                 load_library(LIBMICROHTTPD_FILE, FOR_EACH_HTTP_CALL(HTTP_NAME), &http));
}
