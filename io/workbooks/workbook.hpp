// An Excel workbook (ECMA-376): its list of sheets, and what their cells refer to.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/workbooks/archive.hpp"
#include "io/workbooks/number_formats.hpp"

namespace optmc::io {

struct Worksheet {
    std::string name;
    std::string part;  // in the archive
    bool is_hidden = false;
};

// Gathers the runs of a string, without the phonetic guides of East Asian text.
class RichText {
public:
    void start(std::string_view element);
    void end(std::string_view element, std::string_view text);

    // Returns the trimmed string, and begins another.
    std::string take();

private:
    std::string text_;
    bool in_guide_ = false;
};

struct Workbook {
    // Reads the list of sheets. Throws InputError for any other kind of archive, which it names.
    Workbook(std::string name, std::string_view bytes);

    // Fills `strings` and `formats`, which a list of the sheets does not need.
    void read_shared_parts();

    Archive archive;
    std::vector<Worksheet> sheets;  // without those that are only a chart
    bool from_1904 = false;
    bool is_uncalculated = false;  // its writer asks for every formula to be calculated on opening
    std::vector<std::string> strings;
    std::vector<NumberFormat> formats;  // by a cell's style

private:
    void read_strings();
    void read_formats();

    std::string strings_part_;
    std::string styles_part_;
};

}  // namespace optmc::io
