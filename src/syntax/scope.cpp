#include "syntax/scope.hpp"

#include <algorithm>

#include "syntax/spelling.hpp"

namespace filldown::syntax {

// `[x]` reads as a table's column until it turns out to be a lambda's parameter.
std::optional<Declaration> declaration_of(const Token& token) {
  Declaration declared;
  if (const auto* name = std::get_if<Name>(&token.item)) {
    if (name->sheet == Reference::own_sheet) declared.name = name->name;
  } else if (const auto* column = std::get_if<TableReference>(&token.item)) {
    if (*column == TableReference{.first_column = column->first_column}) {
      declared = {column->first_column, true};
    }
  }
  declared.is_optional |= remove_prefix(declared.name, optional_prefix);
  remove_prefix(declared.name, variable_prefix);
  return declared.name.empty() ? std::nullopt : std::optional(declared);
}

bool Scope::bind(std::string_view name, NodeId definition, std::size_t since) {
  Definitions& definitions = by_name_[upper_case(name)];
  if (std::ranges::count(std::span(bound_).subspan(since), &definitions) > 0) return false;
  definitions.push_back(definition);
  bound_.push_back(&definitions);
  return true;
}

void Scope::unbind(std::size_t since) {
  for (; bound_.size() > since; bound_.pop_back()) bound_.back()->pop_back();
}

std::optional<NodeId> Scope::find(std::string_view name) const {
  const auto found = by_name_.find(upper_case(name));
  if (found == by_name_.end() || found->second.empty()) return {};
  return found->second.back();
}

}  // namespace filldown::syntax
