/* Launch your own CUDA kernels on any number of elements. Header-only: nothing to link.
 *
 *     __global__ void twice(float *x, uint64_t n)
 *     {
 *         ANYN_FOR(i, n)
 *             x[i] *= 2;
 *     }
 *
 *     anyn_limits limits = anyn_limits_of(twice, 0);        asks CUDA: once is enough
 *     anyn_plan plan = anyn_plan_1d(&limits, n);            arithmetic alone
 *     twice<<<plan.grid, plan.block>>>(x, n);
 *     const char *failure = anyn_launch_failure(twice, plan);
 *     if (failure)
 *         puts(failure);
 *
 * It is valid C99, C++ and CUDA. Include it after <cuda_runtime.h> for the runtime's functions
 * (nvcc does that for you), after <cuda.h> for the driver's, or alone for the arithmetic. */
#ifndef ANYN_LAUNCH_H
#define ANYN_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* ---- The loop ------------------------------------------------------------------------------ */

/* Deals the indices 0 to n - 1 to the threads along one axis, each to exactly one, whatever the
 * geometry. It declares `i` as a uint64_t, which the body must not change. `n` is evaluated once.
 */
#define ANYN_FOR(i, n) ANYN_FOR_AXIS_(i, n, x)
#define ANYN_FOR_Y(i, n) ANYN_FOR_AXIS_(i, n, y)
#define ANYN_FOR_Z(i, n) ANYN_FOR_AXIS_(i, n, z)

/* ---- Limits -------------------------------------------------------------------------------- */

enum { ANYN_WARP_THREADS = 32, ANYN_BLOCK_WARPS = 32 /* at most, on any GPU */ };

/* What one GPU allows one kernel. It is plain data: keep it, and share it between threads. */
typedef struct anyn_limits {
    /* Threads a block: exactly so many in 1-D plans, and at most so many in 2-D and 3-D ones. Set
     * it if the kernel needs a certain size. */
    unsigned block;
    unsigned max_threads, max_block[3], max_grid[3];
    unsigned multiprocessors;
    unsigned char resident[ANYN_BLOCK_WARPS]; /* blocks of 1, 2, ... warps that each runs at once */
    const char *error;                        /* NULL, or why CUDA gave no answer */
} anyn_limits;

/* ---- Plans --------------------------------------------------------------------------------- */

#ifdef CUDART_VERSION
typedef dim3 anyn_dim3;
#else
typedef struct anyn_dim3 {
    unsigned x, y, z;
} anyn_dim3;
#endif

/* An empty or refused plan has no blocks, so launching it all the same runs nothing. */
typedef struct anyn_plan {
    anyn_dim3 grid, block;
    bool empty;          /* there are no elements, which is no failure */
    const char *refusal; /* NULL, or why no launch can do the job */
} anyn_plan;

/* For a kernel that loops with ANYN_FOR. `n` must be below 2^63. */
static inline anyn_plan anyn_plan_1d(const anyn_limits *limits, uint64_t n);

/* The same, but faster for a kernel whose blocks end by combining their threads' results. */
static inline anyn_plan anyn_plan_reduction(const anyn_limits *limits, uint64_t n);

/* For a kernel that handles one element a thread: ceil(n / block) blocks, or a refusal. */
static inline anyn_plan anyn_plan_no_loop(const anyn_limits *limits, uint64_t n);

/* For a kernel that nests ANYN_FOR_Z, ANYN_FOR_Y and ANYN_FOR. Each extent must be below 2^63. */
static inline anyn_plan anyn_plan_2d(const anyn_limits *limits, uint64_t width, uint64_t height);
static inline anyn_plan anyn_plan_3d(const anyn_limits *limits, uint64_t width, uint64_t height,
                                     uint64_t depth);

/* ---- Asking CUDA --------------------------------------------------------------------------- */

/* The limits of a kernel on the current device, given its dynamic shared memory a block. An error
 * is carried into the plans, and comes out of the check after the launch.
 *
 * That check gives NULL if the launch was accepted or had nothing to do, and otherwise a sentence
 * that lasts until this thread's next one. It does not wait for the kernel. For a geometry of your
 * own, pass `anyn_plan plan = {grid, block}`. */
#ifdef CUDART_VERSION
#define anyn_limits_of(kernel, shared_bytes)                                                       \
    anyn_runtime_limits_((const void *)(kernel), shared_bytes)
#define anyn_launch_failure(kernel, plan) anyn_runtime_failure_((const void *)(kernel), plan)
#endif

