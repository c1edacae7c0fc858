#include "jobs/primes/printer.h"

#include <string.h>

void printer_start(struct printer *printer, FILE *out, struct list_style style)
{
    printer->out = out;
    printer->style = style;
    printer->has_begun = false;
    for (unsigned tail = 0; tail < TAILS; tail++)
        for (unsigned place = TAIL_DIGITS, rest = tail; place-- > 0; rest /= 10)
            printer->tails[tail][place] = (char)('0' + rest % 10);
}

/* Returns the end of the digits. */
static char *put_number(char *to, const struct printer *printer, uint64_t number)
{
    const char *tail = printer->tails[number % TAILS];
    size_t zeros = 0;
    if (number >= TAILS)
        to = put_number(to, printer, number / TAILS);
    else
        zeros = (number < 10) + (number < 100) + (number < 1000);
    return mempcpy(to, tail + zeros, TAIL_DIGITS - zeros);
}

/* Takes the first number, and those after it that start as it does. Returns how many that is. */
static size_t put_run(char **end, const struct printer *printer, const uint64_t *numbers,
                      size_t count)
{
    char ending = printer->style.ending;
    char *to = put_number(stpcpy(*end, printer->style.separator), printer, numbers[0]);
    size_t length = to - *end;
    char lead[LEAD_BYTES];
    memcpy(lead, *end, LEAD_BYTES);
    *to = ending;
    to += ending != '\0';

    uint64_t base = numbers[0] - numbers[0] % TAILS;
    size_t taken = 1;
    for (; base != 0 && taken < count && numbers[taken] - base < TAILS; taken++) {
        memcpy(to, lead, LEAD_BYTES);
        memcpy(to + length - TAIL_DIGITS, printer->tails[numbers[taken] - base], TAIL_DIGITS);
        to[length] = ending;
        to += length + (ending != '\0');
    }
    *end = to;
    return taken;
}

bool printer_write(struct printer *printer, const uint64_t *numbers, size_t count)
{
    const char *start = printer->text;
    char *end = printer->text;
    for (size_t done = 0; done < count;)
        done += put_run(&end, printer, numbers + done, count - done);
    if (!printer->has_begun) {
        fputs(printer->style.opening, printer->out);
        start += strlen(printer->style.separator);
        printer->has_begun = true;
    }
    return fwrite(start, end - start, 1, printer->out) == 1 && fflush(printer->out) == 0;
}
