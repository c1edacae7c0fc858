// Seeded pictures to search, and samples cut from them.
#pragma once

#include <anyn.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

struct Picture {
    int width, height, channels;
    anyn_dtype dtype;
    bool has_alpha;
    std::vector<float> values; // from 0 to 255, whatever the type

    float &at(int x, int y, int channel)
    {
        return values[(size_t(y) * width + x) * channels + channel];
    }

    std::vector<uint8_t> bytes() const
    {
        size_t size = anyn_dtype_size(dtype);
        std::vector<uint8_t> stored(values.size() * size);
        for (size_t i = 0; i < values.size(); i++) {
            auto value = uint16_t(std::clamp(values[i], 0.f, 255.f) * (size == 1 ? 1 : 257));
            std::memcpy(&stored[i * size], &value, size);
        }
        return stored;
    }
};

inline Picture blank(int width, int height, int channels, float value)
{
    return {width,   height, channels,
            ANYN_U8, false,  std::vector<float>(size_t(width) * height * channels, value)};
}

// Flat shapes that hide one another, as many of each size as in natural scenes, and sensor noise.
inline Picture photograph(int width, int height, int channels)
{
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit;
    Picture picture = blank(width, height, channels, 128);
    for (int shape = 0; shape < width * height / 60; shape++) {
        int radius = int(std::min(4 / std::sqrt(unit(random) + 1e-9f), 400.f));
        int centre_x = random() % width, centre_y = random() % height;
        float light = 30 + 170 * unit(random), colour[4];
        for (float &channel : colour)
            channel = light + 30 * unit(random);
        for (int y = std::max(centre_y - radius, 0); y < std::min(centre_y + radius, height); y++) {
            int reach = int(std::sqrt(float(radius * radius - (y - centre_y) * (y - centre_y))));
            for (int x = std::max(centre_x - reach, 0); x < std::min(centre_x + reach, width); x++)
                std::copy_n(colour, channels, &picture.at(x, y, 0));
        }
    }
    for (float &value : picture.values)
        value += random() % 5;
    return picture;
}

// White, with a few panels of specks that stand for text.
inline Picture screenshot(int width, int height)
{
    std::mt19937 random(2);
    Picture picture = blank(width, height, 1, 255);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (x / 640 % 2 == 1 && y % 24 < 14 && random() % 4 == 0)
                picture.at(x, y, 0) = 20;
    return picture;
}

inline Picture cut(Picture &from, int left, int top, int width, int height, float noise)
{
    std::mt19937 random(3);
    std::normal_distribution<float> normal;
    Picture sample = blank(width, height, from.channels, 0);
    sample.dtype = from.dtype;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int channel = 0; channel < from.channels; channel++)
                sample.at(x, y, channel) =
                    from.at(left + x, top + y, channel) + noise * normal(random);
    return sample;
}

// The same with its corners transparent.
inline Picture rounded(Picture sample)
{
    Picture disc = blank(sample.width, sample.height, sample.channels + 1, 255);
    disc.has_alpha = true;
    for (int y = 0; y < sample.height; y++) {
        for (int x = 0; x < sample.width; x++) {
            std::copy_n(&sample.at(x, y, 0), sample.channels, &disc.at(x, y, 0));
            if (std::hypot(2. * x / sample.width - 1, 2. * y / sample.height - 1) > 1)
                disc.at(x, y, sample.channels) = 0;
        }
    }
    return disc;
}
