#include "filldown/workbook.hpp"
#include "fuzz/host.hpp"
#include "fuzz/targets.hpp"

namespace filldown::fuzz {

void file(std::string_view input) {
  const Folder folder;
  const std::string path = folder.path() / "book";
  write_workbook(path, input);
  Expected<Workbook> book = Workbook::open(path, small_limits);
  if (!book) return require(!book.diagnostic().message.empty(), "a refusal has a message");
  static_cast<void>(book->set_value({.row = 1, .column = 1}, "<new> & text"));
  static_cast<void>(book->set_formula({.row = 4, .column = 3}, "=B2&A1"));
  const Recalculation on_cpu = {.backend = Backend::cpu, .threads = 1};
  book->check(engine(), book->recalculate(engine(), on_cpu), on_cpu);
  book->outline(engine());
  if (book->save(path)) return;

  const Expected<Workbook> saved = Workbook::open(path);
  require(static_cast<bool>(saved), "a file that was saved can be opened");
  require(saved->value({.row = 1, .column = 1}) == book->value({.row = 1, .column = 1}),
          "an edit is saved");
}

}  // namespace filldown::fuzz
