// Finding a sample in a 4K frame that is on the GPU, from the call to the answer, beside NPP and an
// inexact correlation by cuFFT. A word on the command line keeps only the rows that have it.
#include "measure.h"
#include "pictures.h"

#include <cufft.h>
#ifdef HAS_NPP
#include <npp.h>
#endif

enum { WIDTH = 3840, HEIGHT = 2160, LEFT = 2013, TOP = 1001, NOISE = 8 };

struct Buffer {
    void *data;
    explicit Buffer(size_t bytes)
    {
        check(cudaMalloc(&data, bytes));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer()
    {
        cudaFree(data);
    }
};

struct Frame {
    std::vector<uint8_t> bytes;
    Buffer buffer;
    anyn_image image;
    explicit Frame(const Picture &picture, bool on_host = false)
        : bytes(picture.bytes()), buffer(bytes.size()), image{on_host ? bytes.data() : buffer.data,
                                                              uint64_t(picture.width),
                                                              uint64_t(picture.height),
                                                              0,
                                                              picture.dtype,
                                                              uint16_t(picture.channels),
                                                              picture.has_alpha}
    {
        check(cudaMemcpy(buffer.data, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    }
};

static void *scores;
static const char *wanted = "";
static int calls = 7;
static const anyn_options on_gpu = {ANYN_GPU(0)};

static std::string microseconds(const std::function<void()> &call)
{
    return format("%.0f", call_seconds({call}, 1, calls)[0] * 1e6);
}

// ---- anyn -----------------------------------------------------------------------------------

// Into 32 bits where they are enough, as the peers' scores are.
static std::string time_map(const Frame &sample, const Frame &image, anyn_metric metric)
{
    anyn_found found;
    anyn_dtype dtype = metric == ANYN_NCC ? ANYN_F32 : ANYN_U32;
    auto call = [&] {
        return anyn_find_map(&sample.image, &image.image, metric, scores, dtype, &found, &on_gpu);
    };
    if (call() == ANYN_OVERFLOW)
        dtype = ANYN_U64;
    return microseconds([&] { check(call()); });
}

static std::string time_matches(const Frame &sample, const Frame &image, anyn_metric metric,
                                int count, bool is_there)
{
    anyn_found found;
    anyn_search search = {metric};
    std::vector<anyn_match> matches(count);
    std::string time = microseconds([&] {
        check(anyn_find(&sample.image, &image.image, &search, matches.data(), count, &found,
                        &on_gpu));
    });
    return !is_there || (matches[0].x == LEFT && matches[0].y == TOP) ? time : time + " (missed)";
}

static void row(const std::string &name, const Picture &cutting, const Frame &image,
                bool is_there = true)
{
    if (name.find(wanted) == std::string::npos)
        return;
    Frame sample(cutting);
    print_row({name, time_map(sample, image, ANYN_SSD), time_map(sample, image, ANYN_NCC),
               time_map(sample, image, ANYN_SAD), time_map(sample, image, ANYN_EQUAL),
               time_matches(sample, image, ANYN_SSD, 1, is_there),
               time_matches(sample, image, ANYN_SAD, 1, is_there),
               time_matches(sample, image, ANYN_NCC, 1, is_there),
               time_matches(sample, image, ANYN_SSD, 20, is_there)});
}

static std::string size_name(int width, int height)
{
    return std::to_string(width) + " x " + std::to_string(height);
}

static void time_anyn(Picture &gray)
{
    print_heading("anyn, µs", {"Sample", "ssd map", "ncc map", "sad map", "equal map", "best ssd",
                               "best sad", "best ncc", "20 best ssd"});
    Frame frame(gray);
    const int sizes[][2] = {{16, 16}, {64, 64}, {256, 256}, {37, 23}, {101, 149}, {700, 500}};
    for (auto [width, height] : sizes)
        row(size_name(width, height), cut(gray, LEFT, TOP, width, height, NOISE), frame);

    Picture sample = cut(gray, LEFT, TOP, 64, 64, NOISE);
    row("64 x 64, round", rounded(sample), frame);
    row("64 x 64, frame in host memory", sample, Frame(gray, true));
    row("64 x 64, not there", photograph(64, 64, 1), frame, false);
    gray.dtype = sample.dtype = ANYN_U16;
    row("64 x 64, u16", sample, Frame(gray));
    gray.dtype = ANYN_U8;

    Picture colour = photograph(WIDTH, HEIGHT, 3);
    Frame colour_frame(colour);
    sample = cut(colour, LEFT, TOP, 64, 64, NOISE);
    row("64 x 64, RGB", sample, colour_frame);
    row("64 x 64, RGB in host memory", sample, Frame(colour, true));
    row("64 x 64, RGB, round", rounded(sample), colour_frame);

    Picture screen = screenshot(WIDTH, HEIGHT);
    Frame screen_frame(screen);
    row("64 x 64, screenshot", cut(screen, LEFT, TOP, 64, 64, 0), screen_frame);
    row("64 x 64, screenshot, all white", blank(64, 64, 1, 255), screen_frame, false);
}

static void thin_row(Picture &strip, const Frame &image, int width, int height)
{
    std::string name = size_name(width, height) + " in " + size_name(strip.width, strip.height);
    if (name.find(wanted) == std::string::npos)
        return;
    Frame sample(cut(strip, 0, 0, width, height, NOISE));
    print_row({name, time_map(sample, image, ANYN_SSD), time_map(sample, image, ANYN_NCC),
               time_matches(sample, image, ANYN_SSD, 1, false),
               time_matches(sample, image, ANYN_NCC, 1, false)});
}

// The frame's own pixels, in a few rows or columns.
static void time_thin_images(Picture strip)
{
    print_heading("Thin images, µs", {"Sample", "ssd map", "ncc map", "best ssd", "best ncc"});
    for (int breadth : {1, 2, 40}) {
        int length = WIDTH * HEIGHT / breadth, thick = (breadth + 1) / 2;
        bool is_upright = breadth == 2;
        strip.width = is_upright ? breadth : length;
        strip.height = is_upright ? length : breadth;
        Frame image(strip);
        for (int along : {100, length / 10})
            thin_row(strip, image, is_upright ? thick : along, is_upright ? along : thick);
    }
}

// ---- The peers ------------------------------------------------------------------------------

enum { FREQUENCIES = (WIDTH / 2 + 1) * HEIGHT };

static __global__ void multiply_by_conjugate(cufftComplex *a, const cufftComplex *b)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < FREQUENCIES)
        a[i] = cuCmulf(a[i], cuConjf(b[i]));
}

static void require(bool succeeded, const char *peer)
{
    if (!succeeded) {
        std::fprintf(stderr, "%s failed\n", peer);
        std::exit(2);
    }
}

// The products alone, from a frame and a padded sample that are already f32.
static std::string time_fft(const Picture &picture)
{
    size_t bytes = picture.values.size() * sizeof(float);
    Buffer reals(2 * bytes), spectra(2 * FREQUENCIES * sizeof(cufftComplex));
    float *image = static_cast<float *>(reals.data), *sample = image + picture.values.size();
    auto *a = static_cast<cufftComplex *>(spectra.data), *b = a + FREQUENCIES;
    for (float *to : {image, sample})
        check(cudaMemcpy(to, picture.values.data(), bytes, cudaMemcpyHostToDevice));
    cufftHandle forward, backward;
    require(!cufftPlan2d(&forward, HEIGHT, WIDTH, CUFFT_R2C) &&
                !cufftPlan2d(&backward, HEIGHT, WIDTH, CUFFT_C2R),
            "cuFFT");
    return microseconds([&] {
        require(!cufftExecR2C(forward, image, a) && !cufftExecR2C(forward, sample, b), "cuFFT");
        multiply_by_conjugate<<<FREQUENCIES / 256 + 1, 256>>>(a, b);
        require(!cufftExecC2R(backward, a, static_cast<float *>(scores)), "cuFFT");
        check(cudaDeviceSynchronize());
    });
}

#ifdef HAS_NPP
static NppStreamContext npp_context()
{
    cudaDeviceProp gpu;
    check(cudaGetDeviceProperties(&gpu, 0));
    return {nullptr,
            0,
            gpu.multiProcessorCount,
            gpu.maxThreadsPerMultiProcessor,
            gpu.maxThreadsPerBlock,
            gpu.sharedMemPerBlock,
            gpu.major,
            gpu.minor};
}

static std::string time_npp(const Frame &sample, const Frame &image, anyn_metric metric)
{
    NppStreamContext context = npp_context();
    int side = sample.image.width, pitch = (WIDTH - side + 1) * sizeof(float);
    size_t bytes;
    require(!nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx({WIDTH, HEIGHT}, &bytes, context),
            "NPP");
    Buffer scratch(bytes);
    auto *a = static_cast<Npp8u *>(image.buffer.data),
         *b = static_cast<Npp8u *>(sample.buffer.data);
    auto *map = static_cast<float *>(scores);
    return microseconds([&] {
        require(!(metric == ANYN_SSD
                      ? nppiSqrDistanceValid_Norm_8u32f_C1R_Ctx(a, WIDTH, {WIDTH, HEIGHT}, b, side,
                                                                {side, side}, map, pitch, context)
                      : nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx(
                            a, WIDTH, {WIDTH, HEIGHT}, b, side, {side, side}, map, pitch,
                            static_cast<Npp8u *>(scratch.data), context)),
                "NPP");
        check(cudaDeviceSynchronize());
    });
}
#else
static std::string time_npp(const Frame &, const Frame &, anyn_metric)
{
    return "not installed";
}
#endif

static void time_peers(Picture &gray)
{
    print_heading("The peers, µs", {"Sample", "NPP ssd", "NPP ncc", "cuFFT"});
    Frame frame(gray);
    std::string fft = time_fft(gray);
    calls = 3;
    for (int side : {16, 64, 256}) {
        Frame sample(cut(gray, LEFT, TOP, side, side, NOISE));
        print_row({size_name(side, side), time_npp(sample, frame, ANYN_SSD),
                   time_npp(sample, frame, ANYN_NCC), fft});
    }
}

int main(int argc, char **argv)
{
    Buffer map(sizeof(uint64_t) * WIDTH * HEIGHT);
    scores = map.data;
    wanted = argc > 1 ? argv[1] : "";
    Picture gray = photograph(WIDTH, HEIGHT, 1);
    check(anyn_warm_up(ANYN_GPU(0)));
    time_anyn(gray);
    time_thin_images(gray);
    if (argc == 1)
        time_peers(gray);
}
