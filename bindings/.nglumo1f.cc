// price, for each element of some arrays. They run as one batch, and so share their draws.
#include "bindings/array_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/output/sensitivities.hpp"
#include "io/text/numbers.hpp"

namespace optmc::bindings {

using io::Field;

void ArrayJob::read_fields(const commands::Request& request, const Ranks& /*ranks*/) {
    if (request.inputs().has(Field::report)) {
        io::refuse(io::codes::conflict, Field::report,
                   "it cannot be given with arrays: use batch for a report on many positions");
    }
    for (const auto& [field, cells] : arrays_.fields) {
        if (cells.rows() > max_positions) {
            io::refuse(io::codes::over_limit, field,
                       fmt::format("{} elements are over the limit of {}",
                                   io::with_commas(cells.rows()), io::with_commas(max_positions)));
        }
    }
}

void ArrayJob::read_tables(const commands::Request& request) {
    Elements elements{request, arrays_, io::Purpose::price, diagnostics_};
    holdings_.reserve(arrays_.size());
    for (std::size_t element = 0; element < arrays_.size(); ++element) {
        add_to_market(holdings_.emplace_back(elements.holding(element)));
    }
    add_warnings(elements.warnings());
}

// The elements' markets differ only in which underlyings they have, and in whose fixings were read.
void ArrayJob::add_to_market(io::Holding& holding) {
    if (!holding.trade) return;
    if (!market_) market_ = std::make_shared<MarketData>(*holding.market);
    for (const Underlying& asset : holding.market->underlyings) {
        std::vector<Underlying>& known = market_->underlyings;
        const auto same = std::ranges::find(known, asset.name, &Underlying::name);
        if (same == known.end()) {
            known.push_back(asset);
        } else if (same->fixings.empty()) {
            same->fixings = asset.fixings;
        }
    }
    holding.market = market_;
}

BatchResult ArrayJob::price_trades(Engine& engine) const {
    std::vector<Trade> trades;
    for (const io::Holding& holding : holdings_) {
        trades.push_back(holding.as_trade());
        trades.back().id = arrays_.name_of(trades.size() - 1);
    }
    try {
        return engine.batch_trades(trades, *market_, settings_);
    } catch (const InputError& error) {
        const auto faulty = std::ranges::find(trades, error.diagnostic().id, &Trade::id);
        if (faulty == trades.end()) throw;
        const auto element = static_cast<std::size_t>(faulty - trades.begin());
        Diagnostic fault = error.diagnostic();
        fault.id = holdings_[element].id;
        throw arrays_.placed(InputError{std::move(fault)}, element);
    }
}

RunInfo& ArrayJob::simulate(Engine& engine) {
    std::vector<Position> positions(market_ ? 0 : holdings_.size());
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = holdings_[i].position;
    result_ = market_ ? price_trades(engine) : engine.batch(positions, settings_);
    if (market_) {
        const MarketIndex market{*market_};
        for (const io::Holding& holding : holdings_) {
            used_.push_back(holding.trade ? terms_used(*holding.trade, market) : TermsUsed{});
        }
    }
    add_warnings(result_.diagnostics);
    ElementWarnings own;
    for (std::size_t element = 0; element < holdings_.size(); ++element) {
        const io::Holding& holding = holdings_[element];
        io::name_sensitivities(result_.positions[element], holding.underlying, holding.currency);
        own.add(result_.positions[element].diagnostics, element);
    }
    add_warnings(own.placed(arrays_));
    warn_of_unused_settings(result_.positions);
    result_.warnings = warning_texts();
    return result_.run;
}

std::string ArrayJob::what_is_missing() const {
    return std::ranges::all_of(result_.positions, &Valuation::complete)
               ? ""
               : "some elements did not reach the target error within the paths";
}

void ArrayJob::describe(io::TreeWriter& out) const {
    out.object(io::TreeWriter::Layout::lines, [&] {
        out.key("elements").objects(holdings_.size(), [&](io::TreeWriter& item, std::size_t i) {
            const io::PositionRow row = row_of(i);
            io::write_valuation(item, row.valuation, row.trade);
            io::write_input(item, holdings_[i], settings_, row.used);
            io::write_cash_greeks(item, row);
            if (settings_.sensitivities) io::write_sensitivities(item, row.valuation.sensitivities);
        });
        out.field("complete", why_partial().empty());
        out.key("warnings").value(result_.warnings, io::TreeWriter::Layout::lines);
        io::write_run(out, result_.run);
    });
}

io::PositionRow ArrayJob::row_of(std::size_t element) const {
    const io::Holding& holding = holdings_[element];
    return {.id = holding.id,
            .underlying = holding.underlying,
            .position = holding.position,
            .valuation = result_.positions[element],
            .days_a_year = io::days_a_year(holding.dates),
            .trade = holding.trade.get(),
            .used = holding.trade ? &used_[element] : nullptr};
}

io::ResultTable ArrayJob::positions() const {
    const auto row_at = [this](std::size_t element) { return row_of(element); };
    const bool with_trades = market_ != nullptr;
    io::ResultTable table{holdings_.size(),
                          io::position_columns(row_at, settings_, spelling(), with_trades)};
    io::add_market_columns(table, row_at, settings_, with_trades);
    io::add_method_columns(table, row_at, io::any_early_exercise(result_.positions));
    return table;
}

io::ResultTable ArrayJob::sensitivities() const {
    std::vector<io::OwnedSensitivities> owners;
    owners.reserve(holdings_.size());
    const bool has_own_ids = std::ranges::count(arrays_.fields, Field::id, &FieldArray::field) > 0;
    for (std::size_t element = 0; element < holdings_.size(); ++element) {
        const std::string& id = holdings_[element].id;
        owners.push_back({has_own_ids && !id.empty() ? id : arrays_.name_of(element),
                          &result_.positions[element].sensitivities});
    }
    return io::sensitivity_lines(std::move(owners));
}

}  // namespace optmc::bindings
#define NEXT_SOURCE
#undef NEXT_SOURCE
// What a call from C and a call from Python have in common.
#include "bindings/call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "bindings/array_job.hpp"
#include "commands/batch.hpp"
#include "commands/calibrate.hpp"
#include "commands/implied.hpp"
#include "commands/market.hpp"
#include "commands/price.hpp"
#include "commands/risk.hpp"
#include "io/fields/trade_terms.hpp"
#include "io/output/find_path.hpp"
#include "io/text/text.hpp"

