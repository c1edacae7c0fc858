/* A large picture takes seconds to encode, which a job that is told to stop must not wait for. */
#include "formats/image/png_writer.h"
#include "testing.h"

#include <stdlib.h>

static anyn_status encode(bool stops)
{
    static const struct colour pixels[4];
    const atomic_bool stop = stops;
    struct buffer png = {0};
    anyn_status status = png_encode(&png, pixels, 2, 2, &stop);
    free(png.data);
    return status;
}

static void encoding_stops_when_told(void **state)
{
    assert_int_equal(encode(false), ANYN_OK);
    assert_int_equal(encode(true), ANYN_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(encoding_stops_when_told)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
