#include "formats/libz.h"

struct libz libz;

anyn_status libz_load(void)
{
    return load_library(LIBZ_FILE, FOR_EACH_ZLIB_CALL(CALL_NAME), &libz);
}
