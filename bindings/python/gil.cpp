// Releasing the GIL for a call, and taking it back for a while within that call.
#include "bindings/python/gil.hpp"

#include <Python.h>
#include <unistd.h>

namespace optmc::python {
namespace {

thread_local PyThreadState* released_state = nullptr;

struct SleepIfUnwound {
    bool returned = false;

    ~SleepIfUnwound() {
        if (returned) return;
        while (true) ::pause();
    }
};

}  // namespace

void release_gil() {
    released_state = PyEval_SaveThread();
}

// Once it is shutting down, Python ends a thread that asks for the GIL by unwinding its stack. On
// reaching a destructor that would abort the process.
[[gnu::noinline]] void retake_gil() {
    SleepIfUnwound guard;
    PyEval_RestoreThread(released_state);
    guard.returned = true;
}

}  // namespace optmc::python
