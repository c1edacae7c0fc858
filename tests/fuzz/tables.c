#include "tests/fuzz/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct format *const formats[] = {&table_format, NULL};
    return try_file(input_split(data, size), formats);
}
