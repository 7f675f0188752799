// Groups the faults of a book's rows by their kind.
#include "io/text/fault_group.hpp"

#include <algorithm>
#include <unordered_map>

namespace optmc::io {
namespace {

// The code, the field, and the letters of the message that are outside quotes. The words are needed
// because one code covers several causes: an expiry may be misspelt, or in the past.
std::string kind_of_error(const Diagnostic& error) {
    const auto is_word = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    const std::string& text = error.message.text;
    std::string kind = error.code + ' ' + error.field + ' ';
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\'') {
            if (!is_quoted && is_word(text[at])) kind += text[at];
        } else if (is_quoted) {  // an apostrophe inside a value closes nothing
            is_quoted = at + 1 < text.size() &&
                        std::string_view{" :;,)"}.find(text[at + 1]) == std::string_view::npos;
        } else {
            is_quoted = at == 0 || !is_word(text[at - 1]);
        }
    }
    return kind;
}

}  // namespace

Message FaultGroup::words() const {
    return same_words_ ? first_->message : message("for the first, {}", first_->message);
}

std::vector<std::string> bad_rows_by_kind(std::span<const Diagnostic> errors, Spelling spelling) {
    std::unordered_map<std::string, FaultGroup> groups;
    std::vector<std::pair<const Diagnostic*, const FaultGroup*>> listed;
    for (const Diagnostic& error : errors) {
        FaultGroup& group = groups.try_emplace(kind_of_error(error), error).first->second;
        group.add(error, error.line, error.id);
        if (group.rows().count() <= Occurrences::most_listed) listed.emplace_back(&error, &group);
    }
    std::vector<std::string> texts;
    for (const auto& [error, group] : listed) {
        if (!group->has_same_words() && group->rows().count() <= Occurrences::most_listed) {
            texts.push_back(worded(with_id(with_place(*error), error->id), spelling));
        } else if (error == &group->first()) {
            texts.push_back(worded(group->rows().placed(error->file, group->words()), spelling));
        }
    }
    return texts;
}

}  // namespace optmc::io
