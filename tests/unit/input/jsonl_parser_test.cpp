#include "input/readers/jsonl_parser.h"

#include <gtest/gtest.h>

#include "format/jsonl_writer.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool::jsonl {
namespace {

class JsonlParser : public testing::Test {
 protected:
  const ParsedBlock& parse(std::string text) {
    text_ = std::move(text);
    return parser_.parse(text_);
  }

  /// A kernel line with these members.
  const ParsedBlock& parse_kernel(const std::string& members) {
    return parse(R"({"type":"kernel",)" + members + "}");
  }

  static const Kernel& kernel_in(const ParsedBlock& block) {
    return std::get<Kernel>(block.lines.at(0).record);
  }

 private:
  std::string text_;
  Parser parser_;
};

TEST_F(JsonlParser, KeysMayComeInAnyOrderAmongUnknownOnes) {
  const auto& block = parse(
      R"({ "gpu_ns" : 5, "x": {"type":"end","name":["}"]}, "names":1, "name":"k", "type":"kernel", "proc":"p" })");
  EXPECT_EQ(kernel_in(block).name, "k");
  EXPECT_EQ(kernel_in(block).gpu_ns, 5);
  EXPECT_EQ(block.lines.at(0).proc, "p");
}

TEST_F(JsonlParser, TakesNullsAndRealsAsDataFramesWriteThem) {
  const Kernel& kernel = kernel_in(
      parse_kernel(R"("gpu_ns":12.0,"start_ns":1.5e+18,"grid":null,"counters":{"a":null,"b":2})"));
  EXPECT_EQ(kernel.gpu_ns, 12);
  EXPECT_EQ(kernel.start_ns, 1'500'000'000'000'000'000);
  EXPECT_EQ(kernel.grid, std::nullopt);
  ASSERT_EQ(kernel.counters.size(), 1U);
  EXPECT_EQ(kernel.counters[0], (CounterValue{"b", 2}));
}

TEST_F(JsonlParser, SkipsALineWithAValueOfTheWrongKind) {
  for (const char* members :
       {R"("gpu_ns":"12")", R"("gpu_ns":1.5)", R"("gpu_ns":9223372036854775808)", R"("name":3)",
        R"("grid":[1,2])", R"("grid":[1,2,3,4])", R"("counters":{"a":1e999})", R"("ranges":{})",
        "\"name\":\"\xff\""}) {
    const auto& block = parse_kernel(members);
    EXPECT_EQ(block.skipped, 1) << members;
    EXPECT_TRUE(block.lines.empty()) << members;
  }
}

TEST_F(JsonlParser, SkipsALineTornAnywhereEvenWithTheNextOneJoinedToIt) {
  const std::string line =
      R"({"type":"kernel","name":"a}","counters":{"n":1},"x":{"y":[{}]},"grid":[1,2,3],"gpu_ns":12})";
  for (size_t size = 1; size < line.size(); ++size) {
    for (const std::string& torn : {line.substr(0, size), line.substr(0, size) + line}) {
      const auto& block = parse(torn);
      EXPECT_EQ(block.skipped, 1) << torn;
      EXPECT_TRUE(block.lines.empty()) << torn;
    }
  }
}

TEST_F(JsonlParser, ALaunchWithAnyOneByteChangedIsReadAlikeWithAndWithoutTheShortCut) {
  const auto outcome = [&](const std::string& members) {
    const ParsedBlock& block = parse("{" + members);
    std::string text = std::to_string(block.skipped);
    for (const Line& line : block.lines) gpuprofile::jsonl::write(text, line.proc, line.record);
    return text;
  };
  const std::string members =
      R"("type":"kernel","proc":"p","name":"k","id":10,"gpu_ns": 922337203685477580, )"
      R"("grid":[1,20,3],"occupancy":0.25,"ranges":["a","b"],"start_ns":0})";
  for (size_t at = 0; at < members.size(); ++at) {
    for (const char letter : std::string_view("09-.e ,:\"\\[]{}x\t\xff")) {
      for (const size_t replaced : {0, 1}) {
        const std::string changed = std::string(members).replace(at, replaced, 1, letter);
        // A space after the first brace is not plain.
        EXPECT_EQ(outcome(changed), outcome(" " + changed)) << changed;
      }
    }
  }
}

TEST_F(JsonlParser, CountsForeignLinesButNotBlankOnesOrUnknownTypes) {
  const auto& block = parse("\n  \r\n{\"type\":\"future\"}\nhello\n[1]\n{}\n{\"type\":4}\n");
  EXPECT_EQ(block.skipped, 4);
  EXPECT_TRUE(block.lines.empty());
}

TEST_F(JsonlParser, SkipsALineNestedPastTheLimit) {
  const auto nested = [](size_t depth) {
    return "\"x\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']');
  };
  EXPECT_EQ(parse_kernel(nested(read_limits::nesting)).skipped, 0);
  EXPECT_EQ(parse_kernel(nested(read_limits::nesting + 1)).skipped, 1);
  EXPECT_EQ(parse_kernel(nested(1'000'000)).skipped, 1);
}

}  // namespace
}  // namespace gpuprofile::tool::jsonl
