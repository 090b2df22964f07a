#include "fuzz/host.hpp"
#include "fuzz/targets.hpp"
#include "text/icu_pattern.hpp"

namespace filldown::fuzz {

void icu_pattern(std::string_view input) {
  const std::string_view pattern = take_line(input);
  for (const Regex::Options options : {Regex::Options{false, false, Regex::Syntax::icu},
                                       Regex::Options{true, true, Regex::Syntax::icu_search}}) {
    require(translate_icu(pattern, options).pattern.size() <= 50 * pattern.size(),
            "a translation grows no faster than its pattern");
    Regex regex(pattern, options);
    if (regex.search(input) != Regex::Outcome::found) continue;
    for (int index = 0; index <= regex.group_count(); ++index) {
      require(input.find(regex.group(index).value_or("")) != std::string_view::npos,
              "a group is a part of the text");
    }
  }
}

}  // namespace filldown::fuzz
