#include "tests/support/backend.hpp"

#include <barrier>
#include <cstdlib>
#include <future>

#include "engine/devices/hardware.hpp"
#include "engine/problems/positions_problem.hpp"
#include "engine/run/run_job.hpp"
#include "engine/serial/records.hpp"

namespace optmc::test {
namespace {

struct Table {
    explicit Table(int count) : seats(count), everyone(count) {}
    std::vector<std::string> seats;
    std::barrier<> everyone;
};

class ThreadRanks final : public Ranks {
public:
    ThreadRanks(Table& table, int rank) : table_(table), rank_(rank) {}

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return static_cast<int>(table_.seats.size()); }

    void reduce_sum(std::span<std::int64_t> values) override { reduce(values, std::plus{}); }
    void reduce_min(std::span<double> values) override { reduce(values, std::ranges::min); }
    void reduce_max(std::span<double> values) override { reduce(values, std::ranges::max); }

    std::vector<std::string> gather(const std::string& bytes) override {
        std::vector<std::string> all = exchange(bytes);
        if (rank_ != 0) all.clear();
        return all;
    }

    void broadcast(std::string& bytes) override { bytes = exchange(bytes)[0]; }

private:
    std::vector<std::string> exchange(const std::string& bytes) {
        table_.seats[rank_] = bytes;
        table_.everyone.arrive_and_wait();
        std::vector<std::string> all = table_.seats;
        table_.everyone.arrive_and_wait();
        return all;
    }

    template <class T, class Combine>
    void reduce(std::span<T> values, Combine combine) {
        std::vector<T> theirs(values.begin(), values.end());
        const std::vector<std::string> all = gather(to_bytes(theirs));
        for (std::size_t rank = 1; rank < all.size(); ++rank) {
            from_bytes(all[rank], theirs);
            std::ranges::transform(values, theirs, values.begin(), combine);
        }
    }

    Table& table_;
    int rank_;
};

}  // namespace

Backend backend_under_test() {
    const char* name = std::getenv("OPTMC_TEST_BACKEND");  // NOLINT(concurrency-mt-unsafe)
    return name != nullptr && std::string_view(name) == "cuda" ? Backend::cuda : Backend::cpu;
}

Engine& engine() {
    static Engine shared;
    return shared;
}

Settings tested(Settings settings) {
    if (settings.backend == Backend::automatic) settings.backend = backend_under_test();
    return settings;
}

Result price(const Position& position, const Settings& settings) {
    return engine().price(position, tested(settings));
}

BatchResult run_with(BracketPolicy policy, std::span<const Position> positions,
                     const Settings& settings, Ranks& ranks) {
    const Settings own = tested(settings);
    Checkpoint checkpoint(own, ranks);
    const PositionsProblem problem(positions, own, checkpoint.arithmetic());
    Job job(problem, own);
    job.policy = policy;
    Hardware hardware(ranks);
    DeviceSetup setup = hardware.place(job).devices;
    setup.speed = 1e9;
    DeviceGroup devices(setup);
    return run_job(job, checkpoint, ranks, devices);
}

void on_ranks(int count, const std::function<void(const std::shared_ptr<Ranks>&)>& work) {
    Table table(count);
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (int rank = 0; rank < count; ++rank) {
        threads.push_back(
            std::async(std::launch::async, work, std::make_shared<ThreadRanks>(table, rank)));
    }
    for (std::future<void>& thread : threads) thread.get();
}

bool identical(const Valuation& a, const Valuation& b) {
    return a.paths > 0 && to_bytes(a) == to_bytes(b);
}

}  // namespace optmc::test
#define NEXT_SOURCE
#undef NEXT_SOURCE
#include "tests/support/bumps.hpp"

#include <fmt/format.h>

#include <numeric>

