// The jobs with known answers that `optmc check` runs.
#include "apps/commands/check_cases.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "apps/commands/digests.hpp"
#include "io/text/figures.hpp"
#include "optmc/errors.hpp"
#include "optmc/names.hpp"

namespace optmc::apps {
namespace {

constexpr Position written_call{
    .spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2, .quantity = -1};

constexpr Position in_twelve_steps(Payoff payoff) {
    Position position = written_call;
    position.payoff = payoff;
    position.steps = 12;
    return position;
}

constexpr Position twelve_steps = in_twelve_steps(Payoff::vanilla);
constexpr Position asian_call = in_twelve_steps(Payoff::asian);
constexpr Position average_strike_call = [] {
    Position position = in_twelve_steps(Payoff::average_strike);
    position.strike = required;
    return position;
}();
constexpr Position heston_call{.spot = 100,
                               .strike = 100,
                               .maturity = 1,
                               .rate = 0,
                               .model = Model::heston,
                               .quantity = -1,
                               .v0 = 0.04,
                               .kappa = 0.5,
                               .theta = 0.04,
                               .xi = 1,
                               .rho = 0.1};

// These jobs run in double precision, with seed 1, Greeks and the 95% tail. Their digests change
// only with the arithmetic, and a failing `optmc check` prints the digests that it got.
struct KnownDigest {
    std::string_view name;
    Position position;
    Generator generator;
    std::uint64_t paths;
    Digests digests;
};

constexpr std::array<KnownDigest, 8> known_digests{{
    {"1 step", written_call, Generator::mt19937, 300'007, {0x175f27edc6bf8d1b, 0xa851abce3cee517b}},
    {"12 steps",
     twelve_steps,
     Generator::mt19937,
     30'011,
     {0x68e12ba6a3ef31e9, 0x3b64e0e694ff9efc}},
    {"1 step", written_call, Generator::philox, 300'007, {0x8dcf7dfda421931d, 0xd07b13d0df13df18}},
    {"12 steps", twelve_steps, Generator::philox, 30'011, {0xc22148f7fb6662f2, 0xb9ea054310197ebc}},
    {"Asian", asian_call, Generator::mt19937, 10'007, {0xa14116e79472cf76, 0xcdfdaa82b9083106}},
    {"Heston", heston_call, Generator::philox, 10'007, {0x86523009f3eb44aa, 0xdb80745443f4572c}},
    {"Asian", asian_call, Generator::sobol, 8'192, {0xb0b8391ce827d2c5, 0x71aa3cb3d4908f57}},
    {"contract",
     average_strike_call,
     Generator::mt19937,
     10'007,
     {0xefc917b564be8649, 0xb0a7d77a347a17ce}},
}};

struct ClosedForm {
    std::string_view name;
    Position position;
    double price;
    std::optional<double> var{};  // at 95%
    std::optional<double> es{};
};

constexpr std::array<ClosedForm, 3> closed_forms{{
    {"written call", written_call, 10.450583572, 30.6287, 42.9255},
    {"put at a negative rate",
     {.type = OptionType::put,
      .spot = 3576.1,
      .strike = 3575,
      .maturity = 0.139726,
      .rate = -0.00618873,
      .vol = 0.2},
     107.660950},
    {"call with no vol",
     {.spot = 100, .strike = 102, .maturity = 1, .rate = 0.05, .vol = 0, .dividend = 0.02},
     0.994466032},
}};

// An option to exchange one asset for another, whose price is Margrabe's formula.
constexpr double exchange_price = 19.693550310;

Trade exchange_option() {
    return {.position = {.strike = 0, .maturity = 2, .rate = 0.05, .payoff = Payoff::spread},
            .underlyings = {"A", "B"}};
}

MarketData exchange_market() {
    return {.underlyings = {{.name = "A", .spot = 100, .vol = 0.2, .dividend = 0.01},
                            {.name = "B", .spot = 95, .vol = 0.3, .dividend = 0.03}},
            .correlation = 0.4};
}

constexpr std::array precisions{Precision::float64, Precision::float32};

class Examiner {
public:
    Examiner(const Pricer& price, const Settings& hardware)
        : price_(&price), hardware_(&hardware) {}

    void examine(const KnownDigest& known) {
        Settings settings = *hardware_;
        settings.generator = known.generator;
        settings.paths = known.paths;
        settings.greeks = true;
        const std::string name = fmt::format("{}, {}", name_of(known.generator), known.name);
        if (const Digests found = digests_of(run(name, {known.position}, {}, settings));
            found != known.digests) {
            const auto [kind, got, expected] = first_difference(found, known.digests);
            faults_.push_back(fmt::format("{}: {} {}, not {}", name, kind, got, expected));
        }
    }

    void examine(const ClosedForm& known, Precision precision) {
        Position position = known.position;
        position.premium = known.price;
        const std::string name = fmt::format("{}, {}", known.name, name_of(precision));
        const Result result = run(name, {position}, {}, sampled(precision));
        const auto compare =
            std::bind_front(&Examiner::compare, this, name, rounding(position.spot, precision));
        compare("price", result.price, result.std_error, known.price);
        compare("closed form", result.closed_form, 0, known.price);
        const Tail& tail = result.tails.at(0);
        compare("VaR", tail.var, io::error_of(tail.var_interval), known.var);
        compare("shortfall", tail.es, tail.es_std_error, known.es);
    }

    void examine_two_assets(Precision precision) {
        const std::string name = fmt::format("exchange option, {}", name_of(precision));
        const MarketData market = exchange_market();
        const Result result = run(name, exchange_option(), market, sampled(precision));
        compare(name, rounding(market.underlyings[0].spot, precision), "price", result.price,
                result.std_error, exchange_price);
    }

    [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }

private:
    [[nodiscard]] Settings sampled(Precision precision) const {
        Settings settings = *hardware_;
        settings.precision = precision;
        settings.paths = 250'000;
        return settings;
    }

    // The known figures have about 9 digits, and a float holds the spot to about 7.
    static double rounding(double spot, Precision precision) {
        return spot * (precision == Precision::float64 ? 1e-9 : 1e-6);
    }

    void compare(const std::string& name, double slack, std::string_view figure,
                 std::optional<double> value, std::optional<double> error,
                 std::optional<double> exact) {
        const double allowed = 4 * error.value_or(0) + slack;
        if (exact && !(value && std::abs(*value - *exact) <= allowed)) {
            faults_.push_back(fmt::format("{}: {} {}, not {}", name, figure,
                                          value ? io::with_error(*value, error) : "none", *exact));
        }
    }

    // A fault that a retry healed is still a fault of the installation.
    Result run(const std::string& name, const Trade& trade, const MarketData& market,
               const Settings& settings) {
        Result result = (*price_)(trade, market, settings);
        if (result.run.retries > 0) {
            faults_.push_back(
                fmt::format("{}: {}", name, io::counted(result.run.retries, "failed self-check")));
        }
        return result;
    }

    const Pricer* price_;
    const Settings* hardware_;
    std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> find_faults(const Pricer& price, const Settings& hardware) {
    Examiner examiner{price, hardware};
    try {
        for (const KnownDigest& known : known_digests) {
            examiner.examine(known);
        }
        for (const ClosedForm& known : closed_forms) {
            for (const Precision precision : precisions) {
                examiner.examine(known, precision);
            }
        }
        for (const Precision precision : precisions) examiner.examine_two_assets(precision);
    } catch (const Error& error) {  // one broken device must not hide the state of the others
        std::vector<std::string> faults = examiner.faults();
        faults.emplace_back(error.what());
        return faults;
    }
    return examiner.faults();
}

std::string known_answers() {
    return fmt::format("{} and {}", io::counted(known_digests.size(), "digest"),
                       io::counted((closed_forms.size() + 1) * precisions.size(), "closed form"));
}

}  // namespace optmc::apps
