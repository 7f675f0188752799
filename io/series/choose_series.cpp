// Chooses the series of prices for each wanted name, and explains why there is none.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "io/fields/fields.hpp"
#include "io/series/series.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

using Candidates = std::vector<const Series*>;

std::vector<std::string> distinct(std::vector<std::string> texts) {
    std::set<std::string> seen;
    std::erase_if(texts, [&](const std::string& text) { return !seen.insert(text).second; });
    return texts;
}

std::string titles_of(const Candidates& candidates) {
    std::vector<std::string> titles;
    for (const Series* series : candidates) titles.push_back(series->title);
    return quoted_list(distinct(std::move(titles)));
}

bool is_any_chosen(const Candidates& candidates) {
    return std::ranges::any_of(candidates,
                               [](const Series* series) { return series->labels.is_chosen; });
}

// Gives 0 for what is no price. A column with only its name comes before a close, as the user may
// have prepared it, and one with an unknown label is the last resort. The vaguer of two words is
// second, so that the order of the columns decides nothing.
int merit_as_price(const Series& series) {
    if (!series.labels.measure) return series.is_bare ? 9 : 1;
    const std::string& key = series.labels.measure_key;
    switch (*series.labels.measure) {
        case Measure::adjusted: return key == "adjusted" ? 10 : 11;
        case Measure::close: return 8;
        case Measure::last: return key.starts_with("settle") ? 7 : 6;
        case Measure::price:
            return key == "value" ? 2 : key == "adj" ? 3 : key.starts_with("mid") ? 4 : 5;
        default: return 0;
    }
}

// Gives 0 unless a word of the title says that these are vols. Beside "IV", "Vol" is the volume.
int merit_as_vol(const Series& series) {
    std::string title = series.title;
    std::ranges::replace_if(
        title, [](char c) { return !is_letter(c); }, ' ');
    int merit = 0;
    for (const std::string_view word : split(title, ' ')) {
        const std::string key = key_of(word);
        if (is_among(key, "iv ivol atmiv implied impliedvol impliedvolatility")) merit = 14;
        if (is_among(key, "volatility sigma atmvol")) merit = std::max(merit, 13);
        if (key == "vol") merit = std::max(merit, 12);
    }
    return merit;
}

class SeriesChooser {
public:
    SeriesChooser(const Table& table, std::span<const Series> all,
                  std::span<const std::string> wanted, const std::optional<std::string>& chosen,
                  SeriesUse use)
        : table_(&table),
          all_(all),
          wanted_(wanted.begin(), wanted.end()),
          chosen_(&chosen),
          use_(use) {
        for (const std::string& name : wanted) {
            wanted_keys_.insert(key_of(name));
            wanted_stems_.insert(without_market(name).value_or(name));
        }
        for (const Series& series : all) {
            for (const std::string& name :
                 series.labels.names.empty() ? series.hints : series.labels.names) {
                by_key_.emplace(key_of(name), Named{name, &series});
                if (const auto stem = without_market(name); stem) {
                    by_stem_.emplace(key_of(*stem), Named{name, &series});
                }
            }
        }
    }

    // The name as it is, else in another case or punctuation.
    [[nodiscard]] Candidates named(const std::string& name) const {
        const std::string key = key_of(name);
        Candidates exact = among(by_key_, key, [&](auto other) { return other == name; });
        if (key.empty() ||
            std::ranges::any_of(exact, [&](auto* series) { return merit(*series) > 0; })) {
            return exact;
        }
        return among(by_key_, key,
                     [&](auto other) { return other == name || !wanted_.contains(other); });
    }

    // The name with a market where the book has none, or the other way round.
    [[nodiscard]] Candidates in_a_market(const std::string& name) const {
        const auto is_free = [&](std::string_view other) {
            return !wanted_keys_.contains(key_of(other));
        };
        const auto stem = without_market(name);
        if (!stem) return among(by_stem_, key_of(name), is_free);
        return wanted_stems_.count(*stem) > 1 ? Candidates{}
                                              : among(by_key_, key_of(*stem), is_free);
    }

    // A download for one underlying has a column such as "Close", and not its name.
    [[nodiscard]] Candidates nameless() const {
        return those([&](const Series& series) {
            const bool is_one_word = std::ranges::all_of(
                series.title, [](char c) { return is_letter(c) || is_digit(c); });
            if (use_ == SeriesUse::vols && is_one_word && merit_as_vol(series) > 0) return true;
            return series.labels.names.empty() &&
                   (series.labels.is_price() || series.labels.is_chosen);
        });
    }

