// Where the program's result goes, and in which format.
#include "apps/output.hpp"

#include <filesystem>

#include "commands/output_checks.hpp"
#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

using commands::OutputFile;
using io::Field;

io::Format format_of(const std::filesystem::path& file) {
    const std::string extension = file.extension().string();
    if (io::same_name(extension, ".json")) return io::Format::json;
    return io::same_name(extension, ".csv") ? io::Format::csv : io::Format::table;
}

}  // namespace

Output::Output(const io::Inputs& inputs, Ranks& ranks) {
    all_or_none(ranks, [&] {
        const std::string name = io::read_file_name(inputs, Field::output).value_or("-");
        format_ = inputs.get<io::Format>(Field::format).value_or(format_of(name));
        if (ranks.rank() != 0) return;
        file_ = commands::checked_output(Field::output, commands::Request{inputs},
                                         commands::Caller::program)
                    .value_or(OutputFile{});
    });
}

void Output::write(std::string_view text) const {
    stream([&](const io::Sink& sink) { sink(text); });
}

void Output::stream(const commands::Producer& text) const {
    const std::error_code error = file_.try_write(text);
    if (!error) return;
    const bool to_stdout = file_.kind() == OutputFile::Kind::standard_output;
    std::string message = file_.describe_failure(error);
    if (file_.was_closed_by_reader(error)) throw RunError(message);
    if (!to_stdout && !OutputFile{}.try_write(text)) {
        message += ": the result is on standard output instead";
    } else if (!OutputFile{OutputFile::Kind::standard_error}.try_write(text)) {
        message += ": the result is on standard error instead";
    }
    throw RunError(message);
}

}  // namespace optmc::apps
