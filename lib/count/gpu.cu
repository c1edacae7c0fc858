/* The kernels of a combinatorial count, in the order that they run. */
#include "count/gpu_easy.cuh"
#include "count/gpu_hard.cuh"
#include "count/ordinary.h"
#include "count/pairs.h"
#include "primes/sieve_segment.cuh"

DEVICE void add_to_count(const struct count_memory *memory, uint64_t mine)
{
    uint64_t sum = anyn_warp_sum(mine);
    if (this_lane() == 0 && sum != 0)
        atomicAdd(memory->sum, (unsigned long long)sum);
}

/* Each thread takes a run of the segment's words. An odd length puts them in different banks. */
DEVICE uint32_t run_words(struct segment segment)
{
    return (segment.words + SEGMENT_THREADS - 1) / SEGMENT_THREADS | 1;
}

/* These ranks count from the segment's start, until count_enter_primes finishes them. */
DEVICE void store_ranks(const struct windows_launch *launch, struct segment segment)
{
    __shared__ uint32_t warp_counts[SEGMENT_WARPS];
    uint32_t first = min(threadIdx.x * run_words(segment), segment.words);
    uint32_t end = min(first + run_words(segment), segment.words);
    uint32_t mine = 0;
    for (uint32_t word = first; word < end; word++)
        mine += __popc(segment_words[word]);
    uint32_t before = warp_running_sum(mine) - mine;
    if (this_lane() == WARP_THREADS - 1)
        warp_counts[threadIdx.x / WARP_THREADS] = before + mine;
    __syncthreads();
    before +=
        anyn_warp_sum(this_lane() < threadIdx.x / WARP_THREADS ? warp_counts[this_lane()] : 0);
    for (uint32_t word = first; word < end; word++) {
        struct rank rank = {segment_words[word], before};
        launch->memory.tables.primality[segment.offset + word] = rank;
        before += __popc(rank.bits);
    }
    if (threadIdx.x == SEGMENT_THREADS - 1)
        launch->sieve.window.segment_counts[blockIdx.x] = before;
}

DEVICE uint64_t pairs_in_run(const struct tables *tables, struct segment segment)
{
    uint32_t first = threadIdx.x * run_words(segment);
    return first < segment.words ? pairs_in(tables, segment_words + first,
                                            part_of(segment.stretch, first, run_words(segment)))
                                 : 0;
}

/* A block has a segment. */
extern "C" __global__ void __launch_bounds__(SEGMENT_THREADS)
    count_windows(const struct windows_launch launch)
{
    struct segment segment = segment_of(&launch.sieve.window, blockIdx.x, segment_address());
    sieve_segment(segment, &launch.sieve);
    if (launch.sieve.window.segment_counts)
        store_ranks(&launch, segment);
    else
        add_to_count(&launch.memory, -pairs_in_run(&launch.memory.tables, segment));
}

/* A block has a tile, which lies in one segment. */
extern "C" __global__ void __launch_bounds__(TILE_WORDS)
    count_enter_primes(const struct windows_launch launch)
{
    const struct gpu_window *window = &launch.sieve.window;
    uint32_t word = blockIdx.x * TILE_WORDS + threadIdx.x;
    uint32_t before = 0;
    for (uint32_t i = this_lane(); i < word / window->segment_words; i += WARP_THREADS)
        before += window->segment_counts[i];
    before = anyn_warp_sum(before);
    if (word < word_count(window->stretch))
        enter_word(&launch.memory.tables, word, before);
}

/* Each `parts` blocks in a row share one loop. */
DEVICE struct team team_of(uint32_t parts)
{
    struct team team = {blockIdx.x % parts * COUNT_THREADS + threadIdx.x, parts * COUNT_THREADS};
    return team;
}

extern "C" __global__ void __launch_bounds__(COUNT_THREADS)
    count_enter_factors(const struct run_launch launch)
{
    const struct tables *tables = &launch.memory.tables;
    uint32_t index = SMALL_PRIMES + blockIdx.x / launch.parts;
    if (index < primes_to(tables, tables->plan.z_root))
        enter_multiples(tables, index, launch.first, launch.end, team_of(launch.parts));
}

extern "C" __global__ void __launch_bounds__(COUNT_THREADS)
    count_ordinary(const struct run_launch launch)
{
    add_to_count(&launch.memory, ordinary_sum(&launch.memory.tables, launch.first, launch.end,
                                              team_of(launch.parts)));
}

extern "C" __global__ void __launch_bounds__(COUNT_THREADS)
    count_easy(const struct easy_launch launch)
{
    uint32_t group = blockIdx.x / launch.groups.parts * launch.slice.count + launch.slice.number;
    add_to_count(&launch.memory, sum_group(&launch.memory.tables, launch.groups, group,
                                           blockIdx.x % launch.groups.parts));
}

/* The bound shares out the registers, in a way that cards which hold fewer blocks accept too. */
extern "C" __global__ void __launch_bounds__((HARD_THREADS * HARD_BLOCKS_RESIDENT))
    count_hard(const struct hard_launch launch)
{
    assume_block(HARD_THREADS);
    add_to_count(&launch.memory, sum_task(&launch, blockIdx.x));
}

/* Each lane has a prime, and each warp a run of the tasks. */
extern "C" __global__ void __launch_bounds__(JOIN_THREADS)
    count_join(const struct hard_launch launch)
{
    enum { WARPS = JOIN_THREADS / WARP_THREADS };
    __shared__ struct account runs[WARPS][JOINED_PRIMES];
    uint32_t index = SMALL_PRIMES + blockIdx.x * JOINED_PRIMES + this_lane();
    uint32_t warp = threadIdx.x / WARP_THREADS;
    uint32_t end = index < launch.ledger_count ? launch.tasks * (warp + 1) / WARPS : 0;
    struct account account = {0, 0, 0};
#pragma unroll 8
    for (size_t task = launch.tasks * warp / WARPS; task < end; task++)
        account = add_ledger(account, launch.ledgers[task * launch.ledger_count + index]);
    runs[warp][this_lane()] = account;
    __syncthreads();
    if (warp != 0 || index >= launch.ledger_count)
        return;
    if (launch.first_task != 0)
        account = join_accounts(launch.accounts[index], account);
    for (uint32_t run = 1; run < WARPS; run++)
        account = join_accounts(account, runs[run][this_lane()]);
    launch.accounts[index] = account;
}

extern "C" __global__ void __launch_bounds__(COUNT_THREADS)
    count_close(const struct hard_launch launch)
{
    const struct tables *tables = &launch.memory.tables;
    uint32_t index = SMALL_PRIMES + blockIdx.x / launch.parts;
    if (index < primes_to(tables, tables->plan.last_mixed))
        add_to_count(&launch.memory, close_account(tables, launch.piece, index,
                                                   launch.accounts[index], team_of(launch.parts)));
}
