// A workbook is a zip archive of XML parts, which name each other through parts of relationships.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kriga::workbook {

/// Of all the parts that are read.
inline constexpr std::size_t most_unpacked_bytes = std::size_t{1} << 30;

/// Throws the `LimitError` for that.
[[noreturn]] void refuse_bytes(const std::string& name);

/// An opening tag. Names are without their prefixes.
struct Tag {
  std::string_view name;
  const char** attributes;  ///< Names and values in turn, and then null.

  /// Empty if the tag lacks it.
  std::string_view operator[](std::string_view attribute) const;
};

struct XmlVisitor {
  std::function<void(const Tag&)> open;
  /// `text` is what came since the last tag.
  std::function<void(std::string_view name, std::string_view text)> close = {};
  std::function<bool()> is_done = {};  ///< Asked now and then.
};

struct Relationship {
  std::string id;
  std::string type;  ///< Its last word, such as "worksheet".
  std::string part;
};

class Package {
 public:
  Package(std::FILE* file, std::string name);

  const std::string& name() const { return name_; }
  /// Streams a part through the visitor, so that none of it need stay in memory.
  void parse(const std::string& part, const XmlVisitor& visitor);
  /// Those of the package itself are of the part "".
  std::vector<Relationship> relationships(const std::string& part);

  /// Throws a `FileError`.
  [[noreturn]] void damaged(std::string_view why) const;

 private:
  bool locate(const std::string& part);

  std::string name_;
  std::unique_ptr<void, int (*)(void*)> zip_;
  std::size_t bytes_left_ = most_unpacked_bytes;
};

}  // namespace kriga::workbook
