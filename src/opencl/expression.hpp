// Expressions of generated code, each in the cheapest C type that its tags allow.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/tag_set.hpp"

namespace filldown::opencl {

enum class Form : std::uint8_t {
  plain,   // double: one tag, which is not error.
  result,  // Result: one tag, or an error.
  value,   // Value
};

Form form_of(TagSet type);
std::string_view c_type(Form form);
std::string_view c_name(Tag tag);

// Fractions are hexadecimal, because C does not promise to round a decimal one correctly.
std::string c_double(double x);

struct Expression {
  std::string text;
  Form form = Form::plain;
  // The tag that a plain double or a Result leaves unsaid.
  Tag tag = Tag::number;

  static Expression variable(std::string name, TagSet type);
  static Expression literal(Value value);

  // Going to a narrower form drops what the caller knows to be absent.
  std::string as(Form wanted) const;
  std::string number() const { return as(Form::plain); }
  // Its error, or OK.
  std::string error() const;
};

}  // namespace filldown::opencl
