#pragma once

#include <iconv.h>
#include <zlib.h>

#include <cstdio>
#include <memory>
#include <string>

namespace kriga::table {

/// The text of a file, gzipped or not, as blocks of UTF-8, as many times over as is asked.
///
/// A table is read more than once so that none of its text need stay in memory. What comes through
/// a pipe is therefore copied to an unnamed temporary file as it is read.
class Source {
 public:
  enum class Status { more, end, undecodable };

  /// The path "-" is standard input.
  Source(const std::string& path, const std::string& encoding);
  ~Source();
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const std::string& name() const { return name_; }
  const std::string& encoding() const { return encoding_; }

  void rewind();
  /// Appends the next block. At bytes that are no text in the encoding, it appends those before.
  Status read(std::string& text);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  std::size_t read_stored(char* bytes);
  std::size_t read_inflated(char* bytes);

  std::string name_;
  std::string encoding_;
  File file_;
  File pipe_;       ///< The rest of what `file_` is a copy of.
  long start_ = 0;  ///< Standard input may be a file that is partly read.
  bool gzipped_ = false;
  z_stream inflater_ = {};
  bool inside_member_ = false;
  std::string deflated_;
  iconv_t converter_ = nullptr;
  std::string undecoded_;
};

}  // namespace kriga::table
