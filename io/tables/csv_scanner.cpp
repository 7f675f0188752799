// Scans quoted and plain CSV cells.
#include "io/tables/csv_scanner.hpp"

#include <algorithm>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr auto npos = std::string_view::npos;

std::size_t line_ends_in(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool lone_return = text[at] == '\r' && !text.substr(at).starts_with("\r\n");
        count += text[at] == '\n' || lone_return ? 1 : 0;
    }
    return count;
}

}  // namespace

bool CsvScanner::next() {
    if (at_ >= text_.size()) return false;
    const std::size_t start = at_;
    cells_.clear();
    unescaped_.clear();
    line_ = next_line_++;
    open_quote_ = false;
    while (true) {
        if (!take_quoted()) take_plain();
        too_long_ = at_ - start > max_line_bytes;
        if (too_long_ || at_ == text_.size() || text_[at_] != separator_) break;
        ++at_;
    }
    at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
    return true;
}

bool CsvScanner::has_swallowed_rows(std::size_t columns) const {
    return next_line_ > line_ + 1 && std::ranges::any_of(cells_, [&](TableCell cell) {
               const std::size_t separators = std::ranges::count(cell.text, separator_);
               return separators + 1 >= columns && cell.text.find_first_of("\r\n") != npos;
           });
}

bool CsvScanner::ends_cell(std::size_t at) const {
    return at == text_.size() || text_[at] == separator_ || text_[at] == '\n' || text_[at] == '\r';
}

std::size_t CsvScanner::past_blanks(std::size_t at) const {
    while (!ends_cell(at) && (text_[at] == ' ' || text_[at] == '\t')) ++at;
    return at;
}

std::size_t CsvScanner::closing_quote(std::size_t opening) const {
    std::size_t at = text_.find('"', opening + 1);
    while (at != npos && text_.substr(at).starts_with("\"\"")) at = text_.find('"', at + 2);
    return at;
}

bool CsvScanner::take_quoted() {
    const std::size_t opening = past_blanks(at_);
    if (opening == text_.size() || text_[opening] != '"') return false;
    const std::size_t closing = closing_quote(opening);
    if (closing == npos) {
        open_quote_ = true;
        return false;
    }
    std::string_view content = text_.substr(opening + 1, closing - opening - 1);
    const std::size_t line_ends = line_ends_in(content);
    const std::size_t end = past_blanks(closing + 1);
    if (!ends_cell(end)) {  // as in `"Big" trade`, where the quotes are part of the text
        open_quote_ = open_quote_ || line_ends > 0;
        return false;
    }
    if (content.find('"') != npos) {
        std::string& single = unescaped_.emplace_back();
        for (std::size_t i = 0; i < content.size(); i += content[i] == '"' ? 2 : 1) {
            single += content[i];
        }
        content = single;
    }
    cells_.push_back({content});
    next_line_ += line_ends;
    at_ = end;
    return true;
}

void CsvScanner::take_plain() {
    const std::size_t start = at_;
    std::size_t end = start;
    while (!ends_cell(end)) ++end;
    at_ = end;
    cells_.emplace_back().text = trim(text_.substr(start, end - start));
}

}  // namespace optmc::io
