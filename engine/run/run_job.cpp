#include "engine/run/run_job.hpp"

#include "engine/exercise/dual_pass.hpp"
#include "engine/results/warnings.hpp"
#include "engine/run/exchange.hpp"

namespace optmc {
namespace {

constexpr double share_of_dual_bounds = 0.9;  // of the time, roughly

bool has_decisions(const Job& job) {
    for (std::size_t item = 0; item < job.items(); ++item) {
        if (job.problem.shape(item).decisions > 0) return true;
    }
    return false;
}

void explain_missing_bound(Valuation& result) {
    const bool has_both = result.exercise && result.exercise->rights == Rights::both;
    if (!has_both && !lacks_dual_bound(result)) return;
    if (!has_both) result.complete = false;
    add_warning(
        result,
        Diagnostic{
            .code = "no-bound",
            .field = "upper_bound",
            .message = has_both
                           ? "both the holder and the issuer may end this trade, so its price is "
                             "neither a lower nor an upper bound, and it has no dual one"
                           : "the run stopped before it had found the dual bound"});
}

}  // namespace

BatchResult run_job(const Job& job, Checkpoint& checkpoint, Ranks& ranks, DeviceGroup& devices) {
    Driver driver(job, checkpoint, ranks, devices);
    const bool wants_bounds = job.settings.upper_bound;
    if (wants_bounds && has_decisions(job)) driver.expect_pass(share_of_dual_bounds);
    if (driver.simulate() && wants_bounds) {
        DualPass pass(job, driver, ranks, devices);
        driver.play(pass);
    }
    BatchResult result = driver.conclude();
    if (job.settings.method == PricingMethod::formula) {
        result.run.seconds += job.seconds_to_prepare;  // which is when the formulas are worked out
        broadcast(ranks, result.run.seconds);
    }
    if (wants_bounds) std::ranges::for_each(result.positions, explain_missing_bound);
    return result;
}

}  // namespace optmc
