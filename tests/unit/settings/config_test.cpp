#include <gmock/gmock.h>

#include "base/glob.h"
#include "settings/config_text.h"

namespace gpuprofile {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

Settings parse(std::string_view text) {
  Settings settings;
  apply_config(text, "a.ini", settings);
  return settings;
}

std::vector<std::string> metrics(const Settings& settings) {
  std::vector<std::string> found;
  found.reserve(settings.counters.metrics.size());
  for (const Written& name : settings.counters.metrics)
    found.push_back(name.text + "@" + name.origin);
  return found;
}

TEST(Config, ReadsTheSameHoweverItWasTypedOrSaved) {
  for (const char* text : {
           "[log]\nflush = 1500ms\npath = my log#1.jsonl\n",
           "\xEF\xBB\xBF[log]\r\nflush = 1.5s\r\npath = my log#1.jsonl",
           "[log]\rflush=1.5 S\rpath=\"my log#1.jsonl\"\r",
           "# top\n[ LOG ] ; why\n  Flush = 1.5s # why\n\n\tPATH = my log#1.jsonl\t; why\n",
           "[log]\nflush\u00a0=\u00a01.5s\n\u00a0path = my log#1.jsonl\n",
           "  [log]\nflush: 0.025min\npath: 'my log#1.jsonl'\n",
       }) {
    const Settings settings = parse(text);
    EXPECT_EQ(settings.log.flush, 1500ms) << text;
    EXPECT_EQ(settings.log.path, "my log#1.jsonl") << text;
    EXPECT_THAT(settings.notes, IsEmpty()) << text;
  }
}

TEST(Config, IndentedLinesContinueAListAndKeepTheirLineNumbers) {
  const Settings settings =
      parse("[counters]\nmetrics = a, b,\n  c d # e\n\n  # f\n  A, g\n  kernels =\n  at::x*\n");
  EXPECT_THAT(metrics(settings),
              ElementsAre("a@a.ini:2", "b@a.ini:2", "c@a.ini:3", "d@a.ini:3", "g@a.ini:6"));
  EXPECT_THAT(settings.counters.kernels.include, ElementsAre("at::x*"));
  EXPECT_THAT(settings.notes, IsEmpty());
}

TEST(Config, ALongLineIsWholeWhereverInihWouldCutIt) {
  for (size_t size = 170; size < 210; ++size) {
    const std::string path = std::string(size, 'x') + "   y;z " + std::string(3000, 'w');
    EXPECT_EQ(parse("[log]\npath = " + path + " ; why").log.path, path);
  }
}

TEST(Config, EachMistakeGetsOneWarningAndCostsOnlyItself) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"[log]\nflsh = 1s", R"(a.ini:2: no key "flsh" in [log]; did you mean "flush"?)"},
      {"[countrs]\nmetrics = a\nkernels = b", "a.ini:1: no section [countrs]"},
      {"[countrs]", "did you mean [counters]?"},
      {"[log]\nmetrics = a", R"("metrics" under [counters])"},
      {"metrics = a", R"(a.ini:1: "metrics" is ignored here)"},
      {"[log\nflush = 1s", R"(a.ini:1: "[log" is read as [log])"},
      {"[log]\nquiet = ture", R"(a.ini:2: quiet cannot be "ture")"},
      {"[log]\nquiet = flase", R"(did you mean "false"?)"},
      {"[log]\nquiet =", "expected true or false"},
      {"[log]\nflush = 200", "a time ends in"},
      {"[log]\nflush = 2 minutes", R"("2min"?)"},
      {"[log]\nflush = 1,5s", "expected a time"},
      {"[log]\nflush = -1s", "expected a time"},
      {"[log]\nflush = 0", "shortest"},
      {"[log]\nflush = 99999999999h", "at most a year"},
      {"[log]\nmode = 0688", "octal"},
      {"[log]\npath =", "expected a path"},
      {"[log]\nflush = 1s\n  2s", R"(a.ini:3: "2s" is ignored)"},
      {"[log]\nflush = 1s\nflush = 2s", "replaces its value from a.ini:2"},
      {"[log]\nflush", R"(a.ini:2: "flush" is ignored)"},
      {"[trace]\nstart = offf", R"("off"?)"},
  };
  for (const auto& [text, advice] : mistakes) {
    const Settings settings = parse(text + "\n[log]\nexit_wait = 7s\n");
    EXPECT_THAT(settings.notes, ElementsAre(Field(&Note::text, HasSubstr(advice)))) << text;
    EXPECT_EQ(settings.log.exit_wait, 7s) << text;
  }
}

TEST(Config, AFileThatIsNoConfigGetsABoundedNumberOfWarnings) {
  std::string text = "[log]\n";
  for (int i = 0; i < 100; ++i) text += "nonsense\n";
  const Settings settings = parse(text);
  ASSERT_EQ(settings.notes.size(), 21);
  EXPECT_THAT(settings.notes.back().text, HasSubstr("80 more"));
  EXPECT_THAT(parse(std::string("\xFF\xFE[\0l\0", 6)).notes,
              ElementsAre(Field(&Note::code, "config_not_text")));
}

TEST(Config, BareWordsAreCountersOrTheOldProfilersOptions) {
  const Settings settings = parse("# old\n gld_request \nGridSize\nenableonstart 0\ngst_request\n");
  EXPECT_THAT(metrics(settings), ElementsAre("gld_request@a.ini:2", "gst_request@a.ini:5"));
  EXPECT_EQ(settings.trace.start, std::nullopt);
  EXPECT_THAT(settings.notes, IsEmpty());
}

TEST(Config, StartIsOnOffOrADelay) {
  EXPECT_EQ(parse("[trace]\nstart = ON").trace.start, 0s);
  EXPECT_EQ(parse("[trace]\nstart = off").trace.start, std::nullopt);
  EXPECT_EQ(parse("[trace]\nstart = 5min").trace.start, 300s);
}

TEST(Config, CommasInsideBracketsBelongToTheGlob) {
  EXPECT_THAT(parse("[trace]\nkernels = *<int, 4>*, f(int, float), ! g*").trace.kernels,
              AllOf(Field(&KernelFilter::include, ElementsAre("*<int, 4>*", "f(int, float)")),
                    Field(&KernelFilter::exclude, ElementsAre("g*"))));
}

TEST(Glob, MatchesTheWholeText) {
  EXPECT_TRUE(glob_matches("*", ""));
  EXPECT_TRUE(glob_matches("s?x*y", "saxpypy"));
  EXPECT_TRUE(glob_matches("*[4]*", "f(int[4])"));
  EXPECT_FALSE(glob_matches("sax", "saxpy"));
  EXPECT_FALSE(glob_matches("*a*a*a*a*a*a*a*a*b", std::string(5000, 'a')));
}

TEST(Glob, AnExclusionBeatsAnInclusion) {
  const KernelFilter filter{.include = {"gemm*"}, .exclude = {"*<double>*"}};
  EXPECT_TRUE(filter.accepts("gemm", "void gemm<float>()"));
  EXPECT_FALSE(filter.accepts("gemm", "void gemm<double>()"));
  EXPECT_FALSE(filter.accepts("fill", "fill()"));
  EXPECT_TRUE(KernelFilter{.exclude = {"gemm"}}.accepts("fill", "fill()"));
}

}  // namespace
}  // namespace gpuprofile
