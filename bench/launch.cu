// The planner of anyn/launch.h beside the best geometry of a sweep, and the time that it takes.
#include "bench/measure.h"

#include <anyn/block.h>
#include <anyn/launch.h>

namespace
{

struct Arrays {
    float *x, *y;
    uint64_t n;
    void *answer;
};

__global__ void scramble(Arrays a)
{
    ANYN_FOR(i, a.n)
        a.x[i] = a.y[i] = (float)(i * 0x9e3779b97f4a7c15 >> 40);
}

__global__ void largest(Arrays a)
{
    float best = -INFINITY;
    ANYN_FOR(i, a.n)
        best = anyn_larger(best, a.x[i]);
    best = anyn_block_max(best);
    if (threadIdx.x == 0)
        anyn_atomic_max((float *)a.answer, best);
}

__global__ void differences(Arrays a)
{
    unsigned long long mine = 0;
    ANYN_FOR(i, a.n)
        mine += a.x[i] != a.y[i];
    mine = anyn_block_sum(mine);
    if (threadIdx.x == 0)
        atomicAdd((unsigned long long *)a.answer, mine);
}

__global__ void saxpy(Arrays a)
{
    ANYN_FOR(i, a.n)
        a.y[i] += 0.5F * a.x[i];
}

struct Kernel {
    const char *title;
    void (*function)(Arrays);
    anyn_plan (*plan)(const anyn_limits *, uint64_t);
    int element_bytes; // read and written
};

const Kernel kernels[] = {
    {"The max of f32", largest, anyn_plan_reduction, 4},
    {"A count of differences", differences, anyn_plan_reduction, 8},
    {"saxpy", saxpy, anyn_plan_1d, 12},
};

struct Call {
    const Kernel *kernel;
    Arrays arrays;
};

int enqueue(unsigned blocks, unsigned threads, void *stream, void *context)
{
    const Call *call = (const Call *)context;
    call->kernel->function<<<blocks, threads, 0, (cudaStream_t)stream>>>(call->arrays);
    return cudaGetLastError();
}

std::string geometry(const anyn_timing &timing)
{
    return std::to_string(timing.blocks) + " x " + std::to_string(timing.threads);
}

void print_sweep(Call call, anyn_plan plan)
{
    anyn_launch launch = {call.arrays.n, {plan.grid.x, 1, 1}, {plan.block.x, 1, 1}, true};
    anyn_ranking ranking;
    check(anyn_launch_sweep(&launch, enqueue, &call, &ranking, nullptr));
    const anyn_timing *best = ranking.timings;
    const anyn_timing *planned =
        std::find_if(best, best + ranking.count, [](auto timing) { return timing.given; });
    print_row({std::to_string(launch.count), geometry(*planned),
               format("%.2f", planned->seconds * 1e6),
               format("%.0f", launch.count * call.kernel->element_bytes / planned->seconds / 1e9),
               geometry(*best), format("%.2f", best->seconds * 1e6),
               format("%.1f%%", 100 * (planned->seconds / best->seconds - 1))});
}

void sweep_table(const Kernel &kernel, Arrays arrays)
{
    // clang-format off
    const uint64_t counts[] = {1000, 10000, 50000, 100000, 200000, 300000, 512000, 1000000, 2000000,
                               3000000, 3628800, 5500000, 6000000, 7000000, 8000000, 10000000,
                               12000000, 14000000, 1 << 24, 21000000, 30000000, 100000000, 1 << 28,
                               1000000000, 1ULL << 32};
    // clang-format on
    anyn_limits limits = anyn_limits_of(kernel.function, 0);
    print_heading(kernel.title, {"Elements", "Planned", "µs", "GB/s", "Best of the sweep", "µs",
                                 "Planned is slower by"});
    for (uint64_t n : counts)
        if (n <= arrays.n)
            print_sweep({&kernel, {arrays.x, arrays.y, n, arrays.answer}}, kernel.plan(&limits, n));
}

// Each count depends on the plan before, so the calls can neither overlap nor be folded away.
void print_planning(const char *name, anyn_plan (*plan)(const anyn_limits *, uint64_t))
{
    constexpr int calls = 1 << 20;
    anyn_limits limits = anyn_limits_of(saxpy, 0);
    volatile uint64_t state = 1;
    double seconds = call_seconds({[&] {
                                      for (int call = 0; call < calls; call++)
                                          state = state * 0x9e3779b97f4a7c15 + 1 +
                                                  plan(&limits, state >> (24 + call % 40)).grid.x;
                                  }},
                                  5, 1)[0];
    print_row({name, format("%.1f", seconds / calls * 1e9)});
}

void planning_table()
{
    print_heading("Planning", {"Call", "ns"});
    print_planning("anyn_plan_1d", anyn_plan_1d);
    print_planning("anyn_plan_reduction", anyn_plan_reduction);
    print_planning("anyn_plan_no_loop", anyn_plan_no_loop);
    print_planning("anyn_plan_3d", [](const anyn_limits *limits, uint64_t n) {
        return anyn_plan_3d(limits, n, n >> 7, n >> 14);
    });
    double seconds = call_seconds({[] { anyn_limits_of(saxpy, 0); }}, 1, 101)[0];
    print_row({"anyn_limits_of, once a kernel", format("%.0f", seconds * 1e9)});
}

} // namespace

int main()
{
    anyn_gpu_info gpu;
    check(anyn_gpu_describe(ANYN_GPU(0), &gpu));
    Arrays arrays = {};
    arrays.n = std::min<uint64_t>(1ULL << 32, gpu.memory_bytes / 3 / sizeof(float));
    check(cudaMalloc(&arrays.x, arrays.n * sizeof(float)));
    check(cudaMalloc(&arrays.y, arrays.n * sizeof(float)));
    check(cudaMalloc(&arrays.answer, sizeof(uint64_t)));
    scramble<<<4096, 256>>>(arrays);
    std::printf("%s. Arrays that fit in L2 are read from there.\n", gpu.name);
    for (const Kernel &kernel : kernels)
        sweep_table(kernel, arrays);
    planning_table();
}