namespace optmc::test {
namespace {

const std::map<std::string, double Underlying::*> model_fields{
    {"spot", &Underlying::spot},
    {"vol", &Underlying::vol},
    {"dividend", &Underlying::dividend},
    {"v0", &Underlying::v0},
    {"kappa", &Underlying::kappa},
    {"theta", &Underlying::theta},
    {"xi", &Underlying::xi},
    {"rho", &Underlying::rho},
    {"jump_intensity", &Underlying::jump_intensity},
    {"jump_mean", &Underlying::jump_mean},
    {"jump_vol", &Underlying::jump_vol}};

// A row with no strike stands for all the quotes.
void move_quotes(Underlying& asset, const Sensitivity& row, double by) {
    std::vector<VolQuote> quotes = asset.vols.value().quotes();
    for (VolQuote& quote : quotes) {
        if (!row.strike || (quote.time == row.maturity && quote.strike == row.strike))
            quote.vol += by;
    }
    asset.vols = VolSurface(quotes);
}

// Returns the change.
double move(RandomTrade& one, const Sensitivity& row, double share) {
    MarketData& market = one.market;
    const auto place_of = [&](const std::string& name) -> std::size_t {
        return std::ranges::find(market.underlyings, name, &Underlying::name) -
               market.underlyings.begin();
    };
    const auto add = [&](double& number, double size) {
        return number += share * size, share * size;
    };
    if (row.input == "rate") {
        if (!row.maturity) return add(one.trade.position.rate, 0.2);
        Curve& curve = market.curves[0];
        return add(curve.rates[std::ranges::find(curve.times, row.maturity) - curve.times.begin()],
                   0.2);
    }
    const std::size_t place = place_of(row.underlying);
    Underlying& asset = market.underlyings.at(place);
    if (row.input == "correlation") {
        const std::size_t count = market.underlyings.size();
        add(market.correlations.values[place * count + place_of(row.other)], 0.3);
        return add(market.correlations.values[place_of(row.other) * count + place], 0.3);
    }
    if (row.input == "cash_dividend")
        return add(
            std::ranges::find(asset.cash_dividends, row.maturity, &CashDividend::time)->amount, 10);
    if (row.input == "foreign_rate") return add(asset.foreign_rate.value(), 0.2);
    if (row.input == "vol" && asset.vols) return move_quotes(asset, row, share * 0.2), share * 0.2;
    double& number = asset.*model_fields.at(row.input);
    return add(number, row.input == "spot" ? number / 5 : std::max(std::abs(number), 0.1));
}

}  // namespace

Settings with_sensitivities(Settings settings) {
    settings.sensitivities = true;
    return settings;
}

RandomTrade pinned(RandomTrade one) {
    const std::size_t count = one.market.underlyings.size();
    const bool lacks_initial = one.trade.initial.empty() && one.trade.contract &&
                               mentions(one.trade.contract->text(), "state");
    for (std::size_t i = 0; i < count; ++i) {
        Underlying& asset = one.market.underlyings[i];
        if (lacks_initial) one.trade.initial.push_back(asset.spot + 1 + static_cast<double>(i));
        if (asset.vols && asset.vols->unit() == StrikeUnit::moneyness) {
            std::vector<VolQuote> quotes = asset.vols->quotes();
            for (VolQuote& quote : quotes) quote.strike *= asset.spot;
            asset.vols = VolSurface(quotes);
        }
        one.market.correlations.underlyings.push_back(asset.name);
        const auto loading = [](std::size_t k) {
            return 0.8 * std::cos(1.0 + static_cast<double>(k * k));
        };
        for (std::size_t j = 0; j < count; ++j)
            one.market.correlations.values.push_back(i == j ? 1 : loading(i) * loading(j));
    }
    one.market.correlation.reset();
    return one;
}

std::vector<Sensitivity> inputs_of(const RandomTrade& one) {
    std::vector<Sensitivity> rows;
    if (one.market.curves.empty()) rows.push_back({.input = "rate"});
    for (const Curve& curve : one.market.curves) {
        for (const double time : curve.times) rows.push_back({.input = "rate", .maturity = time});
    }
    const std::vector<Underlying>& assets = one.market.underlyings;
    for (std::size_t i = 0; i < assets.size(); ++i) {
        const std::string& name = assets[i].name;
        for (const auto& [field, member] : model_fields) {
            if (!std::isnan(assets[i].*member) && !(field == "vol" && assets[i].vols))
                rows.push_back({field, name});
        }
        if (assets[i].foreign_rate) rows.push_back({"foreign_rate", name});
        for (const CashDividend& dividend : assets[i].cash_dividends)
            rows.push_back(
                {.input = "cash_dividend", .underlying = name, .maturity = dividend.time});
        for (std::size_t j = i + 1; j < assets.size(); ++j)
            rows.push_back({"correlation", name, assets[j].name});
    }
    return rows;
}

std::string name_of(const Sensitivity& row) {
    return fmt::format("{} {} {} {} {}", row.input, row.underlying, row.other,
                       row.maturity.value_or(0), row.strike.value_or(0));
}

Estimate figure_of(const Sensitivity& input, const std::vector<Sensitivity>& rows) {
    for (const Sensitivity& row : rows) {
        if (name_of(row) == name_of(input)) return {row.value, row.std_error.value()};
    }
    return {0, 0};
}

Estimate bumped(const RandomTrade& one, const Sensitivity& input, double share,
                const Settings& settings) {
    const auto outcomes = [&](const RandomTrade& moved) {
        return engine().trade_payoffs(moved.trade, moved.market, settings, settings.paths.value());
    };
    RandomTrade up = one;
    RandomTrade down = one;
    const double width = move(up, input, share) - move(down, input, -share);
    std::vector<double> slopes = outcomes(up);
    std::ranges::transform(slopes, outcomes(down), slopes.begin(),
                           [&](double a, double b) { return (a - b) / width; });
    const auto count = static_cast<double>(slopes.size());
    const double mean = std::reduce(slopes.begin(), slopes.end()) / count;
    double squares = 0;
    for (const double slope : slopes) squares += (slope - mean) * (slope - mean);
    return {mean, std::sqrt(squares) / count};
}

Estimate total_of(std::string_view input, const std::vector<Sensitivity>& rows) {
    double value = 0;
    std::vector<double> parts;
    for (const Sensitivity& row : rows) {
        if (row.input != input) continue;
        value += row.value;
        parts.resize(std::max(parts.size(), row.error_parts.size()));
        for (std::size_t i = 0; i < row.error_parts.size(); ++i) parts[i] += row.error_parts[i];
    }
    return {value, std::sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0))};
}

}  // namespace optmc::test
#define NEXT_SOURCE
#undef NEXT_SOURCE
#include "tests/support/random_contracts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "optmc/names.hpp"

