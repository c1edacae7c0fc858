/* The headline of a comparison's text, and the order of the rest. */
#include "jobs/compare/text.h"

#include "core/plural.h"
#include "jobs/compare/hints.h"
#include "jobs/compare/phrases.h"
#include "jobs/devices/devices.h"
#include "jobs/shared/names.h"

static void write_subject(FILE *out, const struct pair *pair)
{
    const char *name = pair_name(pair);
    if (name) {
        write_array_name(out, name);
        if (pair->arrays[1] && pair->arrays[1]->name && strcmp(name, pair->arrays[1]->name) != 0) {
            fputs(" vs ", out);
            write_array_name(out, pair->arrays[1]->name);
        }
        fputs("   ", out);
    }
    write_type_and_shape(out, pair, ' ');
}

static void write_totals(FILE *out, const struct compare_report *report)
{
    size_t counts[VERDICTS] = {0};
    for (size_t i = 0; i < report->pair_count; i++)
        counts[report->pairs[i].verdict]++;
    fprintf(out, "%s arrays", count_text(report->pair_count).text);
    const char *lead = ": ";
    for (int verdict = 0; verdict < VERDICTS; verdict++) {
        if (counts[verdict] == 0)
            continue;
        fprintf(out, "%s%s %s", lead, count_text(counts[verdict]).text, verdict_words[verdict]);
        lead = ", ";
    }
}

static void write_tolerance(FILE *out, const struct figures *figures)
{
    fputs("|a-b| <= ", out);
    if (figures->atol != 0)
        fprintf(out, "%s%s", float_digits(figures->atol, ANYN_F64).text,
                figures->rtol != 0 ? " + " : "");
    if (figures->rtol != 0)
        fprintf(out, "%s*|b|", float_digits(figures->rtol, ANYN_F64).text);
}

static void write_rule(FILE *out, const struct compare_report *report)
{
    const struct compare_rule *rule = &report->rule;
    const struct figures *applied = NULL;
    bool varies = false;
    for (const struct pair *pair = report->pairs; pair < report->pairs + report->pair_count; pair++)
        if (pair_has_figures(pair)) {
            varies |= applied && applied->rtol != pair->figures.rtol;
            applied = &pair->figures;
        }
    if (!applied)
        return;
    bool has_tolerance = varies || applied->rtol != 0 || applied->atol != 0;
    fputs("   rule: ", out);
    if (varies)
        fputs("each type's auto tolerance", out);
    else if (has_tolerance)
        write_tolerance(out, applied);
    if (rule->ulps != 0)
        fprintf(out, "%swithin %s ulp%s", has_tolerance ? ", or " : "", count_text(rule->ulps).text,
                plural(rule->ulps));
    else if (!has_tolerance)
        fputs(rule->bitwise ? "bitwise" : "exact", out);
    if (rule->nan_differs)
        fputs("; no NaN matches", out);
}

static void write_picture(FILE *out, const struct compare_report *report)
{
    const struct picture *picture = &report->picture;
    if (picture->png.size == 0) {
        fputs("  No numbers were compared, so no picture was written.\n", out);
        return;
    }
    fputs("  Drawn in ", out);
    write_printable(out, report->picture_name);
    if (picture->down.step > 1 || picture->across.step > 1)
        fprintf(out, ", a dot for each %s x %s", count_text(picture->down.step).text,
                count_text(picture->across.step).text);
    if (picture->layers > 1)
        fprintf(out, ", with %s slices overlaid", count_text(picture->layers).text);
    fputs(".\n", out);
}

void compare_write_text(FILE *out, const struct compare_report *report)
{
    const struct pair *worst = report->worst_first[0];
    if (report->same)
        fputs(worst->verdict == EQUAL ? "EQUAL   " : "CLOSE   ", out);
    else
        fputs("DIFFERENT   ", out);
    if (report->pair_count == 1)
        write_subject(out, worst);
    else
        write_totals(out, report);
    write_rule(out, report);
    fprintf(out, "   on %s\n", device_name(report->device).text);
    if (report->pair_count == 1)
        compare_write_pair(out, report, worst);
    else
        compare_write_rows(out, report);
    compare_write_hints(out, report);
    if (report->picture_name)
        write_picture(out, report);
}
