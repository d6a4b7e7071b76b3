// Lines of code as words in a sentence.
#pragma once

#include <string>
#include <vector>

#include "analysis/lines/by_line.h"

namespace gpuprofile::tool {

/// Of the libraries' lines inside a row, those that hold enough of its time to be worth naming.
std::vector<const LineCost*> main_lines_inside(const LineCost& row);

/// "train.py:9 in step", with "(library)" after a line that is not the user's.
std::string line_name(const Places& places, const CodeLine& line);

/// "train.py:9 in step (62%, backward)". The share is of `all_ns`.
std::string brief_line_text(const Places& places, const LineCost& row, Total all_ns);

/// That, and ", through torch/nn/functional.py:80 in relu".
std::string line_text(const Places& places, const LineCost& row, Total all_ns);

/// To follow "at": the first line, and in brief the second if it holds a tenth of the time. Empty
/// if there is no line.
std::string lines_text(const Places& places, const Lines& lines);

}  // namespace gpuprofile::tool