namespace optmc::test {
namespace {

// The standard's distributions differ between libraries, and its generators do not.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed) {}

    std::size_t below(std::size_t count) { return random_() % count; }
    bool one_in(std::size_t count) { return below(count) == 0; }

    double between(double low, double high) {
        return low + (high - low) * static_cast<double>(below(1000)) / 1000;
    }

    std::vector<double> list(std::size_t count, double low, double high) {
        std::vector<double> numbers(count);
        for (double& number : numbers) number = between(low, high);
        return numbers;
    }

    std::string pick(std::initializer_list<std::string_view> choices) {
        return std::string{choices.begin()[below(choices.size())]};
    }
    std::string pick(const std::vector<std::string>& choices) {
        return choices[below(choices.size())];
    }

private:
    std::mt19937_64 random_;
};

// Fills in patterns, in which N is a number, L a list by asset, C a condition and X a name that
// holds a number. Every name is held within 5 of 0 or grows by that much, so nothing overflows.
class ContractWriter {
public:
    ContractWriter(Dice& dice, bool may_fail, bool may_jump)
        : dice_(dice),
          may_fail_(may_fail),
          may_jump_(may_jump),
          has_extremes_(dice.one_in(2)),
          stops_(!dice.one_in(3)) {}

    std::string text() {
        text_ =
            "terms a, b = 75%, levels\n"
            "schedule extra\n"
            "state u = 0, v = a, n = 0\n"
            "state kept = spot / 100, flag = a > b\n";
        std::vector<std::string> schedules{"dates", "extra"};
        if (dice_.one_in(2)) std::swap(schedules[0], schedules[1]);
        if (dice_.one_in(2)) schedules.insert(schedules.begin(), dice_.pick({"dates", "expiry"}));
        schedules.emplace_back("expiry");
        for (const std::string& schedule : schedules) {
            text_ += fmt::format("\non {}:\n", schedule);
            names_ = {"u", "v", "n", "a", "b"};
            if (dice_.one_in(3)) line(1, dice_.pick({"n = n + 1", "n = count", "n += a"}));
            statements(1);
        }
        line(1, "pay N + u - v + mean(kept) + n");
        return text_;
    }

private:
    void line(int indent, std::string_view pattern) {
        text_ += std::string(4 * indent, ' ') + filled(pattern, 3) + '\n';
    }