namespace optmc::bindings {
namespace {

using commands::Job;
using commands::Request;
using io::Field;

template <class JobType>
constexpr Command command_for(std::string_view name) {
    return {name, JobType::fields, []() -> std::unique_ptr<Job> {
                return std::make_unique<JobType>(commands::Caller::library);
            }};
}

constexpr std::array command_table{
    command_for<commands::PriceJob>("price"), command_for<commands::BatchJob>("batch"),
    command_for<commands::RiskJob>("risk"), command_for<commands::ImpliedJob>("implied"),
    command_for<commands::CalibrateJob>("calibrate")};

// An InputError whose text has more lines than its diagnostic's message.
class ExplainedError final : public InputError {
public:
    ExplainedError(Diagnostic fault, std::string text)
        : InputError(std::move(fault)), text_(std::move(text)) {}

    [[nodiscard]] const char* what() const noexcept override { return text_.c_str(); }

private:
    std::string text_;
};

ExplainedError explained(const InputError& error, const Job& job) {
    Diagnostic fault = error.diagnostic();
    std::string text = error.what();
    if (const auto rows = job.bad_rows(); fault.code == commands::bad_rows_code && !rows.empty()) {
        fault.file = rows[0].file;
        fault.line = rows[0].line;
        fault.id = rows[0].id;
        text += ", and lists every error";
        for (const std::string& kind : job.bad_row_texts()) text += '\n' + kind;
    }
    for (const std::string& warning : job.warning_texts()) text += '\n' + warning;
    return {std::move(fault), std::move(text)};
}

// What a file holds, or what the tables in a market's folder do.
std::string contents_of(const Request& request, Field field) {
    std::string bytes;
    if (field == Field::market) {
        for (const std::string& path : commands::market_folder_files(request)) {
            bytes += io::load_source(path).bytes;
        }
    }
    return bytes.empty() ? request.load_file(field).bytes : bytes;
}

// Ranks that have the same job get the same text, whatever their hardware and their tables' paths.
std::string fingerprint(const Command& command, const Request& request, const Arrays& arrays,
                        const Job& job) {
    std::size_t hash = 0;
    const auto add_hash = [&](std::size_t part) { hash = 31 * hash + part; };
    const auto add = [&](std::string_view text) { add_hash(std::hash<std::string_view>{}(text)); };
    const auto add_column = [&](const io::InputColumn& column) {
        add(column.header());
        for (std::size_t row = 0; row < column.rows(); ++row) {
            const auto number = column.number(row);
            number ? add_hash(std::hash<double>{}(*number)) : add(column.cell(row).text);
        }
    };
    add(command.name);
    for (const FieldArray& array : arrays.fields) add_column(array.cells);
    for (const Contract& contract : job.contracts()) add(contract.text());
    for (const Field field : command.fields()) {
        const auto text = request.inputs().text(field);
        if (!text || io::info(field).group == io::Group::hardware) continue;
        add(io::info(field).name);
        const auto columns = request.columns(field);
        const bool is_file = field == Field::contract
                                 ? text->find('\n') == std::string::npos
                                 : commands::is_table(field) && columns.empty();
        add(is_file ? contents_of(request, field) : *text);
        for (const io::InputColumn& column : columns) add_column(column);
    }
    return fmt::to_string(hash);
}

void require_same_job(const Command& command, const Request& request, const Arrays& arrays,
                      const Job& job, Ranks& ranks) {
    if (ranks.size() == 1) return;
    std::string own;
    all_or_none(ranks, [&] { own = fingerprint(command, request, arrays, job); });
    std::string first = own;
    ranks.broadcast(first);
    all_or_none(ranks, [&] {
        if (own == first) return;
        throw io::input_error(io::codes::conflict, {},
                              "this job is not rank 0's: only hardware settings may differ");
    });
}

void read_into(Job& job, const Command& command, const Request& request, const Arrays& arrays,
               Ranks& ranks) {
    all_or_none(ranks,
                [&] { refuse_other_fields(command.name, command.fields(), request.inputs()); });
    try {
        job.read(request, ranks);
    } catch (const InputError& error) {
        throw explained(error, job);
    }
    require_same_job(command, request, arrays, job, ranks);
}

}  // namespace

std::span<const Command> all_commands() {
    return command_table;
}

const Command& command_named(std::string_view name) {
    const auto* const found = std::ranges::find(command_table, name, &Command::name);
    if (found != command_table.end()) return *found;
    throw io::input_error("unknown-name", {}, io::in_quotes(name) + " is not a command");
}

Field field_named(std::string_view name) {
    for (std::size_t index = 0; index < io::field_count; ++index) {
        if (const auto field = static_cast<Field>(index); io::info(field).name == name)
            return field;
    }
    std::vector<Field> known;
    for (const Command& command : command_table) {
        std::ranges::copy(command.fields(), std::back_inserter(known));
    }
    const auto meant = io::closest_field(name, known);
    throw io::input_error(
        "unknown-name", {},
        fmt::format("{} is not a field{}", io::in_quotes(name),
                    meant ? fmt::format(": did you mean {}?", io::info(*meant).name) : ""));
}

void set_term(Request& request, std::string_view name, const std::optional<std::string>& value) {
    const std::string line = fmt::format("{}={}", name, value.value_or(""));
    if (name.find('=') != std::string_view::npos || line.find('\n') != std::string::npos) {
        io::refuse_value(Field::term, line);
    }
    const std::string before = request.inputs().text(Field::term).value_or("");
    std::vector<std::string_view> lines = io::split(before, '\n');
    std::erase_if(
        lines, [&](std::string_view old) { return old.empty() || io::split(old, '=')[0] == name; });
    if (value) lines.push_back(line);
    request.set_text(Field::term, lines.empty()
                                      ? std::nullopt
                                      : std::optional{fmt::to_string(fmt::join(lines, "\n"))});
}

void set_named(Request& request, std::string_view name, std::optional<std::string> text) {
    if (std::ranges::count(io::built_in_terms(), name) > 0) return set_term(request, name, text);
    request.set_text(field_named(name), std::move(text));
}

void refuse_other_fields(std::string_view call, std::span<const Field> taken,
                         const io::Inputs& inputs) {
    for (const Field field : commands::all_fields()) {
        if (inputs.has(field) && std::ranges::count(taken, field) == 0) {
            throw io::input_error(io::codes::unused, {.field = io::info(field).name},
                                  fmt::format("{} does not take it", call));
        }
    }
}

std::unique_ptr<Job> read_job(const Command& command, const Request& request, Ranks& ranks) {
    std::unique_ptr<Job> job = command.new_job();
    read_into(*job, command, request, {}, ranks);
    return job;
}

std::unique_ptr<Job> read_array_job(const Request& request, Arrays arrays, Ranks& ranks) {
    auto job = std::make_unique<ArrayJob>(std::move(arrays));
    read_into(*job, command_named("price"), request, job->arrays(), ranks);
    return job;
}

void run_job(Job& job, Session& session, const commands::OnProgress& on_progress) {
    session.in_turn(on_progress, [&](Engine& engine) {
        job.run(engine, session.ranks(), on_progress);
        job.write_files(session.ranks());
    });
}

bool find_in_result(const Job& job, std::string_view path, io::TreeWriter& target) {
    return io::find_path([&](io::TreeWriter& out) { job.describe(out); }, path, target);
}

}  // namespace optmc::bindings
#define NEXT_SOURCE
#undef NEXT_SOURCE
// Reads each element of some arrays as one holding.
#include "bindings/elements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "commands/holding.hpp"
#include "io/report/text_table.hpp"
#include "io/text/numbers.hpp"
#include "io/trades/assets.hpp"

