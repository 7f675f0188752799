// Releasing the GIL for a call, and taking it back for a while within that call.
#pragma once

namespace optmc::python {

void release_gil();

// Call this after release_gil on the same thread. If Python is shutting down, a daemon thread
// sleeps here for good.
void retake_gil();

template <void (*enter)(), void (*leave)()>
struct GilScope {
    GilScope() { enter(); }
    GilScope(const GilScope&) = delete;
    GilScope& operator=(const GilScope&) = delete;
    ~GilScope() { leave(); }
};

using WithoutGil = GilScope<release_gil, retake_gil>;
using WithGil = GilScope<retake_gil, release_gil>;

}  // namespace optmc::python
