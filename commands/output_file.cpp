// The one writer of output files.
#include "commands/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "io/text/diagnostics.hpp"
#include "optmc/errors.hpp"

namespace optmc::commands {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() {
    return {errno, std::generic_category()};
}

bool is_open_as(const struct stat& file, int descriptor) {
    struct stat open {};
    return ::fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev &&
           open.st_ino == file.st_ino;
}

}  // namespace

std::error_code write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = ::write(descriptor, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(written);
        } else if (errno == EAGAIN) {  // a full pipe that the parent process made non-blocking
            pollfd writable{.fd = descriptor, .events = POLLOUT, .revents = 0};
            ::poll(&writable, 1, -1);
        } else if (errno != EINTR) {
            return last_error();
        }
    }
    return {};
}

fs::path followed(fs::path path) {
    constexpr int most_links = 40;
    std::error_code error;
    for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
        path = path.parent_path() / fs::read_symlink(path, error);
    }
    fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : whole;
}

// A temporary file beside its target. It is removed unless it replaces the target.
class Draft {
public:
    explicit Draft(const fs::path& target) {
        // Another node may have the same process id, and a dead process may have left its draft.
        for (int attempt = 0; descriptor_ < 0 && (attempt == 0 || errno == EEXIST); ++attempt) {
            path_ = target.parent_path() / fmt::format(".optmc-{}-{}.tmp", ::getpid(), attempt);
            descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        }
        error_ = descriptor_ < 0 ? last_error() : std::error_code{};
        if (struct stat old{}; !error_ && ::stat(target.c_str(), &old) == 0) {
            ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
        }
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        if (descriptor_ >= 0) {
            ::close(descriptor_);
        }
        if (descriptor_ >= 0 && !renamed_) {
            ::unlink(path_.c_str());
        }
    }

    [[nodiscard]] std::error_code error() const { return error_; }
    [[nodiscard]] int descriptor() const { return descriptor_; }

    std::error_code replace(const fs::path& target) {
        const bool flushed = ::fsync(descriptor_) == 0 || errno == EINVAL;  // EINVAL: no fsync here
        renamed_ = flushed && ::rename(path_.c_str(), target.c_str()) == 0;
        return renamed_ ? std::error_code{} : last_error();
    }

private:
    fs::path path_;
    int descriptor_ = -1;
    std::error_code error_;
    bool renamed_ = false;
};

OutputFile::OutputFile(io::Field field, std::string name) : name_(std::move(name)) {
    if (const std::error_code error = examine()) {
        throw io::input_error(
            "unwritable", {.field = io::info(field).name},
            describe_failure(error) + ": use a file in a writable folder that exists");
    }
}

// Finds the kind of the file, and whether it can be written.
std::error_code OutputFile::examine() {
    struct stat file {};
    const bool exists = ::stat(name_.c_str(), &file) == 0;
    if (!exists && errno != ENOENT) return last_error();
    if (exists && (is_open_as(file, STDOUT_FILENO) || is_open_as(file, STDERR_FILENO))) {
        kind_ = is_open_as(file, STDOUT_FILENO) ? Kind::standard_output : Kind::standard_error;
        return {};
    }
    if (name_.ends_with('/') || (exists && S_ISDIR(file.st_mode))) {
        return std::make_error_code(std::errc::is_a_directory);
    }
    if (exists && ::access(name_.c_str(), W_OK) != 0) return last_error();
    if (exists && (!S_ISREG(file.st_mode) || name_.starts_with("/dev/fd/"))) {
        kind_ = Kind::device;
        return {};
    }
    target_ = followed(name_);
    return Draft{target_}.error();
}

std::string OutputFile::describe_failure(std::error_code error) const {
    return fmt::format("cannot write {} ({})",
                       kind_ == Kind::standard_output ? "standard output" : io::in_quotes(name_),
                       error.message());
}

std::error_code OutputFile::try_write(const Producer& text) const {
    Writer writer{*this};
    try {
        text([&](std::string_view piece) {
            if (const std::error_code error = writer.write(piece)) throw std::system_error(error);
        });
    } catch (const std::system_error& failure) {
        return failure.code();
    }
    return writer.finish();
}

void OutputFile::write(std::string_view text) const {
    if (const std::error_code error = try_write([&](const io::Sink& sink) { sink(text); })) {
        throw RunError(describe_failure(error));
    }
}

OutputFile::Writer::Writer(const OutputFile& file) : file_(&file) {
    switch (file.kind_) {
        case Kind::regular:
            draft_ = std::make_unique<Draft>(file.target_);
            descriptor_ = draft_->descriptor();
            error_ = draft_->error();
            break;
        case Kind::device:
            descriptor_ = ::open(file.name_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
            if (descriptor_ < 0) error_ = last_error();
            break;
        case Kind::standard_error: descriptor_ = STDERR_FILENO; break;
        case Kind::standard_output: descriptor_ = STDOUT_FILENO; break;
    }
}

OutputFile::Writer::~Writer() {
    if (file_->kind_ == Kind::device && descriptor_ >= 0) ::close(descriptor_);
}

std::error_code OutputFile::Writer::write(std::string_view text) {
    constexpr std::size_t block_size = 1 << 16;
    if (!error_ && (block_ += text).size() >= block_size) {
        error_ = write_all(descriptor_, block_);
        block_.clear();
    }
    return error_;
}

std::error_code OutputFile::Writer::finish() {
    if (!error_) error_ = write_all(descriptor_, block_);
    if (!error_ && draft_) error_ = draft_->replace(file_->target_);
    return error_;
}

}  // namespace optmc::commands