    [[nodiscard]] Candidates of_the_only_name() const {
        Candidates found = those([&](const Series& series) { return merit(series) > 1; });
        if (found.empty()) found = those([&](const Series& series) { return merit(series) > 0; });
        if (found.empty()) return those([](const Series& /*series*/) { return true; });
        const auto is_other = [&](const Series* series) {
            return series->labels.names != found[0]->labels.names;
        };
        if (std::ranges::any_of(found, is_other)) {
            table_->refuse(codes::ambiguous,
                           message("the book does not name its underlying, and this file has {}: "
                                   "give {} NAME, or name the column of prices with {}",
                                   quoted_list(names_offered()), mention(Field::underlying),
                                   mention(Field::history_column)),
                           "underlying");
        }
        return found;
    }

    [[nodiscard]] const Series& best_of(const Candidates& candidates) const {
        const auto rank = [&](const Series* series) {
            return std::pair{merit(*series) > 0 && has_values(*series), merit(*series)};
        };
        const Series* const best = *std::ranges::max_element(candidates, {}, rank);
        if (merit(*best) == 0) refuse_no_price(candidates);
        Candidates equals = candidates;
        std::erase_if(equals, [&](const Series* series) {
            return series->labels.measure_key != best->labels.measure_key ||
                   rank(series) != rank(best);
        });
        if (equals.size() > 1 && equals[0]->title == equals[1]->title) {
            table_->refuse(codes::repeated,
                           fmt::format("two columns are named {}: use one for each underlying",
                                       in_quotes(best->title)));
        } else if (equals.size() > 1) {
            table_->refuse(codes::ambiguous,
                           message("each of {} may hold the prices: name one with {}",
                                   titles_of(equals), mention(Field::history_column)),
                           "history_column");
        }
        return *best;
    }

    [[nodiscard]] bool offers_names() const { return !names_offered().empty(); }

    [[noreturn]] void refuse_absent(std::span<const std::string> absent) const {
        const Candidates every = those([](const Series& /*series*/) { return true; });
        const std::vector<std::string> names = names_offered();
        if (wanted_.size() == 1 && (names.empty() || (*chosen_ && !is_any_chosen(every))))
            refuse_no_price(every);
        const auto near =
            closest(absent[0], std::vector<std::string_view>(names.begin(), names.end()));
        std::string has = near ? in_quotes(*near) : quoted_list(names);
        if (names.empty()) has = titles_of(every) + ", with no name";
        const Message advice =
            wanted_.size() > 1
                ? Message{"give each underlying its own column or rows"}
                : message(
                      "the file is about another stock, or spells its name otherwise, or else "
                      "name its column of prices with {}",
                      mention(Field::history_column));
        table_->refuse(codes::missing,
                       message("no prices for the book's underlying{} {} (it has {}): {}",
                               absent.size() == 1 ? "" : "s", quoted_list(absent), has, advice),
                       "underlying");
    }

private:
    struct Named {
        std::string_view name;
        const Series* series;
    };
    using Index = std::multimap<std::string, Named>;

    template <class Test>
    static Candidates among(const Index& index, const std::string& key, const Test& test) {
        Candidates found;
        for (auto [at, end] = index.equal_range(key); at != end; ++at) {
            if (test(at->second.name) && (found.empty() || found.back() != at->second.series)) {
                found.push_back(at->second.series);
            }
        }
        return found;
    }

    template <class Test>
    [[nodiscard]] Candidates those(const Test& test) const {
        Candidates found;
        for (const Series& series : all_) {
            if (test(series)) found.push_back(&series);
        }
        return found;
    }

    [[nodiscard]] int merit(const Series& series) const {
        if (!*chosen_ && use_ == SeriesUse::fixings && series.labels.measure == Measure::adjusted)
            return 2;
        if (use_ == SeriesUse::vols && merit_as_vol(series) > 0) return merit_as_vol(series);
        if (!*chosen_) return merit_as_price(series);
        return series.labels.is_chosen ? 2 + merit_as_price(series) : 0;
    }

    [[nodiscard]] bool has_values(const Series& series) const {
        // "Adjusted" may head a flag, which is the same in every row.
        const bool may_be_flag = series.labels.measure_key == "adjusted";
        const std::string first = text_at(*table_, series.rows->front(), series.column);
        return std::ranges::any_of(*series.rows, [&](std::size_t row) {
            return may_be_flag ? has_number_at(*table_, row, series.column) &&
                                     text_at(*table_, row, series.column) != first
                               : !has_gap_at(*table_, row, series.column);
        });
    }

    // The names of the series that may be prices.
    [[nodiscard]] std::vector<std::string> names_offered() const {
        const bool has_prices = std::ranges::any_of(
            all_, [](const Series& series) { return series.labels.is_price(); });
        std::vector<std::string> names;
        for (const Series& series : all_) {
            if (has_prices && merit_as_price(series) < 2 && !series.labels.is_chosen) continue;
            names.insert(names.end(), series.labels.names.begin(), series.labels.names.end());
        }
        return distinct(std::move(names));
    }

