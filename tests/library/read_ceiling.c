/* The benchmarks' yardstick is honest: it reads each byte once, and no others. */
#include "cpu/ceiling.h"
#include "cpu/isa.h"
#include "random.h"
#include "testing.h"

static void every_byte_counts(void **state)
{
    static uint8_t data[5 << 20];
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)random_bits(&random);
    for (int round = 0; round < 60; round++) {
        size_t start = random_below(&random, 64);
        size_t bytes = random_below(&random, (sizeof data - start) >> round % 20);
        uint8_t want = 0;
        for (size_t i = 0; i < bytes; i++)
            want ^= data[start + i];
        for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT && use_isa(isa); isa++)
            assert_int_equal(cpu_read(data + start, bytes, round % 3), want);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_byte_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
