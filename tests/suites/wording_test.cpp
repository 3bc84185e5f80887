#include <regex>

#include "harness/output/report/catalogue_text.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

/// Ids, codes and flags keep their names, and are written as code.
Strings private_words_in(const std::string& markdown) {
  static const std::regex code("`[^`]*`");
  static const std::regex word(
      R"(\b([Pp]roducts|[Mm]end(s|ed)?|bars?|[Gg]aps?|[Rr]ubbish|(its|their) like)\b)");
  const std::string prose = std::regex_replace(markdown, code, "");
  return {std::sregex_token_iterator(prose.begin(), prose.end(), word), {}};
}

TEST(Wording, APrivateWordIsFoundOnlyInProse) {
  EXPECT_THAT(private_words_in("Mend the gap: its like pass the bar. `worker.rubbish`, a PCI BAR, "
                               "a barrier, as recommended."),
              testing::ElementsAre("Mend", "gap", "its like", "bar"));
}

TEST(Wording, ChecksAndFindingsAreDescribedInTheFieldsWords) {
  const Strings lines = split(catalogue_markdown(catalogue()), '\n');
  EXPECT_GT(lines.size(), catalogue().size());
  for (const std::string& line : lines)
    EXPECT_THAT(private_words_in(line), testing::IsEmpty()) << line;
}

}  // namespace
}  // namespace gpuvet
