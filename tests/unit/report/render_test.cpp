#include <gtest/gtest.h>

#include <cmath>

#include "text/json_writer.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

std::string drawn(const std::vector<Row>& rows) {
  TerminalText out(false);
  Table{.title = "Things", .columns = {{"n"}}, .rows = rows}.draw(out);
  return out.text();
}

TEST(Table, ColumnsLineUpWhateverTheNamesHold) {
  EXPECT_EQ(drawn({{"核核", {{"1"}}}, {"a\nb", {{"200"}}}}),
            "Things    n\n"
            "  核核    1\n"
            "  a\\nb  200\n");
}

TEST(Table, ARowIsOneLineHoweverLongItsName) {
  const std::string text = drawn({{std::string(200, 'x'), {{"1"}}}});
  EXPECT_EQ(std::ranges::count(text, '\n'), 2) << text;
  EXPECT_NE(text.find("…"), std::string::npos) << text;
  EXPECT_TRUE(text.ends_with("  1\n")) << text;
}

TEST(TerminalText, AParagraphHangsFromItsLead) {
  TerminalText out(false);
  const std::string word(60, 'w');
  out.paragraph({word + " " + word}, {"lead "});
  EXPECT_EQ(out.text(), "lead " + word + "\n     " + word + "\n");
}

TEST(TerminalText, ABarIsDrawnInEighths) { EXPECT_EQ(bar(0.375, 4), "█▌  "); }

TEST(JsonWriter, StaysStrictWithOddTextAndNumbers) {
  JsonWriter json;
  json.object([&] {
    json.field("a\"", "\\\n\xff");
    json.field("big", Total{1} << 64);
    json.field("nan", std::nan(""));
    json.key("none").object([] {});
  });
  EXPECT_EQ(json.text(), R"({
  "a\"": "\\\u000a�",
  "big": 18446744073709551616,
  "nan": null,
  "none": {}
}
)");
}

}  // namespace
}  // namespace gpuprofile::tool
