// The one writer of output files.
#include "commands/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "commands/draft.hpp"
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

// Leaves in `text` what it could not write.
std::error_code write_from(int descriptor, std::string_view& text) {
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

}  // namespace

std::error_code write_all(int descriptor, std::string_view text) {
    return write_from(descriptor, text);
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
    remove_stale_drafts(target_.parent_path());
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

void OutputFile::stream(const Producer& text) const {
    if (const std::error_code error = try_write(text)) throw RunError(describe_failure(error));
}

void OutputFile::write(std::string_view text) const {
    stream([&](const io::Sink& sink) { sink(text); });
}

OutputFile::Writer::Writer(const OutputFile& file) : file_(&file) {
    switch (file.kind_) {
        case Kind::regular:
            draft_ = std::make_unique<Draft>(file.target_);
            descriptor_ = draft_->descriptor();
            opening_error_ = draft_->error();
            break;
        case Kind::device:
            descriptor_ = ::open(file.name_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
            if (descriptor_ < 0) opening_error_ = last_error();
            break;
        case Kind::standard_error: descriptor_ = STDERR_FILENO; break;
        case Kind::standard_output: descriptor_ = STDOUT_FILENO; break;
    }
}

OutputFile::Writer::~Writer() {
    if (file_->kind_ == Kind::device && descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::Writer::write_out(std::string_view text) {
    const std::size_t size = text.size();
    error_ = opening_error_ ? opening_error_ : write_from(descriptor_, text);
    written_ += size - text.size();
    block_ = std::string{text};
}

std::error_code OutputFile::Writer::write(std::string_view text) {
    constexpr std::size_t block_size = 1 << 16;
    if (error_) return error_;
    if (block_.empty() && text.size() >= block_size) {
        write_out(text);
    } else if ((block_ += text).size() >= block_size) {
        write_out(block_);
    }
    return error_;
}

std::error_code OutputFile::Writer::finish() {
    if (!error_) write_out(block_);
    if (!error_ && draft_) error_ = draft_->replace_target();
    return error_;
}

bool OutputFile::Writer::replace_start(std::size_t size, std::string_view text) {
    if (!draft_ || error_ || written_ < size) return false;
    auto copy = std::make_unique<Draft>(file_->target_);
    const auto add = [&](std::string_view more) { return write_all(copy->descriptor(), more); };
    if (copy->error() || add(text) || draft_->read_back(size, add)) return false;
    draft_ = std::move(copy);
    descriptor_ = draft_->descriptor();
    written_ = written_ - size + text.size();
    return true;
}

bool OutputFile::Writer::salvage(const io::Sink& sink) const {
    const auto give = [&](std::string_view text) {
        sink(text);
        return std::error_code{};
    };
    const bool is_whole = written_ == 0 || (draft_ && !draft_->read_back(0, give));
    sink(block_);
    return is_whole;
}

}  // namespace optmc::commands
