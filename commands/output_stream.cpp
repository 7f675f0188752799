#include "commands/output_stream.hpp"

#include <fmt/format.h>

#include "optmc/errors.hpp"

namespace optmc::commands {

using Kind = OutputFile::Kind;

OutputStream::OutputStream(const OutputFile& file) {
    tried_.emplace_back(file);
}

void OutputStream::write(std::string_view text) {
    if (const std::error_code error = tried_.back().writer.write(text)) move_on(error);
}

void OutputStream::finish() {
    while (const std::error_code error = tried_.back().writer.finish()) move_on(error);
}

bool OutputStream::replace_start(std::size_t size, std::string_view text) {
    return tried_.back().writer.replace_start(size, text);
}

void OutputStream::move_on(std::error_code error) {
    const Destination& failed = tried_.back();
    if (tried_.size() == 1) first_failure_ = failed.file.describe_failure(error);
    const Kind kind = failed.file.kind();
    if (failed.file.was_closed_by_reader(error) ||
        (kind == Kind::standard_error && tried_.size() > 1)) {
        throw RunError(first_failure_);
    }
    tried_.emplace_back(
        OutputFile{kind == Kind::standard_output ? Kind::standard_error : Kind::standard_output});
    if (!failed.writer.salvage([&](std::string_view text) { write(text); })) is_whole_ = false;
}

std::optional<std::string> OutputStream::failure() const {
    if (tried_.size() == 1) return std::nullopt;
    return fmt::format("{}: the {} is on standard {} instead", first_failure_,
                       is_whole_ ? "result" : "rest of the result",
                       tried_.back().file.kind() == Kind::standard_output ? "output" : "error");
}

}  // namespace optmc::commands
