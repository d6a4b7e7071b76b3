#include "record/command.h"

#include <gtest/gtest.h>

namespace gpuprofile {
namespace {

using Words = std::vector<std::string>;

TEST(WithoutArguments, APythonJobKeepsItsScriptOrModuleAndNothingElse) {
  EXPECT_EQ(without_arguments({"python3", "train.py", "--key", "k"}),
            (Words{"python3", "train.py"}));
  EXPECT_EQ(without_arguments({"/v/bin/python", "-u", "-X", "dev", "bin/serve", "secret.py"}),
            (Words{"/v/bin/python", "bin/serve"}));
  EXPECT_EQ(without_arguments({"python", "-um", "vllm.serve", "k"}),
            (Words{"python", "-m", "vllm.serve"}));
  EXPECT_EQ(without_arguments({"python", "-mtorch.run", "k"}),
            (Words{"python", "-m", "torch.run"}));
}

TEST(WithoutArguments, CodeOnTheCommandLineIsAnArgument) {
  EXPECT_EQ(without_arguments({"python", "-c", "key = 1", "x.py"}), Words{"python"});
  EXPECT_EQ(without_arguments({"python", "-", "x.py"}), Words{"python"});
  EXPECT_EQ(without_arguments({"python", "-W"}), Words{"python"});
}

TEST(WithoutArguments, AnyOtherProgramKeepsItsName) {
  EXPECT_EQ(without_arguments({"/opt/python/solver", "in.py"}), Words{"/opt/python/solver"});
  EXPECT_EQ(without_arguments({}), Words{});
}

}  // namespace
}  // namespace gpuprofile
