/* The entry points. */
#include "core/placement.h"
#include "core/status.h"
#include "launch/findings.h"
#include "launch/rule.h"
#include "launch/sweep.h"
#include "launch/timing.h"

#include <inttypes.h>

static anyn_status check_arguments(const anyn_launch *launch, const anyn_options **options)
{
    REQUIRE(launch);
    if (launch->count > INT64_MAX)
        return FAIL(ANYN_INVALID, "the count %" PRIu64 " is not below 2^63", launch->count);
    if (launch->index_bits != 0 && launch->index_bits != 32 && launch->index_bits != 64)
        return FAIL(ANYN_INVALID, "an index has 32 or 64 bits, not %u", launch->index_bits);
    return check_options(options);
}

static anyn_status start_verdict(anyn_verdict *verdict, struct target *target,
                                 const anyn_launch *launch, const anyn_options *options)
{
    REQUIRE(verdict);
    TRY(check_arguments(launch, &options));
    TRY(target_find(target, launch->arch, options->device));
    *verdict = (anyn_verdict){.ok = true};
    snprintf(verdict->limits, sizeof verdict->limits, "%s", target->words);
    return ANYN_OK;
}

anyn_status anyn_launch_check(const anyn_launch *launch, anyn_verdict *verdict,
                              const anyn_options *options)
{
    struct target target;
    TRY(start_verdict(verdict, &target, launch, options));
    find_faults(verdict, launch, &target.limits);
    return ANYN_OK;
}

anyn_status anyn_launch_plan(anyn_launch *launch, anyn_verdict *verdict,
                             const anyn_options *options)
{
    struct target target;
    TRY(start_verdict(verdict, &target, launch, options));
    *launch = is_unset(launch->block) ? with_planned_block_and_grid(*launch, target.limits)
                                      : with_planned_grid(*launch, target.limits);
    if (launch->count != 0)
        find_faults(verdict, launch, &target.limits);
    return ANYN_OK;
}

anyn_status anyn_launch_sweep(const anyn_launch *launch, anyn_launcher *launcher, void *context,
                              anyn_ranking *ranking, const anyn_options *options)
{
    REQUIRE(launcher);
    REQUIRE(ranking);
    TRY(check_arguments(launch, &options));
    anyn_ranking found = {.device = options->device == ANYN_AUTO ? ANYN_GPU(0) : options->device};
    struct target target;
    TRY(gpu_check(found.device));
    TRY(target_find(&target, launch->arch, found.device));
    TRY(sweep_list(&found, launch, &target.limits));
    TRY(time_geometries(&found, launcher, context, options->stream));
    TRY(sweep_rank(&found));
    *ranking = found;
    return ANYN_OK;
}
