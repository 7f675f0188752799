// Counting the rows of JSON without parsing it.
#include "io/tables/json_census.hpp"

#include <doctest/doctest.h>

namespace optmc::io {
namespace {

TEST_CASE("only objects that lie side by side count as rows, wherever the text is cut") {
    for (const std::string_view text :
         {R"([{"a": {}}, {"a": "{}{}{}{}"}, {"a": "\"{}{}{}{}\\"}])",
          R"({"rows": [{}, {}, {}], "b": {}})",
          "{\"a\": [{}, {}]}\n{\"a\": [{}, {}]}\n{\"a\": [{}, {}]}\n"}) {
        for (std::size_t cut = 0; cut < text.size(); ++cut) {
            JsonCensus census;
            census.add(text.substr(0, cut));
            census.add(text.substr(cut));
            CHECK(census.most_objects() == 3);
        }
    }
}

}  // namespace
}  // namespace optmc::io
