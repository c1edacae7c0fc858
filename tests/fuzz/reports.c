#include "tests/fuzz/reports.h"

#include "formats/json_text.h"
#include "jobs/shared/names.h"
#include "tests/fuzz/input.h"

#include <ctype.h>

struct page {
    FILE *out;
    char *text;
    size_t bytes;
};

struct pages {
    struct page text, json;
};

static void open_pages(struct pages *pages)
{
    pages->text.out = open_memstream(&pages->text.text, &pages->text.bytes);
    pages->json.out = open_memstream(&pages->json.text, &pages->json.bytes);
}

static void close_as_utf8(struct page *page)
{
    fclose(page->out);
    require(strlen(page->text) == page->bytes, "a report has no NUL");
    for (const char *at = page->text; *at; at += first_character(at).bytes)
        require(first_character(at).code != NOT_UTF8, "a report is UTF-8");
}

/* Returns the JSON. */
static char *check_pages(struct pages *pages)
{
    close_as_utf8(&pages->text);
    close_as_utf8(&pages->json);
    for (const char *at = pages->text.text; *at; at++)
        require(*at == '\n' || !iscntrl((unsigned char)*at), "text has no control characters");
    free(pages->text.text);

    struct buffer json = {.data = pages->json.text, .size = pages->json.bytes};
    json_object *parsed = NULL;
    require(json_parse_object(&json, UINT64_MAX, "it", &parsed) == ANYN_OK, "a report is JSON");
    json_release(parsed);
    return pages->json.text;
}

char *try_stats(const struct stats_request *request)
{
    struct stats_report report;
    struct pages pages;
    if (stats_run(request, &report) != ANYN_OK)
        return NULL;
    open_pages(&pages);
    stats_write_text(pages.text.out, &report);
    stats_write_json(pages.json.out, &report);
    stats_free(&report);
    return check_pages(&pages);
}

void try_compare(const struct compare_request *request)
{
    struct compare_report report;
    struct pages pages;
    if (compare_run(request, &report) != ANYN_OK)
        return;
    open_pages(&pages);
    compare_write_text(pages.text.out, &report);
    compare_write_json(pages.json.out, &report);
    compare_free(&report);
    free(check_pages(&pages));
}

void try_find(const struct find_request *request)
{
    struct find_report report;
    struct pages pages;
    if (find_run(request, &report) != ANYN_OK)
        return;
    open_pages(&pages);
    find_write_text(pages.text.out, &report);
    find_write_json(pages.json.out, &report);
    find_free(&report);
    free(check_pages(&pages));
}

void try_plan(const struct plan_request *request)
{
    struct plan_report report;
    struct pages pages;
    if (plan_run(request, &report) != ANYN_OK)
        return;
    open_pages(&pages);
    plan_write_text(pages.text.out, &report);
    plan_write_json(pages.json.out, &report);
    free(check_pages(&pages));
}
