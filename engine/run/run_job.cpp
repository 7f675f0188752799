#include "engine/run/run_job.hpp"

#include "engine/exercise/dual_pass.hpp"
#include "engine/results/warnings.hpp"
#include "engine/run/exchange.hpp"
#include "engine/sensitivities/reverse_pass.hpp"
#include "pricing/sensitivities/inputs.hpp"

namespace optmc {
namespace {

constexpr double cost_of_dual_bounds = 9;  // in that of the prices, roughly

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

bool has_reverse_pass(const Job& job) {
    for (std::size_t item = 0; job.settings.greeks && item < job.items(); ++item) {
        if (lacks_greeks(job, item, {})) return true;
    }
    return job.settings.sensitivities;
}

void explain_missing_reverse_pass(Valuation& result) {
    result.complete = false;
    add_warning(result, left_out("the run stopped before the reverse pass had found "
                                 "the sensitivities or the Greeks"));
}

}  // namespace

BatchResult run_job(const Job& job, Checkpoint& checkpoint, Ranks& ranks, DeviceGroup& devices) {
    Driver driver(job, checkpoint, ranks, devices);
    const bool wants_bounds = job.settings.upper_bound;
    const bool has_bounds = wants_bounds && has_decisions(job);
    const bool reverses = has_reverse_pass(job);
    driver.expect_passes((has_bounds ? cost_of_dual_bounds : 0) + (reverses ? reverse_cost : 0));
    std::unique_ptr<ReverseItem> guess;
    bool goes_on = driver.simulate([&] {
        if (reverses && !guess) guess = guess_reverse_item(job, driver, devices.setup());
    });
    if (goes_on && reverses) {
        ReversePass pass(job, driver, ranks, devices, std::move(guess));
        goes_on = driver.play(pass, reverse_cost);
    }
    if (goes_on && wants_bounds) {
        DualPass pass(job, driver, ranks, devices);
        driver.play(pass, has_bounds ? cost_of_dual_bounds : 0);
    }
    BatchResult result = driver.conclude();
    if (job.settings.method == PricingMethod::formula) {
        result.run.seconds += job.seconds_to_prepare;  // which is when the formulas are worked out
        broadcast(ranks, result.run.seconds);
    }
    if (wants_bounds) std::ranges::for_each(result.positions, explain_missing_bound);
    for (std::size_t item = 0; reverses && item < job.items(); ++item) {
        Valuation& own = result.positions[item];
        if (awaits_reverse_pass(job, item, own)) explain_missing_reverse_pass(own);
    }
    return result;
}

}  // namespace optmc
