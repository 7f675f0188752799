// Merges the named inputs, and reads a position and the settings from them.
#include "io/fields/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "io/tables/cells.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Both have a name=value on each line.
std::string with_other_terms(const std::string& own, const std::string& others) {
    const auto name_in = [](std::string_view line) { return split(line, '=').front(); };
    const std::vector<std::string_view> own_lines = split(own, '\n');
    std::string all = own;
    for (const std::string_view line : split(others, '\n')) {
        if (std::ranges::count(own_lines, name_in(line), name_in) == 0)
            all.append("\n").append(line);
    }
    return all;
}

}  // namespace

void Inputs::add(Field field, Input input) {
    if (const auto& earlier = find(field);
        earlier && (field == Field::column || field == Field::term)) {
        input.text.insert(0, earlier->text + '\n');
    } else if (earlier) {
        const Message problem = fmt::format("given twice, as {} and as {}: give it once",
                                            in_quotes(earlier->text), in_quotes(input.text));
        const std::string_view name = info(field).name;
        throw input_error(codes::repeated, {input.file, input.line, name},
                          input.file.empty() ? problem : message("{}: {}", name, problem));
    }
    replace(field, std::move(input));
}

void Inputs::replace(Field field, std::optional<Input> input) {
    inputs_.at(index_of(field)) = std::move(input);
}

void Inputs::set_number(Field field, double number) {
    replace(field, Input{.text = fmt::to_string(number), .number = number});
}

Value Inputs::value(Field field, std::optional<Unit> unit) const {
    const auto& input = find(field);
    if (!input) return {};
    return input->number ? number_value(field, *input->number, unit)
                         : parse_value(field, input->text, unit);
}

void Inputs::fill_from(Inputs fallback) {
    const auto override_together = [&](std::span<const Field> fields) {
        const bool given = std::ranges::any_of(fields, [&](Field field) { return has(field); });
        for (const Field field : given ? fields : fields.first(0)) {
            fallback.replace(field, std::nullopt);
        }
    };
    if (fallback.has(Field::expiry) && (has(Field::maturity) || has(Field::days))) {
        fallback.replace(Field::valuation_date, std::nullopt);
        fallback.replace(Field::day_count, std::nullopt);
    }
    override_together(maturity_fields);
    override_together(std::array{Field::quiet, Field::verbose});
    override_together(std::array{Field::payoff, Field::contract});
    override_together(std::array{Field::steps, Field::dates, Field::frequency});
    override_together(std::array{Field::underlying, Field::underlyings});
    override_together(std::array{Field::correlations, Field::correlation});
    if (auto& own = inputs_.at(index_of(Field::term)); own && fallback.has(Field::term)) {
        own->text = with_other_terms(own->text, fallback.text(Field::term).value_or(""));
    }
    for (std::size_t index = 0; index < field_count; ++index) {
        if (!inputs_.at(index)) inputs_.at(index) = std::move(fallback.inputs_.at(index));
    }
}

std::optional<std::string> Inputs::text(Field field) const {
    const auto& input = find(field);
    return input ? std::optional{input->text} : std::nullopt;
}

std::string Inputs::explain(const InputError& error, Spelling spelling) const {
    const Diagnostic& fault = error.diagnostic();
    if (!fault.file.empty() || fault.field.empty()) return worded(fault, spelling);
    const auto field = find_field(fault.field);
    Message name = field ? mention(*field) : Message{fault.field};
    if (const auto input = field ? find(*field) : std::nullopt; input && !input->file.empty()) {
        name = fmt::format("{}, line {}: {}", input->file, input->line, fault.field);
    }
    return worded(message("{}: {}", name, fault.message), spelling);
}

Terms read_terms(const Inputs& inputs, Diagnostics& diagnostics) {
    Terms terms;
    for (const Field field : term_fields) {
        if (!inputs.has(field)) continue;
        const Value value = inputs.value(field, inputs.get<Unit>(unit_setting(field)));
        terms.set(field, value);
        if (info(field).domain.kind == Kind::annual && field != Field::vol) {
            check_unit(field, std::get<Annual>(value), diagnostics);
        }
    }
    return terms;
}

