// Joins messages, and spells the fields that they mention.
#include "io/text/message.hpp"

#include <algorithm>

namespace optmc::io {

Message mention(std::string_view name) {
    Message message{std::string{name}};
    message.mentions.push_back({.start = 0, .length = name.size()});
    return message;
}

void append(Message& whole, const Message& part) {
    for (const auto& [start, length] : part.mentions) {
        whole.mentions.push_back({whole.text.size() + start, length});
    }
    whole.text += part.text;
}

std::string worded(const Message& message, Spelling spelling) {
    if (spelling == Spelling::names) return message.text;
    std::string text;
    std::size_t done = 0;
    for (const auto& [start, length] : message.mentions) {
        std::string flag = "--" + message.text.substr(start, length);
        std::ranges::replace(flag, '_', '-');
        text.append(message.text, done, start - done).append(flag);
        done = start + length;
    }
    return text.append(message.text, done);
}

Message with_place(const Diagnostic& diagnostic) {
    const Message& text = diagnostic.message;
    if (diagnostic.severity != Severity::error || diagnostic.file.empty()) return text;
    return diagnostic.line > 0 ? message("{}, line {}: {}", diagnostic.file, diagnostic.line, text)
                               : message("{}: {}", diagnostic.file, text);
}

std::string worded(const Diagnostic& diagnostic, Spelling spelling) {
    return worded(with_place(diagnostic), spelling);
}

std::vector<std::string> worded(std::span<const Diagnostic> diagnostics, Spelling spelling) {
    std::vector<std::string> texts;
    for (const Diagnostic& diagnostic : diagnostics) texts.push_back(worded(diagnostic, spelling));
    return texts;
}

}  // namespace optmc::io
