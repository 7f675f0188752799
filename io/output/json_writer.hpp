// Prints a tree as JSON, without holding it in memory: a book may have millions of rows.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/output/tree_writer.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

// Numbers read back to the same bits. Text becomes valid UTF-8 with every control character
// escaped. A finished object or list at the top ends in a newline.
class JsonWriter final : public TreeWriter {
public:
    // Long lists are formatted on several threads, and reach the sink a page at a time.
    explicit JsonWriter(Sink sink, unsigned threads = 1)
        : sink_(std::move(sink)), threads_(threads) {}

    TreeWriter& key(std::string_view name) override;
    void write_scalar(Scalar scalar) override;
    void write_object(Layout layout, const WriteMembers& members) override;
    void write_list(Layout layout, std::size_t count, const WriteItem& item) override;

    // A list of lines whose items come a few at a time: `parts` calls add_items for each few.
    void list_in_parts(const WriteMembers& parts);
    void add_items(std::size_t count, const WriteItem& item);

private:
    // An object or a list whose closing bracket is still to come.
    struct Container {
        Layout layout;
        bool empty = true;
    };

    void open(char bracket, Layout layout);
    void close(char bracket);
    void start_value();
    void append_quoted(std::string_view text);
    void new_line();
    void flush();

    Sink sink_;
    unsigned threads_;
    std::string text_;
    std::vector<Container> containers_;
    bool after_key_ = false;
};

// The JSON of the one value that `describe` writes.
std::string to_json(const std::function<void(TreeWriter&)>& describe);

}  // namespace optmc::io
