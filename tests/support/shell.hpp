#pragma once

#include <sys/wait.h>

#include "harness/base/stopwatch.hpp"
#include "harness/model/result/result_file.hpp"
#include "tests/support/scratch.hpp"

namespace gpuvet {

struct Outcome {
  int code = 0;
  std::string out;
  std::string err;
  double seconds = 0;
};

/// Runs the built programs as a user would, in an empty folder, on the stand-in driver.
class ShellTest : public testing::Test {
 protected:
  [[nodiscard]] Outcome shell(const std::string& commands) const {
    logs_.write("script", "cd '" + folder_.path() + "'\nexport STAND_IN_STATE='" + state_.path() +
                              "'\n" + preamble + commands);
    const Stopwatch watch;
    const std::string in_logs = "cd '" + logs_.path() + "' && bash script >out 2>err </dev/null";
    // NOLINTNEXTLINE(bugprone-command-processor): the shell is what is wanted.
    const int status = std::system(in_logs.c_str());
    return {.code = WEXITSTATUS(status),
            .out = logs_.read("out"),
            .err = logs_.read("err"),
            .seconds = watch.seconds()};
  }

  /// `gpuvet run` into r.json, on a stand-in with these settings.
  [[nodiscard]] Outcome run(const std::string& stand_in, const std::string& options = {}) const {
    return shell("STAND_IN='" + stand_in + "' gpuvet run -o r.json " + options);
  }

  [[nodiscard]] Result result(const std::string& name = "r.json") const {
    return parse_result(folder_.read(name), name);
  }
  [[nodiscard]] const Scratch& folder() const { return folder_; }
  /// What the stand-in's processes share, and the temporary folder.
  [[nodiscard]] const Scratch& state() const { return state_; }

 private:
  static constexpr const char* preamble =
      "export PATH='" BIN_FOLDER "':'" STAND_IN_FOLDER "':$PATH LD_LIBRARY_PATH='" STAND_IN_FOLDER
      "'\n"
      "export GPUVET_WORKER=$LD_LIBRARY_PATH/stand_in_worker\n"
      "export TMPDIR=${STAND_IN_STATE%/} GPUVET_STATE_FOLDER=$STAND_IN_STATE\n"
      "unset ${!CUDA_@} ${!GTEST_@} NO_COLOR GPUVET_ALLOW_NO_GPU GPUVET_POLICY\n";

  Scratch folder_;
  Scratch logs_;
  Scratch state_;
};

}  // namespace gpuvet
