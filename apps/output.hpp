// Where a result goes, and in which format.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "io/fields/fields.hpp"
#include "io/fields/inputs.hpp"
#include "io/text/text.hpp"
#include "optmc/ranks.hpp"

namespace optmc::apps {

// Gives a text to a sink. After a failed write it is asked again, and gives the same.
using Producer = std::function<void(const io::Sink&)>;

class Draft;

class Output {
public:
    // Standard output.
    Output() = default;

    // Collective. From `format` and `output`. Throws InputError if rank 0 cannot write there, so
    // construct it before any simulation.
    Output(const io::Inputs& inputs, Ranks& ranks);

    // Collective. The same for the file that `field` names, if it was given: `report`, `scenarios`.
    static std::optional<Output> beside(io::Field field, const io::Inputs& inputs, Ranks& ranks);

    [[nodiscard]] io::Format format() const { return format_; }
    [[nodiscard]] bool is_file() const { return way_ == Way::replace; }

    // A regular file appears whole or not at all. If the write fails, this shows the text on
    // standard output or error, so that it is not lost, and throws RunError.
    void write(std::string_view text) const;

    // The same, for a text too long to hold.
    void stream(const Producer& text) const;

    // As `write`, for a text that is of no use on a terminal: a failure only throws RunError.
    void write_once(std::string_view text) const;

    // For a text that cannot be given twice. A regular file appears only at `finish`, whole.
    class Writer {
    public:
        explicit Writer(const Output& output);
        Writer(const Writer&) = delete;
        Writer& operator=(const Writer&) = delete;
        ~Writer();

        // Does nothing once a write has failed, so that the run can end and give its result.
        void write(std::string_view text);

        // Throws RunError if any write has failed.
        void finish();

    private:
        const Output* output_;
        std::unique_ptr<Draft> draft_;
        int descriptor_ = -1;
        std::string block_;
        std::error_code error_;
    };

private:
    enum class Way {
        standard_output,
        standard_error,
        append,   // to a device or a pipe, which cannot be replaced
        replace,  // a regular file, by renaming a finished one
    };

    void choose_way();
    void refuse_other_uses(const io::Inputs& inputs) const;
    void refuse_if(std::error_code error) const;
    [[nodiscard]] std::string failure(std::error_code error) const;
    [[nodiscard]] std::error_code try_write(const Producer& text) const;

    io::Field field_ = io::Field::output;
    io::Format format_ = io::Format::table;
    Way way_ = Way::standard_output;
    std::string name_;
    std::filesystem::path target_;  // with its symbolic links followed
};

}  // namespace optmc::apps
