#include "harness/model/knowledge/error_search.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

using Explain = ShellTest;

TEST_F(Explain, TakesWhatAnOperatorHasInHand) {
  for (const auto& [topic, answer] : std::vector<std::pair<std::string, std::string>>{
           {"802", "Fabric Manager"},
           {"803", "different versions"},
           {"'Xid 79'", "fallen off the bus"},
           {"XID error 79", "fallen off the bus"},
           {"xid79", "Power-cycle"},
           {"79", "Xid 79"},
           {"'Xid 9999'", "does not know"},
           {"SXid 20034", "SXid 20034"},
           {"cudaErrorSystemNotReady", "CUDA error 802"},
           {"CUDA_ERROR_NO_DEVICE", "CUDA error 100"},
           {"NVML_ERROR_GPU_IS_LOST", "NVML error 15"},
           {"pynvml.NVMLError_GpuIsLost", "NVML error 15"},
           {"NVML error 18", "different versions"},
           {"'Failed to initialize NVML: Unknown Error'", "NVML error 999"},
           {"'RuntimeError: CUDA error: an illegal memory access was encountered'",
            "CUDA error 700"},
           {"'Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized'",
            "CUDA error 802"},
           {"'cuInit returned 804'", "CUDA error 804"},
           {"'[ 9.1] NVRM: Xid (PCI:0000:3b:00): 48, pid=1'", "Xid 48 on 0000:3b:00.0"},
           {"'NVRM: Xid (PCI:0000:3b:00): 13, Graphics Exception'", "xid.application"},
           {"'NVRM: GPU 0000:3b:00.0: RmInitAdapter failed! (0x25:0xffff:1470)'",
            "driver.adapter_failed"},
           {"'Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error'",
            "gpu.lost"}}) {
    const Outcome outcome = shell("gpuvet explain " + topic);
    EXPECT_EQ(outcome.code, 0) << topic << outcome.err;
    EXPECT_THAT(outcome.out,
                testing::AllOf(HasSubstr(answer), Not(HasSubstr("report is incomplete"))))
        << topic;
  }
}

TEST_F(Explain, GuessesNoCheckForANumberOrASentence) {
  for (const char* topic : {"123456", "'all is well'", "cudaErrorMadeUp"}) {
    const Outcome outcome = shell(std::string("gpuvet explain ") + topic);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err,
                testing::AllOf(HasSubstr("gpuvet doctor"), Not(HasSubstr("did you mean"))));
  }
}

TEST(LibraryErrors, EachHasAFixAndIsFoundByItsOwnMessage) {
  for (const LibraryError& error : library_errors()) {
    EXPECT_NE(find_finding_kind(error.finding) == nullptr, error.fix.empty()) << error.code;
    const NamedErrors found = errors_named_in(error.library + ": " + error.message);
    ASSERT_EQ(found.errors.size(), 1U) << error.message;
    EXPECT_EQ(found.errors.front().names, error.names);
  }
}

}  // namespace
}  // namespace gpuvet
