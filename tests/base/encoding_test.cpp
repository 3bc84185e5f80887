#include "harness/base/encoding.hpp"

#include "tests/support/scratch.hpp"

namespace gpuvet {
namespace {

using namespace std::literals;

TEST(Encoding, ATextReadsAlikeHoweverItWasSaved) {
  for (const std::string_view saved :
       {"Z\xC3\xBCrich,\xC2\xB5s\n"sv, "\xEF\xBB\xBFZ\xC3\xBCrich,\xC2\xB5s\n"sv,
        "Z\xFCrich,\xB5s\n"sv, "\xFF\xFEZ\0\xFC\0r\0i\0c\0h\0,\0\xB5\0s\0\n\0"sv,
        "\xFE\xFF\0Z\0\xFC\0r\0i\0c\0h\0,\0\xB5\0s\0\n"sv}) {
    EXPECT_EQ(as_utf8(saved, "t.csv"), "Zürich,µs\n") << saved;
  }
  EXPECT_EQ(as_utf8("", "t.csv"), "");
}

TEST(Encoding, AStrayByteDoesNotCostTheFile) {
  EXPECT_THAT(as_utf8("● service\n\xFF\nXid 79\n", "kern.log"), HasSubstr("\nXid 79\n"));
  EXPECT_EQ(as_utf8("\uFEFFname\x01\n", "t.csv"), "name\x01\n");
}

TEST(Encoding, OneAccentFarIntoAFileCounts) {
  const std::string start(200'000, 'a');
  EXPECT_EQ(as_utf8(start + "\xE9\n", "t.csv").substr(start.size()), "é\n");
  EXPECT_EQ(as_utf8(start + "é\n", "t.csv").substr(start.size()), "é\n");
}

TEST(Encoding, HalfACharacterIsRefusedByName) {
  const std::string_view cut = "\xFF\xFEx\0y\0z"sv;
  EXPECT_THAT(refusal([&] { as_utf8(cut, "t.csv"); }),
              HasSubstr("t.csv: cannot be read: it ends in the middle"));
}

}  // namespace
}  // namespace gpuvet
