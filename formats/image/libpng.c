#include "formats/image/libpng.h"

struct libpng libpng;

anyn_status libpng_load(void)
{
    return load_library(LIBPNG_FILE, FOR_EACH_PNG_CALL(CALL_NAME), &libpng);
}