    [[noreturn]] void refuse_no_price(const Candidates& candidates) const {
        const std::string has = candidates.empty() ? "none" : titles_of(candidates);
        if (*chosen_) {
            table_->refuse(codes::missing,
                           message("no column is {}, which {} names: it has {}",
                                   in_quotes(**chosen_), mention(Field::history_column), has),
                           "history_column");
        }
        const auto is_returns = [](const Series* series) {
            return series->labels.measure == Measure::returns;
        };
        table_->refuse(codes::missing,
                       message("no column is a close, among {}{}: add one, or name it with {}", has,
                               std::ranges::any_of(candidates, is_returns)
                                   ? ", and the file looks like returns, not prices"
                                   : "",
                               mention(Field::history_column)),
                       "close");
    }

    const Table* table_;
    std::span<const Series> all_;
    std::set<std::string_view> wanted_;
    std::set<std::string> wanted_keys_;
    std::multiset<std::string_view> wanted_stems_;  // the names without their markets
    const std::optional<std::string>* chosen_;
    SeriesUse use_;
    Index by_key_;
    Index by_stem_;
};

// The series that were taken for names unlike their titles.
struct Readings {
    std::vector<std::string> theirs;
    std::vector<std::string> ours;

    void add(const std::string& title, const std::string& name) {
        theirs.push_back(title);
        ours.push_back(name);
    }

    [[nodiscard]] std::string words() const {
        return fmt::format("{} read as the book's {}", quoted_list(theirs),
                           ours[0].empty() ? "underlying" : quoted_list(ours));
    }
};

struct Match {
    Candidates found;
    bool is_nameless;
    bool is_guess;
};

Match match_of(const SeriesChooser& chooser, const std::string& name, bool is_alone,
               SeriesUse use) {
    Candidates found = chooser.named(name);
    const bool is_named = !found.empty();
    if (!is_named) found = chooser.in_a_market(name);
    const Candidates nameless = is_alone ? chooser.nameless() : Candidates{};
    const bool is_nameless =
        !nameless.empty() && (found.empty() || (is_any_chosen(nameless) && !is_any_chosen(found)));
    const bool is_guess = !is_named && !is_nameless && !found.empty();
    if (is_nameless) found = nameless;
    if (found.empty() && name.empty() && (use == SeriesUse::history || is_alone))
        found = chooser.of_the_only_name();
    return {.found = std::move(found), .is_nameless = is_nameless, .is_guess = is_guess};
}

}  // namespace

std::vector<Series> choose_series(const Table& table, std::span<const Series> all,
                                  std::span<const std::string> wanted,
                                  const std::optional<std::string>& chosen, SeriesUse use,
                                  Diagnostics& diagnostics) {
    const SeriesChooser chooser{table, all, wanted, chosen, use};
    std::vector<Series> picked;
    std::vector<std::string> absent;
    Readings respelt;
    Readings guessed;
    for (const std::string& name : wanted) {
        const auto [found, is_nameless, is_guess] = match_of(
            chooser, name,
            wanted.size() == 1 ||
                (use == SeriesUse::vols && wanted.size() == vol_spellings && name == wanted[0]),
            use);
        if (found.empty()) {
            absent.push_back(name);
            continue;
        }
        Series& series = picked.emplace_back(chooser.best_of(found));
        series.wanted = name;
        if (use == SeriesUse::fixings && series.labels.measure == Measure::adjusted) {
            diagnostics.warn(codes::assumed, table.about("fixings"),
                             in_quotes(series.title) +
                                 " is adjusted, so it may not be the price that was fixed");
        }
        if (is_nameless) check_nameless(table, series, name, diagnostics);
        if (series.title != name) (is_guess ? guessed : respelt).add(series.title, name);
    }
    const bool may_lack_some =
        use != SeriesUse::history &&
        (!picked.empty() || (use == SeriesUse::fixings && chooser.offers_names()));
    if (use == SeriesUse::vols && picked.empty())
        absent.resize(std::max<std::size_t>(absent.size() / vol_spellings, 1));
    if (!absent.empty() && !may_lack_some) chooser.refuse_absent(absent);
    if (!chosen && use == SeriesUse::history) warn_of_rivals(table, all, picked, diagnostics);
    if (!respelt.ours.empty() && use != SeriesUse::vols) {
        diagnostics.note(codes::read_as, table.about("underlying"), respelt.words());
    }
    if (!guessed.ours.empty()) {
        diagnostics.warn(codes::assumed, table.about("underlying"),
                         guessed.words() + ", though only one of the names has a market");
    }
    return picked;
}

}  // namespace optmc::io
