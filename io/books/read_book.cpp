// Turns each row of a table into a position, or into a bad row with its errors.
#include "io/books/read_book.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/cpu/huge_pages.hpp"
#include "io/books/audit.hpp"
#include "io/books/kept_columns.hpp"
#include "io/books/missing_terms.hpp"
#include "io/books/price_units.hpp"
#include "io/books/row_currencies.hpp"
#include "io/books/row_terms.hpp"
#include "io/books/trade_rows.hpp"
#include "io/books/vols.hpp"
#include "io/infer/occ.hpp"
#include "io/text/in_order.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "optmc/risk.hpp"

namespace optmc::io {
namespace {

Stock to_stock(const Terms& resolved, const Terms& own) {
    const auto spot = resolved.get<double>(Field::spot);
    if (!spot) refuse(codes::missing, Field::spot, "missing: give a number above 0");
    if (*spot <= 0) {
        refuse(Field::spot, fmt::format("{} is not allowed: use a number above 0", *spot));
    }
    const Stock stock{.spot = *spot,
                      .quantity = resolved.get<double>(Field::quantity).value_or(1),
                      .multiplier = own.get<double>(Field::multiplier).value_or(1),
                      .premium = resolved.get<double>(Field::premium)};
    const double largest = std::max(stock.spot, stock.premium.value_or(0));
    if (!std::isfinite(stock.quantity * stock.multiplier * largest)) {
        refuse(Field::quantity,
               fmt::format("{} is not allowed: use a quantity and multiplier whose "
                           "value stays below 1e308",
                           stock.quantity));
    }
    return stock;
}

// Compares `days` with the holding's time to expiry, both in calendar days and under its day count.
// Agreement with either is enough.
bool differs_by_over_a_day(double days, const Holding& holding) {
    const double by_years = holding.position.maturity * 365;
    const double by_calendar =
        holding.dates ? 365 * years_between(holding.dates->valuation_date, holding.dates->expiry,
                                            DayCount::actual_365)
                      : by_years;
    return std::min(std::abs(days - by_years), std::abs(days - by_calendar)) > 1 + 1e-9;
}

// What some consecutive rows gave. Their entries' indices count from the start of the page.
struct RowPage {
    std::size_t first_row;
    std::size_t end_row;
    Audit audit;
    PackedPositions options{};
    std::vector<std::shared_ptr<const DatedTrade>> trades{};  // by option, up to the last trade
    std::vector<Stock> stocks{};
    std::vector<Diagnostic> errors{};
};

class BookReader {
public:
    BookReader(const Sheet& sheet, const TradeRows& trades, const Market& market,
               const BookOptions& options)
        : sheet_(&sheet),
          trades_(&trades),
          market_(&market),
          options_(&options),
          rows_(sheet),
          currencies_(sheet, market, options),
          audit_(sheet, market, options) {}

    Book read(Diagnostics& diagnostics) {
        const Table& table = sheet_->table();
        book_.name = table.name;
        cpu::reserve_huge(book_.entries, table.rows());
        book_.options.reserve(table.rows());
        for (std::size_t row = 0; row < table.rows(); ++row) add_entry(row);
        const std::vector<std::string> held = held_names();
        check_table_names(held, *market_, diagnostics);
        render_pages<RowPage>(
            table.rows(), options_->threads,
            [&](std::size_t first, std::size_t end) { return read_page(first, end); },
            [&](RowPage page) { append_page(page); });
        if (!book_.trades.empty()) book_.trades.resize(book_.options.size());
        trades_->validate(book_, held, diagnostics);
        currencies_.add_to(book_, diagnostics);
        audit_.report(book_, diagnostics);
        for (const auto& [field, given, used] :
             {std::tuple{Field::id, options_->id.has_value(), id_flag_used_},
              std::tuple{Field::underlying, options_->underlying.has_value(), name_flag_used_}}) {
            if (given && !used) warn_of_unused_flag(field, diagnostics);
        }
        return std::move(book_);
    }

private:
    // Reads only the row's id and underlying.
    void add_entry(std::size_t row) {
        const Table& table = sheet_->table();
        // A faulty row's cells may be under the wrong headers, so its underlying is not read.
        const std::string_view own = table.is_faulty(row) ? "" : rows_.underlying(row);
        const auto listed = trades_->any() ? trades_->label(row, own) : std::nullopt;
        std::string_view underlying = listed ? *listed : own;
        if (!table.is_faulty(row))
            underlying = or_flag(underlying, options_->underlying, name_flag_used_);
        has_unnamed_row_ = has_unnamed_row_ || (underlying.empty() && !table.is_faulty(row));
        book_.ids += or_flag(rows_.id(row), options_->id, id_flag_used_);
        book_.entries.push_back({.line = table.line(row),
                                 .id_end = book_.ids.size(),
                                 .underlying = number_of(underlying, row)});
    }

