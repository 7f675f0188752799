// Formats the rows of a long result on several threads.
#include "io/output/in_order.hpp"

#include <algorithm>
#include <deque>
#include <future>

namespace optmc::io {

void render_pages(std::size_t rows, unsigned threads, const PageText& page_text, const Sink& sink) {
    constexpr unsigned most_threads = 8;  // more would only wait for the sink
    // With both policies, a page for which no thread can be started is formatted on this one.
    const auto policy = threads > 1 && rows > rows_a_page
                            ? std::launch::async | std::launch::deferred
                            : std::launch::deferred;
    std::deque<std::future<std::string>> pending;
    for (std::size_t next = 0; next < rows || !pending.empty(); pending.pop_front()) {
        for (; next < rows && pending.size() <= std::min(threads, most_threads);
             next += rows_a_page) {
            pending.push_back(
                std::async(policy, std::cref(page_text), next, std::min(next + rows_a_page, rows)));
        }
        sink(pending.front().get());
    }
}

}  // namespace optmc::io
