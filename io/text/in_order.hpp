// Works through the rows of a long table on several threads, and delivers them in order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>

namespace optmc::io {

inline constexpr std::size_t rows_a_page = 1000;

// How to start some of the work on a table. With both policies, work for which no thread can be
// started is done on this one.
inline std::launch launch_for(std::size_t rows, unsigned threads) {
    return threads > 1 && rows > rows_a_page ? std::launch::async | std::launch::deferred
                                             : std::launch::deferred;
}

// make_page(first, end) makes the page of the rows from `first` up to, but not including, `end`.
// `take` gets each page in turn, on the calling thread. Only a few pages are in memory at once.
template <class Page, class Take>
void render_pages(std::size_t rows, unsigned threads,
                  const std::function<Page(std::size_t first, std::size_t end)>& make_page,
                  const Take& take) {
    constexpr unsigned most_threads = 16;  // more would only wait for `take`
    const std::launch policy = launch_for(rows, threads);
    std::deque<std::future<Page>> pending;
    for (std::size_t next = 0; next < rows || !pending.empty(); pending.pop_front()) {
        for (; next < rows && pending.size() <= std::min(threads, most_threads);
             next += rows_a_page) {
            pending.push_back(
                std::async(policy, std::cref(make_page), next, std::min(next + rows_a_page, rows)));
        }
        take(pending.front().get());
    }
}

}  // namespace optmc::io