#ifdef CUDA_VERSION
static inline anyn_limits anyn_cu_limits_of(CUfunction kernel, size_t shared_bytes);
static inline const char *anyn_cu_launch_failure(CUfunction kernel, anyn_plan plan,
                                                 CUresult launched);
#endif

/* ---- How the loop works -------------------------------------------------------------------- */

/* It counts its steps first. The compiler then unrolls it, so that each thread has several loads in
 * flight, which it does not do for a 64-bit `i < n`. */
#define ANYN_FOR_AXIS_(i, n, axis)                                                                 \
    for (uint64_t i = (uint64_t)blockIdx.axis * blockDim.axis + threadIdx.axis,                    \
                  i##_stride_ = (uint64_t)gridDim.axis * blockDim.axis,                            \
                  i##_left_ = anyn_steps_(i, i##_stride_, n);                                      \
         i##_left_ != 0; i##_left_--, (i) += i##_stride_)

#ifdef __CUDACC__
#define ANYN_ANYWHERE_ static __host__ __device__ __forceinline__
#else
#define ANYN_ANYWHERE_ static inline
#endif

ANYN_ANYWHERE_ uint64_t anyn_steps_(uint64_t first, uint64_t stride, uint64_t n)
{
    /* A division is slow, and threads with one element or none need not pay for it. */
    if (first + stride >= n)
        return first < n;
    return (n - first - 1) / stride + 1; /* NOLINT(*DivideZero): a running grid has threads */
}

/* ---- How plans are made -------------------------------------------------------------------- */

/* A wave is the blocks that the GPU runs at once, and a cover those that give each element a
 * thread. The constants were tuned on an H100 with bench/launch.cu, and affect only speed. */

enum {
    /* Small blocks free their place soon after their last warp ends; much smaller ones cannot fill
     * a multiprocessor, and are started more slowly than they finish. */
    ANYN_USUAL_BLOCK_ = 256,
    /* The compiler's unrolling: so many elements take a thread hardly longer than one. */
    ANYN_UNROLLED_ = 4
};

static inline uint64_t anyn_least_(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t anyn_divide_up_(uint64_t total, uint64_t part)
{
    return part == 0 ? 0 : total / part + (total % part != 0);
}

/* A block that fits nowhere counts as fitting once, so that its launch fails and is explained. */
static inline uint64_t anyn_wave_(const anyn_limits *limits, uint64_t threads)
{
    uint64_t row = (threads - 1) / ANYN_WARP_THREADS;
    unsigned resident = row < ANYN_BLOCK_WARPS ? limits->resident[row] : 0;
    return (uint64_t)limits->multiprocessors * (resident != 0 ? resident : 1);
}

/* The usual size, unless another power of two keeps a quarter more threads running. */
static inline unsigned anyn_choose_block_(const anyn_limits *limits)
{
    const unsigned others[] = {128, 512, 64, 1024, 32};
    unsigned best = (unsigned)anyn_least_(ANYN_USUAL_BLOCK_, limits->max_threads);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i] <= limits->max_threads &&
            4 * anyn_wave_(limits, others[i]) * others[i] >= 5 * anyn_wave_(limits, best) * best)
            best = others[i];
    return best;
}

/* Every plan ends here. `extents` is the OR of them all, and `blocks` may be past the limits. */
static inline anyn_plan anyn_finish_plan_(const anyn_limits *limits, uint64_t extents,
                                          const uint64_t blocks[3], const unsigned block[3])
{
    anyn_plan plan = {{0, 1, 1}, {block[0], block[1], block[2]}, false, limits->error};
    if (!plan.refusal && limits->block == 0)
        plan.refusal = "its block size is 0";
    if (!plan.refusal && extents > INT64_MAX)
        plan.refusal = "its count is 2^63 or more, as a negative number would be";
    plan.empty = !plan.refusal && (blocks[0] == 0 || blocks[1] == 0 || blocks[2] == 0);
    if (plan.refusal || plan.empty)
        return plan;
    plan.grid.x = (unsigned)anyn_least_(blocks[0], limits->max_grid[0]);
    plan.grid.y = (unsigned)anyn_least_(blocks[1], limits->max_grid[1]);
    plan.grid.z = (unsigned)anyn_least_(blocks[2], limits->max_grid[2]);
    return plan;
}

static inline anyn_plan anyn_plan_row_(const anyn_limits *limits, uint64_t n, uint64_t blocks)
{
    const uint64_t grid[3] = {blocks, 1, 1};
    const unsigned block[3] = {limits->block, 1, 1};
    return anyn_finish_plan_(limits, n, grid, block);
}

