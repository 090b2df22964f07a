// What the kernels of plans and of models share: calls of bodies, and the frame around the steps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "opencl/expression.hpp"
#include "opencl/kernel.hpp"

namespace filldown::opencl {

// The row is `i`.
class StepWriter {
 public:
  virtual ~StepWriter() = default;

 protected:
  using Source = ArrayParameter::Source;

  StepWriter(const plan::Stage& stage, Shape shape);

  // The value of an earlier step.
  virtual Expression variable(int index) = 0;
  // A line that must stand before the step in hand.
  virtual void declare(const std::string& line) = 0;

  static std::string input(const std::string& number, const std::string& tag, Form form);
  static Expression counter(const std::string& first);
  std::string window(const plan::Step& step);
  std::string call(const plan::Step& step, Form form);
  std::string select(const plan::Step& step, Form form);
  // Makes it a parameter, and gives its name.
  std::string array(Source source, int slot);

  void once(const std::string& line) { once_ += "  " + line + "\n"; }
  void per_row(const std::string& line) { per_row_ += "    " + line + "\n"; }
  Expected<Kernel> finish(const Library& library);

  const plan::Stage& stage_;
  Kernel kernel_;
  std::string per_row_;

 private:
  std::string_view entry_of(const functions::Function& function);
  std::string user_code() const;
  std::string arguments(const plan::Step& step);
  std::string operand(int index, functions::Slot slot);
  std::string list(std::span<const int> operands);
  std::string after(int index, const std::string& text, Form form);
  void write_env(std::span<const Definition* const> reached);
  std::string parameters() const;
  std::string offsets() const;
  std::string rows() const;

  std::string once_;
  std::vector<std::string_view> user_definitions_;
  bool takes_env_ = false;
  int list_count_ = 0;
};

}  // namespace filldown::opencl
