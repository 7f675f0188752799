#include "pricing/position/walk.hpp"

#include "pricing/paths/assets.hpp"

namespace optmc {
namespace {

// A payoff or a control, with its memory.
template <class AnyKind>
class RunningPayoff {
public:
    RunningPayoff(Recorder& recorder, const AnyKind& payoff, const Quote<Traced>& today)
        : payoff_(payoff),
          memory_(recorder, std::visit([&](const auto& one) { return one.start(today); }, payoff)) {
    }

    void observe(const Quote<Traced>& now) const {
        std::visit([&](const auto& one) { memory_.set(one.observe(memory_.get(), now)); }, payoff_);
    }

    [[nodiscard]] Watcher watcher() const {
        if (!std::visit([](const auto& one) { return one.is_continuous(); }, payoff_)) return {};
        return {1, [this](int /*asset*/, const Step<Traced>& step, std::span<const Traced> z) {
                    std::visit(
                        [&](const auto& one) { memory_.set(one.watch(memory_.get(), step, z[0])); },
                        payoff_);
                }};
    }

    [[nodiscard]] Traced settle(const Quote<Traced>& last) const {
        return std::visit([&](const auto& one) { return one.settle(memory_.get(), last); },
                          payoff_);
    }

private:
    const AnyKind& payoff_;
    Variable memory_;
};

WalkResult record_walk(Recorder& recorder, const WalkPlan& plan, const Walk& walk) {
    const CorrelatedDraws draws(recorder, nullptr);
    const MovingAssets asset(recorder, draws, walk.model,
                             [&](int /*asset*/) { return walk.today; });
    const RunningPayoff payoff(recorder, walk.payoff, asset.quote(0));
    std::optional<RunningPayoff<AnyControl>> control;
    if (plan.control) control.emplace(recorder, *plan.control, asset.quote(0));

    record_dates(recorder, plan.dates, 2, [&](std::size_t row) {
        asset.advance(
            {.model = [&](int /*asset*/,
                          std::size_t /*run*/) { return row == 0 ? walk.first_model : walk.model; },
             .steps = {plan.substeps},
             .may_have_several_steps = std::holds_alternative<Heston>(walk.model)},
            payoff.watcher());
        payoff.observe(asset.quote(0));
        if (control) control->observe(asset.quote(0));
        return row == 0 ? 1 : plan.dates - 1;
    });

    const Quote<Traced> last = asset.quote(0);
    const Traced outcome = payoff.settle(last);
    return {.outcome =
                plan.recipe.estimation.greeks ? outcome * Traced::constant(walk.weight) : outcome,
            .control = control ? control->settle(last) : Traced{}};
}

}  // namespace

Recording record_position(const WalkPlan& plan, std::span<const Walk> walks) {
    Recorder recorder;
    record_walks(
        recorder, plan.recipe, static_cast<int>(walks.size()),
        [&](int walk) { return record_walk(recorder, plan, walks[walk]); }, differences<Outcomes>);
    return recorder.finish();
}

}  // namespace optmc