    void statements(int indent) {
        for (std::size_t left = 1 + dice_.below(3); left > 0; --left) {
            const std::size_t kind = dice_.below(indent < 3 ? 8 : 5);
            if (kind >= 5) {
                branch(indent);
            } else if (kind == 4) {
                line(indent, "pay N");
            } else if (kind == 3) {
                const std::string name = fmt::format("x{}", names_.size());
                line(indent, name + " = min(max(N, -5), 5)");
                names_.push_back(name);
            } else {
                line(indent, dice_.pick({"u = u + min(abs(N), 2)", "v = min(max(N, -5), 5)",
                                         "u -= exp(-abs(N))", "v = u / 9", "flag = C",
                                         "kept = max(-5, min(L, 5))", "kept = spot / initial"}));
            }
        }
    }

    // Sometimes every side sets one new name, which the lines after it may read.
    void branch(int indent) {
        const std::vector<std::string> before = names_;
        const std::string shared = dice_.one_in(3) ? fmt::format("y{}", before.size()) : "";
        const auto side = [&](std::string_view opening, bool may_stop) {
            line(indent, opening);
            statements(indent + 1);
            if (may_stop && stops_ && dice_.one_in(2)) {
                line(indent + 1, "stop");
            } else if (!shared.empty()) {
                line(indent + 1, shared + " = min(abs(N), 5)");
            }
            names_ = before;
        };
        const bool stops_last = dice_.one_in(4);
        side("if C:", !stops_last);
        if (dice_.one_in(3)) side("elif C:", true);
        if (!shared.empty() || dice_.one_in(2)) side("else:", stops_last);
        if (!shared.empty()) names_.push_back(shared);
    }

    std::string filled(std::string_view pattern, int depth) {
        const std::string name = dice_.pick(names_);
        std::string text;
        for (const char c : pattern) {
            const bool is_leaf = depth <= 0 || dice_.one_in(4);
            switch (c) {
                case 'N': text += filled(is_leaf ? number_leaf() : formula("N"), depth - 1); break;
                case 'L': text += filled(is_leaf ? list_leaf() : formula("L"), depth - 1); break;
                case 'C': text += filled(condition(is_leaf), depth - 1); break;
                case 'X': text += name; break;
                default: text += c;
            }
        }
        return text;
    }

    std::string number_leaf() {
        if (dice_.one_in(2)) return dice_.pick({"X", "X", "mean(spot / initial)", "kept[1]"});
        return dice_.pick({"2", "-0.5", "30%", "X ** 2", "sign", "time", "count", "levels[count]",
                           "levels[2]", "sum(levels) / 9", "strike / 100", "spot[1] / initial[1]",
                           "kept[min(count, sum(initial ** 0))]"});
    }

    std::string list_leaf() {
        if (has_extremes_ && dice_.one_in(2)) return dice_.pick({"low / initial", "high / 100"});
        return dice_.pick({"spot / initial", "spot / 100", "kept", "weights"});
    }

    // A formula in which $ is of the kind that is wanted.
    std::string formula(std::string_view kind) {
        std::string pattern = dice_.pick({"($ + N)",
                                          "(N - $)",
                                          "($ * $)",
                                          "-$",
                                          "abs($)",
                                          "($ / (1 + abs($)))",
                                          "($) ** 2",
                                          "sqrt(abs($))",
                                          "log(1.5 + abs($))",
                                          "exp(-abs($))",
                                          "min($, N)",
                                          "max(N, $, $)",
                                          "mean($, N)",
                                          "sum($, N, 1)",
                                          "($ if C else N)",
                                          "(N if $ > N else $)",
                                          "($ + (log(X - 0.4) if X > 0.5 else 1))",
                                          "(1 + abs($)) ** -a",
                                          "(2 + abs($)) ** -3",
                                          "0.9 ** abs($)",
                                          "($ * (-1) ** count)",
                                          "($ + (1 / (count - 1) if count > 1 else 0))"});
        if (kind == "N" && dice_.one_in(4)) {
            pattern = dice_.pick({"min(L)", "max(L)", "sum(L)", "mean(L)"});
        }
        if (may_fail_ && dice_.one_in(12)) {
            pattern = dice_.pick({"log($ + 0.123)", "sqrt($ + 0.123)", "($ / max(X, 0))",
                                  "($ + 0.123) ** a", "($ / (count - 2))"});
        }
        if (!may_jump_ && pattern.find(" > ") != std::string::npos) pattern = "($ if C else N)";
        std::ranges::replace(pattern, '$', kind[0]);
        return pattern;
    }

