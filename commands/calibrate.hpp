// calibrate: Heston's parameters for each underlying that has quoted vols.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/job.hpp"
#include "io/market/market.hpp"
#include "pricing/smile/calibration.hpp"

namespace optmc::commands {

inline constexpr double vol_points = 100;  // in a vol of 1

struct Calibration {
    std::string underlying;
    std::string currency;
    VolSurface surface;
    Forwards forwards;
    HestonFit fit{};

    // "63 quotes, with an rms error of 0.12 vol points and at most 0.4".
    [[nodiscard]] std::string errors() const;
};

class CalibrateJob final : public Job {
public:
    using Job::Job;

    static std::vector<io::Field> fields();

    void describe(io::TreeWriter& out) const override;

    // A market file, with a row for each underlying and no column that a market's reader would
    // pass over.
    [[nodiscard]] io::ResultTable positions() const override;

    [[nodiscard]] const std::vector<Calibration>& calibrations() const { return calibrations_; }

private:
    void read_fields(const Request& request, const Ranks& ranks) override;
    void read_tables(const Request& request) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override;

    void add_underlying(const std::string& name, Request& call, const io::Market& market);
    void warn_of_fit(const Calibration& calibration);

    std::vector<Calibration> calibrations_;
    RunInfo run_;
};

}  // namespace optmc::commands
