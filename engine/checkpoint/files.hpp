// A checkpoint on disk: FILE, its fallback FILE.prev, and the lock FILE.lock.
//
// Once FILE exists it is never absent or partly written, wherever the process is killed.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

namespace optmc {

// The suffixes of the files that a run may write or remove beside its checkpoint.
inline constexpr std::array checkpoint_side_files{".prev", ".bad", ".lock", ".optmc-tmp"};

class CheckpointFiles {
public:
    // Holds the lock until destroyed; the system frees it if the process dies.
    explicit CheckpointFiles(std::filesystem::path path);
    CheckpointFiles(const CheckpointFiles&) = delete;
    CheckpointFiles& operator=(const CheckpointFiles&) = delete;
    ~CheckpointFiles();

    // Each returns nullopt if its file does not exist.
    [[nodiscard]] std::optional<std::string> read_current() const;
    [[nodiscard]] std::optional<std::string> read_previous() const;

    // Writes and flushes a temporary file, keeps the old file as the fallback, and renames the new
    // one into place.
    void replace(const std::string& bytes) const;

    // Keeps the current file as FILE.bad, and puts the fallback in its place.
    void restore_previous() const;

private:
    [[nodiscard]] std::filesystem::path beside(const char* suffix) const;
    void lock();

    std::filesystem::path path_;
    int lock_ = -1;
};

}  // namespace optmc
