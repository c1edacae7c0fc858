/* The syntax of numbers in options. */
#include "jobs/shared/number.h"

#include "testing.h"

#include <string.h>

static void assert_refused(const char *text, uint64_t most, const char *cause)
{
    uint64_t number = 7;
    if (parse_number(text, most, &number) == ANYN_OK)
        fail_msg("'%s' was accepted", text);
    if (!strstr(anyn_message(), cause) || !strstr(anyn_message(), text))
        fail_msg("'%s' should be quoted with \"%s\", not: %s", text, cause, anyn_message());
    assert_int_equal(number, 7);
}

static void evaluates_exactly(void **state)
{
    static const struct {
        const char *text;
        uint64_t value;
    } cases[] = {
        {"0", 0},
        {"010", 10},
        {"3628800", 3628800},
        {"3,628,800", 3628800},
        {"100,000,001", 100000001},
        {"18446744073709551615", UINT64_MAX},
        {"1e12", 1000000000000},
        {"1E+3", 1000},
        {"2.5e9", 2500000000},
        {"1,000.0", 1000},
        {"1500e-2", 15},
        {"0.05e2", 5},
        {"9.007199254740993e15", 9007199254740993},
        {"1.00000000000000000000000000000000000000000000000000", 1},
        {"0e99999999999999999999999", 0},
        {"0!", 1},
        {"10!", 3628800},
        {"20!", 2432902008176640000},
        {"0^0", 1},
        {"0^1e30", 0},
        {"1^1e30", 1},
        {"2^3!", 64},
        {"3!^2", 36},
        {"2^32+1", 4294967297},
        {"2^64-1", UINT64_MAX},
        {"2^64-1e9", 18446744072709551616U},
        {"10-3-2", 5},
        {"1-5+10", 6},
        {"-1+2", 1},
        {"1e3-1", 999},
        {"2^126-2^126+3", 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t number;
        assert_ok(parse_number(cases[i].text, UINT64_MAX, &number));
        assert_int_equal(number, cases[i].value);
    }
}

static void refuses_what_is_no_number(void **state)
{
    static const char *const cases[] = {
        "",     "ten",   " 1",  "1 ", "0x10", "1,5",  "1,0000", "1000,000",
        ",100", "1,",    "1.",  ".5", "1e",   "1e-",  "2^",     "^2",
        "2^-1", "2^3^2", "3!!", "1+", "1++1", "1e 3", "1.5x",   "-",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i], UINT64_MAX, "not a number");
}

static void refuses_fractions(void **state)
{
    static const char *const cases[] = {"1.5", "1e-1", "1.25e1", "2^0.5", "2.5!", "1e-99999999999"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i], UINT64_MAX, "whole");
}

static void refuses_what_is_out_of_range(void **state)
{
    static const char *const cases[] = {
        "2^64",        "18446744073709551616",
        "21!",         "1e20",
        "-1",          "1-2",
        "2^126+2^126", "1e30!",
        "2^1e30",      "1e99999999999999999999999",
        "2^128",       "340282366920938463463374607431768211457", /* 0 and 1, if they wrapped */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i], UINT64_MAX, "range");
    assert_refused("101", 100, "0 to 100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evaluates_exactly),
        cmocka_unit_test(refuses_what_is_no_number),
        cmocka_unit_test(refuses_fractions),
        cmocka_unit_test(refuses_what_is_out_of_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
