#include "jobs/plan/plan.h"

#include "core/status.h"
#include "launch/rule.h"
#include "launch/timing.h"

#include <stdlib.h>

static anyn_status set_geometry(void *field, const char *text)
{
    TRY(set_shape(field, text));
    if (((struct shape *)field)->axes > 3)
        return FAIL(ANYN_INVALID, "'%s' has more than the three dimensions x, y and z", text);
    return ANYN_OK;
}

/* As nvcc writes it. The suffix of sm_90a or sm_100f changes no limit. */
static anyn_status set_arch(void *field, const char *text)
{
    char digits[4];
    int length = 0;
    sscanf(text, "sm_%3[0-9]%n", digits, &length);
    const char *suffix = text + length;
    if (length == 0 || digits[0] == '0' || strlen(suffix) > 1 || !strchr("af", *suffix))
        return FAIL(ANYN_INVALID, "'%s' is not an architecture such as sm_90", text);
    *(uint32_t *)field = strtoul(digits, NULL, 10);
    return ANYN_OK;
}

static anyn_status set_index_bits(void *field, const char *text)
{
    int index;
    TRY(parse_choice(text, (const char *[]){"32", "64", NULL}, &index));
    *(uint32_t *)field = index == 0 ? 32 : 64;
    return ANYN_OK;
}

const struct setting plan_settings[] = {
    {"block", "B", "threads in a block, as 256 or 16x16", set_geometry,
     offsetof(struct plan_request, block)},
    {"grid", "G", "blocks in the grid, as 49 or 10000x100: check that launch", set_geometry,
     offsetof(struct plan_request, grid)},
    {"arch", "sm_90", "the architecture compiled for, from sm_20 to sm_121; needs no GPU", set_arch,
     offsetof(struct plan_request, arch)},
    {"grid-stride", NULL, "the kernel loops; by default it handles one element a thread", set_flag,
     offsetof(struct plan_request, grid_stride)},
    {"reduces", NULL, "its blocks end by combining results, so a loop gets fewer of them", set_flag,
     offsetof(struct plan_request, reduces)},
    {"index-bits", "BITS", "the width of the kernel's signed index: 32 or 64", set_index_bits,
     offsetof(struct plan_request, index_bits)},
    {"sweep", NULL, "time a max of N floats on the GPU in many geometries", set_flag,
     offsetof(struct plan_request, sweep)},
    {0},
};

/* Dimensions that were left out are 1, and a geometry that was left out stays all zeros. */
static void copy_geometry(uint64_t extents[3], const struct shape *shape)
{
    for (int axis = 0; axis < 3 && shape->axes != 0; axis++)
        extents[axis] = axis < shape->axes ? shape->extents[axis] : 1;
}

/* The planner's own geometry is in every sweep, so only the user's choices count as given. */
static anyn_status sweep(const struct plan_request *request, struct plan_report *report, int device)
{
    anyn_launch launch = report->launch;
    if (request->block.axes == 0) {
        memset(launch.grid, 0, sizeof launch.grid);
        memset(launch.block, 0, sizeof launch.block);
    }
    return sweep_built_in_max(&launch, &report->ranking, device);
}

anyn_status plan_run(const struct plan_request *request, struct plan_report *report)
{
    anyn_options options = {
        .device = request->sweep && request->device == ANYN_AUTO ? ANYN_GPU(0) : request->device};
    if (request->grid.axes != 0 && request->block.axes == 0)
        return FAIL(ANYN_INVALID, "--grid needs --block too: a launch has both");
    if (request->sweep && options.device == ANYN_CPU)
        return FAIL(ANYN_INVALID, "--sweep times a kernel, so it needs a GPU and not --device cpu");

    bool loops = request->grid_stride || request->sweep;
    *report = (struct plan_report){
        .launch = {.count = request->count,
                   .grid_stride = loops,
                   .reduces = request->reduces || request->sweep,
                   .index_bits = request->index_bits,
                   .arch = request->arch},
    };
    anyn_launch *launch = &report->launch;
    copy_geometry(launch->grid, &request->grid);
    copy_geometry(launch->block, &request->block);
    /* No grid suits a block of no threads, which the library would take as leave to choose one. */
    report->planned =
        request->grid.axes == 0 && (request->block.axes == 0 || volume(launch->block) != 0);
    if (!report->planned && request->grid.axes == 0)
        copy_geometry(launch->grid, &(struct shape){1, {1}});
    TRY(report->planned ? anyn_launch_plan(launch, &report->verdict, &options)
                        : anyn_launch_check(launch, &report->verdict, &options));
    report->loop_added = launch->grid_stride && !loops;
    return request->sweep && report->verdict.ok ? sweep(request, report, options.device) : ANYN_OK;
}
