// Formats the rows of a long result on several threads, and hands them on in order.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "io/text/text.hpp"

namespace optmc::io {

struct Rendering {
    std::size_t count = 0;
    std::size_t batch = 1000;  // items that a thread takes at a time
    unsigned threads = 1;
};

// Gives `sink` text_of(0), text_of(1) and so on, on the calling thread. Only a few batches are in
// memory at once.
void render_in_order(Rendering work, const std::function<std::string(std::size_t)>& text_of,
                     const Sink& sink);

}  // namespace optmc::io
