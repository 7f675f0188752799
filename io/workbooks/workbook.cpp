// Finds a workbook's parts, and reads its sheets' names, its strings and its number formats.
#include "io/workbooks/workbook.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <utility>

#include "io/text/diagnostics.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t max_shared_items = 20'000'000;  // strings or styles
constexpr std::size_t max_parts = 10'000;

struct Relationship {
    std::string type;  // the last word of its address, such as "worksheet"
    std::string part;
};

void limit_items(const Archive& archive, std::size_t count, std::size_t most,
                 std::string_view items) {
    if (count < most) return;
    throw input_error(codes::over_limit, {archive.name()},
                      fmt::format("over the limit of {} {}: use CSV", with_commas(most), items));
}

// The parts that `owner` refers to, by their ids. The archive itself has an empty name.
std::map<std::string, Relationship> relationships_of(const Archive& archive,
                                                     const std::filesystem::path& owner) {
    const std::filesystem::path folder = owner.parent_path();
    const std::string list = (folder / "_rels" / owner.filename()).string() + ".rels";
    std::map<std::string, Relationship> found;
    if (!archive.has(list)) return found;
    archive.read_xml(list, {[&](const XmlTag& tag) {
                         if (tag.name != "Relationship") return;
                         limit_items(archive, found.size(), max_parts, "parts");
                         const std::string_view type = tag["Type"];
                         found[std::string{tag["Id"]}] = {
                             std::string{type.substr(type.rfind('/') + 1)},
                             (folder / tag["Target"]).lexically_normal().relative_path().string()};
                     }});
    return found;
}

std::string part_of_type(const std::map<std::string, Relationship>& parts, std::string_view type) {
    for (const auto& [id, related] : parts) {
        if (related.type == type) return related.part;
    }
    return {};
}

[[noreturn]] void refuse_other_archive(const Archive& archive, std::string_view main_part) {
    std::string_view problem = "this is a zip archive with no workbook: use the table's own file";
    if (main_part.ends_with(".bin")) {
        problem = "this is a binary workbook (.xlsb): save it as .xlsx or CSV";
    } else if (archive.has("content.xml")) {
        problem = "this is an OpenDocument file (.ods): save it as .xlsx or CSV";
    }
    throw input_error(codes::unreadable, {archive.name()}, std::string{problem});
}

bool is_set(std::string_view attribute) {
    return attribute == "1" || attribute == "true";
}

}  // namespace

void RichText::start(std::string_view element) {
    if (element == "rPh") in_guide_ = true;
}

void RichText::end(std::string_view element, std::string_view text) {
    if (element == "rPh") in_guide_ = false;
    if (element == "t" && !in_guide_) text_ += text;
}

// Excel writes a control character, and an underscore that could be taken for one, as _x000D_.
std::string RichText::take() {
    constexpr std::size_t length = 7;
    std::string plain;
    for (std::string_view rest = text_; !rest.empty();) {
        const bool is_escape =
            rest.starts_with("_x00") && rest.size() >= length && rest[6] == '_' && rest[4] >= '0' &&
            rest[4] < '8' &&
            std::string_view{"0123456789ABCDEFabcdef"}.find(rest[5]) != std::string_view::npos;
        plain += is_escape
                     ? static_cast<char>(std::stoi(std::string{rest.substr(4, 2)}, nullptr, 16))
                     : rest[0];
        rest.remove_prefix(is_escape ? length : 1);
    }
    text_.clear();
    return std::string{trim(plain)};
}

Workbook::Workbook(std::string name, std::string_view bytes) : archive(std::move(name), bytes) {
    const std::string main_part = part_of_type(relationships_of(archive, ""), "officeDocument");
    if (!main_part.ends_with(".xml")) refuse_other_archive(archive, main_part);
    const auto parts = relationships_of(archive, main_part);
    strings_part_ = part_of_type(parts, "sharedStrings");
    styles_part_ = part_of_type(parts, "styles");
    archive.read_xml(
        main_part, {[&](const XmlTag& tag) {
            if (tag.name == "workbookPr" && is_set(tag["date1904"])) from_1904 = true;
            if (tag.name == "calcPr") is_uncalculated = is_set(tag["fullCalcOnLoad"]);
            if (tag.name != "sheet") return;
            limit_items(archive, sheets.size(), max_parts, "sheets");
            const auto related = parts.find(std::string{tag["id"]});
            if (related == parts.end() || related->second.type != "worksheet") return;
            sheets.push_back({.name = std::string{tag["name"]},
                              .part = related->second.part,
                              .is_hidden = !tag["state"].empty() && tag["state"] != "visible"});
        }});
    if (sheets.empty()) refuse_other_archive(archive, main_part);
}

void Workbook::read_shared_parts() {
    if (!strings_part_.empty()) read_strings();
    if (!styles_part_.empty()) read_formats();
}

void Workbook::read_strings() {
    RichText string;
    archive.read_xml(strings_part_, {[&](const XmlTag& tag) { string.start(tag.name); },
                                     [&](std::string_view element, std::string_view text) {
                                         string.end(element, text);
                                         limit_items(archive, strings.size(), max_shared_items,
                                                     "strings");
                                         if (element == "si") strings.push_back(string.take());
                                         return true;
                                     }});
}

// The codes come before the cells' styles, and those of conditional formats come after.
void Workbook::read_formats() {
    std::map<std::size_t, NumberFormat> coded;
    bool in_cell_styles = false;
    const auto start = [&](const XmlTag& tag) {
        limit_items(archive, formats.size() + coded.size(), max_shared_items, "styles");
        const std::size_t id = parse_count(tag["numFmtId"]).value_or(0);
        if (tag.name == "numFmt") coded[id] = format_of_code(tag["formatCode"]);
        if (tag.name == "cellXfs") in_cell_styles = true;
        if (tag.name == "xf" && in_cell_styles) {
            formats.push_back(coded.contains(id) ? coded.at(id) : built_in_format(id));
        }
    };
    const auto end = [&](std::string_view element, std::string_view /*text*/) {
        if (element == "cellXfs") in_cell_styles = false;
        return true;
    };
    archive.read_xml(styles_part_, {start, end});
}

}  // namespace optmc::io
