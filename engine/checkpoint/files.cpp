#include "engine/checkpoint/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "optmc/errors.hpp"

namespace optmc {
namespace {

namespace fs = std::filesystem;

template <class Status>
Status checked(Status status) {
    if (status < 0) throw std::system_error(errno, std::generic_category());
    return status;
}

class Descriptor {
public:
    Descriptor(const fs::path& path, int flags)
        : number_(checked(::open(path.c_str(), flags | O_CLOEXEC, 0666))) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    [[nodiscard]] int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }

private:
    int number_;
};

[[noreturn]] void refuse_file(const char* code, const fs::path& path, std::string_view problem) {
    throw InputError({.code = code,
                      .field = "checkpoint",
                      .message = fmt::format("{} {}", path.string(), problem)});
}

std::optional<std::string> read_whole(const fs::path& path) {
    try {
        const Descriptor file(path, O_RDONLY);
        std::string bytes;
        std::array<char, 65'536> block{};
        while (const auto count = checked(::read(file.get(), block.data(), block.size()))) {
            bytes.append(block.data(), count);
        }
        return bytes;
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::no_such_file_or_directory) return std::nullopt;
        refuse_file("unreadable", path,
                    fmt::format("cannot be read ({}): name a file that you may read and write",
                                error.code().message()));
    }
}

void write_flushed(const fs::path& path, std::string_view bytes) {
    fs::remove(path);  // a killed run may have left it as a hard link to a good file
    Descriptor file(path, O_WRONLY | O_CREAT | O_EXCL);
    while (!bytes.empty()) {
        bytes.remove_prefix(checked(::write(file.get(), bytes.data(), bytes.size())));
    }
    checked(::fsync(file.get()));
    checked(::close(file.release()));
}

// Atomically gives `to` the contents of `from`: by a hard link if possible, or else by a copy.
void duplicate(const fs::path& from, const fs::path& to) {
    const fs::path aside = to.string() + ".optmc-tmp";
    fs::remove(aside);
    std::error_code no_links;
    fs::create_hard_link(from, aside, no_links);
    if (no_links) write_flushed(aside, read_whole(from).value_or(""));
    fs::rename(aside, to);
    fs::remove(aside);  // rename does nothing if both names were already links to one file
}

}  // namespace

CheckpointFiles::CheckpointFiles(fs::path path) : path_(std::move(path)) {
    try {
        if (fs::is_symlink(path_)) path_ = fs::weakly_canonical(path_);
        if (fs::exists(path_) && !fs::is_regular_file(path_)) {
            refuse_file("unwritable", path_, "is not a plain file: name a file");
        }
        lock();
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::operation_would_block) {
            refuse_file("in-use", path_,
                        "is held by a live run: wait for that run, or name another file");
        }
        refuse_file(
            "unwritable", path_,
            fmt::format("cannot be written ({}): name a file in a folder that you may write to",
                        error.code().message()));
    }
}

// A run removes its lock file when it ends, so the file just locked may have lost its name. The
// loop then tries again.
void CheckpointFiles::lock() {
    while (lock_ < 0) {
        Descriptor file(beside(".lock"), O_RDWR | O_CREAT);
        // Some cluster file systems have no locks; a run there goes unguarded.
        const int status = ::flock(file.get(), LOCK_EX | LOCK_NB);
        if (status < 0 && errno != ENOSYS && errno != ENOLCK && errno != EOPNOTSUPP)
            checked(status);
        struct stat held {};
        struct stat named {};
        checked(::fstat(file.get(), &held));
        if (::stat(beside(".lock").c_str(), &named) == 0 && named.st_ino == held.st_ino) {
            lock_ = file.release();
        }
    }
}

CheckpointFiles::~CheckpointFiles() {
    ::unlink(beside(".lock").c_str());
    ::close(lock_);
}

fs::path CheckpointFiles::beside(const char* suffix) const {
    return path_.string() + suffix;
}

std::optional<std::string> CheckpointFiles::read_current() const {
    return read_whole(path_);
}

std::optional<std::string> CheckpointFiles::read_previous() const {
    return read_whole(beside(".prev"));
}

void CheckpointFiles::replace(const std::string& bytes) const {
    try {
        write_flushed(beside(".optmc-tmp"), bytes);
        if (fs::exists(path_)) {
            duplicate(path_, beside(".prev"));
        } else {
            fs::remove(beside(".prev"));  // it belongs to a run that the user abandoned
        }
        fs::rename(beside(".optmc-tmp"), path_);
        // Not every file system can flush a folder; the file itself is safe either way.
        ::fsync(Descriptor(fs::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).get());
    } catch (const std::system_error& error) {
        ::unlink(beside(".optmc-tmp").c_str());
        throw RunError(
            fmt::format("the checkpoint {} could not be saved ({}); any earlier one is "
                        "intact",
                        path_.string(), error.code().message()));
    }
}

void CheckpointFiles::restore_previous() const {
    try {
        duplicate(path_, beside(".bad"));
        // Copy rather than link, so that later damage to one file cannot reach the other.
        write_flushed(beside(".optmc-tmp"), read_previous().value_or(""));
        fs::rename(beside(".optmc-tmp"), path_);
    } catch (const std::system_error& error) {
        throw RunError(fmt::format("the damaged checkpoint {} could not be set aside ({})",
                                   path_.string(), error.code().message()));
    }
}

}  // namespace optmc
