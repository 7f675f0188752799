// Judges from a column's header and values whether it says buy or sell.
#include "io/books/side_column.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "io/infer/column_values.hpp"
#include "io/infer/words.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// True for "Trans Code", "B/S" and "is_short", but not for "Transaction Date" or "Short Name".
bool is_side_header(std::string_view header) {
    constexpr std::string_view generic =
        "code cd type flag ind indicator is or of trade order position pos option client our open "
        "close qty quantity";
    constexpr std::string_view telling =
        "side direction dir action activity sign trans transaction txn tx instruction buy sell "
        "bought sold long short written buysell longshort bs ls transcode transtype "
        "transactioncode transactiontype tradeside orderside";
    std::vector<std::string> words = words_of(header);
    std::erase_if(words, [&](const std::string& word) { return is_among(word, generic); });
    const auto tells = [&](const std::string& word) { return is_among(word, telling); };
    return is_among(words.size() == 2 ? words[0] + words[1] : "", "bs ls") ||
           (!words.empty() && std::ranges::all_of(words, tells));
}

// A tax lot's term is long or short too, and an analyst says buy or sell.
bool is_about_another_matter(std::string_view header) {
    return std::ranges::any_of(words_of(header), [](const std::string& word) {
        return is_among(
            word,
            "term period tenor bucket gain rating recommendation analyst signal size cap desk");
    });
}

bool has_signed_quantities(const Table& table, const Columns& columns) {
    const auto quantity = columns.find(Field::quantity);
    return quantity &&
           table.any_value(*quantity, {[](std::string_view text) { return text.starts_with('-'); },
                                       [](double number) { return number < 0; }});
}

ValueTest side_test(int sign) {
    return word_test([sign](std::string_view text) { return sign_of_side(text) == sign; });
}

ValueTest any_side_test() {
    return word_test([](std::string_view text) { return sign_of_side(text).has_value(); });
}

bool has_word_of(std::size_t least_size, const Table& table, std::size_t column) {
    return table.any_value(column, word_test([=](std::string_view text) {
                               return key_of(text).size() >= least_size;
                           }));
}

// Under a likely header an unknown code becomes a bad row. Under any other, every value must be a
// side; and short codes must go both ways, because STO alone may be Stockholm's exchange.
bool holds_sides(const Table& table, std::size_t column) {
    if (is_about_another_matter(table.headers[column])) return false;
    if (is_side_header(table.headers[column])) {
        return table.any_value(column, side_test(-1)) ||
               (table.most_values(column, any_side_test()) &&
                !table.all_values(column, side_test(1)));
    }
    return table.all_values(column, any_side_test()) && table.any_value(column, side_test(-1)) &&
           (table.any_value(column, side_test(1)) || has_word_of(4, table, column));
}

// Weaker evidence than holds_sides asks for.
bool resembles_sides(const Table& table, std::size_t column) {
    return table.any_value(column, side_test(-1)) &&
           (table.any_value(column, side_test(1)) || table.most_values(column, any_side_test()));
}

// "Trade" is taken for an id only for want of a better reading.
bool is_guessed_id(const Table& table, const Columns& columns, std::size_t column) {
    const auto meaning = meaning_of_header(table.headers[column]);
    return columns.roles_of(column) == std::vector{role_of(Field::id)} && meaning &&
           meaning->role == role_of(Field::id) && meaning->strength == Strength::weak;
}

}  // namespace

void find_side_column(const Table& table, Columns& columns, Diagnostics& diagnostics) {
    for (std::size_t column = 0; column < table.headers.size() && !columns.find(side_role);
         ++column) {
        // Such a column is then read as the side, or else is unread and draws a warning.
        if (is_guessed_id(table, columns, column) && table.most_values(column, any_side_test()) &&
            resembles_sides(table, column)) {
            columns.erase(role_of(Field::id));
        }
        if (!columns.roles_of(column).empty() || !holds_sides(table, column)) continue;
        const bool is_guess =
            !is_side_header(table.headers[column]) && !has_word_of(3, table, column);
        if (is_guess && has_signed_quantities(table, columns)) continue;
        columns.assign(side_role, column);
        const std::string header = in_quotes(table.headers[column]);
        if (is_guess) {
            diagnostics.warn(
                codes::assumed, table.about(side_role),
                message("the letters in column {} are read as buy and sell: give {} "
                        "if they are, and {} if not",
                        header, column_setting(side_role, header), column_setting(side_role, "")));
        }
    }
}

bool may_hide_a_sale(const Table& table, std::size_t column) {
    if (is_side_header(table.headers[column])) {
        return has_values(table, column) && !table.all_values(column, side_test(1));
    }
    return mentions_a_sale(table, column) || resembles_sides(table, column);
}

}  // namespace optmc::io
