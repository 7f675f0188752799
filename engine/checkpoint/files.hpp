// A checkpoint on disk: FILE, its fallback, and its lock.
//
// Once FILE exists it is never absent or partly written, wherever the process is killed. Beside it
// a run changes only files whose names end in .optmc-*, and a FILE.prev that holds its own job.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace optmc {

// The suffixes of the files that a run may use beside its checkpoint.
inline constexpr std::array checkpoint_side_files{".prev",       ".bad",        ".lock",
                                                  ".optmc-prev", ".optmc-lock", ".optmc-tmp"};

class CheckpointFiles {
public:
    // Holds the lock until destroyed; the system frees it if the process dies.
    explicit CheckpointFiles(std::filesystem::path path);
    CheckpointFiles(const CheckpointFiles&) = delete;
    CheckpointFiles& operator=(const CheckpointFiles&) = delete;
    ~CheckpointFiles();

    // Each returns nullopt if its file does not exist. Of a file that does not begin with `start`
    // they return only the beginning, as it may be anything, of any size.
    [[nodiscard]] std::optional<std::string> read_current(std::string_view start) const;
    [[nodiscard]] std::optional<std::string> read_previous(std::string_view start) const;

    // The fallback that read_previous reads: FILE.optmc-prev if there is one, or else FILE.prev.
    [[nodiscard]] std::filesystem::path previous() const;

    // Writes and flushes a temporary file, keeps the old file as the fallback, and renames the new
    // one into place. Every checkpoint of this job begins with `header`.
    void replace(const std::string& bytes, std::string_view header) const;

    // Puts these bytes in the current file's place. That is kept as FILE.bad or, if the name is
    // taken, FILE.bad2 and so on. Returns the name.
    [[nodiscard]] std::filesystem::path set_aside_for(const std::string& bytes) const;

private:
    [[nodiscard]] std::filesystem::path beside(std::string_view suffix) const;
    void lock();
    void move_into_place(std::string_view bytes) const;

    std::filesystem::path path_;
    int lock_ = -1;
};

}  // namespace optmc
