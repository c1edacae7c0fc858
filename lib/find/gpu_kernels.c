/* Loads and launches find's kernels. */
#include "find/gpu_search.h"

extern const char find_layout_fatbin[], find_bounds_fatbin[];
extern const char find_scores_32_fatbin[], find_scores_64_fatbin[];

static struct module layout = {find_layout_fatbin, NULL};
static struct module bounds = {find_bounds_fatbin, NULL};
static struct module scores_32 = {find_scores_32_fatbin, NULL};
static struct module scores_64 = {find_scores_64_fatbin, NULL};

#ifdef HAS_HOPPER_KERNELS
extern const char find_hopper_32_fatbin[], find_hopper_64_fatbin[];
static struct module hopper_32 = {find_hopper_32_fatbin, NULL};
static struct module hopper_64 = {find_hopper_64_fatbin, NULL};
#else
static struct module hopper_32, hopper_64;
#endif

static const struct {
    struct module *module;
    const char *name;
} kernels[FIND_KERNELS] = {
    [LAY] = {&layout, "find_lay"},
    [EQUAL_PIXELS] = {&layout, "find_equal_pixels"},
    [STRIPS] = {&bounds, "find_strips"},
    [BOXES] = {&bounds, "find_boxes"},
    [PATCHES] = {&bounds, "find_patches"},
    [BOUNDS] = {&bounds, "find_bounds"},
    [OPAQUE_32] = {&scores_32, "find_opaque"},
    [OPAQUE_64] = {&scores_64, "find_opaque"},
    [MASKED_32] = {&scores_32, "find_masked"},
    [MASKED_64] = {&scores_64, "find_masked"},
    [SAD_32] = {&scores_32, "find_sad"},
    [SAD_64] = {&scores_64, "find_sad"},
    [EQUAL_32] = {&scores_32, "find_equal"},
    [CORRELATIONS_32] = {&hopper_32, "find_correlations"},
    [CORRELATIONS_64] = {&hopper_64, "find_correlations"},
    [CORRELATED_32] = {&hopper_32, "find_correlated"},
    [CORRELATED_64] = {&hopper_64, "find_correlated"},
};

static struct kernel_cache caches[FIND_KERNELS];

anyn_status search_kernel(const struct kernel **kernel, const struct visit *visit,
                          enum find_kernel which)
{
    return kernel_find(kernel, visit, &caches[which], kernels[which].module, kernels[which].name,
                       which == PATCHES ? PATCH_THREADS : FIND_THREADS);
}

bool is_hopper(const struct kernel *any)
{
    return hopper_32.fatbin && any->capability == 90;
}

anyn_status search_launch(const struct gpu_search *search, enum find_kernel which, uint64_t blocks,
                          void *argument)
{
    const struct kernel *kernel;
    TRY(search_kernel(&kernel, &search->visit, which));
    return kernel_launch(kernel, &search->visit, blocks, argument);
}

anyn_status find_warm_up(int device)
{
    const struct kernel *kernel;
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    anyn_status status = search_kernel(&kernel, &visit, LAY);
    int count = status == ANYN_OK && is_hopper(kernel) ? FIND_KERNELS : CORRELATIONS_32;
    for (int which = 0; which < count && status == ANYN_OK; which++)
        status = search_kernel(&kernel, &visit, which);
    return visit_end(&visit, status);
}

bool find_is_warm(int device)
{
    return caches[LAY].on[gpu_ordinal(device)].epoch != 0;
}
