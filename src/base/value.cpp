#include "filldown/value.hpp"

#include <array>

namespace filldown {

std::string_view to_string(Error error) {
  constexpr std::array<std::string_view, 14> names = {
      "#NULL!",        "#DIV/0!", "#VALUE!",   "#REF!",     "#NAME?",    "#NUM!",   "#N/A",
      "#GETTING_DATA", "#SPILL!", "#CONNECT!", "#BLOCKED!", "#UNKNOWN!", "#FIELD!", "#CALC!"};
  const std::size_t index = static_cast<std::size_t>(error) - 1;
  return index < names.size() ? names[index] : "#UNKNOWN!";
}

}  // namespace filldown