Settings read_settings(const Inputs& inputs) {
    const Settings usual;
    const auto confidence = inputs.text(Field::confidence);
    const auto gpus = inputs.text(Field::gpus);
    if (const auto every = inputs.text(Field::checkpoint_every);
        every && !inputs.has(Field::checkpoint)) {
        refuse(codes::unused, Field::checkpoint_every,
               fmt::format("{} would not be used: it goes only with a checkpoint file",
                           in_quotes(*every)));
    }
    return {
        .paths = inputs.get<std::uint64_t>(Field::paths),
        .seed = inputs.get<std::uint64_t>(Field::seed).value_or(usual.seed),
        .generator = inputs.get<Generator>(Field::generator).value_or(usual.generator),
        .precision = inputs.get<Precision>(Field::precision).value_or(usual.precision),
        .confidence = confidence ? parse_confidence(*confidence) : usual.confidence,
        .greeks = inputs.get<bool>(Field::greeks).value_or(usual.greeks),
        .antithetic = inputs.get<bool>(Field::antithetic).value_or(usual.antithetic),
        .control_variate = inputs.get<bool>(Field::control_variate).value_or(usual.control_variate),
        .target_error = inputs.get<double>(Field::target_error),
        .backend = inputs.get<Backend>(Field::backend).value_or(usual.backend),
        .threads = inputs.get<unsigned>(Field::threads),
        .isa = inputs.get<Isa>(Field::isa).value_or(usual.isa),
        .gpus = gpus ? parse_gpus(*gpus) : usual.gpus,
        .block_size = inputs.get<unsigned>(Field::block_size),
        .grid_size = inputs.get<unsigned>(Field::grid_size),
        .verify = inputs.get<bool>(Field::verify).value_or(usual.verify),
        .checkpoint = read_file_name(inputs, Field::checkpoint).value_or(""),
        .checkpoint_every =
            inputs.get<double>(Field::checkpoint_every).value_or(usual.checkpoint_every),
        .time_limit = inputs.get<double>(Field::time_limit),
        .method = inputs.get<PricingMethod>(Field::method).value_or(usual.method),
        .training_paths = inputs.get<std::uint64_t>(Field::training_paths),
        .upper_bound = inputs.get<bool>(Field::upper_bound).value_or(usual.upper_bound),
        .sensitivities = switch_for_file(inputs, Field::sensitivities)
                             .value_or(inputs.has(Field::sensitivities)),
    };
}

std::optional<bool> switch_for_file(const Inputs& inputs, Field field) {
    if (field != Field::sensitivities && field != Field::scenarios) return std::nullopt;
    return parse_toggle(inputs.text(field).value_or(""));
}

std::optional<std::string> read_file_name(const Inputs& inputs, Field field) {
    if (switch_for_file(inputs, field).has_value()) return std::nullopt;
    auto name = inputs.text(field);
    if (name && (name->empty() || name->find('\0') != std::string::npos)) {
        refuse_value(field, *name);
    }
    return name;
}

std::optional<std::string> sheet_for_table(Field table, const Inputs& inputs) {
    const auto is_workbook = [&](Field field) {
        const std::string name = lower_case(inputs.text(field).value_or(""));
        return info(field).domain.unit == "FILE" &&
               (name.ends_with(".xlsx") || name.ends_with(".xlsm"));
    };
    const bool others_are =
        !is_workbook(Field::book) &&
        std::ranges::any_of(fields_in(std::array{Group::market, Group::risk, Group::stress}),
                            is_workbook);
    const bool is_meant =
        others_are ? is_workbook(table) : table == Field::book || !inputs.has(Field::book);
    return is_meant ? inputs.text(Field::sheet) : std::nullopt;
}

}  // namespace optmc::io
