// One HTML page that needs no script, font or network. All text that enters it is escaped.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace optmc::io {

// Markup, as opposed to text.
struct Html {
    std::string markup{};
};

// Safe in an element and in a quoted attribute, with its control characters spelt out.
std::string escape_html(std::string_view text);

using TextRow = std::vector<std::string>;

// A value for each row of a table, drawn to one scale in a last column. What is lost is red.
struct Bars {
    std::span<const double> values{};
    bool are_losses = false;
};

// The first row is the heading, and the first `labels` columns are aligned left.
Html html_table(std::span<const TextRow> rows, std::size_t labels, Bars bars = {});

struct NamedText {
    std::string name;
    std::string text;
    std::string remark{};
};

Html html_terms(std::span<const NamedText> terms);

// The first hundred.
Html html_list(std::span<const std::string> items);

class Page {
public:
    enum class Width { half, full };

    Page(std::string_view command, std::string_view title, std::string_view summary);

    void add_alert(std::string_view text);
    void add_key_figures(std::span<const NamedText> figures);

    // Nothing is added for an empty body.
    void add_panel(Width width, std::string_view heading, const Html& body,
                   std::string_view caption = {});

    [[nodiscard]] std::string finish() const;

private:
    std::string markup_;
};

}  // namespace optmc::io
