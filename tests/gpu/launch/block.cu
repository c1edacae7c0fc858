/* Every function of anyn/block.h, for every type and block size. With the argument `few`, it tries
 * only enough sizes for compute-sanitizer to see each path. */
#include "block_values.h"
#include "runtime_testing.cuh"

#include <anyn/block.h>

static bool few;

/* ---- Folds, counts and atomics ------------------------------------------------------------- */

enum scope { PAIR, WARP, BLOCK, GLOBAL_ATOMIC, SHARED_ATOMIC, SCOPES };
enum { BLOCKS = TYPES * PATTERNS, MOST_THREADS = 1024 };

struct answers {
    union value folds[SCOPES][3];
    unsigned odd_in_warp, odd_in_block;
};

/* The calls follow each other with no barrier between, as the header allows. */
#define ALL_FOLDS(member)                                                                          \
    (out.folds[PAIR][MIN].member = anyn_smaller(mine.member, next.member),                         \
     out.folds[PAIR][MAX].member = anyn_larger(mine.member, next.member),                          \
     out.folds[WARP][MIN].member = anyn_warp_min(mine.member),                                     \
     out.folds[WARP][MAX].member = anyn_warp_max(mine.member),                                     \
     out.folds[WARP][SUM].member = anyn_warp_sum(mine.member),                                     \
     out.folds[BLOCK][MIN].member = anyn_block_min(mine.member),                                   \
     out.folds[BLOCK][MAX].member = anyn_block_max(mine.member),                                   \
     out.folds[BLOCK][SUM].member = anyn_block_sum(mine.member))

static __device__ void fold_atomically(union value *answer, union value *targets, enum type type,
                                       union value mine, bool first)
{
    if (first) {
        targets[MIN].bits =
            type == FLOAT ? __float_as_uint(INFINITY) : __double_as_longlong(INFINITY);
        targets[MAX].bits =
            type == FLOAT ? __float_as_uint(-INFINITY) : __double_as_longlong(-INFINITY);
    }
    __syncthreads();
    if (type == FLOAT) {
        anyn_atomic_min(&targets[MIN].f, mine.f);
        anyn_atomic_max(&targets[MAX].f, mine.f);
    } else {
        anyn_atomic_min(&targets[MIN].d, mine.d);
        anyn_atomic_max(&targets[MAX].d, mine.d);
    }
    __syncthreads();
    answer[MIN] = targets[MIN];
    answer[MAX] = targets[MAX];
}

/* One block for each type and pattern. */
__global__ void __launch_bounds__(MOST_THREADS)
    fold_all(const union value *values, struct answers *answers)
{
    static __device__ union value global_targets[BLOCKS][2];
    __shared__ union value shared_targets[2];
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    enum type type = (enum type)(blockIdx.x / PATTERNS);
    union value mine = values[blockIdx.x * threads + thread];
    union value next = values[blockIdx.x * threads + (thread + 1) % threads];
    struct answers out = {};
    switch (type) {
    case INT: ALL_FOLDS(i); break;
    case UNSIGNED: ALL_FOLDS(u); break;
    case LONG: ALL_FOLDS(l); break;
    case UNSIGNED_LONG: ALL_FOLDS(ul); break;
    case LONG_LONG: ALL_FOLDS(ll); break;
    case UNSIGNED_LONG_LONG: ALL_FOLDS(ull); break;
    case FLOAT: ALL_FOLDS(f); break;
    default: ALL_FOLDS(d); break;
    }
    out.odd_in_warp = anyn_warp_count(mine.bits & 1);
    out.odd_in_block = anyn_block_count(mine.bits & 1);
    if (type == FLOAT || type == DOUBLE) {
        fold_atomically(out.folds[GLOBAL_ATOMIC], global_targets[blockIdx.x], type, mine,
                        thread == 0);
        fold_atomically(out.folds[SHARED_ATOMIC], shared_targets, type, mine, thread == 0);
    }
    answers[blockIdx.x * threads + thread] = out;
}

/* `values` are what a scope folds, and `answers` are those of the threads that asked. */
static void check_scope(unsigned block, enum scope scope, const union value *values, unsigned count,
                        const struct answers *answers, unsigned askers)
{
    enum type type = (enum type)(block / PATTERNS);
    bool has_sum =
        (scope == WARP || scope == BLOCK) && (!is_real(type) || block % PATTERNS >= SMALL);
    unsigned odd = 0;
    for (unsigned i = 0; i < count; i++)
        odd += values[i].bits & 1;
    for (int operation = MIN; operation <= (has_sum ? SUM : MAX); operation++) {
        union value want = fold(type, (enum operation)operation, values, count);
        for (unsigned i = 0; i < askers; i++)
            if (!is_same(type, answers[i].folds[scope][operation], want))
                fail_msg("type %d, pattern %u, scope %d, operation %d, %u values: %#lx, not %#lx",
                         type, block % PATTERNS, scope, operation, count,
                         answers[i].folds[scope][operation].bits, want.bits);
    }
    for (unsigned i = 0; i < askers && (scope == WARP || scope == BLOCK); i++)
        assert_int_equal(scope == WARP ? answers[i].odd_in_warp : answers[i].odd_in_block, odd);
}

