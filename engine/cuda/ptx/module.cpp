#include "engine/cuda/ptx/module.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

#include "engine/cuda/ptx/generator.hpp"

namespace optmc::cuda {

extern const char* const ptx_library;  // library.cu, as the build has compiled it

namespace {

// The text from the line that declares the library's function up to its closing brace. Dropping
// `.visible` lets the driver discard the function once it has inlined it.
std::string_view definition_of(std::string_view library, const std::string& name) {
    const std::size_t start = library.rfind("\n.visible ", library.find(name + "(\n"));
    const std::size_t end = library.find("\n}\n", start) + 3;
    return library.substr(start, end - start).substr(std::string_view{"\n.visible "}.size());
}

// The library's three directives, and those of its variables that the functions use.
std::string preamble_of(std::string_view library, std::string_view functions) {
    std::string preamble;
    std::string_view rest = library.substr(0, library.find("\n.visible ") + 1);
    while (!rest.empty()) {
        const std::string_view line = rest.substr(0, rest.find('\n') + 1);
        rest.remove_prefix(line.size());
        const std::string_view declared = line.substr(0, line.find('['));
        const bool is_variable = line.starts_with('.') && declared != line && declared.find(".func") == std::string_view::npos;
        if (is_variable ? functions.find(declared.substr(declared.rfind(' ') + 1)) != std::string_view::npos
                        : line.starts_with(".version") || line.starts_with(".target") || line.starts_with(".address_size")) {
            preamble += line;
        }
    }
    return preamble;
}

}  // namespace

std::string KernelKind::name() const {
    constexpr std::array sources{"stored", "philox", "twister"};
    return fmt::format("{}_{}", scalar(), sources.at(static_cast<std::size_t>(source)));
}

// Only the functions that the program calls are included, as the driver would parse them all.
PtxModule ptx_module(const Program& program, const KernelKind& kind) {
    const std::string_view library = ptx_library;
    const GeneratedPtx generated = generate_ptx(program, kind);
    const std::string kernel = "optmc_run_" + kind.name();
    std::string functions = generated.constants;
    for (const std::string& name : generated.callees) functions += definition_of(library, name);
    functions += fmt::format("{}.visible {}", generated.program, definition_of(library, kernel));
    return {.text = preamble_of(library, functions) + functions, .kernel = kernel};
}

}  // namespace optmc::cuda
