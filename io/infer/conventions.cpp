// Decides a column's decimal mark and date order from all of its cells.
#include "io/infer/conventions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/infer/headers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Which of two conventions can read a cell. `first` and `second` follow the order of the
// enumerators. `either` means that both give the same value, and `open` that they give different
// values.
enum class Vote { first, second, either, open, neither };

Vote vote_of(bool first, bool second, bool same_value) {
    if (first && second) return same_value ? Vote::either : Vote::open;
    if (first || second) return first ? Vote::first : Vote::second;
    return Vote::neither;
}

Vote vote_on_number(std::string_view text) {
    if (all_digits(text)) return Vote::either;
    const auto number = scan_number(text);
    return number ? vote_of(number->fits(DecimalMark::point), number->fits(DecimalMark::comma),
                            number->digits.find_first_of(".,") == std::string_view::npos)
                  : Vote::neither;
}

Vote vote_on_date(std::string_view text) {
    const auto [day_first, month_first] = scan_date(text);
    return vote_of(day_first.has_value(), month_first.has_value(), day_first == month_first);
}

// A list votes as its first item that has one reading.
Vote vote_on_list(std::string_view text, Vote (*vote_on_item)(std::string_view)) {
    Vote whole = Vote::neither;
    for (const std::string_view item : list_items(text)) {
        const Vote vote = vote_on_item(item);
        if (vote == Vote::first || vote == Vote::second) return vote;
        if (vote != Vote::neither && whole != Vote::open) whole = vote;
    }
    return whole;
}

Vote number_vote(const Table& table, std::size_t row, std::size_t column) {
    if (table.number(row, column)) return Vote::either;
    const TableCell cell = table.cell(row, column);
    return cell.is_number ? Vote::either : vote_on_number(cell.text);
}

Vote date_vote(const Table& table, std::size_t row, std::size_t column) {
    return vote_on_date(table.cell(row, column).text);
}

Vote numbers_vote(const Table& table, std::size_t row, std::size_t column) {
    const TableCell cell = table.cell(row, column);
    return cell.is_number ? Vote::either : vote_on_list(cell.text, vote_on_number);
}

Vote dates_vote(const Table& table, std::size_t row, std::size_t column) {
    return vote_on_list(table.cell(row, column).text, vote_on_date);
}

struct Poll {
    std::size_t first = 0;
    std::size_t second = 0;
    std::size_t readable = 0;
    std::size_t unreadable = 0;
    std::optional<std::size_t> open_row{};  // the first row whose cell has two readings
    std::size_t last_decided_row = 0;

    [[nodiscard]] bool matters() const { return open_row || first + second > 0; }
};

using Voter = Vote (*)(const Table& table, std::size_t row, std::size_t column);

Poll poll_of(const Table& table, std::size_t column, Voter voter) {
    Poll poll;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (!table.has_value(row, column)) continue;
        const Vote vote = voter(table, row, column);
        poll.first += vote == Vote::first ? 1 : 0;
        poll.second += vote == Vote::second ? 1 : 0;
        ++(vote == Vote::neither ? poll.unreadable : poll.readable);
        if (vote == Vote::open && !poll.open_row) {
            poll.open_row = row;
        } else if (vote == Vote::first || vote == Vote::second) {
            poll.last_decided_row = row;
        }
    }
    return poll;
}

// A date such as 14.01, or a time such as 9.30, is no evidence of a decimal point.
bool is_about_time(std::string_view header) {
    const std::string key = key_of(header);
    return key.ends_with("date") || key.ends_with("datum") || key.ends_with("time") ||
           key.ends_with("zeit");
}

// 27-03-29 may be 29 March 2027, as well as 27 March 2029.
bool may_be_year_first(std::string_view text) {
    text = text.substr(0, text.find(';'));
    return text.size() == 8 && text[2] == '-' && text >= "25" &&
           is_date(std::string{"20"}.append(text));
}

template <class Convention>
std::optional<Convention> from_other_columns(const Table& table, std::size_t own_column,
                                             const std::vector<std::size_t>& labels, Voter voter) {
    bool first = false;
    bool second = false;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const bool misleads = voter == number_vote && is_about_time(table.headers[column]);
        if (column != own_column && std::ranges::count(labels, column) == 0 && !misleads) {
            const Poll other = poll_of(table, column, voter);
            first = first || (other.readable > other.unreadable && other.first > 0);
            second = second || (other.readable > other.unreadable && other.second > 0);
        }
    }
    return first == second ? std::nullopt : std::optional{static_cast<Convention>(second)};
}

