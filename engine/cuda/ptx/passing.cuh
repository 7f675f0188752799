// The library's side of registers.hpp: moves values from and to the named registers.
#pragma once

#include <utility>

#include "engine/cuda/ptx/registers.hpp"

namespace optmc::cuda {

template <int Number>
__device__ void read_register(std::uint32_t& word) {
    asm volatile("mov.b32 %0, %%word%1;" : "=r"(word) : "n"(Number));
}
template <int Number>
__device__ void read_register(double& x) {
    asm volatile("mov.f64 %0, %%x%1;" : "=d"(x) : "n"(Number));
}
template <int Number>
__device__ void read_register(float& x) {
    asm volatile("mov.f32 %0, %%x%1;" : "=f"(x) : "n"(Number));
}

template <int Number>
__device__ void write_register(std::uint32_t word) {
    asm volatile("mov.b32 %%word%1, %0;" : : "r"(word), "n"(Number));
}
template <int Number>
__device__ void write_register(double x) {
    asm volatile("mov.f64 %%x%1, %0;" : : "d"(x), "n"(Number));
}
template <int Number>
__device__ void write_register(float x) {
    asm volatile("mov.f32 %%x%1, %0;" : : "f"(x), "n"(Number));
}

// Moves any value from or to the registers from `First` on. Part is a word, or a number for %x.
template <class Value, int First, class Part = std::uint32_t>
__device__ Value take() {
    std::array<Part, sizeof(Value) / sizeof(Part)> parts;
    [&]<int... I>(std::integer_sequence<int, I...>) {
        (read_register<First + I>(parts[I]), ...);
    }
    (std::make_integer_sequence<int, sizeof(Value) / sizeof(Part)>{});
    return reinterpret<Value>(parts);
}

template <int First, class Part = std::uint32_t, class Value>
__device__ void give(const Value& value) {
    const auto parts = reinterpret<std::array<Part, sizeof(Value) / sizeof(Part)>>(value);
    [&]<int... I>(std::integer_sequence<int, I...>) {
        (write_register<First + I>(parts[I]), ...);
    }
    (std::make_integer_sequence<int, sizeof(Value) / sizeof(Part)>{});
}

__device__ inline int output_count() {
    return take<int, word_register::output_count>();
}

__device__ inline bool is_mirrored() {
    return take<int, word_register::is_mirrored>() != 0;
}

}  // namespace optmc::cuda
