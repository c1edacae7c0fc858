#include "jobs/stats/along_team.h"

#include "formats/blame.h"
#include "jobs/shared/division.h"

anyn_status along_carry(struct parcel *parcel, struct along *along)
{
    TRY(parcel_field(parcel, along, offsetof(struct along, figures)));
    for (int i = 0; i < ALONG_FIGURES && along->lines != 0; i++) {
        size_t size = anyn_dtype_size(along->dtypes[i]);
        if (!along->figures[i])
            along->figures[i] = calloc(along->lines, size);
        if (!along->figures[i])
            return out_of_memory();
        TRY(parcel_field(parcel, (char *)along->figures[i] + along->first_line * size,
                         (along->end_line - along->first_line) * size));
    }
    return ANYN_OK;
}

static anyn_status carry_array(struct parcel *parcel, struct along *alongs, size_t number)
{
    TRY(parcel_field(parcel, &number, sizeof number));
    return along_carry(parcel, &alongs[number]);
}

static anyn_status list_items(struct route *route, const struct axis_list *axes, unsigned ranks)
{
    struct array_file *file = route->files[0];
    for (struct array *array = file->arrays; array < file->arrays + file->array_count; array++) {
        if (array->not_numbers)
            continue;
        struct item *item = &route->items[route->item_count++];
        item->arrays[0] = array;
        TRY(blame(array->name, along_stays_whole(&item->stays_whole, axes, array, ranks)));
    }
    return ANYN_OK;
}

static anyn_status measure_and_collect(struct along *alongs, const struct axis_list *axes,
                                       const struct route *ours, struct scanner *scanner,
                                       struct parcel *parcel)
{
    struct array_file *file = ours->files[0];
    scanner->progress.total = route_bytes(ours);
    for (const struct item *item = ours->items; item < ours->items + ours->item_count; item++) {
        size_t number = item->arrays[0] - file->arrays;
        TRY(along_measure_item(&alongs[number], axes, file, *item, scanner));
        if (!team_is_led_here(scanner->team))
            TRY(carry_array(parcel, alongs, number));
    }
    TRY(team_meet(scanner->team, file->array_count));
    TRY(parcel_gather(parcel, scanner->team));
    while (parcel_has_more(parcel))
        TRY(carry_array(parcel, alongs, 0));
    return array_file_finish(file);
}

anyn_status along_measure_shared(struct along *alongs, const struct axis_list *axes,
                                 struct array_file *file, struct scanner *scanner)
{
    struct route route = {.files = {file}, .items = calloc(file->array_count, sizeof *route.items)};
    struct division division = {0};
    struct parcel parcel = {0};
    anyn_status status =
        route.items ? list_items(&route, axes, scanner->team->size) : out_of_memory();
    if (status == ANYN_OK)
        status = division_make(&division, scanner->team, &route);
    if (status == ANYN_OK)
        status = measure_and_collect(alongs, axes, &division.ours, scanner, &parcel);
    free(parcel.contents.data);
    division_free(&division);
    free(route.items);
    return status;
}
