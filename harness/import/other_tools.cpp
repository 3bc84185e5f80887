#include "harness/import/other_tools.hpp"

#include <algorithm>

#include "harness/base/text.hpp"

namespace gpuvet {

std::vector<UnreadOutput> unread_output_in(std::string_view text) {
  struct Known {
    /// Any one of these shows it.
    Strings marks;
    UnreadOutput output;
  };
  const std::string report = "send nvidia-bug-report.log.gz, or run gpuvet doctor";
  const std::string query = "run nvidia-smi -q";
  const std::vector<Known> known{
      {.marks = {"\"schema_version\""},
       .output = {.name = "a result of gpuvet", .advice = "open it with gpuvet show"}},
      {.marks = {"proc'd:", "Burning for "},
       .output = {.name = "gpu-burn's output",
                  .advice = "run gpuvet run --level burn-in instead",
                  .has_verdict = true}},
      {.marks = {" BW Test", " Latency Test\n", "BW average["},
       .output = {.name = "perftest's output (ib_write_bw and similar tools)",
                  .advice = "run gpuvet cluster to test the network"}},
      {.marks = {"P2P (Peer-to-Peer) GPU Bandwidth", "P2P=Enabled Bandwidth"},
       .output = {.name = "p2pBandwidthLatencyTest's output",
                  .advice = "import nvbandwidth's output instead"}},
      {.marks = {"CUDA Bandwidth Test"},
       .output = {.name = "bandwidthTest's output",
                  .advice = "import nvbandwidth's output instead"}},
      {.marks = {"CUDA Device Query"}, .output = {.name = "deviceQuery's output", .advice = query}},
      {.marks = {"| Diagnostic  "},
       .output = {.name = "dcgmi diag's table", .advice = "run it with -j", .has_verdict = true}},
      {.marks = {"CA type:", "ibpanic:"},
       .output = {.name = "ibstat's output", .advice = "run gpuvet doctor to check the ports"}},
      {.marks = {"Infiniband device '"},
       .output = {.name = "ibstatus's output", .advice = "run gpuvet doctor to check the ports"}},
      {.marks = {"hca_id:"},
       .output = {.name = "ibv_devinfo's output",
                  .advice = "run gpuvet doctor to check the ports"}},
      {.marks = {"| NVIDIA-SMI "},
       .output = {.name = "nvidia-smi's summary table",
                  .advice = "it lacks the health readings; " + query}},
      {.marks = {"CPU Affinity"},
       .output = {.name = "the output of nvidia-smi topo", .advice = query}},
      {.marks = {" Link 0: ", "Unable to retrieve NVLink"},
       .output = {.name = "the output of nvidia-smi nvlink", .advice = report}},
      {.marks = {"pci.bus_id", "utilization.gpu", "memory.total [", "temperature.gpu"},
       .output = {.name = "the CSV of nvidia-smi --query-gpu",
                  .advice = query + ", or name a column with --value"}},
      {.marks = {"Host bridge", " PCI bridge", " 3D controller", " VGA compatible controller"},
       .output = {.name = "lspci's output", .advice = report}},
      {.marks = {"NVRM version:", "Bus Location:"},
       .output = {.name = "a file of /proc/driver/nvidia", .advice = report}}};
  std::vector<UnreadOutput> found;
  for (const Known& each : known) {
    if (std::ranges::any_of(each.marks,
                            [&](const std::string& mark) { return contains(text, mark); }))
      found.push_back(each.output);
  }
  return found;
}

std::string archive_kind(std::string_view bytes) {
  constexpr std::size_t tar_mark = 257;
  if (bytes.substr(std::min(tar_mark, bytes.size())).starts_with("ustar")) return "tar";
  for (const auto& [start, name] : {std::pair("PK\x03\x04", "zip"), std::pair("\xFD\x37zXZ", "xz"),
                                    std::pair("\x28\xB5\x2F\xFD", "zstd"),
                                    std::pair("BZh9", "bzip2"), std::pair("\x1F\x8B", "gzip")}) {
    if (bytes.starts_with(start)) return name;
  }
  return {};
}

}  // namespace gpuvet
