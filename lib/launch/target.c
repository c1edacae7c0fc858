#include "launch/target.h"

#include "core/shared.h"
#include "core/status.h"
#include "cuda/gpu.h"

enum { ASSUMED_ARCH = 90, FIRST_WITH_LONG_GRIDS = 30 };

const struct architecture architectures[] = {
    {20, 1536, 8, 16},   {21, 1536, 8, 8},     {30, 2048, 16, 8},   {32, 2048, 16, 1},
    {35, 2048, 16, 15},  {37, 2048, 16, 13},   {50, 2048, 32, 5},   {52, 2048, 32, 24},
    {53, 2048, 32, 2},   {60, 2048, 32, 56},   {61, 2048, 32, 28},  {62, 2048, 32, 2},
    {70, 2048, 32, 80},  {72, 2048, 32, 8},    {75, 1024, 16, 68},  {80, 2048, 32, 108},
    {86, 1536, 16, 82},  {87, 1536, 16, 16},   {88, 1536, 16, 16},  {89, 1536, 24, 128},
    {90, 2048, 32, 132}, {100, 2048, 32, 148}, {101, 1536, 24, 20}, {103, 2048, 32, 148},
    {110, 1536, 24, 20}, {120, 1536, 24, 170}, {121, 1536, 24, 48}, {0},
};

static anyn_status describe_architecture(anyn_gpu_info *gpu, unsigned arch)
{
    const struct architecture *known = architectures;
    while (known->arch != 0 && known->arch != arch)
        known++;
    if (known->arch == 0) {
        set_message("sm_%u is not among the architectures that anyn knows:", arch);
        for (known = architectures; known->arch != 0; known++)
            set_message("%s sm_%u", anyn_message(), known->arch);
        return ANYN_INVALID;
    }
    *gpu = (anyn_gpu_info){
        .max_threads_per_block = 1024,
        .max_block = {1024, 1024, 64},
        .max_grid = {INT32_MAX, OLD_GRID_LIMIT, OLD_GRID_LIMIT},
        .multiprocessors = known->multiprocessors,
        .threads_per_multiprocessor = known->threads,
        .blocks_per_multiprocessor = known->blocks,
    };
    return ANYN_OK;
}

static anyn_limits limits_of(const anyn_gpu_info *gpu, unsigned arch)
{
    anyn_limits limits = {.max_threads = gpu->max_threads_per_block,
                          .multiprocessors = gpu->multiprocessors};
    for (int axis = 0; axis < 3; axis++) {
        limits.max_block[axis] = gpu->max_block[axis];
        limits.max_grid[axis] = gpu->max_grid[axis];
    }
    if (arch != 0 && arch < FIRST_WITH_LONG_GRIDS)
        limits.max_grid[0] = OLD_GRID_LIMIT;
    for (int row = 0; row < ANYN_BLOCK_WARPS; row++)
        limits.resident[row] =
            min_u64(gpu->blocks_per_multiprocessor,
                    gpu->threads_per_multiprocessor / ((row + 1) * ANYN_WARP_THREADS));
    limits.block = anyn_choose_block_(&limits);
    return limits;
}

anyn_status target_find(struct target *target, unsigned arch, int device)
{
    anyn_gpu_info gpu;
    unsigned listed = arch != 0 ? arch : ASSUMED_ARCH;
    TRY(describe_architecture(&gpu, listed));
    if (device == ANYN_AUTO && arch == 0 && gpu_check(ANYN_GPU(0)) == ANYN_OK)
        device = ANYN_GPU(0);

    if (device >= ANYN_GPU(0)) {
        TRY(anyn_gpu_describe(device, &gpu));
        snprintf(target->words, sizeof target->words, "gpu:%d, %s, with code for sm_%u",
                 gpu_ordinal(device), gpu.name, arch != 0 ? arch : 10U * gpu.major + gpu.minor);
    } else {
        snprintf(target->words, sizeof target->words, "sm_%u, taken to have %d multiprocessors%s",
                 listed, gpu.multiprocessors,
                 arch != 0 ? "" : " (assumed: no GPU or architecture was given)");
    }
    target->limits = limits_of(&gpu, arch);
    return ANYN_OK;
}
