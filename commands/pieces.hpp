// Prices a large book a piece at a time, as one run with one account of its progress.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/run/stopwatch.hpp"
#include "io/books/packed_positions.hpp"
#include "optmc/engine.hpp"

namespace optmc::commands {

class Pieces {
public:
    static constexpr std::size_t size = 32'768;  // in positions

    // It refers to both arguments. Throws InputError if the settings do not suit some position.
    Pieces(const io::PackedPositions& options, const Settings& settings);

    [[nodiscard]] std::size_t options_done() const { return done_; }
    [[nodiscard]] bool finished() const { return done_ == options_->size(); }

    // Returns the next piece's figures, with the run and its warnings so far. Once the run has been
    // stopped, positions have no figures.
    BatchResult next(Engine& engine);

private:
    [[nodiscard]] bool goes_on(double options, std::uint64_t paths) const;

    const io::PackedPositions* options_;
    const Settings* settings_;
    Stopwatch clock_;
    std::size_t done_ = 0;
    std::uint64_t paths_ = 0;
    BatchResult so_far_;  // with no positions
};

}  // namespace optmc::commands
