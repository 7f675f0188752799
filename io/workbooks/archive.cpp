// Unpacks a workbook's parts with minizip, and parses them with Expat.
#include "io/workbooks/archive.hpp"

#include <expat.h>
#include <fmt/format.h>
#include <minizip/unzip.h>

#include <array>
#include <cstdio>
#include <exception>
#include <new>
#include <utility>

#include "io/text/diagnostics.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr int in_any_case = 2;  // minizip's way of comparing names

unzFile open_in_memory(std::string_view bytes) {
    zlib_filefunc64_def functions{};
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = [](void* /*opaque*/, const void* file, int /*mode*/) -> void* {
        const auto& view = *static_cast<const std::string_view*>(file);
        return ::fmemopen(const_cast<char*>(view.data()), view.size(), "rb");
    };
    return unzOpen2_64(&bytes, &functions);
}

std::string_view local_name(std::string_view name) {
    return name.substr(name.find(':') + 1);
}

// Hands Expat's events on. An exception must not pass through its C code, so it waits here.
class XmlParser {
public:
    explicit XmlParser(const XmlEvents& events) : events_(&events) {
        if (!parser_) throw std::bad_alloc{};
        XML_SetUserData(parser_.get(), this);
        XML_SetElementHandler(parser_.get(), on_start, on_end);
        XML_SetCharacterDataHandler(parser_.get(), on_text);
        // A workbook has none, and its entities could expand past the limits.
        XML_SetStartDoctypeDeclHandler(parser_.get(), [](void* self, auto... /*its_names*/) {
            static_cast<XmlParser*>(self)->stop("a document type");
        });
    }
    XmlParser(const XmlParser&) = delete;
    XmlParser& operator=(const XmlParser&) = delete;

    // An empty block ends the text. Returns whether to go on.
    bool parse(std::string_view block) {
        since_tag_ += block.size();
        const XML_Status status = XML_Parse(parser_.get(), block.data(),
                                            static_cast<int>(block.size()), block.empty() ? 1 : 0);
        if (thrown_) std::rethrow_exception(thrown_);
        if (stopped_) return false;
        if (status != XML_STATUS_OK) fault_ = XML_ErrorString(XML_GetErrorCode(parser_.get()));
        if (since_tag_ > longest_element) fault_ = "an element of over 1 MiB";
        return fault_.empty() && !block.empty();
    }

    [[nodiscard]] std::string_view fault() const { return fault_; }

private:
    static constexpr std::size_t longest_element = 1 << 20;
    static constexpr int deepest = 64;

    void stop(std::string_view fault = {}) {
        fault_ = fault;
        stopped_ = true;
        XML_StopParser(parser_.get(), XML_FALSE);
    }

    template <class Handle>
    static void guarded(void* data, Handle handle) {
        auto& self = *static_cast<XmlParser*>(data);
        try {
            if (!self.stopped_) handle(self);
        } catch (...) {
            self.thrown_ = std::current_exception();
            self.stop();
        }
    }

    void pass_tag() {
        text_.clear();
        since_tag_ = 0;
    }

    static void on_start(void* data, const char* name, const char** attributes) {
        guarded(data, [&](XmlParser& self) {
            if (++self.depth_ > deepest) return self.stop("elements nested too deeply");
            self.events_->start({local_name(name), attributes});
            self.pass_tag();
        });
    }

    static void on_end(void* data, const char* name) {
        guarded(data, [&](XmlParser& self) {
            --self.depth_;
            if (self.events_->end && !self.events_->end(local_name(name), self.text_)) self.stop();
            self.pass_tag();
        });
    }

    static void on_text(void* data, const char* text, int size) {
        guarded(data, [&](XmlParser& self) { self.text_.append(text, size); });
    }

    const XmlEvents* events_;
    std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                    XML_ParserFree};
    std::string text_;
    std::size_t since_tag_ = 0;  // bytes
    int depth_ = 0;
    bool stopped_ = false;
    std::string_view fault_;
    std::exception_ptr thrown_;
};

}  // namespace

std::string_view XmlTag::operator[](std::string_view attribute) const {
    for (const char* const* pair = attributes; *pair != nullptr; pair += 2) {
        if (local_name(pair[0]) == attribute) return pair[1];
    }
    return {};
}

Archive::Archive(std::string name, std::string_view bytes)
    : name_(std::move(name)), zip_(open_in_memory(bytes), unzClose) {
    if (!zip_) refuse_damaged("its list of contents is missing, as if it were cut short");
}

bool Archive::has(const std::string& part) const {
    return unzLocateFile(zip_.get(), part.c_str(), in_any_case) == UNZ_OK;
}

// minizip unpacks no more than the size that the archive states, so that size is the one to check.
void Archive::open(const std::string& part) const {
    unz_file_info64 stated{};
    if (!has(part) || unzGetCurrentFileInfo64(zip_.get(), &stated, nullptr, 0, nullptr, 0, nullptr,
                                              0) != UNZ_OK) {
        refuse_damaged(fmt::format("it has no part {}", in_quotes(part)));
    }
    if ((stated.flag & 1U) != 0) {
        throw input_error(codes::unreadable, {name_},
                          "this archive is encrypted: save a copy without its password");
    }
    if (stated.uncompressed_size > max_unpacked_bytes) {
        throw input_error(codes::over_limit, {name_},
                          fmt::format("{} unpacks to {} bytes, over the limit of 1 GiB: use CSV",
                                      in_quotes(part), with_commas(stated.uncompressed_size)));
    }
    if (unzOpenCurrentFile(zip_.get()) != UNZ_OK) {
        refuse_damaged(fmt::format("{} cannot be unpacked", in_quotes(part)));
    }
}

void Archive::read_xml(const std::string& part, const XmlEvents& events) const {
    open(part);
    XmlParser parser{events};
    std::array<char, 1 << 16> block{};
    int size = 0;
    do {
        size = unzReadCurrentFile(zip_.get(), block.data(), block.size());
    } while (size >= 0 && parser.parse({block.data(), static_cast<std::size_t>(size)}));
    if (!parser.fault().empty()) {
        refuse_damaged(fmt::format("{} has bad XML: {}", in_quotes(part), parser.fault()));
    }
    if (size < 0 || unzCloseCurrentFile(zip_.get()) != UNZ_OK) {  // which compares the checksum
        refuse_damaged(fmt::format("{} cannot be unpacked", in_quotes(part)));
    }
}

void Archive::refuse_damaged(std::string_view problem) const {
    throw input_error(codes::unreadable, {name_},
                      fmt::format("this workbook is damaged ({}): save it again", problem));
}

}  // namespace optmc::io
