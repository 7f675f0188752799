// Named text becomes the position and settings that were meant, or one clear refusal.
#include "io/fields/inputs.hpp"

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "io/trades/holding.hpp"
#include "tests/io/tags.hpp"

using namespace optmc;
using namespace optmc::io;
using doctest::Contains;

namespace {

using Changes = std::initializer_list<std::pair<Field, const char*>>;

Inputs changed(Inputs inputs, Changes changes) {
    for (const auto& [field, text] : changes) {
        inputs.replace(field, text == nullptr ? std::nullopt : std::optional{Input{text}});
    }
    return inputs;
}

// An at-the-money call; a null text removes a field.
Inputs call(Changes changes = {}) {
    return changed(changed({}, {{Field::type, "call"},
                                {Field::spot, "100"},
                                {Field::strike, "100"},
                                {Field::maturity, "1"},
                                {Field::rate, "0.05"},
                                {Field::vol, "0.2"}}),
                   changes);
}

Position position_of(const Inputs& inputs) {
    Diagnostics diagnostics;
    return read_holding(inputs, diagnostics).position;
}

std::string warning_of(const Inputs& inputs) {
    Diagnostics diagnostics;
    read_holding(inputs, diagnostics);
    return diagnostics.warnings.empty() ? ""
                                        : worded(diagnostics.warnings.front(), Spelling::flags);
}

doctest::String refusal_of(const Inputs& inputs) {
    try {
        position_of(inputs);
        read_settings(inputs);
    } catch (const InputError& error) {
        return inputs.explain(error).c_str();
    }
    return "accepted";
}

}  // namespace

