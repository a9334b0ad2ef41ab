#include "table/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdint>
#include <system_error>
#include <utility>

#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "workbook/package.hpp"

namespace kriga::table {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16;

[[noreturn]] void fail_to(std::string_view action, const std::string& name) {
  throw FileError(
      fmt::format("cannot {} {}: {}", action, name, std::generic_category().message(errno)));
}

}  // namespace

Source::Source(const std::string& path, const Options& options)
    : name_(path == "-" ? "standard input" : path),
      encoding_(options.encoding),
      stream_(nullptr, gzclose),
      copy_(nullptr, std::fclose),
      converter_(nullptr, iconv_close) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  stream_.reset(gzdopen(descriptor, "rb"));
  if (!stream_) fail_to("read", name_);
  if (lseek(descriptor, 0, SEEK_CUR) < 0) copy_ = temporary_file();
  append_bytes(undecoded_);
  if (undecoded_.starts_with("PK\x03\x04")) unpack_sheet(options);

  iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw UsageError(fmt::format("unknown encoding '{}'; `iconv --list` names them", encoding_));
  converter_.reset(converter);
}

Source::File Source::temporary_file() const {
  File file(std::tmpfile(), std::fclose);
  if (!file) fail_to("keep a temporary copy of", name_);
  return file;
}

void Source::unpack_sheet(const Options& options) {
  // A zip archive is read from its end.
  rewind();
  if (!copy_) copy_ = temporary_file();
  for (std::size_t size = 0; append_bytes(undecoded_) > 0; undecoded_.clear()) {
    if ((size += undecoded_.size()) > workbook::most_unpacked_bytes) workbook::refuse_bytes(name_);
  }
  stream_.reset();
  const File archive = std::exchange(copy_, temporary_file());
  sheet_ = write_sheet_text(archive.get(), name_, options, copy_.get());
  if (std::fflush(copy_.get()) != 0 || std::ferror(copy_.get()) != 0)
    fail_to("keep a temporary copy of", name_);
  encoding_ = "UTF-8";
}

void Source::rewind() {
  if ((copy_ ? std::fseek(copy_.get(), 0, SEEK_SET) : gzrewind(stream_.get())) != 0)
    fail_to("read", name_);
  if (converter_) iconv(converter_.get(), nullptr, nullptr, nullptr, nullptr);
  undecoded_.clear();
}

std::size_t Source::append_bytes(std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + block_bytes);
  char* const block = bytes.data() + start;
  std::size_t size = copy_ ? std::fread(block, 1, block_bytes, copy_.get()) : 0;
  if (copy_ && std::ferror(copy_.get()) != 0) fail_to("read", name_);
  if (size == 0 && stream_) {
    size = gzfread(block, 1, block_bytes, stream_.get());
    int status = Z_OK;
    gzerror(stream_.get(), &status);
    if (status == Z_ERRNO) fail_to("read", name_);
    if (status != Z_OK) throw FileError(name_ + " is a gzip file that is cut short or damaged");
    if (copy_ &&
        (std::fwrite(block, 1, size, copy_.get()) != size || std::fflush(copy_.get()) != 0))
      fail_to("keep a temporary copy of", name_);
  }
  bytes.resize(start + size);
  return size;
}

Source::Status Source::read(std::string& text) {
  const std::size_t size = append_bytes(undecoded_);
  if (size == 0 && !undecoded_.empty()) return Status::undecodable;
  if (size > 0 && encoding_ == "UTF-8" && is_ascii(undecoded_)) {
    text += undecoded_;
    undecoded_.clear();
    return Status::more;
  }

  char* in = undecoded_.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = 4 * (in_left + MB_LEN_MAX);
  text.resize(text.size() + out_left);
  char* out = text.data() + text.size() - out_left;
  // With no input, iconv gives up a last letter that it held back in case an accent followed.
  const bool stopped = iconv(converter_.get(), size > 0 ? &in : nullptr, &in_left, &out,
                             &out_left) == std::size_t(-1);
  const bool invalid = stopped && errno == EILSEQ;
  text.resize(text.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
  return invalid ? Status::undecodable : size > 0 ? Status::more : Status::end;
}

}  // namespace kriga::table
