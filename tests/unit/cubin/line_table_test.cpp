#include "cubin/line_table.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "cubin/byte_reader.h"

// After the standard headers, which it needs.
#include <cupti_pcsampling.h>

namespace gpuprofile::cubin {
namespace {

using testing::ElementsAre;

std::string built(const std::string& name) {
  return read_start_of(CUBIN_DIR "/" + name + ".cubin", 1U << 24U);
}

LineTable table_of(const std::string& cubin) {
  return LineTable(debug_sections_of(cubin).value_or(DebugSections()));
}

std::string label_of(const SourcePlace& place) {
  const std::string& path = place.file->path;
  const std::string text = read_start_of(path, 1U << 20U);
  return std::string(place.inlined) + ": " +
         std::string(trim(split(text, '\n').at(place.line - 1)));
}

class OnEachChip : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(LineTable, OnEachChip, testing::Values("hot_lines", "hot_lines_turing"));

TEST_P(OnEachChip, EachInstructionHasTheLineThatCuptiGivesIt) {
  const auto ask_cupti = reinterpret_cast<decltype(&cuptiGetSassToSourceCorrelation)>(
      dlsym(dlopen(REAL_CUPTI, RTLD_NOW), "cuptiGetSassToSourceCorrelation"));
  const std::string cubin = built(GetParam());
  const LineTable table = table_of(cubin);
  for (const char* kernel :
       {"_Z15through_helpersPKfPf", "_Z10count_binsPKfPj", "_Z8sum_rowsPKfPf"}) {
    uint64_t offset = 0;
    for (; !table.at(kernel, offset).empty(); offset += 16) {
      CUpti_GetSassToSourceCorrelationParams asked{
          .size = CUpti_GetSassToSourceCorrelationParamsSize,
          .cubin = cubin.data(),
          .functionName = kernel,
          .cubinSize = cubin.size(),
          .pcOffset = offset};
      ASSERT_EQ(ask_cupti(&asked), CUPTI_SUCCESS);
      const SourcePlace place = table.at(kernel, offset).front();
      EXPECT_EQ(place.line, asked.lineNumber) << kernel << "+" << offset;
      EXPECT_THAT(place.file->path, testing::EndsWith(std::string("/") + asked.fileName));
    }
    EXPECT_GE(offset, 256) << kernel;
  }
}

TEST_P(OnEachChip, InlinedCodeLeadsThroughEachCallerToTheKernel) {
  const LineTable table = table_of(built(GetParam()));
  std::vector<std::string> labels;
  for (const SourcePlace& place : table.at("_Z15through_helpersPKfPf", 0x200))
    labels.push_back(label_of(place));
  EXPECT_THAT(
      labels,
      ElementsAre(
          "_Z6wobblef: for (int i = 0; i < 24; ++i) x = __sinf(x + 1);",
          "_Z6smoothf: __device__ inline float smooth(float x) { return wobble(x) * 0.5F; }",
          ": const float y = smooth(x);"));
}

TEST(LineTable, AFunctionThatIsNotInlinedKeepsItsName) {
  const LineTable table = table_of(built("hot_lines"));
  EXPECT_EQ(table.function_at("_Z11calls_apartPKfPf", 0), "_Z11calls_apartPKfPf");
  EXPECT_EQ(table.function_at("_Z11calls_apartPKfPf", 0x1000), "_Z10root_chainf");
}

TEST(LineTable, NoLineIsGuessed) {
  EXPECT_FALSE(debug_sections_of(built("unmarked")));
  const LineTable table = table_of(built("hot_lines"));
  EXPECT_TRUE(table.at("_Z8sum_rowsPKfPf", 1U << 20U).empty());
  EXPECT_TRUE(table.at("unknown", 0).empty());
}

TEST(LineTable, DamageIsRefusedOrGivesLinesThatCanBeRead) {
  const std::string whole = built("hot_lines");
  const std::string lines = debug_sections_of(whole).value_or(DebugSections()).lines;
  // The file's header, the line program, and the table of sections.
  const std::array<std::pair<size_t, size_t>, 3> parts{
      {{0, 64}, {whole.find(lines), lines.size()}, {whole.size() - 4000, 4000}}};
  std::mt19937 chance(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat.
  int refused = 0;
  for (size_t trial = 0; trial < 3000; ++trial) {
    std::string damaged = whole;
    const auto [start, size] = parts.at(trial % parts.size());
    for (int i = 0; i < 3; ++i) damaged[start + (chance() % size)] = static_cast<char>(chance());
    try {
      const LineTable table = table_of(damaged);
      for (const SourcePlace& place : table.at("_Z15through_helpersPKfPf", 16 * (chance() % 96)))
        EXPECT_TRUE(place.line > 0 && !place.file->path.empty());
    } catch (const Malformed&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace gpuprofile::cubin
