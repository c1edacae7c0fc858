#include "jobs/compare/hints.h"

#include "jobs/shared/digits.h"
#include "jobs/shared/names.h"

#include <inttypes.h>

static void write_omissions(FILE *out, const struct array_file *file, int side)
{
    for (int kind = 0; kind < OMISSIONS; kind++) {
        const struct omission *omission = &file->omissions[kind];
        if (omission->count == 0)
            continue;
        fprintf(out, "  Left out of %c by --%s: line %" PRIu64 ", ", side_letter(side),
                omission_option(kind), omission->first_line);
        write_quoted(out, omission->first_text);
        if (omission->count > 1)
            fprintf(out, ", and %s more", count_text(omission->count - 1).text);
        fputs(".\n", out);
    }
}

/* For a side whose arrays have names, against one whose array has none. */
static void write_naming_hints(FILE *out, const struct compare_report *report, int side)
{
    const struct array_file *named = &report->files[side];
    char ours = side_letter(side);
    char theirs = side_letter(!side);
    if (named->array_count > 1)
        fprintf(out, "  The array of %c has no name: choose its counterpart in %c with --array.\n",
                theirs, ours);
    if (named->header_line == 0)
        return;
    if (array_file_is_table(&report->files[!side]))
        fprintf(out,
                "  Only %c has a header. If the first row of %c is one, give --header %c:yes.\n",
                ours, theirs, theirs);
    if (named->array_count > 1)
        fprintf(out,
                "  To read %c as one array, with no header, give --skip-lines %c:%" PRIu64 ".\n",
                ours, ours, named->header_line);
}

/* For a side that is an image. */
static void write_channel_hint(FILE *out, const struct pair *pair, int side)
{
    const struct shape *image = &pair->arrays[side]->shape;
    const struct shape *other = &pair->arrays[!side]->shape;
    uint64_t channels = image->extents[2];
    if (other->axes < 2 || other->extents[0] != image->extents[0] ||
        other->extents[1] != image->extents[1])
        return;
    if (other->axes == 2 && channels == 1)
        fprintf(out,
                "  A gray image has a last axis of 1: save %c with one too, as x[..., None].\n",
                side_letter(!side));
    else if (other->axes == 3 && channels % 2 == 0 && other->extents[2] == channels - 1)
        fprintf(out, "  Only %c has a last channel such as alpha: save both with it or without.\n",
                side_letter(side));
    else if (other->axes == 2 || (other->axes == 3 && other->extents[2] < channels))
        fprintf(out, "  The sizes agree, but %c has more channels: save both as gray or as RGB.\n",
                side_letter(side));
}

static void write_shape_hints(FILE *out, const struct compare_report *report, int side)
{
    const struct pair *pair = report->pairs;
    const struct array *array = pair->arrays[side];
    if (array->is_longer)
        fprintf(out, "  The reading of %c stopped there, since a stream may never end.\n",
                side_letter(side));
    if (array->is_image)
        write_channel_hint(out, pair, side);
    if (array_file_is_raw(&report->files[side]) && array->count == pair->arrays[!side]->count)
        fputs("  A raw file takes its shape from --shape.\n", out);
}

void compare_write_hints(FILE *out, const struct compare_report *report)
{
    const struct array_file *files = report->files;
    bool is_one_pair = report->pair_count == 1;
    bool shapes_differ = is_one_pair && report->pairs->verdict == SHAPES_DIFFER;
    for (int side = 0; side < SIDES; side++) {
        if (shapes_differ)
            write_shape_hints(out, report, side);
        if ((shapes_differ || !is_one_pair) && !array_file_is_unnamed(&files[side]) &&
            array_file_is_unnamed(&files[!side]))
            write_naming_hints(out, report, side);
    }
    for (int side = 0; side < SIDES; side++)
        write_omissions(out, &files[side], side);
}
