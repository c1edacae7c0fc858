/* Prints rising numbers as fast as a sieve finds them. Hundreds of primes in a row differ only in
 * their last four digits, so each is a copy of what they share and a look-up for the rest. */
#ifndef ANYN_JOBS_PRIMES_PRINTER_H
#define ANYN_JOBS_PRIMES_PRINTER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    TAIL_DIGITS = 4,
    TAILS = 10000,
    LEAD_BYTES = 32,     /* at most: a separator, and the digits before the tail */
    PRINTER_BATCH = 8192 /* numbers, whose text stays in the cache until it is written */
};

struct list_style {
    const char *opening;   /* before the first number */
    const char *separator; /* before each of the others; under 16 bytes */
    char ending;           /* after each number, unless it is 0 */
};

struct printer {
    FILE *out;
    struct list_style style;
    bool has_begun;
    char tails[TAILS][TAIL_DIGITS];
    char text[PRINTER_BATCH * (LEAD_BYTES + TAIL_DIGITS + 1)];
};

void printer_start(struct printer *printer, FILE *out, struct list_style style);

/* Writes and flushes from 1 to PRINTER_BATCH numbers. Returns false, with errno set, if it cannot.
 */
bool printer_write(struct printer *printer, const uint64_t *numbers, size_t count);

#endif