template <class Convention>
std::optional<Convention> from_file(const Table& table, const Poll& own, std::size_t own_column,
                                    const std::vector<std::size_t>& labels, Voter voter) {
    if (own.first != own.second || !own.matters()) {
        return static_cast<Convention>(own.second > own.first);
    }
    return from_other_columns<Convention>(table, own_column, labels, voter);
}

// `choice` says what is undecided, and `setting` is the field that would decide it.
template <class Convention>
[[noreturn]] void refuse_open(const Table& table, std::size_t column, const Poll& poll,
                              std::string_view choice, Field setting) {
    const std::size_t row = poll.open_row.value_or(poll.last_decided_row);
    table.refuse_line(
        codes::ambiguous, table.line(row),
        message("column {0}: {1} {2}, and the rest of the file does not settle {3}: give {4} {5} "
                "or {4} {6}",
                in_quotes(table.headers[column]), in_quotes(table.cell(row, column).text),
                poll.open_row ? "can be read in two ways" : "is spelt unlike other cells", choice,
                mention(setting), names<Convention>[0], names<Convention>[1]),
        info(setting).name);
}

}  // namespace

Conventions::Conventions(const Table& table, StatedConventions stated,
                         std::vector<std::size_t> labels)
    : table_(&table), stated_(stated), labels_(std::move(labels)) {}

Conventions Conventions::of_lists() const {
    Conventions copy = *this;
    copy.of_lists_ = true;
    return copy;
}

DecimalMark Conventions::decimal_mark(std::size_t column) const {
    if (stated_.decimal && stated_.binding) return *stated_.decimal;
    const Poll poll = poll_of(*table_, column, of_lists_ ? numbers_vote : number_vote);
    // Unless something else shows decimal commas, "1,2" is more likely a list with the wrong
    // separator.
    if (of_lists_ && poll.second > 0) {
        const auto others = from_other_columns<DecimalMark>(*table_, column, labels_, number_vote);
        const auto has_items = [](std::string_view text) { return list_items(text).size() > 1; };
        const bool is_alone = !others && !stated_.decimal && table_->separator == ',' &&
                              !table_->any_value(column, {has_items});
        if (others == DecimalMark::point || is_alone) return DecimalMark::point;
    }
    const auto shown = from_file<DecimalMark>(*table_, poll, column, labels_, number_vote);
    if (const auto mark = shown ? shown : stated_.decimal) return *mark;
    const auto has_comma = [&](std::string_view text) {
        const std::vector<std::string_view> items =
            of_lists_ ? list_items(text) : std::vector{text};
        return text.find(',') != std::string_view::npos && std::ranges::all_of(items, is_number);
    };
    if (table_->separator == ',' && !table_->any_value(column, {has_comma})) {
        return DecimalMark::point;
    }
    refuse_open<DecimalMark>(*table_, column, poll, "its decimal mark", Field::decimal);
}

DateOrder Conventions::date_order(std::size_t column, std::optional<DateOrder> implied) const {
    const HeaderUnit unit = unit_of_header(table_->headers[column]);
    if (unit == HeaderUnit::day_first) return DateOrder::dmy;
    if (unit == HeaderUnit::month_first) return DateOrder::mdy;
    if (stated_.date_order && stated_.binding) return *stated_.date_order;
    const Poll poll = poll_of(*table_, column, of_lists_ ? dates_vote : date_vote);
    if (!stated_.date_order && !implied && table_->all_values(column, {may_be_year_first})) {
        table_->refuse(
            codes::ambiguous,
            message("column {}: {} may begin with its year or its day: write four-digit years, "
                    "or give {} dmy",
                    in_quotes(table_->headers[column]),
                    in_quotes(table_->cell(poll.last_decided_row, column).text),
                    mention(Field::date_order)),
            info(Field::date_order).name);
    }
    const auto shown = from_file<DateOrder>(*table_, poll, column, labels_, date_vote);
    for (const auto order : {shown, implied, stated_.date_order}) {
        if (order) return *order;
    }
    refuse_open<DateOrder>(*table_, column, poll, "whether the day or the month is first",
                           Field::date_order);
}

}  // namespace optmc::io
