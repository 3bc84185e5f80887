#include "harness/import/import_file.hpp"

#include <fmt/format.h>

#include "harness/base/archive.hpp"
#include "harness/base/input_error.hpp"
#include "harness/import/bug_report.hpp"
#include "harness/import/figures.hpp"
#include "harness/import/nvidia_smi.hpp"
#include "harness/import/other_tools.hpp"

namespace gpuvet {
namespace {

/// The reader of a format that is held in memory as a whole.
struct DocumentReader {
  bool (*recognises)(std::string_view text);
  std::vector<Result> (*read)(std::string_view text, const std::string& source);
};

template <auto read>
std::vector<Result> one_result(std::string_view text, const std::string& source) {
  return {read(text, source)};
}

Result read_nvidia_smi(std::string_view text, const std::string& source) {
  Result result = imported_result(source, std::nullopt);
  add_nvidia_smi(result, text);
  return result;
}

constexpr DocumentReader document_readers[] = {
    {.recognises = is_nvidia_smi_output, .read = one_result<read_nvidia_smi>},
    {.recognises = is_dcgm_diagnostic, .read = one_result<read_dcgm>},
    {.recognises = is_nccl_tests_output, .read = read_nccl_tests},
    {.recognises = is_superbench_summary, .read = read_superbench},
    {.recognises = is_nvbandwidth_output, .read = one_result<read_nvbandwidth>}};

/// Before a rank, where it stands in for a host's name.
constexpr char rank_mark = '#';

constexpr const char* formats_read =
    "nvidia-bug-report.log, kernel logs, nvidia-smi -q, dcgmi diag -j, nccl-tests, nvbandwidth, "
    "SuperBench's results-summary.jsonl, and a CSV table, given --value and --better";

/// Sends each line of a file to the reader of the part that it is in.
class FileReader {
 public:
  explicit FileReader(std::string source)
      : source_(std::move(source)),
        lines_(source_, [this](const InputLine& line) { take(line); }) {}

  void feed(std::string_view bytes) {
    if (const std::string kind = bytes_ == 0 ? archive_kind(bytes) : ""; !kind.empty())
      throw InputError(fmt::format("{}: it is compressed with {}; unpack it first", source_, kind));
    bytes_ += bytes.size();
    lines_.feed(bytes);
    if (bytes_ > most_document_bytes && !has_log_) refuse_as_too_large();
  }

  /// `read` feeds the file, and gives false if its packing is damaged.
  ImportedFile read_all(const std::function<bool()>& read) {
    std::string damage = "it could not be read to its end";
    attempt([&] {
      const bool is_whole = read();
      lines_.finish();
      damage = is_whole ? "" : "its gzip data is truncated or damaged";
    });
    const bool was_refused = !file_.errors.empty();
    end_report();
    if (was_refused) texts_.clear();
    for (const auto& [host, text] : texts_) read_documents(host, text);
    const bool has_documents = !file_.parts.empty();
    for (auto& [host, log] : logs_) read_log(host, log, has_documents);
    for (const auto& [host, text] : texts_) name_unread_output(text);
    if (!damage.empty()) mark_as_cut(damage);
    if (file_.parts.empty() && file_.errors.empty()) {
      file_.errors.push_back(fmt::format("{}: {}; import reads {}", source_,
                                         has_words_ ? "the format is unknown" : "the file is empty",
                                         formats_read));
    }
    return std::move(file_);
  }

 private:
  /// What was read before an error still counts.
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const InputError& error) {
      file_.errors.emplace_back(error.what());
    }
  }

  [[noreturn]] void refuse_as_too_large() const {
    throw InputError(fmt::format("{}: larger than {}, and neither a kernel log nor a bug report",
                                 source_, bytes_text(most_document_bytes)));
  }

  void take(const InputLine& line) {
    if (++line_count_ > most_import_lines)
      throw InputError(fmt::format("{}: has more than {} lines", source_, most_import_lines));
    has_words_ = has_words_ || !line.log.message.empty();
    const std::string_view start =
        line.text.substr(std::min(line.text.find_first_not_of(" \t"), line.text.size()));
    if (begins_bug_report(start)) {
      end_report();
      require_few_hosts(file_.parts.size() + file_.errors.size());
    }
    if (!report_ && is_of_bug_report(start)) report_.emplace(source_);
    has_log_ = has_log_ || report_;
    if (report_) {
      report_->take(line);
      if (report_->has_ended()) end_report();
      return;
    }
    const bool from_kernel = is_kernels(line.log);
    has_log_ = has_log_ || from_kernel;
    log_for(line, from_kernel).take(line.log);
    // Other programs' lines in syslog quote errors that are long past.
    if (from_kernel ||
        (line.log.from_program && !log_host_.empty() && line.log.host.starts_with(log_host_)))
      return;
    if (contains(line.text, " NCCL INFO ")) {
      has_log_ = true;
      return;
    }
    text_bytes_ += line.text.size() + 1;
    if (text_bytes_ <= most_document_bytes)
      place_in(texts_, std::string(line.host)).append(line.text) += '\n';
  }

