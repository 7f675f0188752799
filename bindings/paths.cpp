// The prices on the paths that `price` walks.
#include "bindings/paths.hpp"

#include "bindings/call.hpp"
#include "commands/holding.hpp"
#include "optmc/engine.hpp"

namespace optmc::bindings {

std::vector<io::Field> path_fields() {
    using enum io::Field;
    std::vector<io::Field> fields = commands::holding_fields();
    fields.insert(fields.end(), {paths, seed, generator, precision, antithetic, isa});
    return fields;
}

WalkedPaths walk_paths(const commands::Request& request, io::Diagnostics& diagnostics) {
    refuse_other_fields("paths", path_fields(), request.inputs());
    const Settings settings = io::read_settings(request.inputs());
    validate(settings);
    if (settings.generator == Generator::curand_mt19937) {
        io::refuse(io::Field::generator,
                   "'curand-mt19937' is not allowed, as only a GPU draws its paths: use mt19937, "
                   "philox or sobol");
    }
    const io::Holding holding = commands::read_holding_for_paths(request, diagnostics);
    return {Engine{}.paths(*holding.trade, *holding.market, settings,
                           settings.paths.value_or(default_paths)),
            !holding.trade->underlyings.empty()};
}

}  // namespace optmc::bindings
