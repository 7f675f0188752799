// The jobs that the comma lists of `optmc bench` describe.
#include "apps/commands/bench_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>
#include <utility>

#include "io/text/text.hpp"
#include "io/trades/holding.hpp"
#include "optmc/contract.hpp"

namespace optmc::apps {
namespace {

using io::Field;

// The last field varies fastest.
constexpr std::array swept{Field::paths,     Field::steps,      Field::generator,
                           Field::precision, Field::backend,    Field::isa,
                           Field::threads,   Field::block_size, Field::grid_size};

constexpr std::size_t most_jobs = 10'000;

// The default job leaves out the terms that the chosen model or payoff does not use.
io::Inputs headline_job(const io::Inputs& asked) {
    const Position kind{.model = asked.get_or_default<Model>(Field::model),
                        .payoff = asked.get_or_default<Payoff>(Field::payoff)};
    io::Inputs job;
    job.add(Field::spot, {"100"});
    job.add(Field::maturity, {"1"});
    job.add(Field::rate, {"5%"});
    job.add(Field::quantity, {"-1"});
    job.add(Field::paths, {"2e8"});
    const std::optional<Contract> text = built_in_contract(kind.payoff);
    if (text && std::ranges::count(text->terms(), "strike", &ContractTerm::name) > 0)
        job.add(Field::strike, {"100"});
    if (text && text->uses_type()) job.add(Field::type, {"call"});
    if (io::is_used(Field::vol, kind)) {
        job.add(Field::vol, {asked.get<Model>(Field::model) == Model::bachelier ? "20" : "20%"});
    }
    return job;
}

std::vector<io::Inputs> with_each_value(const std::vector<io::Inputs>& jobs, Field field,
                                        const std::string& list) {
    const auto values = io::split(list, ',');
    if (jobs.size() * values.size() > most_jobs) {
        io::refuse(field, fmt::format("{} makes over 10,000 jobs: use shorter lists",
                                      io::in_quotes(list)));
    }
    for (const std::string_view value : values) {
        if (values.size() > 1 && value.size() == 3 && value.starts_with('0')) {
            io::refuse(field, fmt::format("{} is not allowed: in bench commas only separate "
                                          "values, so write a count as 2e8, 200M or 200_000_000",
                                          io::in_quotes(list)));
        }
        io::parse_value(field, value);  // check it, even if no backend in the sweep uses it
    }
    std::vector<io::Inputs> product;
    for (const io::Inputs& job : jobs) {
        for (const std::string_view value : values) {
            product.push_back(job);
            product.back().replace(field, io::Input{std::string{value}});
        }
    }
    return product;
}

std::optional<Backend> backend_of(const io::Inputs& job) {
    return job.get<Backend>(Field::backend);
}

// Removes from each backend's jobs the settings that apply only to the other backend.
void separate_backends(std::vector<io::Inputs>& jobs) {
    const auto all_on = [&](Backend backend) {
        return std::ranges::all_of(jobs,
                                   [&](const auto& job) { return backend_of(job) == backend; });
    };
    if (all_on(Backend::cpu) || all_on(Backend::cuda)) return;
    std::erase_if(jobs, [](const io::Inputs& job) {
        return backend_of(job) == Backend::cpu &&
               job.get<Generator>(Field::generator) == Generator::curand_mt19937;
    });
    for (io::Inputs& job : jobs) {
        if (backend_of(job) == Backend::cpu) {
            job.replace(Field::gpus, std::nullopt);
            job.replace(Field::block_size, std::nullopt);
            job.replace(Field::grid_size, std::nullopt);
        } else if (backend_of(job) == Backend::cuda) {
            job.replace(Field::isa, std::nullopt);
            job.replace(Field::threads, std::nullopt);
        }
    }
}

std::vector<std::string> swept_values(const io::Inputs& job) {
    std::vector<std::string> values;
    values.reserve(swept.size());
    for (const Field field : swept) {
        values.push_back(job.text(field).value_or(""));
    }
    return values;
}

}  // namespace

std::vector<BenchJob> read_sweep(const io::Inputs& inputs, io::Diagnostics& diagnostics) {
    std::vector combinations{inputs};
    combinations.front().fill_from(headline_job(inputs));
    for (const Field field : swept) {
        if (const auto list = inputs.text(field)) {
            combinations = with_each_value(combinations, field, *list);
        }
    }
    separate_backends(combinations);

    std::vector<BenchJob> jobs;
    std::set<std::vector<std::string>> seen;
    for (const io::Inputs& combination : combinations) {
        if (seen.insert(swept_values(combination)).second) {
            io::Diagnostics repeated;  // every job would give the same warnings
            jobs.push_back({io::read_holding(combination, jobs.empty() ? diagnostics : repeated),
                            io::read_settings(combination)});
            validate(jobs.back().holding.position);
            validate(jobs.back().settings);
        }
    }
    return jobs;
}

}  // namespace optmc::apps
