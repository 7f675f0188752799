// The results of implied and calibrate as the terminal shows them.
#include "apps/commands/vol_screens.hpp"

#include <fmt/format.h>

#include <cmath>

#include "apps/layout.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::apps {
namespace {

std::string figure_or_blank(double number, int digits) {
    return std::isnan(number) ? "" : io::significant(number, digits);
}

// Bachelier's is in units of the price.
std::string vol_text(const std::optional<double>& vol, Model model) {
    if (!vol) return {};
    return model == Model::bachelier ? io::significant(*vol, 6)
                                     : fmt::format("{:.4f}%", 100 * *vol);
}

}  // namespace

std::string implied_screen(const commands::ImpliedJob& job) {
    using enum io::TextTable::Content;
    const io::Book& book = job.book();
    io::TextTable table{
        .rows = {{"id", "underlying", "type", "strike", "years", "premium", "implied vol"}},
        .contents = {name, name, words, figure, figure, figure, figure}};
    for (const std::size_t column : book.kept.copied) {
        table.rows[0].push_back(book.kept.headers[column]);
        table.contents.push_back(name);
    }
    table.rows[0].emplace_back(job.without_vol() > 0 ? "why none" : "");
    table.contents.push_back(words);
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        const io::Entry& at = book.entries[entry];
        if (at.kind == io::Entry::Kind::bad) continue;
        const Position position = book.position(entry);
        const ImpliedVol& found = job.vols()[entry];
        io::TextRow row{
            book.id(entry).empty() ? fmt::format("line {}", at.line) : std::string{book.id(entry)},
            book.underlyings[at.underlying],
            std::string{job.type_of(entry)},
            figure_or_blank(position.strike, 9),
            figure_or_blank(position.maturity, 4),
            figure_or_blank(position.premium.value_or(required), 9),
            vol_text(found.vol, position.model)};
        for (const std::size_t column : book.kept.copied) {
            row.emplace_back(book.kept.cell(entry, column));
        }
        row.emplace_back(found.why_none);
        table.rows.push_back(std::move(row));
    }
    const std::size_t rows = table.rows.size() - 1;
    return table_text(std::move(table)) + fmt::format("\nA vol was found for {} of {}.\n",
                                                      io::with_commas(rows - job.without_vol()),
                                                      io::counted(rows, "position"));
}

std::string calibration_screen(const commands::CalibrateJob& job) {
    io::TextTable table{
        .rows = {{"underlying", "v0", "kappa", "theta", "xi", "rho", "quotes", "rms error",
                  "max error"}},
        .contents = {io::TextTable::Content::name},
        .notes = {"The errors are in vol points. With --output FILE.csv these terms become a file "
                  "for --market."}};
    for (const commands::Calibration& calibration : job.calibrations()) {
        const HestonFit& fit = calibration.fit;
        io::TextRow& row = table.rows.emplace_back(io::TextRow{calibration.underlying});
        for (const double term : {fit.v0, fit.kappa, fit.theta, fit.xi, fit.rho}) {
            row.push_back(io::significant(term, 4));
        }
        row.push_back(io::with_commas(fit.quotes.size()));
        for (const double error : {fit.rms_error, fit.max_error}) {
            row.push_back(fmt::format("{:.3f}", commands::vol_points * error));
        }
    }
    return table_text(std::move(table));
}

}  // namespace optmc::apps
