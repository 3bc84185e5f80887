/// Files and streams that block, fill up, or belong to someone else.
#include "harness/base/archive.hpp"
#include "tests/support/node_tree.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

class Outputs : public NodeTree {
 protected:
  Outputs() {
    folder().write("good.json", to_json_document(recorded()));
    folder().write("bad.json",
                   to_json_document(judged(with_wrong_data(recorded(), "memory.sweep"))));
  }

  /// Sends SIGTERM once `ready` holds. Descriptor 7 is a pipe that is full. It exits 99 for a
  /// command that is still there 20 s later.
  [[nodiscard]] Outcome terminated(const std::string& command, const std::string& ready) const {
    return shell(fmt::format(R"sh(
      rm -f r.json fifo full; mkfifo fifo full; exec 7<>full
      dd if=/dev/zero of=full oflag=nonblock 2>/dev/null
      {} &
      for _ in $(seq 1000); do {} && break; sleep 0.02; done
      sleep 0.3; kill -TERM $!
      for _ in $(seq 1000); do kill -0 $! 2>/dev/null || {{ wait $!; exit; }}; sleep 0.02; done
      kill -KILL $!; exit 99)sh",
                             command, ready));
  }
};

TEST_F(Outputs, SigtermEndsEveryWaitAndAFailureStaysOne) {
  const std::string failing = "STAND_IN=corrupt=fill gpuvet run --only memory.sweep ";
  EXPECT_EQ(terminated(failing + "-o fifo 2>log", "grep -qs sweep log").code, 1);
  EXPECT_THAT(folder().read("log"), testing::AllOf(HasSubstr("fifo: still blocked"),
                                                   HasSubstr("the partial result is kept")));
  for (const char* blocked : {"--textfile fifo", ">&7", "2>&7", ">&7 2>&7"}) {
    EXPECT_EQ(terminated(failing + "-o r.json " + blocked, "[[ -s r.json ]]").code, 1) << blocked;
  }
  EXPECT_EQ(terminated("gpuvet doctor --root root -o r.json >&7", "[[ -s r.json ]]").code, 2);
}

TEST_F(Outputs, AFifoUnderRootEndsOnItsDeadline) {
  for (const char* file : {"/etc/hostname", "/proc/cpuinfo", "/proc/modules"}) {
    start_again();
    remove(file);
    ASSERT_EQ(mkfifo(path(file).c_str(), 0600), 0);
    expect(doctor("--timeout-scale 0.05"), 3, {"worker.timeout"}, {"FIFO"});
  }
  EXPECT_EQ(terminated("gpuvet doctor --root root", "sleep 1").code, 3);
}

TEST_F(Outputs, AFifoIsWrittenIfAReaderComesAndGivenUpIfNoneDoes) {
  EXPECT_EQ(shell("mkfifo fifo; (sleep 0.3; cmp fifo good.json) & gpuvet show good.json --format "
                  "json -o fifo && wait $!")
                .code,
            0);
  const Outcome outcome = shell("gpuvet judge good.json --textfile fifo");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("fifo: still blocked after 10 s"));
}

TEST_F(Outputs, TheShellsOwnFilesAreWrittenWhereTheyStand) {
  for (const std::string target :
       {"/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/5 5>>log", "link >>log"}) {
    EXPECT_EQ(
        shell("echo kept >log; ln -sf /dev/stdout link; gpuvet show good.json --format line -o " +
              target)
            .code,
        0);
    EXPECT_THAT(folder().read("log"), testing::StartsWith("kept\nPASS: ")) << target;
  }
  EXPECT_EQ(shell("gpuvet show good.json -o /dev/stdin <log").code, 2);
}

TEST_F(Outputs, AFullDiskSpoilsAPassButHidesNoFailure) {
  for (const std::string command : {"judge {} >", "merge {} >", "judge {} -o",
                                    "compare good.json {} >", "compare good.json {} -o"}) {
    const auto code_for = [&](const char* file) {
      return shell("gpuvet " + fmt::format(fmt::runtime(command), file) + " /dev/full").code;
    };
    EXPECT_EQ(code_for("bad.json"), 1) << command;
    EXPECT_EQ(code_for("good.json"), 2) << command;
  }
  EXPECT_EQ(shell("gpuvet fleet bad.json >/dev/full").code, 1);
  EXPECT_EQ(shell("gpuvet judge bad.json --exit-codes nagios >/dev/full").code, 2);
  EXPECT_EQ(run("corrupt=fill", "--only memory.sweep >/dev/full").code, 1);
}

TEST_F(Outputs, AnImportThatCannotPrintStillStoresEveryNode) {
  folder().write("made-up.jsonl", R"({"node": "a", "kernel-launch/wall_time:0": 0.01}
{"node": "b", "kernel-launch/wall_time:0": 0.01}
)");
  EXPECT_EQ(shell("gpuvet import made-up.jsonl -o nodes --format json >/dev/full").code, 2);
  EXPECT_EQ(shell("cat nodes/*.json | grep -c '\"hostname\"'").out, "2\n");
}

TEST_F(Outputs, RedactionHidesTheStartOfAUuidInAnEvidencePackToo) {
  Result secret = recorded();
  const std::string start = secret.gpus[0].uuid.substr(4, 8);
  secret.node.hostname = "secret-node";
  secret.run.gpu = {"GPU-" + start, start};
  secret.node.environment["CUDA_VISIBLE_DEVICES"] = "GPU-" + start;
  folder().write("secret-node.json", to_json_document(judged(secret)));
  ASSERT_EQ(shell("gpuvet evidence secret-node.json --redact && gpuvet show secret-node.json "
                  "--redact --format json -o r.json")
                .code,
            0);
  for (const std::string& text :
       {decompressed(folder().read("redacted-evidence.tar.gz")), folder().read("r.json")}) {
    EXPECT_TRUE(contains(text, "--gpu GPU-"));
    EXPECT_FALSE(contains(text, start) || contains(text, "secret-node"));
  }
  EXPECT_THAT(result().gpus.at(0).uuid, testing::StartsWith(result().run.gpu.at(0)));
}

TEST_F(Outputs, NoFormatLetsInputReorderATerminalsText) {
  // NOLINTNEXTLINE(misc-misleading-bidirectional): they are the input.
  const Strings marks{"\xE2\x80\xAE", "\xE2\x81\xA6", "\xE2\x80\x8F", "\xD8\x9C", "\xC2\x9B"};
  for (const std::string& mark : marks) {
    Result result = recorded();
    result.node.hostname = "a" + mark + "b";
    folder().write("r.json", to_json_document(result));
    EXPECT_EQ(this->result().node.hostname, result.node.hostname);
    const Outcome outcome = shell(
        "for f in text json html junit prometheus csv markdown; do gpuvet show r.json --format $f; "
        "done; gpuvet show " +
        mark);
    EXPECT_FALSE(contains(outcome.out + outcome.err, mark));
  }
}

}  // namespace
}  // namespace gpuvet
