#include "input/readers/growing_log.h"

#include <gmock/gmock.h>

#include <fstream>

#include "../../support/scratch_folder.h"

namespace gpuprofile::tool {
namespace {

std::string launch_lines(int first, int count) {
  std::string text;
  for (int id = first; id < first + count; ++id)
    text += R"({"type":"kernel","id":)" + std::to_string(id) + R"(,"name":"k"})" + "\n";
  return text;
}

std::string packed_by(const std::string& command, const std::string& text) {
  std::ofstream("plain") << text;
  EXPECT_EQ(std::system((command + " <plain >packed").c_str()), 0);
  return read_file("packed");
}

class Growing : public InScratchFolder {
 protected:
  void catch_up() {
    const auto take = [&](std::string_view /*proc*/, const Record& record) {
      ids.push_back(*std::get<Kernel>(record).id);
    };
    while (log.read_some(parser, take)) {
    }
  }

  /// The file is closed after each byte, so reading goes on from every place in a frame.
  void expect_each_launch_once(const std::string& command) {
    const std::string bytes =
        packed_by(command, launch_lines(0, 3)) + packed_by(command, launch_lines(3, 3));
    for (const char byte : bytes) {
      std::ofstream("log", std::ios::app) << byte;
      catch_up();
    }
    EXPECT_THAT(ids, testing::ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(log.problems(), testing::IsEmpty());
  }

  GrowingLog log{"log"};
  jsonl::Parser parser;
  std::vector<int64_t> ids;
};

TEST_F(Growing, PlainTextGivesEachLaunchOnce) { expect_each_launch_once("cat"); }
TEST_F(Growing, ZstdGivesEachLaunchOnce) { expect_each_launch_once("zstd -q"); }
TEST_F(Growing, GzipGivesEachLaunchOnce) { expect_each_launch_once("gzip"); }

TEST_F(Growing, ALongerLogThatTakesItsNameIsReadFromItsStart) {
  std::ofstream("log") << launch_lines(0, 1);
  catch_up();
  std::ofstream("log") << launch_lines(5, 2);
  catch_up();
  EXPECT_THAT(ids, testing::ElementsAre(0, 5, 6));
}

}  // namespace
}  // namespace gpuprofile::tool
