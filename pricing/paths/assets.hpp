// Records how the assets of a path program move: their correlated draws and their model's steps.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "pricing/market/correlation.hpp"
#include "pricing/models/local_vol.hpp"
#include "pricing/paths/catalogue.hpp"
#include "pricing/program/recorder.hpp"

namespace optmc {

// Draws one normal for each asset. With one asset, it has no factor.
class CorrelatedDraws {
public:
    CorrelatedDraws(Recorder& recorder, const CholeskyFactor* factor);

    [[nodiscard]] int assets() const { return assets_; }

    // Asset i's normal is at place(i) in the array.
    [[nodiscard]] Array draw(bool correlated) const;
    [[nodiscard]] int place(int asset) const;

    // Where the table has the factor of many assets. For a few, weight j of row i is a constant
    // with the label i (i + 1) / 2 + j.
    [[nodiscard]] std::optional<int> shared_factor() const {
        return rows_.empty() ? std::nullopt : std::optional{shared_factor_};
    }

private:
    Recorder& recorder_;
    const CholeskyFactor* factor_;
    int assets_;
    std::vector<std::vector<double>> triangle_;  // for a few assets; the next two are for more
    std::vector<int> rows_;                      // each asset's row of the factor
    int shared_factor_ = 0;                      // its place in the table
};

// A local vol comes from a surface, where the other models come from a position.
using StepModel = std::variant<AnyModel, LocalVol>;

// The way from one date to the next, as runs of steps that are alike.
struct Period {
    std::function<StepModel(int asset, std::size_t run)> model;  // for one step
    std::vector<int> steps{1};                                   // in each run
    bool may_have_several_steps = false;  // in any trade of its kind, which then share a loop
};

// What watches the paths between their dates, with so many correlated normals an asset and step.
struct Watcher {
    int normals = 0;
    std::function<void(int asset, const Step<Traced>& step, std::span<const Traced> normals)> see{};
};

// In each step, every asset draws its model's first normal, then its second, and so on to the last
// of the watcher's.
class MovingAssets {
public:
    MovingAssets(Recorder& recorder, const CorrelatedDraws& draws, const AnyModel& kind,
                 const std::function<ModelState<double>(int asset)>& today);

    [[nodiscard]] Quote<Traced> quote(int asset) const;
    [[nodiscard]] Traced variance(int asset) const { return variances_.value().get(asset); }
    void advance(const Period& period, const Watcher& watcher) const;
    void move_to(int asset, const Traced& model_price) const {
        model_prices_.set(asset, model_price);
    }

private:
    void step(const Period& period, std::size_t run, const Watcher& watcher) const;
    [[nodiscard]] Traced step_asset(int asset, const StepModel& step_model,
                                    const ModelNormals<Traced>& z) const;

    Recorder& recorder_;
    const CorrelatedDraws& draws_;
    int normals_;
    int correlated_normals_;
    bool logarithmic_;
    Array model_prices_;
    std::optional<Array> variances_;  // only where the model moves them
};

}  // namespace optmc
