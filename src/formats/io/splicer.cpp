#include "formats/io/splicer.hpp"

#include <algorithm>

#include "formats/io/text.hpp"

namespace filldown::formats {

Splicer::Splicer(ByteSource& source, std::string& out)
    : source_(source), out_(out), buffer_(std::size_t{1} << 18, '\0') {}

std::string_view Splicer::take(ByteRange range) {
  copy_to(range.begin);
  taken_.clear();
  advance(range.end, &taken_);
  return taken_;
}

Failure Splicer::finish() {
  do {
    out_ += unread_;
  } while (refill());
  return failure_;
}

void Splicer::advance(std::uint64_t offset, std::string* target) {
  while (position_ < offset) {
    if (unread_.empty() && !refill()) {
      if (!failure_) failure_ = damaged("it has changed since it was opened");
      return;
    }
    const std::size_t count = std::min<std::uint64_t>(unread_.size(), offset - position_);
    if (target != nullptr) target->append(unread_.data(), count);
    unread_.remove_prefix(count);
    position_ += count;
  }
}

bool Splicer::refill() {
  if (failure_) return false;
  const auto size = source_.read(buffer_);
  if (!size) failure_ = size.diagnostic();
  unread_ = {buffer_.data(), size ? *size : 0};
  return !unread_.empty();
}

void append_open_tag(std::string& out, std::string_view tag,
                     std::initializer_list<std::string_view> dropped_attributes) {
  const auto scan = [&](std::size_t from, auto is_wanted) {
    while (from < tag.size() && !is_wanted(tag[from])) ++from;
    return from;
  };
  std::size_t copied = 0;
  std::size_t end =
      scan(0, [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == '/' || c == '>'; });
  while (true) {
    const std::size_t equals = scan(end, [](char c) { return c == '='; });
    const std::size_t quote = scan(equals, [](char c) { return c == '"' || c == '\''; });
    if (quote == tag.size()) break;
    const std::size_t begin = end;
    end = std::min(scan(quote + 1, [&](char c) { return c == tag[quote]; }) + 1, tag.size());
    const std::string_view name = trim(tag.substr(begin, equals - begin));
    const std::string_view local =
        name.starts_with("xmlns:") ? name : name.substr(name.rfind(':') + 1);
    if (std::ranges::find(dropped_attributes, local) != dropped_attributes.end()) {
      out += tag.substr(copied, begin - copied);
      copied = end;
    }
  }
  out += tag.substr(copied, end - copied);
}

void append_close_tag(std::string& out, std::string_view tag) {
  out.append("</").append(tag.substr(1, tag.find_first_of(" \t\r\n/>") - 1)) += '>';
}

}  // namespace filldown::formats