/* Arrays that the L2 cache holds much of get one wave, since starting more blocks takes longer than
 * reading them. Longer ones get threads that live just long enough to repay a block's start:
 * older ones drift apart, and scatter their requests over more of the memory's pages. */
static inline anyn_plan anyn_plan_1d(const anyn_limits *limits, uint64_t n)
{
    const uint64_t cached_waves = 40;
    const uint64_t thread_elements = 8;
    uint64_t cover = anyn_divide_up_(n, limits->block);
    uint64_t wave = anyn_wave_(limits, limits->block);
    if (cover <= 2 * wave) /* so short that starting the blocks is most of the time */
        return anyn_plan_row_(limits, n, anyn_least_(cover, anyn_divide_up_(wave, 2)));
    if (cover <= cached_waves * wave)
        return anyn_plan_row_(limits, n, wave);
    return anyn_plan_row_(limits, n, anyn_divide_up_(cover, thread_elements));
}

/* Up to `most` blocks, whose threads each do whole rounds of the unrolled loop and at most one step
 * more. A thread that is one step short of a round waits for three loads, one after another. */
static inline uint64_t anyn_whole_rounds_(uint64_t full_blocks, uint64_t most)
{
    if (most == 0 || full_blocks <= most)
        return most;
    uint64_t rounds = (full_blocks - most) / (ANYN_UNROLLED_ * most) + 1;
    uint64_t blocks = full_blocks / (ANYN_UNROLLED_ * rounds);
    return blocks != 0 && blocks < most ? blocks : most;
}

/* Like anyn_plan_1d, but each block's barriers and atomic cost more than a few loads. So threads do
 * twice as much, and short arrays get only a part of a wave. */
static inline anyn_plan anyn_plan_reduction(const anyn_limits *limits, uint64_t n)
{
    const uint64_t short_waves = 20;
    const uint64_t cached_waves = 72;
    const uint64_t thread_elements = 16;
    uint64_t cover = anyn_divide_up_(n, limits->block);
    uint64_t wave = anyn_wave_(limits, limits->block);
    uint64_t half_wave = anyn_divide_up_(wave, 2);
    if (cover <= half_wave)
        return anyn_plan_row_(limits, n, cover);
    if (cover > cached_waves * wave)
        return anyn_plan_row_(limits, n, anyn_divide_up_(cover, thread_elements));
    uint64_t most = cover <= 4 * wave             ? anyn_divide_up_(wave, 4)
                    : cover <= short_waves * wave ? half_wave
                                                  : wave;
    return anyn_plan_row_(limits, n, anyn_whole_rounds_(n / limits->block, most));
}

static inline anyn_plan anyn_plan_no_loop(const anyn_limits *limits, uint64_t n)
{
    uint64_t cover = anyn_divide_up_(n, limits->block);
    anyn_plan plan = anyn_plan_row_(limits, n, cover);
    if (!plan.refusal && plan.grid.x < cover) {
        plan.grid.x = 0;
        plan.refusal = "no grid of such blocks has a thread for each element, so it needs larger "
                       "ones or a loop such as ANYN_FOR";
    }
    return plan;
}

/* The least power of two that spans `extent`, or else the greatest within `room`. */
static inline unsigned anyn_span_(uint64_t extent, uint64_t room)
{
    unsigned threads = 1;
    while (threads < extent && 2 * (uint64_t)threads <= room)
        threads *= 2;
    return threads;
}

/* A warp lies along x, where its loads are adjacent. The rest of the block goes to y and then z,
 * and what they have no use for comes back to x. */
static inline anyn_plan anyn_plan_3d(const anyn_limits *limits, uint64_t width, uint64_t height,
                                     uint64_t depth)
{
    unsigned x = anyn_span_(width, anyn_least_(limits->block, ANYN_WARP_THREADS));
    unsigned y = anyn_span_(height, anyn_least_(limits->block / x, limits->max_block[1]));
    unsigned z = anyn_span_(depth, anyn_least_(limits->block / (x * y), limits->max_block[2]));
    const unsigned block[3] = {
        anyn_span_(width, anyn_least_(limits->block / (y * z), limits->max_block[0])), y, z};
    const uint64_t blocks[3] = {anyn_divide_up_(width, block[0]), anyn_divide_up_(height, y),
                                anyn_divide_up_(depth, z)};
    return anyn_finish_plan_(limits, width | height | depth, blocks, block);
}

static inline anyn_plan anyn_plan_2d(const anyn_limits *limits, uint64_t width, uint64_t height)
{
    return anyn_plan_3d(limits, width, height, 1);
}