    // A faulty row names no underlying, and needs none.
    [[nodiscard]] std::vector<std::string> held_names() const {
        if (!market_->has_pricing_tables() && !market_->fixings) return {};
        std::vector<std::string> held = single_names(book_.underlyings, *market_);
        if (!has_unnamed_row_) std::erase(held, "");
        return held;
    }

    // Several threads call this at once, so it changes nothing but its own rows' entries.
    RowPage read_page(std::size_t first, std::size_t end) {
        RowPage page{first, end, Audit{*sheet_, *market_, *options_}};
        page.options.reserve(end - first);
        for (std::size_t row = first; row < end; ++row) read_row(row, page);
        return page;
    }

    void read_row(std::size_t row, RowPage& page) {
        Entry& entry = book_.entries[row];
        const std::size_t first_error = page.errors.size();
        try {
            if (sheet_->table().is_faulty(row)) sheet_->table().refuse_faulty(row);
            RowTerms own = rows_.read(row, page.errors);
            if (page.errors.size() == first_error) add_position(row, own, entry, page);
        } catch (const NoSource& error) {
            // Some trades need no type or strike, and others take no spot or vol from their rows.
            if (!trades_->any() || !is_among(error.field(), "type strike spot vol")) throw;
            page.errors.push_back(error.diagnostic());
            page.errors.back().line = entry.line;
        } catch (const InputError& error) {
            page.errors.push_back(sheet_->error_in(row, error));
        }
        if (entry.kind == Entry::Kind::bad) {
            entry.index = static_cast<std::uint32_t>(first_error);
            entry.error_count = static_cast<std::uint8_t>(page.errors.size() - first_error);
        }
        for (Diagnostic& error : std::span{page.errors}.subspan(first_error)) {
            error.id = book_.id(row);
        }
    }

    void append_page(RowPage& page) {
        for (std::size_t row = page.first_row; row < page.end_row; ++row) {
            Entry& entry = book_.entries[row];
            const std::size_t earlier = entry.kind == Entry::Kind::option  ? book_.options.size()
                                        : entry.kind == Entry::Kind::stock ? book_.stocks.size()
                                                                           : book_.errors.size();
            entry.index += static_cast<std::uint32_t>(earlier);
        }
        if (!page.trades.empty()) {
            book_.trades.resize(book_.options.size());
            std::ranges::move(page.trades, std::back_inserter(book_.trades));
        }
        book_.options.append(page.options);
        book_.stocks.insert(book_.stocks.end(), page.stocks.begin(), page.stocks.end());
        std::ranges::move(page.errors, std::back_inserter(book_.errors));
        audit_.add(page.audit);
    }

    static std::string_view or_flag(std::string_view own, const std::optional<std::string>& flag,
                                    bool& flag_used) {
        flag_used = flag_used || own.empty();
        return own.empty() && flag ? *flag : own;
    }

    std::uint32_t number_of(std::string_view underlying, std::size_t row) {
        if (!book_.entries.empty() &&
            book_.underlyings[book_.entries.back().underlying] == underlying) {
            return book_.entries.back().underlying;
        }
        if (const auto known = numbers_.find(std::string{underlying}); known != numbers_.end()) {
            return known->second;
        }
        fallbacks_.push_back(market_->fallback_of(underlying, options_->terms));
        const auto number = static_cast<std::uint32_t>(book_.underlyings.size());
        numbers_.emplace(book_.underlyings.emplace_back(underlying), number);
        book_.market_spellings.emplace_back(market_->spelling_of(underlying));
        const bool is_list = trades_->any() && underlying.find(';') != std::string_view::npos;
        if (!underlying.empty() && !is_list && ++names_ > max_underlyings) {
            sheet_->table().refuse_line(
                codes::over_limit, sheet_->table().line(row),
                fmt::format("over the limit of {} underlyings", with_commas(max_underlyings)),
                role_of(Field::underlying));
        }
        return number;
    }

