/* Lets arrays.py time the read ceiling, which libanyn does not export, on NumPy's own arrays. */
#include "cpu/ceiling.h"

__attribute__((visibility("default"))) uint64_t read_all(const void *data, size_t bytes,
                                                         unsigned threads);

uint64_t read_all(const void *data, size_t bytes, unsigned threads)
{
    return cpu_read(data, bytes, threads);
}
