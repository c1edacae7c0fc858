// The comparison's tables. The two arrays are the halves of the rig's.
#include "bench/peers.h"
#include "bench/rig.h"
#include "bench/samples.h"

namespace
{

constexpr size_t half = array_bytes / 2;
anyn_report *device_report;

struct Case {
    const char *name;
    Values a, b;
    bool nudged = false;
    uint32_t flags = 0;
    size_t b_offset = 0, b_skew = 0; // in elements, and in bytes
};

constexpr Case nudged = {"a third 1 ulp off", Values::normal, Values::normal, true};
constexpr Case wrong = {"all wrong", Values::other, Values::normal};
constexpr Case equal = {"equal", Values::normal, Values::normal};
constexpr Case tolerated = {"the same, with a tolerance", Values::normal, Values::normal, true,
                            ANYN_AUTO_TOLERANCE};
constexpr Case counted = {"count alone (CUB)", Values::normal, Values::normal, true,
                          ANYN_COUNT_ONLY};

std::string measure(anyn_dtype a_dtype, anyn_dtype b_dtype, Case c)
{
    size_t a_size = anyn_dtype_size(a_dtype), b_size = anyn_dtype_size(b_dtype);
    // A shape whose rows are shorter than a tile gives the region the most work.
    const uint64_t shape[] = {half / std::max(a_size, b_size) >> 20, 1024, 1024};
    uint64_t count = shape[0] << 20;
    char *a = array, *b = array + half + c.b_offset * b_size + c.b_skew;
    anyn_comparison how = {a_dtype, b_dtype, 0, 0, 0, c.flags, 3, shape, {}};
    if (c.flags == ANYN_AUTO_TOLERANCE && a_dtype < ANYN_F16)
        how.flags = 0, how.rtol = 0.01;
    fill(a, count, a_dtype, c.a, c.nudged);
    fill(b, count, b_dtype, c.b);
    size_t bytes = count * (a_size + b_size);
    std::string cell = share(bytes, [&] {
        check(anyn_compare_async(a, b, count, &how, device_report, workspace, nullptr));
    });
    auto peer = [&] { return cub_count_unequal(a, b, count, a_dtype, device_report); };
    if (c.flags == ANYN_COUNT_ONLY && a_dtype == b_dtype && peer())
        cell += " (" + share(bytes, peer) + ")";
    return cell;
}

void print_table(const char *title, const std::vector<std::pair<anyn_dtype, anyn_dtype>> &types,
                 const std::vector<Case> &cases)
{
    std::vector<std::string> columns = {"Type"};
    for (Case c : cases)
        columns.push_back(c.name);
    print_heading(title, columns);
    for (auto [a, b] : types) {
        std::vector<std::string> cells = {anyn_dtype_name(a)};
        if (a != b)
            cells[0] += std::string(" against ") + anyn_dtype_name(b);
        for (Case c : cases)
            cells.push_back(measure(a, b, c));
        print_row(cells);
    }
}

void print_latencies()
{
    anyn_comparison how = {ANYN_F32, ANYN_F32, 0, 0, 0, 0, 0, nullptr, {}};
    auto a = reinterpret_cast<float *>(array), b = reinterpret_cast<float *>(array + half);
    anyn_report report;
    uint64_t unequal;
    fill(a, half / sizeof *a, ANYN_F32, Values::normal, true);
    fill(b, half / sizeof *b, ANYN_F32, Values::normal);
    print_heading("Comparing f32, call to answer on the host: µs",
                  {"Pairs", "anyn report", "anyn count", "CUB count and a copy"});
    for (uint64_t n : {1000, 50000, 1000000, 1 << 24, 1 << 28}) {
        std::vector<std::string> cells = {std::to_string(n)};
        for (double seconds : call_seconds(
                 {[&] { check(anyn_compare(a, b, n, &how, &report, nullptr)); },
                  [&] { check(anyn_count_unequal(a, b, n, &unequal)); },
                  [&] {
                      cub_count_unequal(a, b, n, ANYN_F32, device_report);
                      check(cudaMemcpy(&unequal, device_report, 4, cudaMemcpyDeviceToHost));
                  }},
                 5, n > 1 << 24 ? 3 : 50))
            cells.push_back(format("%.1f", seconds * 1e6));
        print_row(cells);
    }
}

} // namespace

void compare_tables()
{
    std::vector<std::pair<anyn_dtype, anyn_dtype>> types;
    for (int dtype = ANYN_BOOL; anyn_dtype_name(anyn_dtype(dtype)); dtype++)
        types.emplace_back(anyn_dtype(dtype), anyn_dtype(dtype));
    types.insert(types.end(), {{ANYN_BF16, ANYN_F32}, {ANYN_F32, ANYN_F64}, {ANYN_I32, ANYN_I64}});
    check(cudaMalloc(&device_report, sizeof *device_report));
    print_table("Comparing 1 GiB arrays: % of the read ceiling", types,
                {nudged, tolerated, wrong, equal, counted});
    print_table(
        "Comparing other inputs: % of the read ceiling",
        {{ANYN_F32, ANYN_F32}, {ANYN_F64, ANYN_F64}, {ANYN_BF16, ANYN_BF16}, {ANYN_U8, ANYN_U8}},
        {{"b one element off alignment", Values::normal, Values::normal, true, 0, 1},
         {"zeros against a ramp", Values::zero, Values::ascending},
         {"relative error always growing", Values::ascending, Values::constant},
         {"over 200 binades", Values::wide, Values::wide, true},
         {"1% NaN", Values::holed, Values::normal, true}});
    print_table("Comparing two types at their extremes: % of the read ceiling",
                {{ANYN_U8, ANYN_F32},
                 {ANYN_I16, ANYN_F32},
                 {ANYN_U8, ANYN_F64},
                 {ANYN_I32, ANYN_F32},
                 {ANYN_I64, ANYN_F64},
                 {ANYN_U64, ANYN_I64}},
                {wrong,
                 {"floats up to 2^100", Values::other, Values::wide},
                 {"the same, count alone", Values::other, Values::wide, false, ANYN_COUNT_ONLY},
                 {"b at an odd byte", Values::other, Values::normal, false, 0, 0, 1}});
    print_latencies();
    check(cudaFree(device_report));
}
