// A file that a job writes beside its result.
#include "bindings/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::bindings {

OutputFile::OutputFile(io::Field field, std::string name) : name_(std::move(name)) {
    struct stat existing {};
    if (::lstat(name_.c_str(), &existing) != 0 || S_ISREG(existing.st_mode)) {
        draft_ = name_ + "." + std::to_string(::gettid()) + ".part";
    }
    file_.reset(draft_.empty() ? std::fopen(name_.c_str(), "wbe")
                               : std::fopen(draft_.c_str(), "wbxe"));
    if (!file_) io::refuse(field, why_not());
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) {
        throw RunError(why_not());
    }
}

void OutputFile::finish() {
    if (std::fclose(file_.release()) != 0 ||
        (!draft_.empty() && std::rename(draft_.c_str(), name_.c_str()) != 0)) {
        throw RunError(why_not());
    }
    draft_.clear();
}

std::string OutputFile::why_not() const {
    const std::string cause = std::generic_category().message(errno);
    return "cannot write " + io::in_quotes(name_) + " (" + cause + ")";
}

}  // namespace optmc::bindings
