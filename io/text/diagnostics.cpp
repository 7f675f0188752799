// Builds the readers' diagnostics.
#include "io/text/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

Diagnostic diagnostic_of(Severity severity, Code code, const About& about, Message text) {
    return {.severity = severity,
            .code = std::string{code},
            .field = std::string{about.field},
            .file = std::string{about.file},
            .line = about.line,
            .message = std::move(text)};
}

Message after_file(const About& about, const Message& text) {
    return about.file.empty() ? text : message("{}: {}", about.file, text);
}

// A contract's mistake goes on to quote its line, so a remark must come before that.
Message with_remark(Message text, const std::string& remark) {
    const std::size_t end = std::min(text.text.find("\n    "), text.text.size());
    const std::string added = fmt::format(" ({})", remark);
    text.text.insert(end, added);
    for (Message::Mention& mention : text.mentions) {
        if (mention.start >= end) mention.start += added.size();
    }
    return text;
}

}  // namespace

InputError input_error(Code code, const About& about, Message problem) {
    return InputError{diagnostic_of(Severity::error, code, about, std::move(problem))};
}

void Diagnostics::note(Code code, const About& about, const Message& text) {
    notes.push_back(diagnostic_of(Severity::note, code, about, after_file(about, text)));
}

void Diagnostics::warn(Code code, const About& about, const Message& text) {
    warn_verbatim(code, about, after_file(about, text));
}

void Diagnostics::warn_at(const Occurrences& where, Code code, About about, const Message& text) {
    if (where) {
        about.line = where.first();
        warn_verbatim(code, about, where.placed(about.file, text));
        warnings.back().id = where.first_id();
    }
}

void Diagnostics::warn_verbatim(Code code, const About& about, Message text) {
    warnings.push_back(diagnostic_of(Severity::warning, code, about, std::move(text)));
}

void Occurrences::add(const Occurrences& later) {
    for (std::size_t i = 0; i < later.lines_.size(); ++i) {
        later.ids_.empty() ? add(later.lines_[i]) : add(later.lines_[i], later.ids_[i]);
    }
    count_ += later.count_ - later.lines_.size();
}

std::string Occurrences::lines() const {
    if (count_ == 1) return fmt::format("line {}", lines_.front());
    if (count_ > lines_.size()) {
        return fmt::format("lines {} and {} more", fmt::join(lines_, ", "),
                           with_commas(count_ - lines_.size()));
    }
    return fmt::format("lines {} and {}", fmt::join(lines_.begin(), lines_.end() - 1, ", "),
                       lines_.back());
}

Message Occurrences::placed(std::string_view file, const Message& text) const {
    Message whole = message("{}, {}: {}", file, lines(), text);
    if (count_ == 1) return with_id(whole, first_id());
    std::vector<std::string> ids = ids_;
    std::erase(ids, "");
    if (count_ <= ids_.size() || ids_.empty()) {
        return ids.empty() ? whole : with_remark(whole, "ids " + quoted_list(ids));
    }
    return with_remark(whole, fmt::format("{} rows{}{}", with_commas(count_),
                                          ids.empty() ? "" : ", first ids ", quoted_list(ids)));
}

Message with_id(const Message& text, std::string_view id) {
    const std::string quoted = in_quotes(id);
    const bool is_said = id.empty() || text.text.find(quoted) != std::string::npos;
    return is_said ? text : with_remark(text, "id " + quoted);
}

std::string quoted_list(std::span<const std::string> names) {
    const std::size_t shown = std::min<std::size_t>(names.size(), 60);
    std::string list;
    for (const std::string& name : names.first(shown)) {
        list.append(list.empty() ? "" : ", ").append(in_quotes(name));
    }
    return shown == names.size() ? list : fmt::format("{} and {} more", list, names.size() - shown);
}

}  // namespace optmc::io
