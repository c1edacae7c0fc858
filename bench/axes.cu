// The reductions along an axis of a 1 GiB matrix, timed from the call to its return.
#include "bench/rig.h"
#include "bench/samples.h"

namespace
{

constexpr size_t matrix_bytes = size_t{1} << 30;

struct Column {
    const char *name;
    unsigned figure;
    anyn_dtype out_dtype; // 0 for that of the elements
};

// The bytes read and written in a second, as a percentage of the ceiling.
std::string axis_share(anyn_dtype dtype, uint64_t width, int axis, Column column)
{
    uint64_t count = matrix_bytes / anyn_dtype_size(dtype);
    uint64_t shape[] = {count / width, width};
    anyn_view matrix = {array, dtype, 2, shape, nullptr};
    anyn_dtype out_dtype = column.out_dtype ? column.out_dtype : dtype;
    auto call = [&] {
        check(anyn_reduce_axes(&matrix, 1 << axis, column.figure, array + matrix_bytes, out_dtype,
                               nullptr));
    };
    size_t bytes =
        shape[0] * width * anyn_dtype_size(dtype) + shape[1 - axis] * anyn_dtype_size(out_dtype);
    return format("%.0f", 100 * bytes / call_seconds({call}, 1, 5)[0] / ceiling);
}

void print_axis_heading(const char *title, const char *first, const std::vector<Column> &columns)
{
    std::vector<std::string> names = {first};
    for (Column column : columns)
        names.push_back(column.name);
    print_heading(title, names);
}

void print_axis_row(const std::string &label, anyn_dtype dtype, uint64_t width,
                    const std::vector<Column> &columns)
{
    std::vector<std::string> cells = {label};
    for (Column column : columns)
        cells.push_back(axis_share(dtype, width, 0, column) + ", " +
                        axis_share(dtype, width, 1, column));
    print_row(cells);
}

} // namespace

void axes_tables()
{
    const std::vector<Column> columns = {{"argmax", ANYN_ARGMAX, ANYN_I64},
                                         {"sum to f32", ANYN_SUM, ANYN_F32},
                                         {"max", ANYN_MAX, {}},
                                         {"mean to f64", ANYN_MEAN, ANYN_F64},
                                         {"std to f32", ANYN_STD, ANYN_F32}};
    print_axis_heading("Along axis 0, and axis 1, of f32: % of the ceiling, output counted",
                       "shape", columns);
    fill(array, matrix_bytes / sizeof(float), ANYN_F32, Values::normal);
    for (int log2_columns : {2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 22, 23, 24, 25, 26})
        print_axis_row(format("(2^%.0f, ", 28 - log2_columns) + format("2^%.0f)", log2_columns),
                       ANYN_F32, uint64_t{1} << log2_columns, columns);
    for (uint64_t width :
         {3, 5, 9, 17, 33, 100, 129, 257, 1000, 4097, 50257, 150001, 1000001, 15790320})
        print_axis_row(format("(%.0f, ", (1 << 28) / width) + format("%.0f)", width), ANYN_F32,
                       width, columns);

    const struct {
        const char *name;
        anyn_dtype dtype;
        Values values;
    } inputs[] = {{"f32, wide", ANYN_F32, Values::wide},
                  {"f32, columns cancel", ANYN_F32, Values::cancelling},
                  {"f64", ANYN_F64, Values::normal},
                  {"f64, columns cancel", ANYN_F64, Values::cancelling},
                  {"f64, 1% NaN", ANYN_F64, Values::holed},
                  {"f64, all 0.1", ANYN_F64, Values::level},
                  {"bf16, wide", ANYN_BF16, Values::wide},
                  {"bf16", ANYN_BF16, Values::normal},
                  {"i32", ANYN_I32, Values::normal},
                  {"u8", ANYN_U8, Values::normal}};
    print_axis_heading("The same for other data, in 2^14 columns", "data", columns);
    for (auto input : inputs) {
        fill(array, matrix_bytes / anyn_dtype_size(input.dtype), input.dtype, input.values);
        print_axis_row(input.name, input.dtype, 1 << 14, columns);
    }
}
