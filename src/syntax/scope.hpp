// The variables of LET and LAMBDA.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/ast.hpp"

namespace filldown::syntax {

// What xlsx puts before a variable, and before an optional parameter.
inline constexpr std::string_view variable_prefix = "_XLPM.";
inline constexpr std::string_view optional_prefix = "_XLOP.";

struct Declaration {
  std::string_view name;  // Points into the token.
  bool is_optional = false;
};

// Empty if the token cannot name a variable.
std::optional<Declaration> declaration_of(const Token& token);

// Names ignore case, and a later binding hides an earlier one.
class Scope {
 public:
  // Stands for the bindings made so far.
  std::size_t mark() const { return bound_.size(); }
  // Refuses a name that has been bound since the mark.
  bool bind(std::string_view name, NodeId definition, std::size_t since);
  void unbind(std::size_t since);
  std::optional<NodeId> find(std::string_view name) const;

 private:
  using Definitions = std::vector<NodeId>;

  std::map<std::string, Definitions> by_name_;
  std::vector<Definitions*> bound_;
};

}  // namespace filldown::syntax
