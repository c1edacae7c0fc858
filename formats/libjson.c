#include "formats/libjson.h"

struct libjson libjson;

anyn_status libjson_load(void)
{
    return load_library(LIBJSON_C_FILE, FOR_EACH_JSON_CALL(CALL_NAME), &libjson);
}