    std::string condition(bool is_leaf) {
        if (!may_jump_) return dice_.pick({"flag", "count == 2", "n != 1", "sign > 0"});
        if (is_leaf) {
            return dice_.pick({"min(spot / initial) < a", "max(spot / initial) >= 1.1", "flag",
                               "count == 2", "n != 1", "sign > 0", "(X > 0.1 and sqrt(X) < 0.9)"});
        }
        return dice_.pick({"N > N", "N <= N", "0.1 < N < 1.1", "(C and C)", "(C or C)", "not C"});
    }

    Dice& dice_;
    bool may_fail_;
    bool may_jump_;
    bool has_extremes_;
    bool stops_;
    std::string text_;
    std::vector<std::string> names_;  // those that hold a number on every way to here
};

Underlying random_underlying(Dice& dice, Model model, std::size_t number) {
    Underlying asset{.name = fmt::format("S{}", number + 1), .spot = dice.between(80, 120)};
    if (model == Model::heston) {
        asset.v0 = dice.between(0.02, 0.09);
        asset.kappa = dice.between(0.5, 2);
        asset.theta = dice.between(0.02, 0.09);
        asset.xi = dice.between(0.2, 0.7);
        asset.rho = dice.between(-0.8, 0.2);
    } else if (model == Model::local_vol) {
        const double vol = dice.between(0.15, 0.3);
        asset.vols = VolSurface({{0.5, 0.8, vol + 0.05},
                                 {0.5, 1, vol},
                                 {0.5, 1.2, vol - 0.02},
                                 {2, 0.7, vol + 0.04},
                                 {2, 1, vol},
                                 {2, 1.4, vol - 0.02}},
                                StrikeUnit::moneyness);
        asset.cash_dividends = {{dice.between(0.1, 1), 3}};
    } else {
        asset.vol = dice.between(0.1, 0.4) * (model == Model::bachelier ? 100 : 1);
    }
    if (model == Model::merton) {
        asset.jump_intensity = dice.between(0.2, 2);
        asset.jump_mean = dice.between(-0.15, 0.05);
        asset.jump_vol = dice.between(0.05, 0.2);
    }
    if (model == Model::black_scholes) asset.dividend = dice.between(0, 0.04);
    if (model == Model::garman_kohlhagen) asset.foreign_rate = dice.between(0, 0.04);
    return asset;
}

// Some of 16 equal parts of the maturity, so that two schedules often share a date.
std::vector<double> random_dates(Dice& dice, double maturity, std::size_t most) {
    std::vector<double> dates;
    for (std::size_t part = 1 + dice.below(4); part <= 16 && dates.size() < most;
         part += 1 + dice.below(4)) {
        dates.push_back(maturity * static_cast<double>(part) / 16);
    }
    return dates;
}

RandomTrade trade_from(std::uint64_t seed, bool may_fail, bool may_jump) {
    Dice dice(seed);
    const Contract contract(ContractWriter(dice, may_fail, may_jump).text(),
                            fmt::format("random-{}.contract", seed));
    const auto takes = [&](std::string_view name) {
        return std::ranges::count(contract.terms(), name, &ContractTerm::name) > 0;
    };
    Trade trade{.position = {.maturity = dice.between(0.25, 1.5),
                             .rate = dice.between(-0.01, 0.06),
                             .model = static_cast<Model>(seed % names<Model>.size()),
                             .payoff = Payoff::contract},
                .contract = contract};
    Position& position = trade.position;
    if (contract.uses_type() && dice.one_in(2)) position.type = OptionType::put;
    if (takes("strike")) position.strike = dice.between(80, 120);
    if (contract.uses_extremes()) {
        const bool is_discrete = dice.one_in(2) || position.model == Model::merton;
        position.monitoring = is_discrete ? Monitoring::discrete : Monitoring::continuous;
    }
    if (dice.one_in(3)) {
        position.steps = static_cast<std::uint32_t>(1 + dice.below(8));
    } else {
        trade.dates = random_dates(dice, position.maturity, 8);
    }
    if (position.model != Model::heston && !dice.one_in(3)) {
        trade.substeps = static_cast<std::uint32_t>(1 + dice.below(2));
    }
    trade.terms["extra"] = random_dates(dice, position.maturity, 1 + dice.below(4));
    trade.terms["a"] = dice.list(1, 0.7, 1);
    if (dice.one_in(2)) trade.terms["b"] = dice.list(1, 0.5, 1.5);
    trade.terms["levels"] = dice.list(8, 0.5, 1.5);

    MarketData market;
    const std::size_t assets = 1 + dice.below(7);
    for (std::size_t i = 0; i < assets; ++i) {
        market.underlyings.push_back(random_underlying(dice, position.model, i));
        trade.underlyings.push_back(market.underlyings.back().name);
    }
    if (assets > 1) market.correlation = dice.between(-0.15, 0.9);
    if (takes("weights")) trade.weights = dice.list(assets, 0.1, 1);
    if (dice.one_in(2)) trade.initial = dice.list(assets, 90, 110);
    return {std::move(trade), std::move(market)};
}

}  // namespace

