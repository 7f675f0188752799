// One HTML page that needs no script, font or network.
#include "io/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view style_sheet = R"css(
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1b2430; --soft: #626d7c;
  --rule: #e3e6eb; --blue: #2f66b3; --pale: #9db9e0; --red: #c2412d; --rose: #e8947f;
  --green: #2e8b6f; --amber: #fff4d6; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e6eaf0; --soft: #97a3b3; --rule: #2d3643;
    --blue: #7fb0f5; --pale: #41669b; --red: #ff8f7a; --rose: #b25544; --green: #5cc4a3;
    --amber: #3d3416; } }
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0; background: var(--page); color: var(--ink); font-variant-numeric: tabular-nums;
  font: 14px/1.45 Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; }
main { max-width: 1200px; margin: auto; padding: 28px 24px; display: flex; flex-wrap: wrap;
  gap: 14px; overflow-wrap: anywhere; }
main > * { flex: 1 1 100%; min-width: 0; }
header small { color: var(--blue); font-weight: 600; letter-spacing: .04em; }
h1 { margin: 0; font-size: 26px; font-weight: 650; letter-spacing: -.01em; }
h2 { margin: 0 0 10px; font-size: 15px; font-weight: 650; }
p { margin: 2px 0 0; color: var(--soft); }
section, .figures div { background: var(--card); border: 1px solid var(--rule);
  border-radius: 10px; padding: 14px 18px; break-inside: avoid; }
section { overflow-x: auto; }
section.half { flex-basis: 460px; }
section p { margin-top: 10px; font-size: 12.5px; }
.alert { background: var(--amber); color: var(--ink); border-radius: 10px; padding: 10px 18px; }
dl, dd { margin: 0; }
dt, dd small, th { color: var(--soft); font-size: 12.5px; font-weight: 500; }
.figures { display: flex; flex-wrap: wrap; gap: 14px; }
.figures div { flex: 1 1 150px; min-width: min-content; padding: 14px; }
.figures dd { font-size: 24px; font-weight: 650; white-space: nowrap; }
.figures dt { white-space: nowrap; }
.figures small { display: block; font-size: 12px; }
.terms { display: grid; grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
  gap: 8px 18px; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
th, td { padding: 5px 0 5px 14px; text-align: right; white-space: nowrap; }
td { border-top: 1px solid var(--rule); }
tr > :first-child { padding-left: 0; }
.label { text-align: left; max-width: 340px; overflow: hidden; text-overflow: ellipsis; }
.prose { text-align: left; white-space: normal; overflow-wrap: normal; min-width: 200px; }
.prose span { display: inline-block; }
td.bar { width: 16%; min-width: 80px; }
.heat td, .heat th { padding: 7px 12px; }
ul { margin: 0; padding-left: 18px; }
pre { margin: 0; font: 12.5px/1.5 ui-monospace, Menlo, Consolas, monospace; tab-size: 4;
  max-height: 640px; overflow: auto; }
svg { display: block; }
svg text { fill: var(--soft); font-size: 11px; }
.grid { stroke: var(--rule); }
.axis { stroke: var(--soft); }
.body { fill: var(--pale); }
.smile polyline { fill: none; stroke: currentColor; stroke-width: 1.5; }
.smile circle, .smile text { fill: currentColor; font-weight: 600; }
.s0 { color: var(--red); }
.s1 { color: var(--green); }
.s2 { color: var(--blue); }
.s3 { color: var(--ink); }
.tail { fill: var(--rose); }
.gain { fill: var(--blue); }
.loss { fill: var(--red); }
.noise { fill: var(--soft); }
.band { fill: var(--pale); opacity: .4; }
.curve { fill: none; stroke: var(--blue); stroke-width: 1.8; stroke-linejoin: round; }
.mark { stroke: var(--red); stroke-width: 1.3; }
.exact { stroke: var(--green); stroke-width: 1.3; }
.dashed { stroke-dasharray: 4 3; }
circle.mark { fill: var(--red); }
svg text.mark, svg text.exact { fill: var(--red); font-weight: 600; stroke: var(--card);
  stroke-width: 4; paint-order: stroke; }
svg text.exact { fill: var(--green); }
)css";

// A bar starts at 0, which lies far enough into the column to leave room for the lowest value.
std::string bar_cell(double value, double lowest, double highest, bool is_loss) {
    const auto place = [&](double at) {
        return highest > lowest ? 100 * (at / 2 - lowest / 2) / (highest / 2 - lowest / 2) : 0;
    };
    return fmt::format(
        R"(<td class="bar"><svg width="100%" height="12" aria-hidden="true"><rect class="{}" )"
        R"(x="{:.1f}%" width="{:.1f}%" height="12" rx="2"/></svg></td>)",
        (value < 0) == is_loss ? "body" : "tail", place(std::min(value, 0.0)),
        std::abs(place(value) - place(0)));
}

