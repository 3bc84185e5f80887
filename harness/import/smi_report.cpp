#include "harness/import/smi_report.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "harness/base/input_error.hpp"

namespace gpuvet::smi {
namespace {

/// Real reports nest six deep, have keys of 50 bytes, and list a few thousand clocks for a GPU.
constexpr std::size_t deepest = 16;
constexpr std::size_t longest_key = 200;
constexpr std::size_t most_bytes = std::size_t{32} << 20U;

void require_size(std::string_view text, const std::string& source) {
  if (text.size() > most_bytes) {
    throw InputError(
        fmt::format("{}: larger than {}, the limit for a report", source, bytes_text(most_bytes)));
  }
}

bool is_complaint(std::string_view line) {
  return line.starts_with("WARNING") || line.starts_with("Unable to");
}

/// Tabs may have replaced runs of spaces.
std::string with_plain_spaces(std::string_view line) {
  std::string plain;
  for (const char each : line)
    plain.append(each == '\t' ? 8 - (plain.size() % 8) : 1, each == '\t' ? ' ' : each);
  return plain;
}

/// The headings above a line, by their indentation.
class Outline {
 public:
  std::string enter(std::size_t indent, const std::string& key) {
    while (!indents_.empty() && (indents_.back() >= indent || indents_.size() == deepest)) {
      indents_.pop_back();
      keys_.pop_back();
    }
    indents_.push_back(indent);
    keys_.push_back(key.substr(0, longest_key));
    return join(keys_, "/");
  }

 private:
  std::vector<std::size_t> indents_;
  Strings keys_;
};

struct XmlReader {
  XML_Parser parser = nullptr;
  Report report;
  /// Below the root.
  Strings path;
  std::size_t depth = 0;
  std::string text;

  void open(std::string_view name, const char** attributes) {
    text.clear();
    if (++depth > deepest) XML_StopParser(parser, XML_FALSE);
    if (depth == 1) return;
    path.emplace_back(name.substr(0, longest_key));
    if (depth != 2 || name != "gpu") return;
    Fields& gpu = report.gpus.emplace_back();
    for (; *attributes != nullptr; attributes += 2) gpu.emplace(attributes[0], attributes[1]);
  }

  void close() {
    if (--depth == 0) return;
    if (path.front() != "gpu") {
      report.node.emplace(join(path, "/"), trim(text));
    } else if (path.size() > 1) {
      report.gpus.back().emplace(join({path.begin() + 1, path.end()}, "/"), trim(text));
    }
    path.pop_back();
    text.clear();
  }
};

}  // namespace

Report parse_text(std::string_view text, const std::string& source) {
  require_size(text, source);
  Report report;
  Outline outline;
  std::size_t gpu_indent = 0;
  // The line before, if others must stand under it.
  std::string heading;
  std::size_t heading_indent = 0;
  for (const std::string& raw : split(text, '\n')) {
    const std::string spaced = with_plain_spaces(raw);
    const std::string line = trim(spaced);
    if (line.empty()) continue;
    const std::size_t indent = spaced.find_first_not_of(' ');
    const bool is_gpu = glob_matches("GPU [0-9A-Fa-f]*:*:*.[0-7]", line) && line.rfind(' ') == 3;
    if (!heading.empty() && indent <= heading_indent && !is_complaint(line) &&
        report.flattened.empty())
      report.flattened = heading;
    heading =
        is_gpu || any_glob_matches({"PCI", "ECC Errors", "Volatile", "Aggregate", "Remapped Rows",
                                    "Retired Pages", "Clocks * Reasons", "Temperature", "Fabric"},
                                   line)
            ? line
            : "";
    heading_indent = indent;
    if (is_complaint(line)) {
      report.complaints.push_back(line);
    } else if (is_gpu) {
      report.gpus.push_back({{"id", line.substr(4)}});
      gpu_indent = indent;
      outline = {};
    } else {
      const auto colon = line.find(':');
      const std::string key = trim(line.substr(0, colon));
      const std::string value = colon == std::string::npos ? "" : trim(line.substr(colon + 1));
      if (report.gpus.empty() || indent <= gpu_indent) {
        report.node.emplace(key, value);
      } else {
        report.gpus.back().emplace(outline.enter(indent, key), value);
      }
    }
  }
  return report;
}

Report parse_xml(std::string_view text, const std::string& source) {
  require_size(text, source);
  // A prompt or a warning may stand around the document. Starting at the root also leaves out
  // the DTD, and with it every entity.
  const auto start = std::min(text.find("<nvidia_smi_log"), text.size());
  constexpr std::string_view end_tag = "</nvidia_smi_log>";
  const auto end = std::min(text.find(end_tag, start), text.size());
  const std::string_view document = text.substr(start, end + end_tag.size() - start);
  const std::string_view rest = text.substr(start + document.size());
  if (rest.find("<nvidia_smi_log") != std::string_view::npos) {
    throw InputError(source + ": contains several reports; put each in its own file");
  }

  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate("UTF-8"), XML_ParserFree);
  XmlReader reader{.parser = parser.get()};
  XML_SetUserData(parser.get(), &reader);
  XML_SetElementHandler(
      parser.get(),
      [](void* self, const char* name, const char** attributes) {
        static_cast<XmlReader*>(self)->open(name, attributes);
      },
      [](void* self, const char* /*name*/) { static_cast<XmlReader*>(self)->close(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* self, const char* data, int size) {
    static_cast<XmlReader*>(self)->text.append(data, static_cast<std::size_t>(size));
  });
  reader.report.is_cut = end == text.size();
  if (XML_Parse(parser.get(), document.data(), static_cast<int>(document.size()), XML_TRUE) !=
          XML_STATUS_OK &&
      (!reader.report.is_cut || reader.depth > deepest)) {
    std::string cause = XML_ErrorString(XML_GetErrorCode(parser.get()));
    if (reader.depth > deepest) cause = fmt::format("it is nested more than {} deep", deepest);
    const auto before = static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n'));
    throw InputError(fmt::format("{}: line {}: {}", source,
                                 before + XML_GetCurrentLineNumber(parser.get()), cause));
  }
  for (const std::string_view outside : {text.substr(0, start), rest}) {
    for (const std::string& line : split(outside, '\n')) {
      if (is_complaint(trim(line))) reader.report.complaints.push_back(trim(line));
    }
  }
  return std::move(reader.report);
}

}  // namespace gpuvet::smi
