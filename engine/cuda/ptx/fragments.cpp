#include "engine/cuda/ptx/fragments.hpp"

namespace optmc::cuda {

extern const char* const ptx_library;

namespace {

constexpr auto nowhere = std::string_view::npos;

// From the line that declares it up to its closing brace, which alone begins a line.
std::string_view definition_of(const std::string& name) {
    const std::string_view library = ptx_library;
    const std::size_t start = library.rfind('\n', library.find(' ' + name + '('));
    return library.substr(start, library.find("\n}\n", start) + 3 - start);
}

}  // namespace

std::string_view kernel_named(const std::string& name) {
    return definition_of(name);
}

// Registers and labels belong to the block that declares them, so copies cannot clash.
std::string fragment_named(const std::string& name) {
    const std::string_view definition = definition_of(name);
    std::string body{definition.substr(definition.find("\n{\n"))};
    body.insert(body.rfind('}'), "RETURN:\n");
    constexpr std::string_view leave = "\tret;";
    for (std::size_t at = body.find(leave); at != nowhere; at = body.find(leave, at)) {
        body.replace(at, leave.size(), "\tbra RETURN;");
    }
    return body;
}

std::string preamble_for(std::string_view code) {
    std::string preamble;
    std::string_view rest = ptx_library;
    rest = rest.substr(0, rest.find("\n.visible ") + 1);
    while (!rest.empty()) {
        const std::string_view line = rest.substr(0, rest.find('\n') + 1);
        rest.remove_prefix(line.size());
        const std::string_view declared = line.substr(0, line.find('['));
        const bool is_variable = declared != line;
        const bool is_used =
            !is_variable || code.find(declared.substr(declared.rfind(' ') + 1)) != nowhere;
        if (line.starts_with('.') && is_used) preamble += line;
    }
    return preamble;
}

}  // namespace optmc::cuda
