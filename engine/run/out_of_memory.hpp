// Says what was too large when memory runs out.
#pragma once

#include <memory>
#include <new>
#include <string>

#include "optmc/errors.hpp"

namespace optmc {

// It is still a std::bad_alloc, and so a MemoryError in Python.
class OutOfMemory final : public std::bad_alloc {
public:
    explicit OutOfMemory(const std::string& need)
        : text_(std::make_shared<const std::string>("out of memory for " + need)) {}

    [[nodiscard]] const char* what() const noexcept override { return text_->c_str(); }

private:
    std::shared_ptr<const std::string> text_;  // so that a copy cannot throw
};

// What all_or_none throws on every rank for a plain std::bad_alloc on one.
class RankOutOfMemory final : public RunError {
public:
    explicit RankOutOfMemory(int rank)
        : RunError("out of memory on rank " + std::to_string(rank)) {}
};

// Returns step(). If that runs out of memory, and no inner call has said for what, need() says it.
template <class Step, class Need>
auto needing_memory(const Step& step, const Need& need) {
    try {
        return step();
    } catch (const OutOfMemory&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw OutOfMemory(need());
    } catch (const RankOutOfMemory& error) {
        throw RunError(error.what() + (" for " + need()));
    }
}

}  // namespace optmc
