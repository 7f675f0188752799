// The main function of every test program. Asked for a GPU where there is none, it reports a skip.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>

#include "optmc/machine.hpp"
#include "tests/support/backend.hpp"

int main(int argc, char** argv) {
    constexpr int skipped = 77;
    doctest::Context context(argc, argv);
    if (optmc::test::backend_under_test() == optmc::Backend::cpu) {
        context.addFilter("test-suite-exclude", "gpu");
    } else if (const optmc::GpuList found = optmc::find_gpus(); found.gpus.empty()) {
        std::printf("skipped: %s\n", found.why_none.c_str());
        return skipped;
    }
    return context.run();
}
