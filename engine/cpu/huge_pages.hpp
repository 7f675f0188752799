// Memory for the long lists of a large book.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace optmc::cpu {

// Reserves room, and asks the kernel to back it with huge pages. A book's lists are written only
// once, so faulting them in 4 KiB at a time would cost a quarter of the whole call.
template <class List>
void reserve_huge(List& values, std::size_t count) {
    constexpr std::size_t huge_page = 2 << 20;
    values.reserve(count);
    void* start = values.data();
    std::size_t bytes = values.capacity() * sizeof(typename List::value_type);
    if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
        ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // advice may be declined
    }
}

}  // namespace optmc::cpu
