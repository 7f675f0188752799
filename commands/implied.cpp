// implied: the vol at which each option of a book is worth its premium.
#include "commands/implied.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "io/output/kept_columns.hpp"
#include "io/output/results.hpp"
#include "pricing/trades/formula.hpp"

namespace optmc::commands {
namespace {

using io::Field;

io::Cell text_or_nothing(std::string_view text) {
    return text.empty() ? io::Cell{} : io::Cell{std::string{text}};
}

io::Cell number_or_nothing(double number) {
    return std::isnan(number) ? io::Cell{} : io::Cell{number};
}

}  // namespace

std::vector<Field> ImpliedJob::fields() {
    using io::Group;
    std::vector<Field> taken = io::fields_in(
        std::array{Group::position, Group::trade, Group::market, Group::units, Group::books});
    for (const Field other : {Field::vol, Field::by, Field::report_currency}) {
        std::erase(taken, other);
    }
    return taken;
}

void ImpliedJob::read_tables(const Request& request) {
    book_ = read_book(request, Vols::not_needed);
    refuse_bad_rows(request);
    const auto has_premium = [](const Position& option) { return option.premium.has_value(); };
    if (book_.options.empty() || !book_.errors.empty() || book_.options.any(has_premium)) {
        return;
    }
    throw io::input_error(
        io::codes::missing, {.file = book_.name, .field = io::info(Field::premium).name},
        io::message("no option has a premium: add a column of that name, or name the column of "
                    "prices with {} premium=HEADER",
                    io::mention(Field::column)));
}

RunInfo& ImpliedJob::simulate(Engine& /*engine*/) {
    const MarketData no_market;
    const MarketIndex market{book_.market ? *book_.market : no_market};
    const auto vol_of_row = [&](std::size_t entry) -> ImpliedVol {
        const io::Entry& row = book_.entries[entry];
        if (row.kind == io::Entry::Kind::bad) return {};
        if (row.kind == io::Entry::Kind::stock) return {{}, "it is not an option"};
        const Position option = book_.options[row.index];
        if (!option.premium) return {{}, "it has no premium"};
        const Trade* const trade = book_.trade(entry);
        return trade == nullptr ? implied_vol(option, *option.premium)
                                : implied_vol_of(*trade, market, *option.premium);
    };
    vols_.resize(book_.entries.size());
    for (std::size_t entry = 0; entry < vols_.size(); ++entry) vols_[entry] = vol_of_row(entry);
    return run_;
}

std::size_t ImpliedJob::without_vol() const {
    const auto lacks_vol = [](const ImpliedVol& found) { return !found.vol; };
    return static_cast<std::size_t>(std::ranges::count_if(vols_, lacks_vol)) - book_.bad_rows();
}

std::string_view ImpliedJob::type_of(std::size_t entry) const {
    if (book_.entries[entry].kind == io::Entry::Kind::stock) return "stock";
    const Trade* const trade = book_.trade(entry);
    if (trade != nullptr && trade->linear_type) {
        return *trade->linear_type == LinearType::forward ? "forward" : "future";
    }
    const Position position = book_.position(entry);
    return position.payoff == Payoff::contract ? "contract" : name_of(position.type);
}

std::vector<io::ResultColumn> ImpliedJob::row_columns() const {
    using enum io::ResultColumn::Type;
    using Row = std::size_t;
    const auto term = [this](double Position::*member) {
        return [this, member](Row row) { return number_or_nothing(book_.position(row).*member); };
    };
    return {
        {"id", text, [this](Row row) { return text_or_nothing(book_.id(row)); }},
        {"underlying", text,
         [this](Row row) {
             return text_or_nothing(book_.underlyings[book_.entries[row].underlying]);
         }},
        {"line", count,
         [this](Row row) { return io::Cell{std::uint64_t{book_.entries[row].line}}; }},
        {"type", text,
         [this](Row row) {
             const bool is_bad = book_.entries[row].kind == io::Entry::Kind::bad;
             return text_or_nothing(is_bad ? "" : type_of(row));
         }},
        {"strike", number, term(&Position::strike)},
        {"maturity", number, term(&Position::maturity)},
        {"premium", number, [this](Row row) { return io::cell_of(book_.position(row).premium); }},
        {"implied_vol", number, [this](Row row) { return io::cell_of(vols_[row].vol); }},
        {"reason", text, [this](Row row) { return text_or_nothing(vols_[row].why_none); }},
    };
}

void ImpliedJob::describe(io::TreeWriter& out) const {
    std::vector<std::size_t> good;
    for (std::size_t entry = 0; entry < book_.entries.size(); ++entry) {
        if (book_.entries[entry].kind != io::Entry::Kind::bad) good.push_back(entry);
    }
    const std::vector<io::ResultColumn> columns = row_columns();
    out.object(io::TreeWriter::Layout::lines, [&] {
        out.key("positions").objects(good.size(), [&](io::TreeWriter& item, std::size_t i) {
            io::Record record;
            for (const auto& column : columns)
                record.push_back({column.header, column.cell(good[i])});
            io::write_fields(item, record);
            io::write_kept_cells(item, book_, good[i]);
        });
        out.field("without_vol", std::uint64_t{without_vol()});
        out.field("complete", book_.errors.empty());
        io::write_errors(out, book_.errors, spelling());
        out.key("warnings").value(warning_texts(), io::TreeWriter::Layout::lines);
        io::write_unread_columns(out, book_);
    });
}

io::ResultTable ImpliedJob::positions() const {
    io::ResultTable table{book_.entries.size(), row_columns()};
    table.columns.push_back({"error", io::ResultColumn::Type::text, [this](std::size_t row) {
                                 const auto errors = book_.errors_of(book_.entries[row]);
                                 return text_or_nothing(io::error_cell(errors, spelling()));
                             }});
    io::add_kept_columns(table, book_);
    return table;
}

io::ResultTable ImpliedJob::csv_table() const {
    io::ResultTable table = positions();
    table.add_lone_cell("book_warnings", io::ResultColumn::Type::text,
                        io::list_cell(warning_texts()));
    return table;
}

}  // namespace optmc::commands