// Prose breaks only after a comma or a semicolon, so that no figure or date is split.
std::string cell_markup(std::string_view text, TextTable::Content content) {
    if (content != TextTable::Content::prose) return escape_html(text);
    std::string markup;
    while (!text.empty()) {
        const std::size_t end = std::min({text.find(", "), text.find("; "), text.size() - 1}) + 1;
        markup += fmt::format("<span>{}</span>{}", escape_html(text.substr(0, end)),
                              end < text.size() ? " " : "");
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return markup;
}

std::string cell_attributes(const TextTable& table, std::size_t row, std::size_t column,
                            double hottest) {
    if (table.content(column) == TextTable::Content::prose) return R"( class="prose")";
    if (table.content(column) != TextTable::Content::figure) return R"( class="label")";
    if (!(hottest > 0) || row == 0 || column == 0) return "";
    const double loss = table.heat[row - 1][column - 1];
    return fmt::format(R"css( style="background: rgba({}, {:.2f})")css",
                       loss > 0 ? "214, 72, 48" : "56, 124, 214", 0.65 * std::abs(loss) / hottest);
}

std::string definitions(std::string_view style, std::span<const NamedText> terms) {
    std::string markup = fmt::format("<dl class=\"{}\">\n", style);
    for (const auto& [name, text, detail] : terms) {
        markup += fmt::format("<div><dt>{}</dt><dd>{} <small>{}</small></dd></div>\n",
                              escape_html(name), escape_html(text), escape_html(detail));
    }
    return markup + "</dl>\n";
}

// As escape_html, but it keeps the tabs and the ends of lines.
std::string escape_lines(std::string_view text) {
    std::string markup;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\t\r\n"), text.size());
        markup.append(escape_html(text.substr(0, end))).append(text.substr(end, 1));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return markup;
}

}  // namespace

std::string escape_html(std::string_view text) {
    std::string escaped;
    for (const char c : printable(text)) {
        switch (c) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            case '\'': escaped += "&#39;"; break;
            default: escaped += c;
        }
    }
    return escaped;
}

Html html_terms(std::span<const NamedText> terms) {
    return {definitions("terms", terms)};
}

Html html_list(std::span<const std::string> items) {
    constexpr std::size_t most = 100;
    std::string markup;
    for (const std::string& item : items.first(std::min(items.size(), most))) {
        const auto [words, quoted] = split_message(item);
        markup += fmt::format("<li>{}{}</li>\n", escape_html(words),
                              quoted.empty() ? "" : html_code(quoted).markup);
    }
    if (items.size() > most) {
        markup += fmt::format("<li>and {} more</li>\n", with_commas(items.size() - most));
    }
    return {items.empty() ? "" : "<ul>\n" + markup + "</ul>\n"};
}

Html html_code(std::string_view text) {
    return {"<pre>" + escape_lines(text) + "</pre>\n"};
}

Page::Page(std::string_view command, std::string_view title, std::string_view summary)
    : markup_(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{1} - optmc {0}</title>
<style>{3}</style>
</head>
<body>
<main>
<header><small>optmc {0}</small><h1>{1}</h1><p>{2}</p></header>
)",
                          escape_html(command), escape_html(title), escape_html(summary),
                          style_sheet)) {}

void Page::add_alert(std::string_view text) {
    markup_ += fmt::format("<p class=\"alert\">{}</p>\n", escape_html(text));
}

void Page::add_key_figures(std::span<const NamedText> figures) {
    markup_ += definitions("figures", figures);
}

void Page::add_panel(Width width, std::string_view heading, const Html& body,
                     std::string_view caption) {
    if (body.markup.empty()) return;
    markup_ +=
        fmt::format("<section{}>\n<h2>{}</h2>\n{}{}</section>\n",
                    width == Width::half ? " class=\"half\"" : "", escape_html(heading),
                    body.markup, caption.empty() ? "" : "<p>" + escape_html(caption) + "</p>\n");
}

void Page::add_table(Width width, std::string_view heading, const TextTable& table) {
    const std::vector<TextRow>& rows = table.rows;
    const std::vector<double>& bars = table.bars;
    if (rows.size() < 2) return;
    const double lowest = bars.empty() ? 0 : std::min(std::ranges::min(bars), 0.0);
    const double highest = bars.empty() ? 0 : std::max(std::ranges::max(bars), 0.0);
    double hottest = 0;
    for (const std::vector<double>& losses : table.heat) {
        for (const double loss : losses) hottest = std::max(hottest, std::abs(loss));
    }
    std::string markup = table.heat.empty() ? "<table>\n" : "<table class=\"heat\">\n";
    for (std::size_t row = 0; row < rows.size(); ++row) {
        markup += "<tr>";
        for (std::size_t column = 0; column < rows[0].size(); ++column) {
            markup += fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td",
                                  cell_attributes(table, row, column, hottest),
                                  column < rows[row].size()
                                      ? cell_markup(rows[row][column], table.content(column))
                                      : "");
        }
        if (!bars.empty()) {
            markup += row == 0 ? "<th></th>"
                               : bar_cell(bars[row - 1], lowest, highest, table.bars_are_losses);
        }
        markup += "</tr>\n";
    }
    add_panel(width, heading, {markup + "</table>\n"}, fmt::to_string(fmt::join(table.notes, " ")));
}

std::string Page::finish() const {
    return markup_ + "</main>\n</body>\n</html>\n";
}

}  // namespace optmc::io