static void check_block(unsigned block, const union value *values, const struct answers *answers,
                        unsigned threads)
{
    for (unsigned first = 0; first < threads; first += 32) {
        unsigned lanes = min(threads - first, 32U);
        check_scope(block, WARP, values + first, lanes, answers + first, lanes);
    }
    for (unsigned thread = 0; thread + 1 < threads; thread++)
        check_scope(block, PAIR, values + thread, 2, answers + thread, 1);
    for (int scope = BLOCK; scope < (is_real((enum type)(block / PATTERNS)) ? SCOPES : BLOCK + 1);
         scope++)
        check_scope(block, (enum scope)scope, values, threads, answers, threads);
}

static void try_shape(uint64_t *seed, dim3 shape)
{
    static union value values[BLOCKS * MOST_THREADS];
    static struct answers answers[BLOCKS * MOST_THREADS];
    static union value *values_on_gpu;
    static struct answers *answers_on_gpu;
    if (!values_on_gpu) {
        assert_cuda(cudaMalloc(&values_on_gpu, sizeof values));
        assert_cuda(cudaMalloc(&answers_on_gpu, sizeof answers));
    }
    unsigned threads = shape.x * shape.y * shape.z;
    for (unsigned block = 0; block < BLOCKS; block++) {
        unsigned odd_one = one_in(seed, 2) ? threads - 1 : random_below(seed, threads);
        for (unsigned thread = 0; thread < threads; thread++)
            values[block * threads + thread] =
                sample(seed, (enum type)(block / PATTERNS), (enum pattern)(block % PATTERNS),
                       thread == odd_one);
    }
    assert_cuda(cudaMemcpy(values_on_gpu, values, BLOCKS * threads * sizeof *values,
                           cudaMemcpyHostToDevice));
    fold_all<<<BLOCKS, shape>>>(values_on_gpu, answers_on_gpu);
    assert_cuda(cudaGetLastError());
    assert_cuda(cudaMemcpy(answers, answers_on_gpu, BLOCKS * threads * sizeof *answers,
                           cudaMemcpyDeviceToHost));
    for (unsigned block = 0; block < BLOCKS; block++)
        check_block(block, values + block * threads, answers + block * threads, threads);
}

static void every_block_size(void **state)
{
    uint64_t seed = 1;
    for (unsigned threads = 1; threads <= MOST_THREADS; threads++)
        if (!few || threads % 341 == 1 || threads == 31 || threads == 33)
            try_shape(&seed, threads);
}

static void blocks_of_two_and_three_dimensions(void **state)
{
    const dim3 shapes[] = {{3, 5},    {7, 7},    {16, 16},   {33, 31},
                           {1, 1024}, {3, 5, 7}, {1, 1, 63}, {4, 4, 64}};
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        try_shape(&seed, shapes[i]);
}

/* ---- The last block ------------------------------------------------------------------------ */

struct finish {
    unsigned ticket, last_threads, stale_slots;
};

/* Every thread stamps a slot of its own, and the last block must find all of them stamped. */
__global__ void stamp(unsigned *slots, unsigned round, struct finish *finish)
{
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    slots[((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * threads + thread] =
        round;
    if (!anyn_last_block(&finish->ticket))
        return;
    atomicAdd(&finish->last_threads, 1);
    for (unsigned i = thread; i < gridDim.x * gridDim.y * gridDim.z * threads; i += threads)
        if (slots[i] != round)
            atomicAdd(&finish->stale_slots, 1);
}

static void one_block_is_last_and_sees_all(void **state)
{
    const dim3 launches[][2] = {{1, 1},    {1, 1024},   {2, 33},
                                {3000, 1}, {1000, 256}, {{5, 7, 9}, {3, 5, 7}}};
    const unsigned rounds = few ? 2 : 100;
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        dim3 grid = launches[i][0], block = launches[i][1];
        unsigned threads = block.x * block.y * block.z;
        size_t bytes = grid.x * grid.y * grid.z * threads * sizeof(unsigned);
        unsigned *slots;
        struct finish *finish;
        assert_cuda(cudaMalloc(&slots, bytes));
        assert_cuda(cudaMemset(slots, 0, bytes));
        assert_cuda(cudaMallocManaged(&finish, sizeof *finish));
        memset(finish, 0, sizeof *finish);
        for (unsigned round = 1; round <= rounds; round++)
            stamp<<<grid, block>>>(slots, round, finish);
        assert_cuda(cudaDeviceSynchronize());
        assert_int_equal(finish->last_threads, rounds * threads);
        assert_int_equal(finish->stale_slots, 0);
        assert_int_equal(finish->ticket, 0);
        assert_cuda(cudaFree(slots));
        assert_cuda(cudaFree(finish));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_size),
        cmocka_unit_test(blocks_of_two_and_three_dimensions),
        cmocka_unit_test(one_block_is_last_and_sees_all),
    };
    few = argc > 1 && strcmp(argv[1], "few") == 0;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
