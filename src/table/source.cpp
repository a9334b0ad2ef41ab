#include "table/source.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdint>
#include <system_error>
#include <utility>

#include "kriga/error.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16;

[[noreturn]] void fail_to(std::string_view action, const std::string& name) {
  throw FileError(
      fmt::format("cannot {} {}: {}", action, name, std::generic_category().message(errno)));
}

}  // namespace

Source::Source(const std::string& path, const std::string& encoding)
    : name_(path == "-" ? "standard input" : path),
      encoding_(encoding),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"),
            std::fclose),
      pipe_(nullptr, std::fclose),
      deflated_(block_bytes, '\0') {
  if (!file_) fail_to("read", name_);
  start_ = std::ftell(file_.get());
  if (start_ < 0) {
    start_ = 0;
    pipe_ = std::exchange(file_, File(std::tmpfile(), std::fclose));
    if (!file_) fail_to("keep a temporary copy of", name_);
  }
  gzipped_ = read_stored(deflated_.data()) >= 2 && deflated_.starts_with("\x1F\x8B");

  converter_ = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
    throw UsageError(fmt::format("unknown encoding '{}'; `iconv --list` names them", encoding));
  }
  constexpr int gzip_window = MAX_WBITS + 16;
  inflateInit2(&inflater_, gzip_window);
}

Source::~Source() {
  inflateEnd(&inflater_);
  iconv_close(converter_);
}

void Source::rewind() {
  if (std::fseek(file_.get(), start_, SEEK_SET) != 0) fail_to("read", name_);
  inflateReset(&inflater_);
  inflater_.avail_in = 0;
  inside_member_ = false;
  iconv(converter_, nullptr, nullptr, nullptr, nullptr);
  undecoded_.clear();
}

std::size_t Source::read_stored(char* bytes) {
  std::size_t size = std::fread(bytes, 1, block_bytes, file_.get());
  if (std::ferror(file_.get()) != 0) fail_to("read", name_);
  if (size > 0 || !pipe_ || std::feof(pipe_.get()) != 0) return size;

  size = std::fread(bytes, 1, block_bytes, pipe_.get());
  if (std::ferror(pipe_.get()) != 0) fail_to("read", name_);
  if (std::fwrite(bytes, 1, size, file_.get()) != size || std::fflush(file_.get()) != 0) {
    fail_to("keep a temporary copy of", name_);
  }
  return size;
}

std::size_t Source::read_inflated(char* bytes) {
  inflater_.next_out = reinterpret_cast<Bytef*>(bytes);
  inflater_.avail_out = block_bytes;
  while (inflater_.avail_out == block_bytes) {
    if (inflater_.avail_in == 0) {
      inflater_.next_in = reinterpret_cast<Bytef*>(deflated_.data());
      inflater_.avail_in = static_cast<uInt>(read_stored(deflated_.data()));
      if (inflater_.avail_in == 0 && !inside_member_) break;
    }
    // Tapes and some archivers pad a file with zeros, with which no member starts.
    if (!inside_member_ && *inflater_.next_in == 0) {
      ++inflater_.next_in;
      --inflater_.avail_in;
      continue;
    }
    const int status = inflate(&inflater_, Z_NO_FLUSH);
    inside_member_ = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
      inflateReset(&inflater_);
    } else if (status != Z_OK) {
      throw FileError(fmt::format("{} is a gzip file that is cut short or damaged", name_));
    }
  }
  return block_bytes - inflater_.avail_out;
}

Source::Status Source::read(std::string& text) {
  const std::size_t carried = undecoded_.size();
  undecoded_.resize(carried + block_bytes);
  char* const block = undecoded_.data() + carried;
  const std::size_t size = gzipped_ ? read_inflated(block) : read_stored(block);
  undecoded_.resize(carried + size);
  if (size == 0 && carried > 0) return Status::undecodable;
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
  const bool stopped =
      iconv(converter_, size > 0 ? &in : nullptr, &in_left, &out, &out_left) == std::size_t(-1);
  const bool invalid = stopped && errno == EILSEQ;
  text.resize(text.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
  return invalid ? Status::undecodable : size > 0 ? Status::more : Status::end;
}

}  // namespace kriga::table
