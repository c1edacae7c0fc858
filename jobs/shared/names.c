#include "jobs/shared/names.h"

#include "formats/source.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

struct character first_wide_character(const char *text)
{
    static const int32_t lowest_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const struct character invalid = {NOT_UTF8, 1};
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] < 0xc0 || byte[0] >= 0xf8)
        return invalid;

    int bytes = 2 + (byte[0] >= 0xe0) + (byte[0] >= 0xf0);
    int32_t code = byte[0] & 0x7f >> bytes;
    for (int i = 1; i < bytes; i++) {
        if ((byte[i] & 0xc0) != 0x80)
            return invalid;
        code = code << 6 | (byte[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < lowest_code[bytes] || code > 0x10ffff || is_surrogate)
        return invalid;
    return (struct character){code, bytes};
}

bool is_printable(int32_t code)
{
    bool is_control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    bool sets_direction = code == 0x61c || code == 0x200e || code == 0x200f;
    bool reorders_line = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x206f);
    bool is_invisible = code == 0x200b || code == 0x2060 || code == 0xfeff;
    return code != NOT_UTF8 && !is_control && !sets_direction && !reorders_line && !is_invisible;
}

void write_printable(FILE *out, const char *text)
{
    const char *unwritten = text;
    for (struct character next; *text; text += next.bytes) {
        next = first_character(text);
        if (is_printable(next.code))
            continue;
        fwrite(unwritten, 1, text - unwritten, out);
        for (unwritten = text; unwritten < text + next.bytes; unwritten++)
            fprintf(out, "\\x%02x", (unsigned char)*unwritten);
    }
    fputs(unwritten, out);
}

void write_quoted(FILE *out, const char *text)
{
    char start[64];
    bool is_cut = snprintf(start, sizeof start, "%s", text) >= (int)sizeof start;
    fputc('\'', out);
    write_printable(out, start);
    fputs(is_cut ? "'..." : "'", out);
}

void write_array_name(FILE *out, const char *name)
{
    write_printable(out, name && *name ? name : "(no name)");
}

static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static size_t character_width(int32_t code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code < 0x80)
        return 1;
    pthread_once(&once, load_utf8_locale);
    locale_t callers = uselocale(utf8_locale);
    int width = wcwidth(code);
    uselocale(callers);
    return width < 0 ? 1 : width;
}

size_t text_width(const char *text, size_t bytes)
{
    size_t width = 0;
    for (const char *end = text + bytes; text < end;) {
        struct character next = first_character(text);
        width += character_width(next.code);
        text += next.bytes;
    }
    return width;
}

const char *input_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

bool stat_input(const char *path, struct stat *facts)
{
    return (is_standard_input(path) ? fstat(STDIN_FILENO, facts) : stat(path, facts)) == 0;
}
