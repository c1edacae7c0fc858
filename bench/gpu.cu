// anyn beside its peers on the GPU, as the tables of docs/performance.md.
// Arguments name the tables to print; with none, it prints all.
#include "bench/peers.h"
#include "bench/rig.h"
#include "bench/samples.h"

#include <cstring>

double ceiling_seconds(const void *data, size_t bytes);

namespace
{

anyn_result *device_result;

struct Figure {
    const char *name;
    unsigned figures;
};
constexpr Figure figures[] = {{"max", ANYN_MAX},           {"argmax", ANYN_ARGMAX},
                              {"sum", ANYN_SUM},           {"min and max", ANYN_MIN | ANYN_MAX},
                              {"variance", ANYN_VARIANCE}, {"stats", ANYN_STATS}};

void print_share_heading(const char *title, const char *first_column)
{
    std::vector<std::string> columns = {first_column};
    for (Figure figure : figures)
        columns.push_back(figure.name);
    print_heading(title, columns);
}

void print_shares(const std::string &label, anyn_dtype dtype, Values values, size_t offset = 0,
                  size_t bytes = array_bytes)
{
    const char *data = array + offset;
    uint64_t count = bytes / anyn_dtype_size(dtype);
    std::vector<std::string> cells = {label};
    anyn_options options = {};
    options.skip_nan = values == Values::holed || values == Values::riddled;
    fill(array + offset, count, dtype, values);
    for (Figure figure : figures) {
        auto peer = [&] { return cub_reduce(data, count, dtype, figure.figures, device_result); };
        cells.push_back(share(bytes, [&] {
            check(anyn_reduce_async(data, count, dtype, figure.figures, device_result, workspace,
                                    &options));
        }));
        if (!options.skip_nan && offset % anyn_dtype_size(dtype) == 0 && peer())
            cells.back() += " (" + share(bytes, peer) + ")";
    }
    print_row(cells);
}

void types_table()
{
    print_share_heading("Every type: % of the read ceiling (CUB's in brackets)", "2 GiB of");
    for (int dtype = ANYN_BOOL; anyn_dtype_name(anyn_dtype(dtype)); dtype++)
        print_shares(anyn_dtype_name(anyn_dtype(dtype)), anyn_dtype(dtype), Values::normal);
}

void inputs_table()
{
    print_share_heading("Other inputs: % of the read ceiling (CUB's in brackets)", "Input");
    for (anyn_dtype dtype : {ANYN_F32, ANYN_F64, ANYN_BF16, ANYN_U8}) {
        std::string name = std::string(anyn_dtype_name(dtype)) + ", ";
        size_t size = anyn_dtype_size(dtype);
        print_shares(name + "one element off alignment", dtype, Values::normal, size);
        print_shares(name + "ascending", dtype, Values::ascending);
        print_shares(name + "constant", dtype, Values::constant);
        if (dtype == ANYN_U8)
            continue;
        print_shares(name + "over 200 binades", dtype, Values::wide);
        print_shares(name + "whole range, cancelling", dtype, Values::cancelling);
        print_shares(name + "1% NaN, skipped", dtype, Values::holed);
        print_shares(name + "10% NaN and 10% infinite", dtype, Values::riddled);
        print_shares(name + "at an odd byte", dtype, Values::normal, 1);
        if (dtype != ANYN_F64)
            print_shares(name + "2^28 elements", dtype, Values::normal, 0, size << 28);
    }
}

// Each call gets another part of the array, so that none is served from L2.
const float *fresh(uint64_t count)
{
    static size_t offset;
    size_t bytes = (count * sizeof(float) + 511) / 512 * 512;
    offset = offset + bytes > array_bytes ? 0 : offset;
    offset += bytes;
    return reinterpret_cast<const float *>(array + offset - bytes);
}

void print_latencies(uint64_t count, const std::vector<std::function<void()>> &rivals)
{
    std::vector<double> seconds = call_seconds(rivals, 10, count > 1 << 24 ? 3 : 100);
    std::vector<std::string> cells = {std::to_string(count)};
    for (double time : seconds)
        cells.push_back(format("%.1f", time * 1e6));
    cells.push_back(format("%.2fx", seconds[1] / seconds[0]));
    print_row(cells);
}

void latency_tables()
{
    float *on_device = reinterpret_cast<float *>(device_result);
    float *pinned;
    float answer;
    uint64_t index;
    check(cudaMallocHost(&pinned, sizeof *pinned));
    fill(array, array_bytes / sizeof(float), ANYN_F32, Values::normal);
    auto copy_back = [&] {
        check(cudaMemcpy(&answer, on_device, sizeof answer, cudaMemcpyDeviceToHost));
    };

    print_heading("f32 max, call to answer on the host: µs",
                  {"Elements", "anyn", "CUB and a copy", "CUB into pinned memory", "Thrust",
                   "cuBLAS isamax", "anyn argmax", "Gain on CUB and a copy"});
    for (uint64_t n : {1000, 65536, 512000, 3628800, 1 << 24, 1 << 29}) {
        print_latencies(
            n, {[&] { check(anyn_max(fresh(n), n, &answer)); },
                [&] { cub_reduce(fresh(n), n, ANYN_F32, ANYN_MAX, on_device), copy_back(); },
                [&] {
                    cub_reduce(fresh(n), n, ANYN_F32, ANYN_MAX, pinned),
                        check(cudaStreamSynchronize(nullptr));
                },
                [&] { answer = thrust_max(fresh(n), n); },
                [&] { index = cublas_absolute_argmax(fresh(n), n); },
                [&] { check(anyn_argmax(fresh(n), n, &index)); }});
    }

    if (!cub_reproducible_sum(fresh(1), 1, on_device)) {
        std::puts("\nThe table of sums needs CCCL 3.1 or later.");
        return;
    }
    anyn_result stats;
    print_heading("f32 sum, call to answer on the host: µs",
                  {"Elements", "anyn, exact", "CUB reproducible and a copy", "CUB plain and a copy",
                   "anyn stats", "Gain on CUB reproducible"});
    for (uint64_t n : {1000, 65536, 512000, 3628800, 1 << 24, 1 << 29}) {
        print_latencies(
            n, {[&] { check(anyn_sum(fresh(n), n, &answer)); },
                [&] { cub_reproducible_sum(fresh(n), n, on_device), copy_back(); },
                [&] { cub_reduce(fresh(n), n, ANYN_F32, ANYN_SUM, on_device), copy_back(); },
                [&] { check(anyn_stats(fresh(n), n, &stats)); }});
    }
}

// For the plot that gaps.py draws.
void curve_table()
{
    float *on_device = reinterpret_cast<float *>(device_result);
    float answer;
    fill(array, array_bytes / sizeof(float), ANYN_F32, Values::normal);
    print_heading("f32 sum against size, call to answer on the host: µs",
                  {"Elements", "anyn, exact", "CUB and a copy", "Gain"});
    for (uint64_t n = 1000; n <= array_bytes / sizeof(float); n *= 2) {
        print_latencies(
            n, {[&] { check(anyn_sum(fresh(n), n, &answer)); },
                [&] {
                    cub_reduce(fresh(n), n, ANYN_F32, ANYN_SUM, on_device);
                    check(cudaMemcpy(&answer, on_device, sizeof answer, cudaMemcpyDeviceToHost));
                }});
    }
}

void axpy_table()
{
    char *x, *y;
    check(cudaMalloc(&x, array_bytes + 256));
    check(cudaMalloc(&y, array_bytes + 256));
    print_heading("axpy on 2 GiB arrays: % of the read ceiling (cuBLAS's in brackets)",
                  {"Type", "in place", "into a third array", "x one element off",
                   "all three differently aligned", "fill", "iota"});
    for (anyn_dtype dtype : {ANYN_F16, ANYN_BF16, ANYN_F32, ANYN_F64}) {
        size_t size = anyn_dtype_size(dtype);
        uint64_t n = array_bytes / size;
        fill(x, n + 8, dtype, Values::normal);
        fill(y, n + 8, dtype, Values::normal);
        auto axpy = [&](char *to, char *from_x, char *from_y) {
            std::string cell = share(3 * array_bytes, [&] {
                check(anyn_axpy_async(to, 0x1p-10, from_x, from_y, n, dtype, nullptr));
            });
            if (to == from_y)
                cell +=
                    " (" +
                    share(3 * array_bytes, [&] { cublas_axpy(0x1p-10, from_x, to, n, dtype); }) +
                    ")";
            return cell;
        };
        const double element = 0.1;
        print_row({anyn_dtype_name(dtype), axpy(y, x, y), axpy(array, x, y), axpy(y, x + size, y),
                   axpy(array + size, x + 2 * size, y + 3 * size),
                   share(array_bytes,
                         [&] { check(anyn_fill_async(array, &element, n, dtype, nullptr)); }),
                   dtype == ANYN_F16 ? "" : share(array_bytes, [&] {
                       check(anyn_iota_async(array, 0, n, dtype, nullptr));
                   })});
    }
    check(cudaFree(x));
    check(cudaFree(y));
}

void host_table()
{
    constexpr size_t bytes = array_bytes / 2;
    std::vector<char> pageable(bytes);
    void *pinned;
    check(cudaMallocHost(&pinned, bytes));
    fill(array, bytes / sizeof(float), ANYN_F32, Values::normal);
    anyn_options options = {};
    options.device = ANYN_GPU(0);
    print_heading("1 GiB of f32 from host memory: GB/s",
                  {"Memory", "anyn stats on the GPU", "cudaMemcpy alone"});
    for (void *host : {static_cast<void *>(pageable.data()), pinned}) {
        anyn_result result;
        check(cudaMemcpy(host, array, bytes, cudaMemcpyDeviceToHost));
        auto seconds =
            call_seconds({[&] {
                              check(anyn_reduce(host, bytes / sizeof(float), ANYN_F32, ANYN_STATS,
                                                &result, &options));
                          },
                          [&] { check(cudaMemcpy(array, host, bytes, cudaMemcpyHostToDevice)); }},
                         5, 1);
        print_row({host == pinned ? "pinned" : "pageable", format("%.1f", bytes / seconds[0] / 1e9),
                   format("%.1f", bytes / seconds[1] / 1e9)});
    }
    check(cudaFreeHost(pinned));
}

} // namespace

int main(int argc, char **argv)
{
    const std::pair<std::string, void (*)()> tables[] = {
        {"types", types_table}, {"inputs", inputs_table},    {"latency", latency_tables},
        {"axpy", axpy_table},   {"compare", compare_tables}, {"host", host_table},
        {"axes", axes_tables},  {"curve", curve_table}};
    anyn_gpu_info gpu;
    check(anyn_gpu_describe(ANYN_GPU(0), &gpu));
    check(cudaMalloc(&array, array_bytes + 256));
    check(cudaMalloc(&device_result, sizeof *device_result));
    check(anyn_workspace_create(&workspace, ANYN_GPU(0)));
    fill(array, array_bytes / sizeof(float), ANYN_F32, Values::normal);
    ceiling = array_bytes / ceiling_seconds(array, array_bytes);
    std::printf("%s, CCCL %s. The read ceiling is %.0f GB/s.\n", gpu.name, cccl_version(),
                ceiling / 1e9);
    for (const auto &[name, print] : tables)
        if (argc == 1 || std::find(argv + 1, argv + argc, name) != argv + argc)
            print();
}
