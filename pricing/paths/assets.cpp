#include "pricing/paths/assets.hpp"

namespace optmc {
namespace {

int correlated_normals_of(const AnyModel& model) {
    return std::holds_alternative<IndependentJumps>(model) ? IndependentJumps::correlated_normals
                                                           : normals_of(model);
}

}  // namespace

CorrelatedDraws::CorrelatedDraws(Recorder& recorder, const CholeskyFactor* factor)
    : recorder_(recorder),
      factor_(factor),
      assets_(factor != nullptr ? static_cast<int>(factor->order.size()) : 1) {
    if (factor == nullptr) return;
    if (recorder.unrolls(assets_)) {
        triangle_ = triangle_of(*factor);
        return;
    }
    rows_.resize(assets_);
    for (int row = 0; row < assets_; ++row) rows_[factor->order[row]] = row;
    shared_factor_ = recorder.share(banded(*factor));
}

int CorrelatedDraws::place(int asset) const {
    return recorder_.unrolls(assets_) ? asset : rows_[asset];
}

// A few assets take a triangle in their own order, so that the program does not depend on the
// pivots. Its first weight is 1.
Array CorrelatedDraws::draw(bool correlated) const {
    Array normals(recorder_, assets_);
    recorder_.for_each(assets_, [&](int i) { normals.set(i, recorder_.draw()); });
    if (factor_ == nullptr || !correlated) return normals;
    if (!recorder_.unrolls(assets_)) {
        recorder_.correlate(normals, shared_factor_);
        return normals;
    }
    for (int asset = assets_ - 1; asset > 0; --asset) {
        const auto weight = [&](int j) {
            return Traced::constant(triangle_[asset][j], asset * (asset + 1) / 2 + j);
        };
        Traced sum = weight(0) * normals.get(0);
        for (int j = 1; j <= asset; ++j) sum = fma(weight(j), normals.get(j), sum);
        normals.set(asset, sum);
    }
    return normals;
}

MovingAssets::MovingAssets(Recorder& recorder, const CorrelatedDraws& draws, const AnyModel& kind,
                           const std::function<ModelState<double>(int)>& today)
    : recorder_(recorder),
      draws_(draws),
      normals_(normals_of(kind)),
      correlated_normals_(correlated_normals_of(kind)),
      logarithmic_(std::visit([](const auto& model) { return model.logarithmic; }, kind)),
      model_prices_(recorder, draws.assets()) {
    if (std::holds_alternative<Heston>(kind)) variances_.emplace(recorder, draws.assets());
    recorder.for_each(draws.assets(), [&](int asset) {
        const ModelState<double> state = today(asset);
        model_prices_.set(asset, Traced::constant(state.model_price));
        if (variances_) variances_->set(asset, Traced::constant(state.variance));
    });
}

Quote<Traced> MovingAssets::quote(int asset) const {
    return {model_prices_.get(asset), logarithmic_};
}

void MovingAssets::advance(const Period& period, const Watcher& watcher) const {
    if (!period.may_have_several_steps) return step(period, 0, watcher);
    recorder_.repeat(period.steps.size(), [&](std::size_t run) {
        step(period, run, watcher);
        return period.steps[run];
    });
}

void MovingAssets::step(const Period& period, std::size_t run, const Watcher& watcher) const {
    std::vector<Array> drawn;
    drawn.reserve(normals_ + watcher.normals);
    for (int j = 0; j < normals_ + watcher.normals; ++j) {
        drawn.push_back(draws_.draw(j < correlated_normals_ || j >= normals_));
    }
    std::vector<Traced> normals(drawn.size());
    recorder_.for_each(draws_.assets(), [&](int asset) {
        for (std::size_t j = 0; j < drawn.size(); ++j)
            normals[j] = drawn[j].get(draws_.place(asset));
        ModelNormals<Traced> z;
        std::copy_n(normals.begin(), normals_, z.begin());
        if (watcher.normals == 0) {
            (void)step_asset(asset, period.model(asset, run), z);
            return;
        }
        const Quote<Traced> from = quote(asset);
        const Traced variance = step_asset(asset, period.model(asset, run), z);
        watcher.see(asset, {from, quote(asset), variance}, std::span(normals).subspan(normals_));
    });
}

// Returns the variance of the move.
Traced MovingAssets::step_asset(int asset, const StepModel& step_model,
                                const ModelNormals<Traced>& z) const {
    const auto* model = std::get_if<AnyModel>(&step_model);
    const auto* heston = std::get_if<Heston>(model);
    if (heston == nullptr) {
        ModelState<Traced> state{model_prices_.get(asset), {}};
        const auto advance = [&](const auto& one) { return one.advance(state, z); };
        const Traced variance = model != nullptr ? std::visit(advance, *model)
                                                 : advance(std::get<LocalVol>(step_model));
        model_prices_.set(asset, state.model_price);
        return variance;
    }
    const Variable model_price(recorder_, model_prices_.get(asset));
    const Variable variance(recorder_, variances_.value().get(asset));
    const Variable first(recorder_, z[0]);
    const Variable second(recorder_, z[1]);
    const auto constants =
        reinterpret<std::array<double, sizeof(Heston) / sizeof(double)>>(*heston);
    recorder_.shortcut(constants, {model_price, variance, first, second}, [&] {
        ModelState<Traced> state{model_price.get(), variance.get()};
        first.set(heston->advance(state, {first.get(), second.get()}));
        model_price.set(state.model_price);
        variance.set(state.variance);
    });
    model_prices_.set(asset, model_price.get());
    variances_.value().set(asset, variance.get());
    return first.get();
}

}  // namespace optmc
