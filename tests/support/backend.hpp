// Runs the engine's tests on the backend that OPTMC_TEST_BACKEND names: cpu (the default) or cuda.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/problems/job.hpp"
#include "optmc/engine.hpp"

namespace optmc::test {

Backend backend_under_test();

// One engine serves most tests, as it would a user.
Engine& engine();

// On the backend under test, unless the settings name another.
Settings tested(Settings settings);
Result price(const Position& position, const Settings& settings);

// Runs below the public API, where brackets can be made to miss. Every rank starts with the same
// guess of its speed, so they share the first round evenly.
BatchResult run_with(BracketPolicy policy, std::span<const Position> positions,
                     const Settings& settings, Ranks& ranks);

// Calls `work` on `count` threads, as ranks that share jobs with each other.
void on_ranks(int count, const std::function<void(const std::shared_ptr<Ranks>&)>& work);

// Every figure and warning, bit for bit.
bool identical(const Valuation& a, const Valuation& b);

inline bool mentions(const std::string& text, const std::string& words) {
    return text.find(words) != std::string::npos;
}

inline bool mentions(const std::vector<std::string>& warnings, const std::string& words) {
    return std::ranges::any_of(warnings, [&](const auto& text) { return mentions(text, words); });
}

// The message of the error that `step` throws, or "no error".
template <class Expected>
std::string message_of(const std::function<void()>& step) {
    try {
        step();
    } catch (const Expected& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace optmc::test
