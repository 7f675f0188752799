// Where a result goes, and in which format.
#include "apps/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "apps/descriptors.hpp"
#include "io/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

namespace fs = std::filesystem;
using io::Field;

io::Format format_of(const fs::path& file) {
    const std::string extension = file.extension().string();
    if (io::same_name(extension, ".json")) {
        return io::Format::json;
    }
    return io::same_name(extension, ".csv") ? io::Format::csv : io::Format::table;
}

// The file that `path` leads to, which need not exist yet.
fs::path followed(fs::path path) {
    constexpr int most_links = 40;
    std::error_code error;
    for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
        path = path.parent_path() / fs::read_symlink(path, error);
    }
    fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : whole;
}

bool is_open_as(const struct stat& file, int descriptor) {
    struct stat open {};
    return ::fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev &&
           open.st_ino == file.st_ino;
}

// In blocks, and no further once a write has failed.
std::error_code write_pieces(int descriptor, const Producer& text) {
    constexpr std::size_t block_size = 1 << 16;
    std::string block;
    try {
        text([&](std::string_view piece) {
            if ((block += piece).size() < block_size) {
                return;
            }
            if (const std::error_code error = write_all(descriptor, block)) {
                throw std::system_error(error);
            }
            block.clear();
        });
    } catch (const std::system_error& failure) {
        return failure.code();
    }
    return write_all(descriptor, block);
}

// A new file beside another, removed unless it is renamed to that other.
class Draft {
public:
    explicit Draft(const fs::path& target) {
        // Another node may have the same process id, and a dead process may have left its draft.
        for (int attempt = 0; descriptor_ < 0 && (attempt == 0 || errno == EEXIST); ++attempt) {
            path_ = target.parent_path() / fmt::format(".optmc-{}-{}.tmp", ::getpid(), attempt);
            descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        }
        error_ = descriptor_ < 0 ? last_error() : std::error_code{};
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

    std::error_code replace(const fs::path& target, const Producer& text) {
        if (error_) {
            return error_;
        }
        if (struct stat old{}; ::stat(target.c_str(), &old) == 0) {
            ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
        }
        if (const std::error_code error = write_pieces(descriptor_, text)) {
            return error;
        }
        const bool flushed = ::fsync(descriptor_) == 0 || errno == EINVAL;  // or it has no fsync
        renamed_ = flushed && ::rename(path_.c_str(), target.c_str()) == 0;
        return renamed_ ? std::error_code{} : last_error();
    }

private:
    fs::path path_;
    int descriptor_ = -1;
    std::error_code error_;
    bool renamed_ = false;
};

std::error_code append_to(const std::string& name, const Producer& text) {
    const int descriptor = ::open(name.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        return last_error();
    }
    const std::error_code error = write_pieces(descriptor, text);
    ::close(descriptor);
    return error;
}

void refuse_if(std::error_code error, const std::string& name) {
    if (error) {
        io::refuse(Field::output,
                   fmt::format("cannot write {} ({}): use a file in a writable folder that exists",
                               io::in_quotes(name), error.message()));
    }
}

}  // namespace

Output::Output(const io::Inputs& inputs, Ranks& ranks) {
    all_or_none(ranks, [&] {
        name_ = io::read_file_name(inputs, Field::output).value_or("-");
        format_ = inputs.get<io::Format>(Field::format).value_or(format_of(name_));
        if (ranks.rank() != 0 || name_ == "-") {
            return;
        }
        choose_way();
        for (const Field other : {Field::config, Field::checkpoint, Field::book, Field::market}) {
            if (const auto file = inputs.text(other);
                file && is_file() && followed(*file) == target_) {
                io::refuse(Field::output, fmt::format("{} is also the {} file: use another name",
                                                      io::in_quotes(name_), io::info(other).name));
            }
        }
    });
}

void Output::choose_way() {
    struct stat file {};
    const bool exists = ::stat(name_.c_str(), &file) == 0;
    refuse_if(exists || errno == ENOENT ? std::error_code{} : last_error(), name_);
    if (exists && (is_open_as(file, STDOUT_FILENO) || is_open_as(file, STDERR_FILENO))) {
        way_ = is_open_as(file, STDOUT_FILENO) ? Way::standard_output : Way::standard_error;
        return;
    }
    if (name_.ends_with('/') || (exists && S_ISDIR(file.st_mode))) {
        refuse_if(std::make_error_code(std::errc::is_a_directory), name_);
    }
    refuse_if(exists && ::access(name_.c_str(), W_OK) != 0 ? last_error() : std::error_code{},
              name_);
    if (exists && (!S_ISREG(file.st_mode) || name_.starts_with("/dev/fd/"))) {
        way_ = Way::append;
        return;
    }
    way_ = Way::replace;
    target_ = followed(name_);
    refuse_if(Draft{target_}.error(), name_);
}

std::error_code Output::try_write(const Producer& text) const {
    switch (way_) {
        case Way::standard_error: return write_pieces(STDERR_FILENO, text);
        case Way::append: return append_to(name_, text);
        case Way::replace: return Draft{target_}.replace(target_, text);
        default: return write_pieces(STDOUT_FILENO, text);
    }
}

void Output::write(std::string_view text) const {
    stream([&](const io::Sink& sink) { sink(text); });
}

void Output::stream(const Producer& text) const {
    const std::error_code error = try_write(text);
    if (!error) {
        return;
    }
    const bool to_stdout = way_ == Way::standard_output;
    std::string message =
        fmt::format("cannot write {} ({})", to_stdout ? "standard output" : io::in_quotes(name_),
                    error.message());
    // A reader that has left, as `head` does, did not want the rest.
    if (to_stdout && error == std::errc::broken_pipe) {
        throw RunError(message);
    }
    if (!to_stdout && !write_pieces(STDOUT_FILENO, text)) {
        message += ": the result is on standard output instead";
    } else if (!write_pieces(STDERR_FILENO, text)) {
        message += ": the result is on standard error instead";
    }
    throw RunError(message);
}

}  // namespace optmc::apps
