// price: one position, given by fields.
#include <algorithm>

#include "bindings/job.hpp"
#include "io/output/results.hpp"
#include "io/report/reports.hpp"

namespace optmc::bindings {
namespace {

class PriceJob final : public Job {
public:
    explicit PriceJob(const Request& request) : Job(request) {
        io::Diagnostics diagnostics;
        holding_ = io::read_holding(request.inputs(), diagnostics);
        warnings_ = io::worded(diagnostics.warnings, io::Spelling::names);
        validate(holding_.position);
    }

    [[nodiscard]] std::vector<double> first_payoffs(std::size_t paths) const {
        constexpr std::size_t most_paths = io::charted_paths;
        constexpr std::size_t most_steps = 512 * most_paths;
        const Position& position = holding_.position;
        return Engine{}.payoffs(position, settings_,
                                std::min({paths, most_paths, most_steps / steps_of(position)}));
    }

private:
    RunInfo simulate(Engine& engine, Ranks& /*ranks*/) override {
        result_ = engine.price(holding_.position, settings_);
        warnings_.insert(warnings_.end(), result_.warnings.begin(), result_.warnings.end());
        result_.warnings = warnings_;
        if (!result_.complete) shortfall_ = "the target error was not reached within the paths";
        return result_.run;
    }

    [[nodiscard]] std::string json() const override {
        return io::to_json(holding_, settings_, result_);
    }

    [[nodiscard]] std::string report(const io::Inputs& inputs) const override {
        return io::price_report(inputs, holding_, settings_, result_, first_payoffs(result_.paths));
    }

    void for_each_record(const std::function<void(io::Record)>& take) const override {
        take(io::to_record(holding_, settings_, result_));
    }

    io::Holding holding_;
    Result result_;
};

}  // namespace

std::unique_ptr<Job> read_price_job(const Request& request) {
    return std::make_unique<PriceJob>(request);
}

std::vector<double> first_payoffs(const Request& request, std::size_t paths) {
    return PriceJob{request}.first_payoffs(paths);
}

}  // namespace optmc::bindings
