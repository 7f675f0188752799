// Where a result goes, and in which format.
#include "apps/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "apps/descriptors.hpp"
#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

namespace fs = std::filesystem;
using io::Field;

constexpr std::size_t write_block_size = 1 << 16;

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
    std::string block;
    try {
        text([&](std::string_view piece) {
            if ((block += piece).size() < write_block_size) {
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

int open_to_append(const std::string& name) {
    return ::open(name.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
}

std::error_code append_to(const std::string& name, const Producer& text) {
    const int descriptor = open_to_append(name);
    if (descriptor < 0) {
        return last_error();
    }
    const std::error_code error = write_pieces(descriptor, text);
    ::close(descriptor);
    return error;
}

}  // namespace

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

Output::Output(const io::Inputs& inputs, Ranks& ranks) {
    all_or_none(ranks, [&] {
        name_ = io::read_file_name(inputs, Field::output).value_or("-");
        format_ = inputs.get<io::Format>(Field::format).value_or(format_of(name_));
        if (ranks.rank() == 0 && name_ != "-") {
            choose_way();
            refuse_other_uses(inputs);
        }
    });
}

std::optional<Output> Output::beside(Field field, const io::Inputs& inputs, Ranks& ranks) {
    if (!inputs.has(field)) {
        return std::nullopt;
    }
    Output output;
    output.field_ = field;
    all_or_none(ranks, [&] {
        output.name_ = io::read_file_name(inputs, field).value_or("-");
        if (ranks.rank() != 0) {
            return;
        }
        if (output.name_ != "-") {
            output.choose_way();
        }
        output.refuse_other_uses(inputs);
    });
    return output;
}

void Output::refuse_other_uses(const io::Inputs& inputs) const {
    if (way_ == Way::standard_output && field_ != Field::output) {
        const bool both = inputs.text(Field::report) == inputs.text(Field::scenarios);
        if (both || inputs.text(Field::output).value_or("-") == "-") {
            io::refuse(field_,
                       both ? "standard output cannot take two files: name a file"
                            : "standard output has the result: name a file, or give --output");
        }
    }
    struct stat target {};
    const bool is_input = ::stat(target_.c_str(), &target) == 0 && is_open_as(target, STDIN_FILENO);
    for (const Field other :
         {Field::config, Field::checkpoint, Field::book, Field::market, Field::factors,
          Field::history, Field::output, Field::scenarios, Field::report}) {
        const auto file = other == field_ || !is_file() ? std::nullopt : inputs.text(other);
        if (file && (*file == "-" ? is_input : followed(*file) == target_)) {
            io::refuse(field_, fmt::format("{} is also the {} file: use another name",
                                           io::in_quotes(name_), io::info(other).name));
        }
    }
}

void Output::refuse_if(std::error_code error) const {
    if (error) {
        io::refuse(field_,
                   fmt::format("cannot write {} ({}): use a file in a writable folder that exists",
                               io::in_quotes(name_), error.message()));
    }
}

std::string Output::failure(std::error_code error) const {
    return fmt::format("cannot write {} ({})",
                       way_ == Way::standard_output ? "standard output" : io::in_quotes(name_),
                       error.message());
}

void Output::choose_way() {
    struct stat file {};
    const bool exists = ::stat(name_.c_str(), &file) == 0;
    refuse_if(exists || errno == ENOENT ? std::error_code{} : last_error());
    if (exists && (is_open_as(file, STDOUT_FILENO) || is_open_as(file, STDERR_FILENO))) {
        way_ = is_open_as(file, STDOUT_FILENO) ? Way::standard_output : Way::standard_error;
        return;
    }
    if (name_.ends_with('/') || (exists && S_ISDIR(file.st_mode))) {
        refuse_if(std::make_error_code(std::errc::is_a_directory));
    }
    refuse_if(exists && ::access(name_.c_str(), W_OK) != 0 ? last_error() : std::error_code{});
    if (exists && (!S_ISREG(file.st_mode) || name_.starts_with("/dev/fd/"))) {
        way_ = Way::append;
        return;
    }
    way_ = Way::replace;
    target_ = followed(name_);
    refuse_if(Draft{target_}.error());
}

std::error_code Output::try_write(const Producer& text) const {
    switch (way_) {
        case Way::standard_error: return write_pieces(STDERR_FILENO, text);
        case Way::append: return append_to(name_, text);
        case Way::replace: {
            Draft draft{target_};
            const std::error_code error =
                draft.error() ? draft.error() : write_pieces(draft.descriptor(), text);
            return error ? error : draft.replace(target_);
        }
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
    std::string message = failure(error);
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

Output::Writer::Writer(const Output& output) : output_(&output) {
    switch (output.way_) {
        case Way::replace:
            draft_ = std::make_unique<Draft>(output.target_);
            descriptor_ = draft_->descriptor();
            error_ = draft_->error();
            break;
        case Way::append:
            descriptor_ = open_to_append(output.name_);
            error_ = descriptor_ < 0 ? last_error() : std::error_code{};
            break;
        case Way::standard_error: descriptor_ = STDERR_FILENO; break;
        default: descriptor_ = STDOUT_FILENO;
    }
}

Output::Writer::~Writer() {
    if (output_->way_ == Way::append && descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

void Output::Writer::write(std::string_view text) {
    if (!error_ && (block_ += text).size() >= write_block_size) {
        error_ = write_all(descriptor_, block_);
        block_.clear();
    }
}

void Output::Writer::finish() {
    error_ = error_ ? error_ : write_all(descriptor_, block_);
    error_ = error_ || !draft_ ? error_ : draft_->replace(output_->target_);
    if (error_) {
        throw RunError(output_->failure(error_));
    }
}

void Output::write_once(std::string_view text) const {
    Writer writer{*this};
    writer.write(text);
    writer.finish();
}

}  // namespace optmc::apps