RandomTrade random_trade(std::uint64_t seed, bool may_fail) {
    return trade_from(seed, may_fail, true);
}

RandomTrade smooth_random_trade(std::uint64_t seed) {
    return trade_from(seed, false, false);
}

}  // namespace optmc::test
#define NEXT_SOURCE
#undef NEXT_SOURCE
#include "tests/support/reference.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "optmc/names.hpp"

namespace optmc::test {
namespace {

std::vector<std::string> cells_of(std::string line) {
    std::erase(line, '\r');
    std::istringstream text(line + ",");
    std::vector<std::string> cells;
    for (std::string cell; std::getline(text, cell, ',');) cells.push_back(cell);
    return cells;
}

template <class Choice>
std::optional<Choice> choice_in(const ReferenceRow& row, const std::string& column) {
    if (!row.has(column)) return std::nullopt;
    const auto found = std::ranges::find(names<Choice>, row.cells.at(column));
    REQUIRE(found != names<Choice>.end());
    return static_cast<Choice>(found - names<Choice>.begin());
}

std::vector<ReferenceRow> rows_of(const std::string& table, std::size_t count) {
    std::ifstream file("data/reference/" + table);
    std::string line;
    std::getline(file, line);
    const std::vector<std::string> columns = cells_of(line);
    std::vector<ReferenceRow> rows;
    while (std::getline(file, line)) {
        ReferenceRow row{.cells = {}, .seed = rows.size() + 1};
        const std::vector<std::string> cells = cells_of(line);
        for (std::size_t i = 0; i < columns.size(); ++i) row.cells[columns[i]] = cells.at(i);
        rows.push_back(row);
    }
    REQUIRE(rows.size() == count);
    return rows;
}

}  // namespace

Position ReferenceRow::position() const {
    const ReferenceRow& row = *this;
    const auto number = [&](const char* column, double otherwise = required) {
        return has(column) ? row[column] : otherwise;
    };
    Position position{.type = choice_in<OptionType>(row, "type").value(),
                      .spot = row["spot"],
                      .strike = number("strike"),
                      .maturity = row["maturity"],
                      .rate = row["rate"],
                      .vol = number("vol"),
                      .dividend = number("dividend", 0),
                      .model = choice_in<Model>(row, "model").value(),
                      .payoff = choice_in<Payoff>(row, "payoff").value_or(Payoff::vanilla),
                      .quantity = number("quantity", 1),
                      .premium = row["ref_price"],
                      .barrier = number("barrier"),
                      .barrier_type = choice_in<BarrierType>(row, "barrier_type"),
                      .monitoring = choice_in<Monitoring>(row, "monitoring"),
                      .v0 = number("v0"),
                      .kappa = number("kappa"),
                      .theta = number("theta"),
                      .xi = number("xi"),
                      .rho = number("rho"),
                      .jump_intensity = number("jump_intensity"),
                      .jump_mean = number("jump_mean"),
                      .jump_vol = number("jump_vol")};
    if (has("foreign_rate")) position.foreign_rate = row["foreign_rate"];
    if (has("steps")) position.steps = static_cast<std::uint32_t>(row["steps"]);
    return position;
}

std::vector<ReferenceRow> european_rows() {
    return rows_of("european.csv", 60);
}

std::vector<ReferenceRow> path_rows() {
    return rows_of("paths.csv", 40);
}

std::vector<ReferenceRow> model_rows() {
    return rows_of("models.csv", 30);
}

}  // namespace optmc::test
#define NEXT_SOURCE
#undef NEXT_SOURCE