  void require_few_hosts(std::size_t count) const {
    constexpr std::size_t most_hosts = 1024;
    if (count > most_hosts)
      throw InputError(
          fmt::format("{}: has the output of more than {} hosts", source_, most_hosts));
  }

  template <class T>
  T& place_in(std::map<std::string, T>& by_host, const std::string& host) const {
    require_few_hosts(by_host.size());
    return by_host[host];
  }

  /// One host's reboot must not clear another's faults. A line that names none goes on from the
  /// last.
  LogReader& log_for(const InputLine& line, bool from_kernel) {
    std::string name = short_name(line.host.empty() && from_kernel ? line.log.host : line.host);
    if (name == "localhost") name.clear();
    if (name.empty() && from_kernel && line.rank) name = rank_mark + std::to_string(*line.rank);
    if (log_ != nullptr && (name.empty() || name == log_host_)) return *log_;
    // A title, or what the kernel logged before it knew its name.
    if (auto unnamed = logs_.extract("")) {
      unnamed.key() = name;
      logs_.insert(std::move(unnamed));
    }
    log_host_ = name;
    log_ = &place_in(logs_, name);
    return *log_;
  }

  void end_report() {
    if (!report_) return;
    attempt([&] { file_.parts.push_back(report_->finish()); });
    report_.reset();
  }

  void read_documents(const std::string& host, const std::string& text) {
    for (const DocumentReader& reader : document_readers) {
      if (!reader.recognises(text)) continue;
      attempt([&] {
        if (text_bytes_ > most_document_bytes) refuse_as_too_large();
        for (Result& part : reader.read(text, source_)) {
          if (part.node.hostname.empty()) part.node.hostname = host;
          file_.parts.push_back(std::move(part));
        }
      });
    }
  }

  void read_log(const std::string& host, LogReader& reader, bool has_documents) {
    Result part = imported_result(source_, Content::kernel_log);
    KernelLog& log = part.node.system.log;
    log = reader.log("the imported log");
    // nvidia-smi says this in the kernel's words.
    if (has_documents && !reader.has_kernel_lines())
      std::erase_if(log.events,
                    [](const LogEvent& each) { return each.kind == EventKind::inforom_corrupt; });
    if (log.events.empty() && log.earlier_events.empty() && !reader.has_kernel_lines()) return;
    if (!host.starts_with(rank_mark)) {
      part.node.hostname = host;
    } else if (logs_.size() > 1) {
      part.node.hostname = name_after_file(source_) + "-rank" + host.substr(1);
    }
    reader.add_versions(part.node);
    file_.parts.push_back(std::move(part));
  }

  void name_unread_output(const std::string& text) {
    const bool is_alone = file_.parts.empty();
    for (const UnreadOutput& output : unread_output_in(text)) {
      if (is_alone && !file_.errors.empty()) return;
      (is_alone || output.has_verdict ? file_.errors : file_.remarks)
          .push_back(fmt::format("{}: {} {}, which import does not read; {}", source_,
                                 is_alone ? "this is" : "it also contains", output.name,
                                 output.advice));
    }
  }

  void mark_as_cut(const std::string& damage) {
    if (file_.parts.empty() && file_.errors.empty())
      file_.errors.push_back(fmt::format("{}: {}", source_, damage));
    for (Result& part : file_.parts) {
      if (has_content(part, Content::figures)) {
        mark_as_missing(part.checks.emplace_back(imported_record("file", {})),
                        "The file is incomplete.", {damage});
      } else {
        note_missing(part, {damage});
      }
    }
  }

  std::string source_;
  LineSplitter lines_;
  ImportedFile file_;
  std::uint64_t bytes_ = 0;
  std::uint64_t line_count_ = 0;
  bool has_words_ = false;
  /// Of the kernel, of NCCL or of a bug report, which may be large.
  bool has_log_ = false;
  std::optional<BugReportReader> report_;
  /// By host, which is empty where the lines name none.
  std::map<std::string, LogReader> logs_;
  std::map<std::string, std::string> texts_;
  std::size_t text_bytes_ = 0;
  /// The log that the last line went to.
  LogReader* log_ = nullptr;
  std::string log_host_;
};

}  // namespace

ImportedFile import_file(const std::string& path) {
  FileReader reader(path);
  return reader.read_all([&] {
    return read_in_blocks(path, most_import_bytes,
                          [&](std::string_view block) { reader.feed(block); });
  });
}

ImportedFile import_bytes(std::string_view bytes, const std::string& source) {
  FileReader reader(source);
  return reader.read_all([&] {
    reader.feed(bytes);
    return true;
  });
}

}  // namespace gpuvet
