// A vector whose values begin on a cache line, as SIMD loads prefer.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace optmc::cpu {

template <class T>
struct LineAllocator {
    using value_type = T;
    static constexpr std::align_val_t line{64};

    static T* allocate(std::size_t count) {
        return static_cast<T*>(::operator new(count * sizeof(T), line));
    }
    static void deallocate(T* values, std::size_t /*count*/) { ::operator delete(values, line); }
    friend bool operator==(LineAllocator, LineAllocator) = default;
};

template <class T>
using AlignedVector = std::vector<T, LineAllocator<T>>;

}  // namespace optmc::cpu