namespace optmc::bindings {
namespace {

using io::Field;

// A column holds NaN as an empty cell.
std::string_view text_in(const io::InputColumn& cells, std::size_t element) {
    const std::string_view text = cells.cell(element).text;
    return text.empty() ? "nan" : text;
}

// The other choices decide which terms a position uses.
bool leaves_needs_alone(const FieldArray& array) {
    return io::index_of(array.field) < io::term_count &&
           (array.field == Field::type || io::info(array.field).domain.kind != io::Kind::choice);
}

}  // namespace

bool may_be_array(Field field) {
    const io::FieldInfo& row = io::info(field);
    return (row.group == io::Group::position || row.group == io::Group::trade) &&
           row.domain.kind != io::Kind::list && !commands::names_file(field) &&
           field != Field::term && field != Field::valuation_date;
}

std::size_t Arrays::size() const {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

std::string Arrays::name_of(std::size_t element) const {
    std::vector<std::size_t> index(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) {
        index[axis] = element % shape[axis];
    }
    return fmt::format("index [{}]", fmt::join(index, ", "));
}

InputError Arrays::placed(const InputError& error, std::size_t element) const {
    Diagnostic fault = error.diagnostic();
    std::string& text = fault.message.text;
    const std::size_t end_of_words = io::split_message(text).first.size();
    if (!shape.empty()) text.insert(end_of_words, fmt::format(" (at {})", name_of(element)));
    return InputError{std::move(fault)};
}

void ElementWarnings::add(std::span<const Diagnostic> warnings, std::size_t element) {
    for (const Diagnostic& warning : warnings) {
        const auto kind = std::ranges::find_if(kinds_, [&](const Kind& known) {
            return known.warning.code == warning.code && known.warning.field == warning.field &&
                   (known.first != element || known.warning.message.text == warning.message.text);
        });
        if (kind == kinds_.end()) {
            kinds_.push_back({warning, element, element});
        } else if (std::exchange(kind->last, element) != element) {
            ++kind->elements;
        }
    }
}

std::vector<Diagnostic> ElementWarnings::placed(const Arrays& arrays) const {
    std::vector<Diagnostic> warnings;
    for (const Kind& kind : kinds_) {
        Message& message = warnings.emplace_back(kind.warning).message;
        if (arrays.shape.empty()) continue;
        const std::string more =
            kind.elements == 1 ? ""
                               : fmt::format(", and {} more", io::with_commas(kind.elements - 1));
        io::append(message, fmt::format(" (at {}{})", arrays.name_of(kind.first), more));
    }
    return warnings;
}

Elements::Elements(commands::Request request, const Arrays& arrays, io::Purpose purpose,
                   io::Diagnostics& diagnostics)
    : arrays_(&arrays),
      purpose_(purpose),
      request_(std::move(request)),
      market_(commands::read_market_of_holding(request_, diagnostics)) {
    for (const FieldArray& array : arrays.fields) {
        // Such an array could be taken for a list by underlying.
        if (request_.inputs().has(Field::underlyings) &&
            io::index_of(array.field) < io::term_count &&
            io::asset_terms[io::index_of(array.field)]) {
            io::refuse(io::codes::conflict, array.field,
                       "an array is not allowed beside underlyings: use one value for them all, or "
                       "give each its own in the market");
        }
    }
}

io::Holding Elements::holding(std::size_t element) {
    try {
        io::Diagnostics diagnostics;
        io::Holding holding = shared_ ? read_from_shared(*shared_, element, diagnostics)
                                      : read_in_full(element, diagnostics);
        warnings_.add(diagnostics.warnings, element);
        return holding;
    } catch (const InputError& error) {
        throw arrays_->placed(error, element);
    }
}

io::Holding Elements::read_in_full(std::size_t element, io::Diagnostics& diagnostics) {
    for (const auto& [field, cells] : arrays_->fields) {
        const auto number = cells.number(element);
        number ? request_.set_number(field, *number)
               : request_.set_text(field, std::string{text_in(cells, element)});
    }
    io::Holding holding = commands::read_holding(request_, market_, diagnostics, purpose_);
    share_terms_of(holding);
    return holding;
}

void Elements::share_terms_of(const io::Holding& holding) {
    const io::Inputs& inputs = request_.inputs();
    if (holding.trade || inputs.has(Field::market) || market_.has_pricing_tables() ||
        !std::ranges::all_of(arrays_->fields, leaves_needs_alone)) {
        return;
    }
    io::Diagnostics already_reported;
    SharedTerms shared{io::read_terms(inputs, already_reported), {}, {}, holding};
    if (purpose_ == io::Purpose::implied_vol)
        shared.terms.set(Field::vol, io::Annual{io::stand_in_vol});
    shared.needs = io::needs_of(shared.terms, io::usable_terms(shared.terms));
    for (const FieldArray& array : arrays_->fields) {
        shared.units.push_back(inputs.get<io::Unit>(io::unit_setting(array.field)));
    }
    shared_ = std::move(shared);
}

io::Holding Elements::read_from_shared(SharedTerms& shared, std::size_t element,
                                       io::Diagnostics& diagnostics) const {
    auto unit = shared.units.begin();
    for (const auto& [field, cells] : arrays_->fields) {
        const auto number = cells.number(element);
        const io::Value value = number ? io::number_value(field, *number, *unit)
                                       : io::parse_value(field, text_in(cells, element), *unit);
        if (const auto* const annual = std::get_if<io::Annual>(&value)) {
            io::check_unit(field, *annual, diagnostics,
                           field == Field::vol ? shared.labels.position.model : Position{}.model);
        }
        shared.terms.set(field, value);
        ++unit;
    }
    io::Holding holding = io::to_holding(shared.terms, shared.needs);
    validate(holding.position);
    holding.id = shared.labels.id;
    holding.underlying = shared.labels.underlying;
    holding.currency = shared.labels.currency;
    return holding;
}

}  // namespace optmc::bindings
#define NEXT_SOURCE
#undef NEXT_SOURCE
// Prices and implied vols by formula, for each element of some arrays.
#include "bindings/formulas.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "bindings/call.hpp"
#include "commands/holding.hpp"
#include "io/text/numbers.hpp"
#include "pricing/analytic/closed_form.hpp"
#include "pricing/analytic/implied.hpp"
#include "pricing/trades/formula.hpp"

namespace optmc::bindings {
namespace {

using io::Field;

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

using Formula = std::function<std::optional<double>(const io::Holding&, std::size_t element)>;

std::vector<double> by_formula(const commands::Request& request, const Arrays& arrays,
                               io::Purpose purpose, io::Diagnostics& diagnostics, const Poll& poll,
                               const Formula& formula) {
    constexpr std::size_t elements_between_polls = 256;
    Elements elements{request, arrays, purpose, diagnostics};
    std::vector<double> figures(arrays.size());
    for (std::size_t element = 0; element < figures.size(); ++element) {
        if ((element + 1) % elements_between_polls == 0) poll();
        figures[element] = formula(elements.holding(element), element).value_or(no_figure);
    }
    std::ranges::move(elements.warnings(), std::back_inserter(diagnostics.warnings));
    return figures;
}

double premium_in(const io::InputColumn& cells, const Arrays& arrays, std::size_t element) {
    if (const auto number = cells.number(element)) return *number;
    const std::string_view text = cells.cell(element).text;
    if (text.empty() || text == "inf" || text == "-inf") return no_figure;
    try {
        const auto number = io::parse_number(text);
        return number ? *number : io::number_in(io::parse_value(Field::premium, text));
    } catch (const InputError& error) {
        throw arrays.placed(error, element);
    }
}

}  // namespace

std::vector<Field> closed_form_fields() {
    return commands::holding_fields();
}

std::vector<Field> implied_vol_fields() {
    std::vector<Field> fields = commands::holding_fields();
    std::erase(fields, Field::vol);
    return fields;
}

std::vector<double> closed_forms(const commands::Request& request, const Arrays& arrays,
                                 io::Diagnostics& diagnostics, const Poll& poll) {
    refuse_other_fields("closed_form", closed_form_fields(), request.inputs());
    return by_formula(request, arrays, io::Purpose::price, diagnostics, poll,
                      [](const io::Holding& holding, std::size_t /*element*/) {
                          if (!holding.trade) return closed_form_price(holding.position);
                          const auto figures =
                              formula_of(*holding.trade, MarketIndex{*holding.market}, false);
                          return figures ? std::optional{figures->price} : std::nullopt;
                      });
}

std::vector<double> implied_vols(commands::Request request, Arrays arrays,
                                 io::Diagnostics& diagnostics, const Poll& poll) {
    refuse_other_fields("implied_vol", implied_vol_fields(), request.inputs());
    const auto given = std::ranges::find(arrays.fields, Field::premium, &FieldArray::field);
    if (given == arrays.fields.end()) {
        io::refuse(io::codes::missing, Field::premium, "missing: give the price of one unit");
    }
    const io::InputColumn premiums = std::move(given->cells);
    arrays.fields.erase(given);
    request.set_text(Field::vols, std::nullopt);  // so that one market serves this call and others
    return by_formula(
        request, arrays, io::Purpose::implied_vol, diagnostics, poll,
        [&](const io::Holding& holding, std::size_t element) {
            const double premium = premium_in(premiums, arrays, element);
            return holding.trade
                       ? implied_vol_of(*holding.trade, MarketIndex{*holding.market}, premium).vol
                       : implied_vol(holding.position, premium).vol;
        });
}

}  // namespace optmc::bindings
#define NEXT_SOURCE
#undef NEXT_SOURCE
// The prices on the paths that `price` walks.
#include "bindings/paths.hpp"

#include "bindings/call.hpp"
#include "commands/holding.hpp"
#include "optmc/engine.hpp"

namespace optmc::bindings {

std::vector<io::Field> path_fields() {
    using enum io::Field;
    std::vector<io::Field> fields = commands::holding_fields();
    fields.insert(fields.end(), {paths, seed, generator, precision, antithetic, isa});
    return fields;
}

WalkedPaths walk_paths(const commands::Request& request, io::Diagnostics& diagnostics) {
    refuse_other_fields("paths", path_fields(), request.inputs());
    const Settings settings = io::read_settings(request.inputs());
    validate(settings);
    if (settings.generator == Generator::curand_mt19937) {
        io::refuse(io::Field::generator,
                   "'curand-mt19937' is not allowed, as only a GPU draws its paths: use mt19937, "
                   "philox or sobol");
    }
    const io::Holding holding = commands::read_holding_for_paths(request, diagnostics);
    return {Engine{}.paths(*holding.trade, *holding.market, settings,
                           settings.paths.value_or(default_paths)),
            !holding.trade->underlyings.empty()};
}

}  // namespace optmc::bindings
#define NEXT_SOURCE
#undef NEXT_SOURCE
// An Engine whose callers can give up waiting for it, and which a forked child replaces.
#include "bindings/session.hpp"

#include <unistd.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace optmc::bindings {

struct Session::State {
    pid_t process = ::getpid();
    std::timed_mutex mutex;
    std::atomic<std::thread::id> holder;
    std::optional<Engine> engine;
};

Session::Session(std::shared_ptr<Ranks> ranks) : ranks_(std::move(ranks)), state_(new State) {}

Session::~Session() {
    if (const State* state = state_; state->process == ::getpid()) delete state;
}

Ranks& Session::ranks() const {
    if (ranks_->size() > 1 && state_.load()->process != ::getpid()) {
        throw RunError("a forked process cannot use its parent's communicator");
    }
    return *ranks_;
}

// A forked child never touches its parent's state, which another thread may have left in mid-run.
Session::State& Session::state_of_this_process() {
    State* state = state_;
    if (state->process != ::getpid()) {
        auto fresh = std::make_unique<State>();
        if (state_.compare_exchange_strong(state, fresh.get())) state = fresh.release();
    }
    return *state;
}

void Session::in_turn(const commands::OnProgress& keep_waiting,
                      const std::function<void(Engine&)>& work) {
    State& state = state_of_this_process();
    if (state.holder == std::this_thread::get_id()) {
        throw RunError("the engine cannot be called from within one of its own runs");
    }
    std::unique_lock lock(state.mutex, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds{200})) {
        if (keep_waiting && !keep_waiting({})) {
            throw RunError("stopped while waiting for another call to finish");
        }
    }
    const auto let_go = [](State* held) { held->holder = std::thread::id{}; };
    const std::unique_ptr<State, decltype(let_go)> held(&state);
    state.holder = std::this_thread::get_id();
    if (!state.engine) state.engine.emplace(ranks_);
    work(*state.engine);
}

}  // namespace optmc::bindings
#define NEXT_SOURCE
#undef NEXT_SOURCE
