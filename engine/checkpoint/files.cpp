#include "engine/checkpoint/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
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

std::optional<std::string> read_whole(const fs::path& path, std::string_view start = {}) {
    try {
        const Descriptor file(path, O_RDONLY);
        std::string bytes;
        std::array<char, 65'536> block{};
        while (const auto count = checked(::read(file.get(), block.data(), block.size()))) {
            bytes.append(block.data(), count);
            if (bytes.size() >= start.size() && !bytes.starts_with(start)) break;
        }
        return bytes;
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::no_such_file_or_directory) return std::nullopt;
        refuse_file("unreadable", path,
                    fmt::format("cannot be read ({}): name a file that you may read and write",
                                error.code().message()));
    }
}

bool is_taken(const fs::path& path) {
    std::error_code unknown;
    return fs::exists(fs::symlink_status(path, unknown));
}

bool is_file_beginning(const fs::path& path, std::string_view start) {
    if (!fs::is_regular_file(fs::symlink_status(path))) return false;
    std::string found(start.size(), '\0');
    return std::ifstream(path, std::ios::binary).read(found.data(), std::ssize(found)) &&
           found == start;
}

// Cluster file systems that have no locks say so by many codes, and a run there goes unguarded.
bool is_held_elsewhere(const Descriptor& file) {
    return ::flock(file.get(), LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

void write_opened(const fs::path& path, int flags, std::string_view bytes) {
    Descriptor file(path, O_WRONLY | flags);
    while (!bytes.empty()) {
        bytes.remove_prefix(checked(::write(file.get(), bytes.data(), bytes.size())));
    }
    checked(::fsync(file.get()));
    checked(::close(file.release()));
}

void write_flushed(const fs::path& path, std::string_view bytes) {
    fs::remove(path);  // a killed run may have left it as a hard link to a good file
    write_opened(path, O_CREAT | O_EXCL, bytes);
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
        refuse_file(
            "unwritable", path_,
            fmt::format("cannot be written ({}): name a file in a folder that you may write to",
                        error.code().message()));
    }
}

void CheckpointFiles::lock() {
    const auto refuse_held = [&](const fs::path& lock) {
        refuse_file("in-use", path_,
                    fmt::format("is held by a live run, which has locked {}: wait for that run, or "
                                "name another file",
                                lock.string()));
    };
    // Release 0.1 locks an empty FILE.lock. One that nobody holds may be the user's, and so stays.
    const fs::path older = beside(".lock");
    if (fs::is_regular_file(fs::symlink_status(older)) && fs::is_empty(older) &&
        ::access(older.c_str(), R_OK | W_OK) == 0 && is_held_elsewhere(Descriptor(older, O_RDWR))) {
        refuse_held(older);
    }
    // A run removes its lock file when it ends, so the file just locked may have lost its name. The
    // loop then tries again.
    const fs::path name = beside(".optmc-lock");
    while (lock_ < 0) {
        Descriptor file(name, O_RDWR | O_CREAT);
        if (is_held_elsewhere(file)) refuse_held(name);
        struct stat held {};
        struct stat named {};
        checked(::fstat(file.get(), &held));
        if (::stat(name.c_str(), &named) == 0 && named.st_ino == held.st_ino) {
            lock_ = file.release();
        }
    }
}

CheckpointFiles::~CheckpointFiles() {
    ::unlink(beside(".optmc-lock").c_str());
    ::close(lock_);
}

fs::path CheckpointFiles::beside(std::string_view suffix) const {
    return path_.string().append(suffix);
}

fs::path CheckpointFiles::previous() const {
    return beside(is_taken(beside(".optmc-prev")) ? ".optmc-prev" : ".prev");
}

std::optional<std::string> CheckpointFiles::read_current(std::string_view start) const {
    return read_whole(path_, start);
}

std::optional<std::string> CheckpointFiles::read_previous(std::string_view start) const {
    std::error_code unknown;
    return fs::is_regular_file(previous(), unknown) ? read_whole(previous(), start) : std::nullopt;
}

// A file that is mounted by itself cannot be replaced. The fallback then covers a kill in
// mid-write.
void CheckpointFiles::move_into_place(std::string_view bytes) const {
    std::error_code error;
    fs::rename(beside(".optmc-tmp"), path_, error);
    if (!error) return;
    if (error != std::errc::device_or_resource_busy) throw std::system_error(error);
    write_opened(path_, O_TRUNC, bytes);
    fs::remove(beside(".optmc-tmp"));
}

void CheckpointFiles::replace(const std::string& bytes, std::string_view header) const {
    try {
        write_flushed(beside(".optmc-tmp"), bytes);
        const bool prev_is_ours =
            !is_taken(beside(".prev")) || is_file_beginning(beside(".prev"), header);
        if (fs::exists(path_)) {
            duplicate(path_, prev_is_ours ? previous() : beside(".optmc-prev"));
        } else {  // any fallback belongs to a run that the user abandoned
            fs::remove(beside(".optmc-prev"));
            if (prev_is_ours) fs::remove(beside(".prev"));
        }
        move_into_place(bytes);
        // Not every file system can flush a folder; the file itself is safe either way.
        ::fsync(Descriptor(fs::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).get());
    } catch (const std::system_error& error) {
        ::unlink(beside(".optmc-tmp").c_str());
        throw RunError(
            fmt::format("the checkpoint {} could not be saved ({}); any earlier one is intact",
                        path_.string(), error.code().message()));
    }
}

fs::path CheckpointFiles::set_aside_for(const std::string& bytes) const {
    fs::path aside = beside(".bad");
    for (int number = 2; is_taken(aside); ++number) aside = beside(fmt::format(".bad{}", number));
    try {
        duplicate(path_, aside);
        // Copy rather than link, so that later damage to one file cannot reach the other.
        write_flushed(beside(".optmc-tmp"), bytes);
        move_into_place(bytes);
    } catch (const std::system_error& error) {
        throw RunError(fmt::format("the damaged checkpoint {} could not be set aside ({})",
                                   path_.string(), error.code().message()));
    }
    return aside;
}

}  // namespace optmc
