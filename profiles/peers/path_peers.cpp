// QuantLib's Monte Carlo engines on the long-path jobs of path_speed.py and program_speed.cpp, on
// one core. Usage: path_peers asian|heston|local-vol|bermudan PATHS prints one JSON line.
#include <cstdio>

#ifdef WITH_QUANTLIB
#include <chrono>
#include <cmath>
#include <map>
#include <ql/exercise.hpp>
#include <ql/pricingengines/asian/mc_discr_arith_av_price.hpp>
#include <ql/pricingengines/vanilla/mcamericanengine.hpp>
#include <ql/pricingengines/vanilla/mceuropeanengine.hpp>
#include <ql/pricingengines/vanilla/mceuropeanhestonengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/volatility/equityfx/fixedlocalvolsurface.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>
#include <string>
#include <vector>

#include "index_surface.hpp"

namespace {

namespace ql = QuantLib;
using ql::ext::make_shared;

constexpr int steps = 252;

// Fixings fall on whole days, so the job's year is 252 days long and its rates are sped up to suit.
// QuantLib's Business252 day count would say this directly, but is over 1,000 times slower.
constexpr double pace = 365.0 / steps;

struct Setting {
    ql::Date today{4, ql::January, 2027};
    ql::DayCounter days = ql::Actual365Fixed{};
    ql::Handle<ql::Quote> spot{make_shared<ql::SimpleQuote>(100)};
    ql::Handle<ql::YieldTermStructure> rate{make_shared<ql::FlatForward>(today, 0.05 * pace, days)};
    ql::Handle<ql::YieldTermStructure> yield{make_shared<ql::FlatForward>(today, 0.0, days)};
    ql::ext::shared_ptr<ql::StrikedTypePayoff> call =
        make_shared<ql::PlainVanillaPayoff>(ql::Option::Call, 100);
    ql::ext::shared_ptr<ql::Exercise> expiry = make_shared<ql::EuropeanExercise>(today + steps);
};

void report(const ql::Instrument& option, size_t paths) {
    const auto start = std::chrono::steady_clock::now();
    const double price = option.NPV();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf(R"({"paths": %zu, "seconds": %.6f, "price": %.6f, "std_error": %.6f})"
                "\n",
                paths, taken.count(), price, option.errorEstimate());
}

void asian(const Setting& s, size_t paths) {
    const ql::Handle<ql::BlackVolTermStructure> vol{make_shared<ql::BlackConstantVol>(
        s.today, ql::NullCalendar{}, 0.2 * std::sqrt(pace), s.days)};
    const auto process = make_shared<ql::BlackScholesMertonProcess>(s.spot, s.yield, s.rate, vol);
    std::vector<ql::Date> fixings;
    for (int day = 1; day <= steps; ++day) fixings.push_back(s.today + day);
    ql::DiscreteAveragingAsianOption option{
        ql::Average::Arithmetic, 0.0, 0, fixings, s.call, s.expiry};
    option.setPricingEngine(ql::MakeMCDiscreteArithmeticAPEngine<ql::PseudoRandom>(process)
                                .withBrownianBridge(false)  // the default is slower
                                .withSamples(paths)
                                .withSeed(1));
    report(option, paths);
}

void heston(const Setting& s, size_t paths) {
    const auto process = make_shared<ql::HestonProcess>(
        s.rate, s.yield, s.spot, 0.04 * pace, 1.5 * pace, 0.04 * pace, 0.3 * pace, -0.7,
        ql::HestonProcess::QuadraticExponentialMartingale);
    ql::VanillaOption option{s.call, s.expiry};
    option.setPricingEngine(ql::MakeMCEuropeanHestonEngine<ql::PseudoRandom>(process)
                                .withSteps(steps)
                                .withSamples(paths)
                                .withSeed(1));
    report(option, paths);
}

// A table of local vols is several times quicker than Dupire's formula at every step.
void local_vol(const Setting& s, size_t paths) {
    constexpr size_t weeks = 156, nodes = 128;
    constexpr double step = 3.0 / weeks, carry = index_surface::rate - index_surface::yield;
    std::vector<double> times;
    std::vector<ql::ext::shared_ptr<std::vector<double>>> prices;
    const auto vols = make_shared<ql::Matrix>(nodes, weeks);
    for (size_t week = 0; week < weeks; ++week) {
        const double time = times.emplace_back(step * static_cast<double>(week));
        const double deviation = std::sqrt(index_surface::total_variance(time + step, 0));
        prices.push_back(make_shared<std::vector<double>>());
        for (size_t node = 0; node < nodes; ++node) {
            const double k = deviation * (10.5 * static_cast<double>(node) / (nodes - 1) - 7);
            prices.back()->push_back(index_surface::spot * std::exp(carry * time + k));
            (*vols)[node][week] = index_surface::local_vol(time, time + step, k);
        }
    }
    const auto flat = [&](double rate) {
        return ql::Handle<ql::YieldTermStructure>{
            make_shared<ql::FlatForward>(s.today, rate, s.days)};
    };
    const auto table =
        ql::ext::make_shared<ql::FixedLocalVolSurface>(s.today, times, prices, vols, s.days);
    table->enableExtrapolation();
    const auto process = make_shared<ql::GeneralizedBlackScholesProcess>(
        s.spot, flat(index_surface::yield), flat(index_surface::rate),
        ql::Handle<ql::BlackVolTermStructure>{
            make_shared<ql::BlackConstantVol>(s.today, ql::NullCalendar{}, 0.2, s.days)},
        ql::Handle<ql::LocalVolTermStructure>{table});
    ql::VanillaOption option{s.call, make_shared<ql::EuropeanExercise>(s.today + 1095)};
    option.setPricingEngine(ql::MakeMCEuropeanEngine<ql::PseudoRandom>(process)
                                .withSteps(weeks)
                                .withSamples(paths)
                                .withSeed(1));
    report(option, paths);
}

// The engine exercises at each of its steps.
void bermudan(const Setting& s, size_t paths) {
    const auto process = make_shared<ql::BlackScholesMertonProcess>(
        ql::Handle<ql::Quote>{make_shared<ql::SimpleQuote>(36)}, s.yield,
        ql::Handle<ql::YieldTermStructure>{make_shared<ql::FlatForward>(s.today, 0.06, s.days)},
        ql::Handle<ql::BlackVolTermStructure>{
            make_shared<ql::BlackConstantVol>(s.today, ql::NullCalendar{}, 0.2, s.days)});
    ql::VanillaOption option{make_shared<ql::PlainVanillaPayoff>(ql::Option::Put, 40),
                             make_shared<ql::AmericanExercise>(s.today, s.today + 365)};
    option.setPricingEngine(ql::MakeMCAmericanEngine<ql::PseudoRandom>(process)
                                .withSteps(50)
                                .withPolynomialOrder(3)
                                .withCalibrationSamples(32'768)
                                .withSamples(paths)
                                .withSeed(1));
    report(option, paths);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::map<std::string, void (*)(const Setting&, size_t)> jobs{
        {"asian", asian}, {"heston", heston}, {"local-vol", local_vol}, {"bermudan", bermudan}};
    const auto job = argc == 3 ? jobs.find(argv[1]) : jobs.end();
    if (job == jobs.end()) {
        std::fputs("usage: path_peers asian|heston|local-vol|bermudan PATHS\n", stderr);
        return 2;
    }
    const Setting setting;
    ql::Settings::instance().evaluationDate() = setting.today;
    job->second(setting, std::stoul(argv[2]));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
#else
int main() {
    std::fputs("QuantLib is not built in: install libquantlib0-dev\n", stderr);
    return 1;
}
#endif
