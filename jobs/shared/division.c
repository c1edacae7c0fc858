#include "jobs/shared/division.h"

#include "core/shared.h"
#include "formats/format.h"

bool input_is_divisible(const char *path, const struct reading *reading)
{
    struct stat facts;
    if (is_standard_input(path) || stat(path, &facts) != 0 ||
        !(S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode)))
        return false;
    struct array_file file;
    bool is_known = array_file_connect(&file, path, reading) == ANYN_OK && !file.source.is_stream &&
                    array_file_recognise(&file, reading) == ANYN_OK;
    const struct format *format = file.format;
    array_file_free(&file);
    return is_known &&
           (format == &npy_format || format == &npz_format || format == &safetensors_format ||
            format == &checkpoint_format || format == &raw_format);
}

/* ---- Whether the ranks see the same files -------------------------------------------------- */

static uint64_t fingerprint_array(uint64_t fingerprint, const struct array *array)
{
    const uint64_t facts[] = {array->dtype, array->count, array->offset, array->big_endian,
                              array->fortran_order};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        fingerprint = fingerprint_add(fingerprint, facts[i]);
    for (int axis = 0; axis < array->shape.axes; axis++)
        fingerprint = fingerprint_add(fingerprint, array->shape.extents[axis]);
    return fingerprint_text(fingerprint, array->name, array->name ? strlen(array->name) : 0);
}

static uint64_t fingerprint_route(const struct route *route)
{
    uint64_t fingerprint = 0;
    for (int side = 0; side < SIDES && route->files[side]; side++) {
        const struct source *source = &route->files[side]->source;
        fingerprint = fingerprint_text(fingerprint, (const char *)source->head, source->head_bytes);
        for (size_t i = 0; i < route->item_count; i++)
            fingerprint = fingerprint_array(fingerprint, route->items[i].arrays[side]);
    }
    return fingerprint;
}

/* ---- Stretches ----------------------------------------------------------------------------- */

/* A member of an archive can be read only from its start. */
static bool can_be_cut(const struct item *item)
{
    return !item_is_streamed(item) && !item->stays_whole;
}

/* The item lies from `start` to `end`, and each rank has `stretch` of the whole. */
static void place_item(struct division *division, const struct item *item, uint64_t start,
                       uint64_t end, uint64_t stretch, unsigned rank)
{
    struct route *ours = &division->ours;
    if (start / stretch == (end - 1) / stretch || !can_be_cut(item)) {
        if ((start + (end - start) / 2) / stretch == rank)
            ours->items[ours->item_count++] = *item;
        return;
    }
    uint64_t from = max_u64(start, rank * stretch);
    uint64_t to = min_u64(end, (rank + 1) * stretch);
    if (from < to) {
        struct item *part = &ours->items[ours->item_count++];
        *part = *item;
        part->portion =
            (struct portion){from - start, to - start, end - start, division->cut_count};
    }
    division->cut[division->cut_count++] = item;
}

anyn_status division_make(struct division *division, struct team *team, const struct route *route)
{
    *division = (struct division){.ours = *route};
    division->ours.items = calloc(route->item_count + 1, sizeof *route->items);
    division->ours.item_count = 0;
    division->cut = calloc(team->size, sizeof(struct item *));
    if (!division->ours.items || !division->cut)
        return out_of_memory();
    TRY(team_meet(team, fingerprint_route(route)));

    int64_t total = 0;
    for (size_t i = 0; i < route->item_count; i++)
        if (__builtin_add_overflow(total, item_cost(&route->items[i]), &total))
            return FAIL(ANYN_OVERFLOW, "its arrays claim more than 2^63 bytes");
    uint64_t start = 0;
    for (size_t i = 0; i < route->item_count; i++) {
        uint64_t end = start + item_cost(&route->items[i]);
        place_item(division, &route->items[i], start, end, divide_up(total, team->size),
                   team->rank);
        start = end;
    }
    return ANYN_OK;
}

void division_free(struct division *division)
{
    free(division->ours.items);
    free((void *)division->cut);
}
