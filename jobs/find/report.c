#include "jobs/find/find.h"

#include "jobs/devices/devices.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/grid.h"
#include "jobs/shared/json.h"
#include "jobs/shared/names.h"

static anyn_dtype score_type(const struct find_report *report)
{
    return report->search.metric == ANYN_NCC ? ANYN_F64 : ANYN_U64;
}

/* ---- Text ---------------------------------------------------------------------------------- */

static struct digits score_text(const struct find_report *report, anyn_value score)
{
    return grouped(element_digits(score, score_type(report)));
}

static void write_heading(FILE *out, const struct find_report *report)
{
    const anyn_search *search = &report->search;
    bool lower_wins = search->metric == ANYN_SSD || search->metric == ANYN_SAD;
    fputs(report->found.count != 0 ? "FOUND   " : "NOT FOUND   ", out);
    for (int side = 0; side < SIDES; side++) {
        const anyn_image *pixels = &report->sides[side].pixels;
        fprintf(out, "%s%s x %s", side == IMAGE ? " in " : "", count_text(pixels->width).text,
                count_text(pixels->height).text);
    }
    fprintf(out, "   rule: %s %s", lower_wins ? "lowest" : "highest", metric_name(search->metric));
    if (search->has_threshold)
        fprintf(out, ", at %s %s", lower_wins ? "most" : "least",
                score_text(report, search->threshold).text);
    fprintf(out, "   on %s\n", device_name(report->found.device).text);
}

/* Coordinates have no commas, so that they can be pasted into other programs. */
static void write_matches(FILE *out, const struct find_report *report)
{
    struct grid grid;
    FILE *cells = grid_start(&grid, out);
    fprintf(cells, "  x\ty\t%s\tequal pixels\n", metric_name(report->search.metric));
    for (uint64_t i = 0; i < report->found.count && !ferror(cells); i++) {
        const anyn_match *match = &report->matches[i];
        fprintf(cells, "  %s\t%s\t%s\t%s of %s (%s%%)\n", integer_digits(match->x).text,
                integer_digits(match->y).text, score_text(report, match->score).text,
                count_text(match->equal_pixels).text, count_text(report->found.pixels).text,
                percent_digits(match->equal_pixels, report->found.pixels).text);
    }
    grid_finish(&grid);
}

void find_write_text(FILE *out, const struct find_report *report)
{
    write_heading(out, report);
    if (report->found.count != 0)
        write_matches(out, report);
    for (int i = 0; i < report->notes.count; i++)
        fprintf(out, "  %s\n", report->notes.texts[i]);
    if (report->picture_name) {
        fputs("  Drawn in ", out);
        write_printable(out, report->picture_name);
        fputs(report->found.count > 1 ? ", with the best in red.\n" : ".\n", out);
    }
}

/* ---- JSON ---------------------------------------------------------------------------------- */

static void set_side(struct json *json, const char *key, const struct find_side *side)
{
    json_open_record(json, key);
    json_set(json, "file", json_text(side->path));
    json_set(json, "width", json_integer(side->pixels.width));
    json_set(json, "height", json_integer(side->pixels.height));
    json_close(json);
}

static void append_match(struct json *json, const struct find_report *report,
                         const anyn_match *match)
{
    json_open_record(json, NULL);
    json_set(json, "x", json_integer(match->x));
    json_set(json, "y", json_integer(match->y));
    json_set(json, "score", json_element(match->score, score_type(report)));
    json_set(json, "equal_pixels", json_integer(match->equal_pixels));
    json_set(json, "percent_equal", json_float(match->percent_equal));
    json_close(json);
}

void find_write_json(FILE *out, const struct find_report *report)
{
    const anyn_search *search = &report->search;
    struct json json;
    json_start(&json, out);
    json_set(&json, "device", json_text(device_name(report->found.device).text));
    json_set(&json, "metric", json_text(metric_name(search->metric)));
    json_set(&json, "threshold",
             json_if(search->has_threshold, json_element(search->threshold, score_type(report))));
    for (int side = 0; side < SIDES; side++)
        set_side(&json, side_name(side), &report->sides[side]);
    json_set(&json, "pixels", json_integer(report->found.pixels));
    json_open_list(&json, "matches");
    for (uint64_t i = 0; i < report->found.count && !ferror(out); i++)
        append_match(&json, report, &report->matches[i]);
    json_close(&json);
    json_open_list(&json, "notes");
    for (int i = 0; i < report->notes.count; i++)
        json_append(&json, json_text(report->notes.texts[i]));
    json_close(&json);
    if (json_has(&json, "mark", report->picture_name)) {
        json_open_record(&json, "mark");
        json_set(&json, "file", json_text(report->picture_name));
    }
    json_finish(&json);
}
