#include "jobs/plan/plan.h"

#include "core/plural.h"
#include "jobs/devices/devices.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/json.h"
#include "jobs/shared/names.h"

static const char *severity(const anyn_finding *finding)
{
    return finding->is_error ? "error" : "warning";
}

/* ---- Text ---------------------------------------------------------------------------------- */

/* "49 blocks" or "16 x 16 threads" */
static void write_geometry(FILE *out, const uint64_t extents[3], const char *unit)
{
    int axes = 3;
    while (axes > 1 && extents[axes - 1] == 1)
        axes--;
    for (int axis = 0; axis < axes; axis++)
        fprintf(out, "%s%s", axis == 0 ? "" : " x ", count_text(extents[axis]).text);
    fprintf(out, " %s%s", unit, axes == 1 && extents[0] == 1 ? "" : "s");
}

static void write_headline(FILE *out, const struct plan_report *report)
{
    const anyn_launch *launch = &report->launch;
    fputs(report->verdict.ok ? "OK   " : "FAILS   ", out);
    if (report->planned && launch->count == 0) {
        fputs("no elements, so launch nothing\n", out);
        return;
    }
    write_geometry(out, launch->grid, "block");
    fputs(" of ", out);
    write_geometry(out, launch->block, "thread");
    fprintf(out, " for %s element%s, %s\n", count_text(launch->count).text, plural(launch->count),
            launch->grid_stride ? "in a grid-stride loop" : "one a thread");
    if (report->loop_added)
        fputs(
            "  no grid of such blocks has a thread for each element: the kernel must loop, as with "
            "ANYN_FOR\n",
            out);
}

/* One sentence a line, which keeps the advice apart and its formula whole. */
static void write_message(FILE *out, const char *text)
{
    for (const char *end; (end = strstr(text, ". ")); text = end + strlen(". "))
        fprintf(out, "    %.*s.\n", (int)(end - text), text);
    fprintf(out, "    %s\n", text);
}

static void write_ranking(FILE *out, const struct plan_report *report)
{
    const anyn_ranking *ranking = &report->ranking;
    fprintf(out, "\nThe max of %s floats on %s, fastest first:\n",
            count_text(report->launch.count).text, device_name(ranking->device).text);
    fprintf(out, "%15s %8s %14s %8s %10s\n", "blocks", "threads", "microseconds", "GB/s",
            "slower by");
    for (const anyn_timing *row = ranking->timings; row < ranking->timings + ranking->count; row++)
        fprintf(out, "%15s %8s %14.2f %8.1f %9.1f%%%s%s\n", count_text(row->blocks).text,
                count_text(row->threads).text, row->seconds * 1e6,
                1e-9 * sizeof(float) * report->launch.count / row->seconds,
                100 * (row->seconds / ranking->timings[0].seconds - 1),
                row->planned ? "   <- planned" : "", row->given ? "   <- yours" : "");
}

void plan_write_text(FILE *out, const struct plan_report *report)
{
    const anyn_verdict *verdict = &report->verdict;
    write_headline(out, report);
    for (const anyn_finding *finding = verdict->findings;
         finding < verdict->findings + verdict->count; finding++) {
        fprintf(out, "  %s %s\n", severity(finding), finding->code);
        write_message(out, finding->message);
    }
    fputs("  limits of ", out);
    write_printable(out, verdict->limits);
    fputc('\n', out);
    if (report->ranking.count != 0)
        write_ranking(out, report);
}

/* ---- JSON ---------------------------------------------------------------------------------- */

static void set_geometry(struct json *json, const char *key, const uint64_t extents[3])
{
    json_set(json, key, json_shape(&(struct shape){3, {extents[0], extents[1], extents[2]}}));
}

static void set_findings(struct json *json, const anyn_verdict *verdict)
{
    json_open_list(json, "findings");
    for (const anyn_finding *finding = verdict->findings;
         finding < verdict->findings + verdict->count; finding++) {
        json_open_record(json, NULL);
        json_set(json, "code", json_text(finding->code));
        json_set(json, "severity", json_text(severity(finding)));
        json_set(json, "message", json_text(finding->message));
        json_close(json);
    }
    json_close(json);
}

static void set_ranking(struct json *json, const anyn_ranking *ranking)
{
    if (!json_has(json, "sweep", ranking->count != 0))
        return;
    json_open_list(json, "sweep");
    for (const anyn_timing *row = ranking->timings; row < ranking->timings + ranking->count;
         row++) {
        json_open_record(json, NULL);
        json_set(json, "blocks", json_integer(row->blocks));
        json_set(json, "threads", json_integer(row->threads));
        json_set(json, "seconds", json_float(row->seconds));
        json_set(json, "planned", json_flag(row->planned));
        json_set(json, "given", json_flag(row->given));
        json_close(json);
    }
    json_close(json);
}

void plan_write_json(FILE *out, const struct plan_report *report)
{
    struct json json;
    json_start(&json, out);
    json_set(&json, "ok", json_flag(report->verdict.ok));
    json_set(&json, "count", json_integer(report->launch.count));
    set_geometry(&json, "grid", report->launch.grid);
    set_geometry(&json, "block", report->launch.block);
    json_set(&json, "grid_stride", json_flag(report->launch.grid_stride));
    json_set(&json, "limits", json_text(report->verdict.limits));
    set_findings(&json, &report->verdict);
    set_ranking(&json, &report->ranking);
    json_finish(&json);
}
