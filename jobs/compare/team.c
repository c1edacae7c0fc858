#include "jobs/compare/team.h"

#include "jobs/shared/division.h"
#include "jobs/shared/parcel.h"

anyn_status compare_is_shared(const struct compare_request *request, bool *is_shared)
{
    uint64_t vote = request->team && request->team->rank == 0;
    for (int side = 0; side < SIDES && vote; side++)
        vote = input_is_divisible(request->paths[side], &request->reading.all[side]);
    TRY(team_add(request->team, &vote, sizeof vote));
    *is_shared = vote;
    return ANYN_OK;
}

static anyn_status carry_pair(struct parcel *parcel, struct compare_report *report, size_t number)
{
    TRY(parcel_field(parcel, &number, sizeof number));
    struct pair *pair = &report->pairs[number];
    TRY(parcel_field(parcel, &pair->figures, offsetof(struct figures, region)));
    return parcel_block(parcel, &pair->figures.region, pair_region_bytes(pair));
}

static anyn_status collect_pairs(struct team *team, struct compare_report *report,
                                 struct parcel *parcel)
{
    for (size_t i = 0; i < report->pair_count && team->rank != 0; i++)
        if (report->pairs[i].is_finished)
            TRY(carry_pair(parcel, report, i));
    TRY(parcel_gather(parcel, team));
    while (parcel_has_more(parcel))
        TRY(carry_pair(parcel, report, 0));
    return ANYN_OK;
}

anyn_status compare_collect(struct team *team, struct compare_report *report)
{
    if (!team)
        return ANYN_OK;
    /* The numbers of the pairs must mean the same everywhere. */
    uint64_t pairing = 0;
    for (size_t i = 0; i < report->pair_count; i++)
        pairing = fingerprint_add(pairing, report->pairs[i].was_compared);
    TRY(team_meet(team, pairing));
    struct parcel parcel = {0};
    anyn_status status = collect_pairs(team, report, &parcel);
    free(parcel.contents.data);
    TRY(status);
    const struct picture *picture = &report->picture;
    return team_add(team, (void *)picture->counts,
                    picture->down.cells * picture->across.cells * sizeof *picture->counts);
}
