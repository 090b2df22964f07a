#include "filldown/engine.hpp"
#include "functions/registry.hpp"

namespace filldown {
namespace {

std::string signature_of(std::string_view name, const functions::Function& function) {
  std::string text = std::string(name) + "(";
  for (int i = 0; i < declared_arguments(function); ++i) {
    const functions::Parameter& parameter = function.parameters[i];
    if (i > 0) text += ", ";
    text += parameter.is_optional ? "[" + std::string(parameter.name) + "]" : parameter.name;
  }
  return text + (function.repeated > 0 ? ", ...)" : ")");
}

}  // namespace

std::vector<FunctionInfo> list_functions() {
  std::vector<FunctionInfo> list;
  for (const auto& [name, family, function] : functions::Registry::of().entries()) {
    const bool is_operator = name.front() < 'A' || name.front() > 'Z';
    if (is_operator) continue;
    list.push_back({std::string(name), signature_of(name, *function), std::string(family),
                    function->summary, function->on_device});
  }
  return list;
}

}  // namespace filldown
