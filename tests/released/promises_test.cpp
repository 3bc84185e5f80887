#include "harness/base/json/json.hpp"
#include "tests/support/shell.hpp"

/// Each .tar.gz in this folder holds the names that one release offered, and files that it wrote.
/// They are never changed. replay_test.py makes the release's calls again.
namespace gpuvet {
namespace {

class Assertions : public ShellTest {
 protected:
  void for_each_release(const std::function<void()>& visit) const {
    int releases = 0;
    for (const auto& file : std::filesystem::directory_iterator(SOURCE_FOLDER "/tests/released")) {
      if (file.path().extension() != ".gz") continue;
      SCOPED_TRACE(file.path().filename());
      ASSERT_EQ(shell("rm -rf ./* && tar xf '" + file.path().string() + "'").code, 0);
      visit();
      ++releases;
    }
    EXPECT_GT(releases, 0);
  }
};

TEST_F(Assertions, EveryNameOfAReleaseIsStillThere) {
  for_each_release([&] {
    EXPECT_THAT(folder().read("interface.txt"), HasSubstr("\ncheck memory.sweep\n"));
    EXPECT_EQ(
        shell("'" SOURCE_FOLDER "/tests/released/interface' | LC_ALL=C comm -13 - interface.txt")
            .out,
        "");
  });
}

TEST_F(Assertions, TheFilesOfAReleaseOpenWholeAndStillWorkTogether) {
  for_each_release([&] {
    EXPECT_EQ(shell("gpuvet validate ./*.json").code, 0);
    for (const std::string name : {"burn-in.json", "loopback.json", "injected.json"}) {
      EXPECT_TRUE(Json::parse(shell("gpuvet show --format json " + name).out) ==
                  Json::parse(folder().read(name)))
          << name;
    }
    const Outcome outcome =
        shell("gpuvet judge standard.json --policy policy.json --baseline baseline.json");
    EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  });
}

}  // namespace
}  // namespace gpuvet