TEST_CASE("every term reaches its place in the position") {
    const Position position = position_of(call({{Field::type, "PUT"},
                                                {Field::strike, "95"},
                                                {Field::model, "Garman_Kohlhagen"},
                                                {Field::foreign_rate, "4.1%"},
                                                {Field::steps, "12"},
                                                {Field::quantity, "-3"},
                                                {Field::multiplier, "1e5"},
                                                {Field::premium, "2.5"}}));
    CHECK(position.type == OptionType::put);
    CHECK(position.spot == 100);
    CHECK(position.strike == 95);
    CHECK(position.maturity == 1);
    CHECK(position.rate == 0.05);
    CHECK(position.vol == 0.2);
    CHECK(position.model == Model::garman_kohlhagen);
    CHECK(position.foreign_rate == 0.041);
    CHECK(position.steps == 12);
    CHECK(position.quantity == -3);
    CHECK(position.multiplier == 100'000);
    CHECK(position.premium == 2.5);
}

TEST_CASE("the defaults in the help are those of the library") {
    Inputs inputs = call({{Field::checkpoint, "run.ckpt"}});
    for (std::size_t index = 0; index < field_count; ++index) {
        const FieldInfo& row = info(static_cast<Field>(index));
        if (!row.fallback.empty() && row.field != Field::day_count) {
            inputs.add(row.field, {std::string{row.fallback}});
        }
    }
    const Position position = position_of(inputs);
    CHECK(position.dividend == Position{}.dividend);
    CHECK(position.model == Position{}.model);
    CHECK(position.steps == Position{}.steps);
    CHECK(position.quantity == Position{}.quantity);
    CHECK(position.multiplier == Position{}.multiplier);
    const Settings settings = read_settings(inputs);
    CHECK(settings.paths == default_paths);
    CHECK(settings.seed == Settings{}.seed);
    CHECK(settings.generator == Settings{}.generator);
    CHECK(settings.precision == Settings{}.precision);
    CHECK(settings.confidence == Settings{}.confidence);
    CHECK(settings.gpus == Settings{}.gpus);
    CHECK(settings.checkpoint_every == Settings{}.checkpoint_every);
}

TEST_CASE("days and an expiry date become years") {
    CHECK(position_of(call({{Field::maturity, nullptr}, {Field::days, "73"}})).maturity == 0.2);
    const Inputs dated = call({{Field::maturity, nullptr},
                               {Field::expiry, "2027-06-18"},
                               {Field::valuation_date, "2027-01-15"}});
    CHECK(position_of(dated).maturity == 154.0 / 365);
    CHECK(position_of(changed(dated, {{Field::day_count, "30/360"}})).maturity == 153.0 / 360);
    CHECK(position_of(changed(dated, {{Field::expiry, "2027-01-15"}})).maturity == 0);
    CHECK(refusal_of(changed(dated, {{Field::expiry, "2027-01-14"}})) ==
          Contains("--expiry: 2027-01-14 is in the past"));
    CHECK(refusal_of(changed(dated, {{Field::valuation_date, nullptr}})) ==
          Contains("--valuation-date: missing"));
    CHECK(refusal_of(changed(dated, {{Field::days, "3"}})) == Contains("cannot be given with"));
}

TEST_CASE("a size that looks like a percentage warns, then is refused, unless its unit is stated") {
    CHECK(warning_of(call({{Field::vol, "2"}, {Field::rate, "-0.25"}})).empty());
    CHECK(warning_of(call({{Field::vol, "5"}})).starts_with("vol 5 means 500% a year"));
    CHECK(warning_of(call({{Field::rate, "-0.618873"}})).find("-0.618873% or -0.00618873") !=
          std::string::npos);
    CHECK(refusal_of(call({{Field::vol, "20"}})) == Contains("write 20% or 0.2"));
    CHECK(refusal_of(call({{Field::dividend, "1"}})) == Contains("--rate-unit"));
    CHECK(warning_of(call({{Field::vol, "600%"}})).empty());
    CHECK(position_of(call({{Field::vol, "6"}, {Field::vol_unit, "fraction"}})).vol == 6);
    CHECK(position_of(call({{Field::vol, "20"}, {Field::vol_unit, "percent"}})).vol == 0.2);
    CHECK(position_of(call({{Field::vol, "20%"}, {Field::vol_unit, "percent"}})).vol == 0.2);
    CHECK(position_of(call({{Field::rate, "4.1"}, {Field::rate_unit, "percent"}})).rate == 0.041);
}

TEST_CASE("a refusal names the flag, the value and what is allowed") {
    CHECK(refusal_of(call({{Field::multiplier, "-3"}})) ==
          "--multiplier: '-3' is not allowed: use a number above 0");
    CHECK(refusal_of(call({{Field::type, "straddle"}})) ==
          "--type: 'straddle' is not allowed: use call or put");
    CHECK(refusal_of(call({{Field::exercise, "Asian"}})) == Contains("american or bermudan"));
    CHECK(refusal_of(call({{Field::payoff, "chooser"}})) == Contains("use vanilla, digital"));
    CHECK(refusal_of(call({{Field::strike, "1,234"}})) == Contains("a point for decimals"));
    CHECK(refusal_of(call({{Field::steps, "100001"}})) == Contains("1 to 100,000"));
    CHECK(refusal_of(call({{Field::paths, "1000000000000001"}})) == Contains("1 to 1e15"));
    CHECK(refusal_of(call({{Field::confidence, "95"}})) == Contains("95%"));
    CHECK(refusal_of(call({{Field::confidence, "0.95,95%"}})) == Contains("twice"));
    CHECK(refusal_of(call({{Field::gpus, "0,-1"}})) == Contains("--gpus: '0,-1'"));
    CHECK(refusal_of(call({{Field::spot, nullptr}, {Field::vol, nullptr}})) ==
          "--spot: missing: give a number above 0, or any under bachelier; also missing: vol");
}

TEST_CASE("nothing typed is silently ignored") {
    CHECK(refusal_of(call({{Field::model, "black76"}, {Field::foreign_rate, "1%"}})) ==
          Contains("--foreign-rate: '1%' would not be used"));
    CHECK(refusal_of(call({{Field::model, "black76"}, {Field::dividend, "0"}})) ==
          Contains("--dividend"));
    CHECK(refusal_of(call({{Field::day_count, "act/360"}})) == Contains("--day-count"));
    CHECK(refusal_of(call({{Field::checkpoint_every, "5"}})) == Contains("--checkpoint-every"));
    CHECK(refusal_of(call({{Field::model, "garman-kohlhagen"}})) ==
          Contains("--foreign-rate: missing"));
}

TEST_CASE("a refusal has the code and the field of its fault") {
    const auto tag = [](Changes changes) {
        return test::tag_of(test::error_of([&] { position_of(call(changes)); }));
    };
    CHECK(tag({{Field::type, "straddle"}}) == "type not-allowed");
    CHECK(tag({{Field::spot, nullptr}}) == "spot missing");
    CHECK(tag({{Field::vol, "20"}}) == "vol doubtful-unit");
    CHECK(tag({{Field::day_count, "act/360"}}) == "day_count unused");
}

TEST_CASE("flags win over a file, whichever way each gives the maturity") {
    Inputs flags = changed({}, {{Field::days, "73"}, {Field::spot, "90"}});
    flags.fill_from(call({{Field::maturity, nullptr},
                          {Field::expiry, "2027-06-18"},
                          {Field::valuation_date, "2027-01-15"}}));
    CHECK(position_of(flags).maturity == 0.2);
    CHECK(position_of(flags).spot == 90);
    CHECK(position_of(flags).strike == 100);
}

TEST_CASE("typed terms fall back field by field, and those not used are passed over") {
    Diagnostics diagnostics;
    Terms row;
    row.set(Field::days, 73.0);
    row.set(Field::model, choice_of(Model::black76));
    row.fill_from(read_terms(call({{Field::dividend, "2%"}}), diagnostics));
    CHECK(to_position(row).maturity == 0.2);
    CHECK(to_position(row).dividend == 0);
    CHECK(unused_terms(row) == TermSet{}.set(index_of(Field::dividend)));
    CHECK_THROWS_AS(number_value(Field::multiplier, -1.0), InputError);
    CHECK_THROWS_AS(number_value(Field::quantity, required), InputError);
}
