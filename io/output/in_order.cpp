// Formats the rows of a long result on several threads.
#include "io/output/in_order.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <vector>

namespace optmc::io {

void render_in_order(Rendering work, const std::function<std::string(std::size_t)>& text_of,
                     const Sink& sink) {
    constexpr unsigned most_threads = 8;  // more would only wait for the sink
    const auto render = [&](std::size_t first) {
        std::vector<std::string> texts;
        for (std::size_t i = first; i < std::min(first + work.batch, work.count); ++i) {
            texts.push_back(text_of(i));
        }
        return texts;
    };
    // With both policies, a batch for which no thread can be started runs on this one.
    const auto policy = work.threads > 1 && work.count > work.batch
                            ? std::launch::async | std::launch::deferred
                            : std::launch::deferred;
    std::deque<std::future<std::vector<std::string>>> pending;
    for (std::size_t next = 0; next < work.count || !pending.empty(); pending.pop_front()) {
        for (; next < work.count && pending.size() <= std::min(work.threads, most_threads);
             next += work.batch) {
            pending.push_back(std::async(policy, render, next));
        }
        std::ranges::for_each(pending.front().get(), std::cref(sink));
    }
}

}  // namespace optmc::io
