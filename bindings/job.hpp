// One command from its request to its result, as the program would run it, but in silence.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bindings/json_document.hpp"
#include "bindings/request.hpp"
#include "bindings/session.hpp"
#include "io/output/records.hpp"

namespace optmc::bindings {

// Of the table that has a row for each position.
struct ResultColumn {
    enum class Type { number, count, flag, text };

    std::string header;
    Type type = Type::number;
    std::vector<double> numbers{};     // NaN where there is none
    std::vector<std::string> texts{};  // only if it is text
};

class Job {
public:
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    virtual ~Job() = default;

    // Collective, and for one call. What follows needs it to have returned.
    void run(Session& session, const OnProgress& on_progress);

    // Each is made when it is first wanted: a short run takes less time than its JSON.
    JsonDocument& document();
    const std::vector<ResultColumn>& columns();

    // Why the result is partial, or nothing.
    [[nodiscard]] const std::string& shortfall() const { return shortfall_; }

    // Those that have arisen since the last call: first the request's, and then the run's.
    std::vector<std::string> take_warnings();

protected:
    explicit Job(const Request& request);

    virtual RunInfo simulate(Engine& engine, Ranks& ranks) = 0;
    [[nodiscard]] virtual std::string json() const = 0;
    [[nodiscard]] virtual std::string report(const io::Inputs& inputs) const = 0;
    // One for each position, in the book's order, and all with the same columns.
    virtual void for_each_record(const std::function<void(io::Record)>& take) const = 0;

    std::unique_ptr<io::Inputs> report_inputs_;  // kept only if a report is asked for
    Settings settings_;
    std::vector<std::string> warnings_;
    std::string shortfall_;

private:
    void simulate_and_report(Engine& engine, Ranks& ranks);

    std::size_t warnings_taken_ = 0;
    std::optional<JsonDocument> document_;
    std::vector<ResultColumn> columns_;
};

// Collective: every rank reads its own request, and all throw InputError if any is bad or differs.
std::unique_ptr<Job> read_job(Command command, const Request& request, Ranks& ranks);

std::unique_ptr<Job> read_price_job(const Request& request);
std::unique_ptr<Job> read_batch_job(const Request& request);
std::unique_ptr<Job> read_risk_job(const Request& request);

// The discounted payoffs of the first paths of a price, as many as a histogram needs.
std::vector<double> first_payoffs(const Request& request, std::size_t paths);

}  // namespace optmc::bindings
