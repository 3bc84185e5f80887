#include "harness/result/codec.hpp"

#include "harness/result/message_fields.hpp"
#include "harness/result/result_fields.hpp"
#include "harness/util/json_fields.hpp"

namespace gpuvet {

template <class T>
std::string to_json_line(const T& value) {
  return compact_text(json_fields::encode(value)) + '\n';
}

template <class T>
std::string to_json_document(const T& value) {
  return indented_text(json_fields::encode(value));
}

template <class T>
T from_json_text(std::string_view text, const std::string& source) {
  return json_fields::decoded<T>(parse_json(text, source), source);
}

template std::string to_json_line(const Result&);
template std::string to_json_line(const Record&);
template std::string to_json_line(const Facts&);
template std::string to_json_line(const Request&);
template std::string to_json_line(const Reply&);
template std::string to_json_line(const Order&);
template std::string to_json_line(const Report&);
template std::string to_json_document(const Result&);
template std::string to_json_document(const Policy&);
template std::string to_json_document(const FindingKind&);
template std::string to_json_document(const Baseline&);
template Baseline from_json_text(std::string_view, const std::string&);
template Result from_json_text(std::string_view, const std::string&);
template Record from_json_text(std::string_view, const std::string&);
template Policy from_json_text(std::string_view, const std::string&);
template Facts from_json_text(std::string_view, const std::string&);
template Request from_json_text(std::string_view, const std::string&);
template Order from_json_text(std::string_view, const std::string&);
template Report from_json_text(std::string_view, const std::string&);
template Reply from_json_text(std::string_view, const std::string&);
template std::vector<FindingKind> from_json_text(std::string_view, const std::string&);

}  // namespace gpuvet
