#include "filldown/user_function.hpp"

#include "c_api/handles.hpp"
#include "c_api/values.hpp"

using namespace filldown;
using namespace filldown::c_api;

struct filldown_call {
  const UserCall& call;
  // Held while the host's frames are on the stack.
  mutable std::exception_ptr failure = nullptr;
};

namespace {

struct Callback {
  explicit Callback(const filldown_user_function& given)
      : context(given.context), function(given.callback) {}
  Callback(const Callback&) = delete;
  ~Callback() {
    if (release != nullptr) release(context);
  }

  Value operator()(const UserCall& call) const {
    filldown_call lent = {call};
    const filldown_value result = function(context, &lent);
    if (lent.failure) std::rethrow_exception(lent.failure);
    return from_c(result);
  }

  void* context;
  filldown_value (*function)(void*, const filldown_call*);
  void (*release)(void*) = nullptr;
};

}  // namespace

filldown_value filldown_call_value(const filldown_call* call, int32_t argument, int32_t row,
                                   int32_t column) {
  return to_c(call != nullptr ? call->call.value(argument, row, column) : Value{});
}

int32_t filldown_call_rows(const filldown_call* call, int32_t argument) {
  return call != nullptr ? call->call.rows(argument) : 0;
}

int32_t filldown_call_columns(const filldown_call* call, int32_t argument) {
  return call != nullptr ? call->call.columns(argument) : 0;
}

int32_t filldown_call_used_rows(const filldown_call* call, int32_t argument) {
  return call != nullptr ? call->call.used_rows(argument) : 0;
}

filldown_text filldown_call_text(const filldown_call* call, filldown_value value) {
  if (call == nullptr) return to_c("");
  try {
    return to_c(call->call.text(from_c(value)));
  } catch (...) {
    call->failure = std::current_exception();
    return to_c("");
  }
}

filldown_value filldown_call_make_text(const filldown_call* call, filldown_text text) {
  try {
    if (call != nullptr) return to_c(call->call.make_text(from_c(text)));
  } catch (...) {
    call->failure = std::current_exception();
  }
  return to_c(Value::of_error(Error::value));
}

filldown_status filldown_define(filldown_engine* engine, const filldown_user_function* function,
                                filldown_diagnostic** opencl_problem,
                                filldown_diagnostic** diagnostic) {
  if (opencl_problem != nullptr) *opencl_problem = nullptr;
  return guarded(diagnostic, [&] {
    const filldown_user_function given = copy_in(function, "filldown_user_function");
    if (given.parameter_count < 0) refuse("the number of parameters", "is negative");
    UserFunction ours = {.name = std::string(from_c(given.name)),
                         .opencl = std::string(from_c(given.opencl)),
                         .is_volatile = given.is_volatile != 0};
    for (const auto kind :
         elements(given.parameters, given.parameter_count, "the parameter list")) {
      ours.parameters.push_back(enumerator(kind, UserFunction::Parameter::range, "a parameter"));
    }
    const auto callback = std::make_shared<Callback>(given);
    if (given.callback != nullptr) {
      ours.callback = [callback](const UserCall& call) { return (*callback)(call); };
    }
    const Defined defined = taken(required(engine, "the engine").engine.define(ours));
    // Until now the context was still the host's. From here on, nothing may fail.
    callback->release = given.release;
    if (defined.opencl_problem) {
      guarded(opencl_problem, [&] { throw Failure(*defined.opencl_problem); });
    }
  });
}