    void add_position(std::size_t row, RowTerms& own, Entry& entry, RowPage& page) const {
        const std::string_view underlying = book_.underlyings[entry.underlying];
        const std::vector<double> beaten_days = keep_one_maturity(own.terms);
        const std::unique_ptr<RowTrade> trade = trades_->read(row, rows_, own);
        if (trade && (own.linear_type || market_->has_pricing_tables()))
            trade->currency = currencies_.of(row, underlying);
        const Fallback& fallback =
            trade && trade->assets ? trade->assets->fallback() : fallbacks_[entry.underlying];
        Terms terms = fallback.terms;
        Provenance provenance{.line = entry.line,
                              .id = book_.id(row),
                              .underlying = underlying,
                              .row = own,
                              .resolved = terms,
                              .in_market = fallback.in_market};
        // This is Terms::fill_from, over only the few fields that a row of this book can have.
        if (std::ranges::any_of(maturity_fields,
                                [&](Field field) { return own.terms.has(field); })) {
            for (const Field field : maturity_fields) terms.erase(field);
        }
        for (const Field field : rows_.fields()) {
            if (own.terms.has(field)) {
                terms.set(field, own.terms[field]);
                provenance.own.set(index_of(field));
            }
        }
        if (!options_->needs_vols && !own.is_stock && !(trade && trade->assets)) {
            terms.set(Field::vol, Annual{stand_in_vol});
            provenance.own.set(index_of(Field::vol));
        }
        provenance.multiplier_assumed = own.is_listed && !terms.has(Field::multiplier);
        if (provenance.multiplier_assumed) terms.set(Field::multiplier, occ_multiplier);
        if (own.is_sold) {
            terms.set(Field::quantity,
                      0 - std::abs(terms.get<double>(Field::quantity).value_or(1)));
        }
        try {
            if (own.is_stock) {
                page.stocks.push_back(to_stock(terms, own.terms));
                entry.kind = Entry::Kind::stock;
                entry.index = static_cast<std::uint32_t>(page.stocks.size() - 1);
            } else {
                std::optional<Holding> made = trades_->finish(trade.get(), terms, provenance);
                const Holding holding = made ? std::move(*made) : to_holding(terms);
                add_option(holding, entry, page);
                provenance.maturities_differ = std::ranges::any_of(
                    beaten_days, [&](double days) { return differs_by_over_a_day(days, holding); });
            }
        } catch (const InputError& error) {
            if (error.diagnostic().code == codes::missing) {
                explain_missing(error, *sheet_, *market_, rows_.symbol(row), underlying);
            }
            throw;
        }
        page.audit.add(provenance);
    }

    // A trade is validated later, with all the others.
    static void add_option(const Holding& holding, Entry& entry, RowPage& page) {
        if (holding.trade) {
            page.trades.resize(page.options.size());
            page.trades.push_back(holding.trade);
        } else {
            validate(holding.position);
        }
        entry.kind = Entry::Kind::option;
        entry.index = static_cast<std::uint32_t>(page.options.size());
        entry.days = holding.days;
        entry.dates = holding.dates;
        page.options.push_back(holding.position);
    }

    const Sheet* sheet_;
    const TradeRows* trades_;
    const Market* market_;
    const BookOptions* options_;
    RowReader rows_;
    RowCurrencies currencies_;
    Audit audit_;
    Book book_;
    std::unordered_map<std::string, std::uint32_t> numbers_;  // each underlying's index
    std::vector<Fallback> fallbacks_;                         // by the underlying's index
    std::size_t names_ = 0;                                   // of single underlyings
    bool has_unnamed_row_ = false;
    bool id_flag_used_ = false;
    bool name_flag_used_ = false;
};

void require_named_columns(const Table& table, const Market& market, const BookOptions& options) {
    for (const auto& [role, header] : options.columns) {
        if (!header.empty() && !find_header(table.headers, header) &&
            !(market.table && find_header(market.table->headers, header))) {
            refuse(codes::missing, Field::column,
                   fmt::format("{} has no column {}: use one of {}", table.name, in_quotes(header),
                               quoted_list(table.headers)));
        }
    }
}

}  // namespace

Book read_book(const Table& table, const Market& market, const BookOptions& options,
               Diagnostics& diagnostics) {
    if (table.rows() == 0) {
        table.refuse(codes::missing,
                     "it has no positions: use a header, and a row for each position below it");
    }
    require_named_columns(table, market, options);
    check_kept_columns(table, options);
    const TradeColumns trade_columns{table, market, options};
    const TradeRows trades{trade_columns, market, options};
    const Table rest = trade_columns.empty() ? Table{} : trade_columns.rest();
    ColumnContext context{
        .named = options.columns,
        .spot_elsewhere = options.terms.has(Field::spot) || market.terms[index_of(Field::spot)],
        .has_trades = !trade_columns.empty(),
        .reads_currency = options.report_currency || !market.curves.empty(),
        .in_market = [&](std::string_view name) { return market.find(trim(name)) != nullptr; },
        .kept = options.by,
    };
    context.kept.insert(context.kept.end(), options.keep_columns.begin(),
                        options.keep_columns.end());
    if (!options.needs_vols) context.named.push_back({role_of(Field::vol), ""});
    const Sheet sheet{trade_columns.empty() ? table : rest, context, options, diagnostics};
    trade_columns.report(diagnostics);
    if (options.needs_vols) check_vols(sheet, market, options, diagnostics);
    Book book = BookReader{sheet, trades, market, options}.read(diagnostics);
    check_scales(book, diagnostics);
    check_currencies(book, sheet, market, diagnostics);
    book.kept = keep_columns(table, book, options);
    book.unread_columns = sheet.unread_columns();
    for (const std::size_t by : book.kept.by)
        std::erase(book.unread_columns, book.kept.headers[by]);
    if (market.sheet) book.unread_market_columns = market.sheet->unread_columns();
    return book;
}

Book read_book(Source source, const Market& market, const BookOptions& options,
               Diagnostics& diagnostics) {
    return read_book(book_table(std::move(source), options, diagnostics), market, options,
                     diagnostics);
}

}  // namespace optmc::io