/* ---- How failures are explained ------------------------------------------------------------ */

#define ANYN_NEVER_RUNS_ "The kernel never runs: "

/* Returned by value, so that `anyn_count_(n).text` can be an argument of printf. */
struct anyn_number_ {
    char text[sizeof "18,446,744,073,709,551,615"];
};

struct anyn_phrase_ {
    char text[160];
};

/* With commas between the thousands. */
static inline struct anyn_number_ anyn_count_(uint64_t count)
{
    struct anyn_number_ number = {""};
    char digits[sizeof number.text];
    char *out = number.text;
    int length = snprintf(digits, sizeof digits, "%llu", (unsigned long long)count);
    for (int i = 0; i < length; i++) {
        if (i != 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return number;
}

/* These three say what is wrong with a geometry, or give an empty phrase. */
static inline struct anyn_phrase_ anyn_zero_axis_(const uint64_t grid[3], const uint64_t block[3])
{
    struct anyn_phrase_ phrase = {""};
    for (int axis = 0; axis < 3 && !phrase.text[0]; axis++)
        if (grid[axis] == 0 || block[axis] == 0)
            snprintf(phrase.text, sizeof phrase.text, "it asks for 0 %s along %c",
                     grid[axis] == 0 ? "blocks" : "threads", "xyz"[axis]);
    return phrase;
}

static inline struct anyn_phrase_ anyn_long_axis_(const uint64_t asked[3], const unsigned most[3],
                                                  const char *units)
{
    struct anyn_phrase_ phrase = {""};
    for (int axis = 0; axis < 3 && !phrase.text[0]; axis++)
        if (asked[axis] > most[axis])
            snprintf(
                phrase.text, sizeof phrase.text, "it asks for %s %s along %c, and the limit is %s",
                anyn_count_(asked[axis]).text, units, "xyz"[axis], anyn_count_(most[axis]).text);
    return phrase;
}

static inline struct anyn_phrase_ anyn_large_block_(const anyn_limits *limits,
                                                    const uint64_t block[3])
{
    struct anyn_phrase_ phrase = anyn_long_axis_(block, limits->max_block, "threads a block");
    uint64_t threads = block[0] * block[1] * block[2];
    if (!phrase.text[0] && threads > limits->max_threads)
        snprintf(phrase.text, sizeof phrase.text,
                 "it asks for %s threads a block, and the limit is %s%s", anyn_count_(threads).text,
                 anyn_count_(limits->max_threads).text,
                 limits->max_threads < limits->max_block[0]
                     ? " for this kernel's registers or launch bounds"
                     : "");
    return phrase;
}

/* CUDA has one error for all bad geometries, so this finds which limit was passed. */
static inline const char *anyn_explain_(const anyn_limits *limits, anyn_plan plan,
                                        const char *cuda_says, bool invalid)
{
    static __thread char sentence[256];
    const uint64_t grid[3] = {plan.grid.x, plan.grid.y, plan.grid.z};
    const uint64_t block[3] = {plan.block.x, plan.block.y, plan.block.z};
    struct anyn_phrase_ fault = {""};
    if (!limits->error && !plan.empty) {
        fault = anyn_zero_axis_(grid, block);
        fault = fault.text[0] ? fault : anyn_large_block_(limits, block);
        fault = fault.text[0] ? fault : anyn_long_axis_(grid, limits->max_grid, "blocks");
    }
    if (plan.refusal || fault.text[0])
        snprintf(sentence, sizeof sentence, ANYN_NEVER_RUNS_ "%s.",
                 plan.refusal ? plan.refusal : fault.text);
    else
        snprintf(
            sentence, sizeof sentence, "The launch failed, or work before it did: %s.%s", cuda_says,
            invalid ? " The geometry is legal, so look at the shared memory and the stream." : "");
    return sentence;
}

/* ---- How CUDA is asked --------------------------------------------------------------------- */

/* Three questions, as one of CUDA's APIs puts them. Each returns NULL, or the text of an error. */
struct anyn_api_ {
    const char *(*attribute)(int *value, int attribute);
    const char *(*max_threads)(int *threads, const void *kernel);
    const char *(*resident)(int *blocks, const void *kernel, int threads, size_t shared_bytes);
};

/* Both APIs number a device's attributes alike, with y and z after x. */
enum { ANYN_MAX_BLOCK_X_ = 2, ANYN_MAX_GRID_X_ = 5, ANYN_MULTIPROCESSORS_ = 16 };

static inline anyn_limits anyn_ask_(struct anyn_api_ api, const void *kernel, size_t shared_bytes)
{
    anyn_limits limits = {0, 0, {0}, {0}, 0, {0}, NULL};
    const char *error = api.max_threads((int *)&limits.max_threads, kernel);
    if (!error)
        error = api.attribute((int *)&limits.multiprocessors, ANYN_MULTIPROCESSORS_);
    for (int axis = 0; axis < 3 && !error; axis++)
        error = api.attribute((int *)&limits.max_block[axis], ANYN_MAX_BLOCK_X_ + axis);
    for (int axis = 0; axis < 3 && !error; axis++)
        error = api.attribute((int *)&limits.max_grid[axis], ANYN_MAX_GRID_X_ + axis);
    for (int row = 0; row < ANYN_BLOCK_WARPS && !error; row++) {
        int blocks = 0;
        error = api.resident(&blocks, kernel, (row + 1) * ANYN_WARP_THREADS, shared_bytes);
        limits.resident[row] = (unsigned char)blocks;
    }
    limits.block = anyn_choose_block_(&limits);
    limits.error = error;
    return limits;
}

#ifdef CUDART_VERSION
static inline const char *anyn_runtime_error_(cudaError_t error)
{
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

static inline const char *anyn_runtime_attribute_(int *value, int attribute)
{
    int device = 0;
    const char *error = anyn_runtime_error_(cudaGetDevice(&device));
    return error ? error
                 : anyn_runtime_error_(
                       cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device));
}

static inline const char *anyn_runtime_max_threads_(int *threads, const void *kernel)
{
    struct cudaFuncAttributes attributes;
    const char *error = anyn_runtime_error_(cudaFuncGetAttributes(&attributes, kernel));
    *threads = error ? 0 : attributes.maxThreadsPerBlock;
    return error;
}

static inline const char *anyn_runtime_resident_(int *blocks, const void *kernel, int threads,
                                                 size_t shared_bytes)
{
    return anyn_runtime_error_(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes));
}

static inline anyn_limits anyn_runtime_limits_(const void *kernel, size_t shared_bytes)
{
    const struct anyn_api_ api = {anyn_runtime_attribute_, anyn_runtime_max_threads_,
                                  anyn_runtime_resident_};
    return anyn_ask_(api, kernel, shared_bytes);
}

static inline const char *anyn_runtime_failure_(const void *kernel, anyn_plan plan)
{
    cudaError_t launched = cudaGetLastError();
    bool invalid = launched == cudaErrorInvalidValue || launched == cudaErrorInvalidConfiguration;
    if (!plan.refusal && (launched == cudaSuccess || (plan.empty && invalid)))
        return NULL;
    anyn_limits limits = anyn_runtime_limits_(kernel, 0);
    return anyn_explain_(&limits, plan, cudaGetErrorString(launched), invalid);
}
#endif

#ifdef CUDA_VERSION
static inline const char *anyn_cu_error_(CUresult result)
{
    const char *text = NULL;
    if (result != CUDA_SUCCESS && cuGetErrorString(result, &text) != CUDA_SUCCESS)
        return "an error that the driver cannot name";
    return text;
}

static inline const char *anyn_cu_attribute_(int *value, int attribute)
{
    CUdevice device = 0;
    const char *error = anyn_cu_error_(cuCtxGetDevice(&device));
    return error
               ? error
               : anyn_cu_error_(cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device));
}

static inline const char *anyn_cu_max_threads_(int *threads, const void *kernel)
{
    return anyn_cu_error_(
        cuFuncGetAttribute(threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, (CUfunction)kernel));
}

static inline const char *anyn_cu_resident_(int *blocks, const void *kernel, int threads,
                                            size_t shared_bytes)
{
    return anyn_cu_error_(cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (CUfunction)kernel,
                                                                      threads, shared_bytes));
}

static inline anyn_limits anyn_cu_limits_of(CUfunction kernel, size_t shared_bytes)
{
    const struct anyn_api_ api = {anyn_cu_attribute_, anyn_cu_max_threads_, anyn_cu_resident_};
    return anyn_ask_(api, kernel, shared_bytes);
}

static inline const char *anyn_cu_launch_failure(CUfunction kernel, anyn_plan plan,
                                                 CUresult launched)
{
    bool invalid = launched == CUDA_ERROR_INVALID_VALUE;
    if (!plan.refusal && (launched == CUDA_SUCCESS || (plan.empty && invalid)))
        return NULL;
    anyn_limits limits = anyn_cu_limits_of(kernel, 0);
    return anyn_explain_(&limits, plan, anyn_cu_error_(launched), invalid);
}
#endif

#endif
