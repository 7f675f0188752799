// The one writer of output files. A regular file appears whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "io/fields/fields.hpp"
#include "io/text/text.hpp"

namespace optmc::commands {

// Writes without a buffer, which could hide a failure.
std::error_code write_all(int descriptor, std::string_view text);

// The absolute path of the file that `path` leads to through symbolic links. It need not exist.
std::filesystem::path followed(std::filesystem::path path);

// Gives a text to a sink, piece by piece.
using Producer = std::function<void(const io::Sink&)>;

class Draft;

class OutputFile {
public:
    enum class Kind {
        standard_output,
        standard_error,
        device,   // or a pipe; it cannot be replaced, so it is appended to
        regular,  // it is replaced by a finished draft, and keeps its permissions
    };

    explicit OutputFile(Kind stream = Kind::standard_output) : kind_(stream) {}

    // Throws InputError for `field` if the file cannot be written. It creates nothing.
    OutputFile(io::Field field, std::string name);

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] std::string_view name() const { return name_; }  // as it was given

    // Stops the producer at the first failure.
    [[nodiscard]] std::error_code try_write(const Producer& text) const;

    // Both throw RunError on a failure.
    void stream(const Producer& text) const;
    void write(std::string_view text) const;

    // "cannot write 'out.csv' (No space left on device)".
    [[nodiscard]] std::string describe_failure(std::error_code error) const;

    // Such a reader of standard output, as `head` is, did not want the rest.
    [[nodiscard]] bool was_closed_by_reader(std::error_code error) const {
        return kind_ == Kind::standard_output && error == std::errc::broken_pipe;
    }

    // Writes a text that arrives during a run. A regular file appears only at `finish`.
    class Writer {
    public:
        explicit Writer(const OutputFile& file);
        Writer(const Writer&) = delete;
        Writer& operator=(const Writer&) = delete;
        ~Writer();

        // Both return the first failure so far. The text of the call that first returns it is kept
        // for `salvage`, and later calls do nothing.
        std::error_code write(std::string_view text);
        [[nodiscard]] std::error_code finish();

        // Puts `text` in place of the first `size` bytes. Only a regular file allows that, and
        // only with room for a copy; otherwise it changes nothing and returns false.
        [[nodiscard]] bool replace_start(std::size_t size, std::string_view text);

        // After a failure, gives all that did not reach the file. Returns whether that is the whole
        // text, as it is for a regular file.
        [[nodiscard]] bool salvage(const io::Sink& sink) const;

    private:
        void write_out(std::string_view text);

        const OutputFile* file_;
        std::unique_ptr<Draft> draft_;
        int descriptor_ = -1;
        std::size_t written_ = 0;
        std::string block_;              // not yet written
        std::error_code opening_error_;  // it shows at the first write, so as to lose no text
        std::error_code error_;
    };

private:
    std::error_code examine();

    Kind kind_ = Kind::regular;
    std::string name_;
    std::filesystem::path target_;  // of a regular file, with its symbolic links followed
};

}  // namespace optmc::commands
