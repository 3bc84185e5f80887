#pragma once

#include <string>

#include "harness/base/text.hpp"
#include "harness/output/report/style.hpp"

/// Lines break only at blanks, and not inside a `quoted command` that fits on one, so that paths,
/// UUIDs and commands can be copied. A word that is longer than a line stays whole.
namespace gpuvet {

/// The columns that a terminal gives it: two for a wide character, none for a colour code.
std::size_t display_width(std::string_view text);

/// The lines of at most `width` columns that one line breaks into. There is at least one.
Strings broken(const std::string& text, std::size_t width);

/// A paragraph: `lead`, then `text` made printable and wrapped under its own start, then a newline.
/// It is never wider than 100 columns.
std::string wrapped(const std::string& lead, const std::string& text, Style style = {});

/// Wraps those lines of `text` that are wider than the style's width, if it has one. A line that
/// ends in a column, as those of --help do, goes on under that column.
std::string fitted(const std::string& text, Style style);

}  // namespace gpuvet
