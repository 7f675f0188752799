// One HTML page that needs no script, font or network. All text that enters it is escaped.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/report/text_table.hpp"

namespace optmc::io {

// Markup, which is not escaped again.
struct Html {
    std::string markup{};
};

// The result is safe in an element and in a quoted attribute. Control characters are spelt out.
std::string escape_html(std::string_view text);

struct NamedText {
    std::string name;
    std::string text;
    std::string detail{};
};

Html html_terms(std::span<const NamedText> terms);

// Lists the first hundred items, and counts the rest.
Html html_list(std::span<const std::string> items);

// Keeps the text's lines and their indents.
Html html_code(std::string_view text);

class Page {
public:
    enum class Width { half, full };

    Page(std::string_view command, std::string_view title, std::string_view summary);

    void add_alert(std::string_view text);
    void add_key_figures(std::span<const NamedText> figures);

    // Nothing is added for an empty body.
    void add_panel(Width width, std::string_view heading, const Html& body,
                   std::string_view caption = {});

    // Nothing is added for a table that has only headings.
    void add_table(Width width, std::string_view heading, const TextTable& table);

    [[nodiscard]] std::string finish() const;

private:
    std::string markup_;
};

}  // namespace optmc::io
