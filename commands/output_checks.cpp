// Keeps a run from writing over one of its own files.
#include "commands/output_checks.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "commands/market.hpp"
#include "engine/checkpoint/files.hpp"

namespace optmc::commands {
namespace {

using io::Field;

constexpr io::Code same_file = "same-file";

// A file that exists is known by its device and inode, and one that does not by its resolved path.
using FileIdentity = std::variant<std::pair<dev_t, ino_t>, std::filesystem::path>;

bool dash_is_stream(Field field, Caller caller) {
    return !is_written(field) || (caller == Caller::program && field != Field::checkpoint);
}

std::optional<FileIdentity> if_regular(const struct stat& file) {
    if (!S_ISREG(file.st_mode)) return std::nullopt;
    return std::pair{file.st_dev, file.st_ino};
}

// Gives nothing unless the name is that of a regular file, or of a file that does not exist yet.
std::optional<FileIdentity> identity_at(const std::string& name) {
    struct stat file {};
    return ::stat(name.c_str(), &file) == 0 ? if_regular(file) : followed(name);
}

std::optional<FileIdentity> identity_of(Field field, const Request& request, Caller caller) {
    if (!names_file(field) || !request.columns(field).empty()) return std::nullopt;
    if (io::switch_for_file(request.inputs(), field).has_value()) return std::nullopt;
    const auto name = request.inputs().text(field);
    if (!name || (field == Field::contract && name->find('\n') != std::string::npos)) {
        return std::nullopt;
    }
    if (*name != "-" || !dash_is_stream(field, caller)) return identity_at(*name);
    struct stat file {};
    if (::fstat(is_written(field) ? STDOUT_FILENO : STDIN_FILENO, &file) != 0) return std::nullopt;
    return if_regular(file);
}

// The program has one standard output, which takes the result unless `output` names a file.
void refuse_shared_standard_output(Field field, const io::Inputs& inputs) {
    const io::About about{.field = io::info(field).name};
    for (const Field other : {Field::report, Field::scenarios, Field::sensitivities}) {
        if (other == field || inputs.text(other) != inputs.text(field)) continue;
        throw io::input_error(same_file, about,
                              "standard output cannot take two files: name a file");
    }
    if (inputs.text(Field::output).value_or("-") == "-") {
        throw io::input_error(same_file, about,
                              io::message("standard output has the result: name a file, or give {}",
                                          io::mention(Field::output)));
    }
}

struct OtherFile {
    std::string_view role;
    std::optional<FileIdentity> identity;
};

void refuse_if_among(std::span<const OtherFile> others, Field field, const Request& request,
                     Caller caller) {
    const auto refuse_if_shared = [&](const std::string& name,
                                      const std::optional<FileIdentity>& own) {
        const auto other = std::ranges::find(others, own, &OtherFile::identity);
        if (!own || other == others.end()) return;
        throw io::input_error(same_file, {.field = io::info(field).name},
                              fmt::format("{} is also the {} file: use another name",
                                          io::in_quotes(name), other->role));
    };
    const auto name = request.inputs().text(field);
    if (!name) return;
    refuse_if_shared(*name, identity_of(field, request, caller));
    if (field != Field::checkpoint) return;
    for (const char* suffix : checkpoint_side_files) {
        refuse_if_shared(*name + suffix, identity_at(followed(*name).string() + suffix));
    }
}

}  // namespace

void refuse_shared_file(Field field, const Request& request, Caller caller) {
    if (!request.inputs().has(field)) return;
    std::vector<OtherFile> others;
    for (const Field other : all_fields()) {
        if (other == field) continue;
        others.push_back({io::info(other).name, identity_of(other, request, caller)});
    }
    for (const std::string& path : market_folder_files(request)) {
        others.push_back({"market folder's", identity_at(path)});
    }
    refuse_if_among(others, field, request, caller);
}

void refuse_written_contracts(std::span<const std::string> paths, const Request& request,
                              Caller caller) {
    std::vector<OtherFile> contracts;
    for (const std::string& path : paths)
        contracts.push_back({"book's contract", identity_at(path)});
    for (const Field field : all_fields()) {
        if (is_written(field)) refuse_if_among(contracts, field, request, caller);
    }
}

std::optional<OutputFile> checked_output(Field field, const Request& request, Caller caller) {
    const auto name = io::read_file_name(request.inputs(), field);
    if (!name) return std::nullopt;
    OutputFile file =
        *name == "-" && dash_is_stream(field, caller) ? OutputFile{} : OutputFile{field, *name};
    if (caller == Caller::program && field != Field::output &&
        file.kind() == OutputFile::Kind::standard_output) {
        refuse_shared_standard_output(field, request.inputs());
    }
    refuse_shared_file(field, request, caller);
    return file;
}

}  // namespace optmc::commands
