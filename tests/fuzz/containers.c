/* A checkpoint's index finds its shards in the working folder, where seeds.py has put some. */
#include "tests/fuzz/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct format *const formats[] = {
        &npy_format, &npz_format, &safetensors_format, &checkpoint_format, &raw_format, NULL};
    return try_file(input_split(data, size), formats);
}
