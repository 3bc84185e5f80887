#include "harness/apps/cli/baselines.hpp"

#include "harness/apps/cli/inputs.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/model/result/result_file.hpp"
#include "harness/output/report/left_out.hpp"

namespace gpuvet {

Baseline baseline_of(const analysis::Corpus& corpus) {
  analysis::LeftOut left_out;
  Baseline baseline = analysis::new_baseline(corpus, left_out);
  Strings& lines = baseline.origin.left_out = left_out_lines(left_out);
  if (!baseline.models.empty()) return baseline;
  lines.resize(std::min<std::size_t>(lines.size(), 10));
  lines.insert(lines.begin(), "a baseline needs at least one run that passed and has measurements");
  throw InputError(join(lines, "\n"));
}

Baseline load_baseline(const std::string& path, const Catalogue& catalogue) {
  const std::string text = read_file(path);
  if (kind_of(stored_json(text, path)) != FileKind::result) return parse_baseline(text, path);
  analysis::Pool pool;
  return baseline_of(
      {.runs = {
           digest_of(cli::judged_by_own_policy(parse_result(text, path), catalogue), path, pool)}});
}

}  // namespace gpuvet
