// What the labels of a series say: whose values these are, and which of its values they are.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace optmc::io {

// The prices are last, in rising order of preference. An adjusted close is best, because splits and
// dividends cause no false jumps in it.
enum class Measure { returns, other, price, last, close, adjusted };

// Recognises a whole label such as "Adj Close", "PX_LAST" or "Volume".
std::optional<Measure> measure_of(std::string_view label);

struct Labels {
    std::vector<std::string> names{};  // whatever is no measure, such as a ticker
    std::optional<Measure> measure{};
    std::string measure_key{};  // tells "Last" from "Settle"
    bool is_chosen = false;     // one of the labels is the one that the user asked for

    [[nodiscard]] bool is_price() const { return measure >= Measure::price; }

    void add_name(std::string_view name);
    void add_measure(Measure added, std::string key);
    void add(const Labels& more);
};

// Gives 2 for "Date", 1 for another header of dates such as "Trade date", and 0 for the rest.
int merit_as_date_header(std::string_view header);

bool is_ticker_header(std::string_view header);          // "Ticker", "Symbol"
bool is_name_header_of_series(std::string_view header);  // those, and vaguer ones such as "Name"

// Gives "ACME" for "ACME US Equity", "ACME.L", "NYSE:ACME" and "ACME=F", and otherwise nothing. A
// class of shares, as in "ACME.B", is part of the name.
std::optional<std::string_view> without_market(std::string_view name);

bool looks_like_ticker(std::string_view name);

// Gives the items of "('Close', 'ACME')", or else the header alone.
std::vector<std::string_view> levels_of(std::string_view header);

// Splits labels into names and measures. The wanted names settle what is otherwise ambiguous.
class LabelReader {
public:
    LabelReader(std::span<const std::string> wanted, const std::optional<std::string>& chosen);

    // True for a wanted name, whatever its case, its punctuation and its market.
    [[nodiscard]] bool is_wanted(std::string_view label) const;

    // Respells a label that differs from one wanted name only in case or punctuation.
    [[nodiscard]] std::string as_wanted(std::string label) const;

    [[nodiscard]] bool has_wanted(const Labels& labels) const;
    [[nodiscard]] bool is_chosen(std::string_view label) const;

    // True for "Close", "High" and the like, which show that "Low" and "Open" beside them are
    // measures too, and not the tickers LOW and OPEN.
    [[nodiscard]] bool shows_measures(std::string_view label) const;

    // Reads "ACME", "Close", "Close_ACME", "ACME.Adjusted", "ACME (USD)" and the like.
    void read(std::string_view label, Labels& labels, bool among_measures = false) const;

private:
    [[nodiscard]] bool read_joined(std::string_view label, Labels& labels) const;
    void read_name(std::string_view name, Labels& labels) const;

    std::set<std::string, std::less<>> wanted_;
    std::multimap<std::string, std::string> keys_;  // each wanted name, by its key
    std::set<std::string, std::less<>> keys_without_market_;
    std::string chosen_key_;
};

}  // namespace optmc::io
