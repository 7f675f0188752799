// The limits on a contract. They bound the time, the memory and the stack that one can take.
#pragma once

#include <cstddef>

namespace optmc::contracts {

// Of the text.
inline constexpr std::size_t most_bytes = 100'000;
inline constexpr std::size_t most_tokens = 10'000;
inline constexpr std::size_t most_blocks = 100;
inline constexpr std::size_t most_names = 500;
inline constexpr std::size_t longest_name = 64;
inline constexpr int most_nesting = 100;  // brackets, signs, `if` and `elif` within one another
inline constexpr int most_height = 300;   // operations that each wait for the one before

// Of the text with its terms and dates.
inline constexpr std::size_t longest_list = 100'000;
inline constexpr std::size_t most_operations = 10'000;  // in the program
inline constexpr std::size_t most_kept = 20'000;        // numbers in the lists of one path
inline constexpr std::size_t most_traced = 20'000'000;  // operations on all elements and dates

}  // namespace optmc::contracts
