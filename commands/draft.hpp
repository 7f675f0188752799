// The temporary file in which an output is written before it takes its place.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>
#include <system_error>

namespace optmc::commands {

// It lies beside its target, locked while its run lives, and is removed unless it replaces the
// target. A target that is mounted by itself cannot be replaced, so the draft is copied into it.
class Draft {
public:
    explicit Draft(std::filesystem::path target);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    [[nodiscard]] std::error_code error() const { return error_; }
    [[nodiscard]] int descriptor() const { return descriptor_; }

    // Gives what has been written, from byte `first` on, until `take` fails.
    using Taker = std::function<std::error_code(std::string_view)>;
    [[nodiscard]] std::error_code read_back(std::size_t first, const Taker& take) const;

    [[nodiscard]] std::error_code replace_target();

private:
    void open_beside_target();
    void open_unnamed();
    [[nodiscard]] std::error_code copy_into_target() const;

    std::filesystem::path target_;
    std::filesystem::path path_;  // empty if it has no name to remove
    int descriptor_ = -1;
    std::error_code error_;
};

// Removes the drafts that this user's killed runs have left in a folder.
void remove_stale_drafts(const std::filesystem::path& folder);

}  // namespace optmc::commands
