#pragma once

#include <iconv.h>
#include <zlib.h>

#include <cstdio>
#include <memory>
#include <string>

#include "table/sheet_text.hpp"

namespace kriga::table {

/// The text of a file, gzipped or not, or of a workbook's sheet, as blocks of UTF-8, as many times
/// over as is asked.
///
/// A table is read more than once so that none of its text need stay in memory. What comes through
/// a pipe is therefore copied to an unnamed temporary file as it is read, and so is a sheet.
class Source {
 public:
  enum class Status { more, end, undecodable };

  /// The path "-" is standard input.
  Source(const std::string& path, const Options& options);

  const std::string& name() const { return name_; }
  const std::string& encoding() const { return encoding_; }
  /// Empty unless the file is a workbook.
  const std::vector<SheetColumn>& sheet() const { return sheet_; }

  void rewind();
  /// Appends the next block. At bytes that are no text in the encoding, it appends those before.
  Status read(std::string& text);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  File temporary_file() const;
  void unpack_sheet(const Options& options);
  std::size_t append_bytes(std::string& bytes);

  std::string name_;
  std::string encoding_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> stream_;
  File copy_;  ///< If there is one, it holds all that has come from the stream.
  std::unique_ptr<void, int (*)(iconv_t)> converter_;
  std::string undecoded_;
  std::vector<SheetColumn> sheet_;
};

}  // namespace kriga::table
