#include "workbook/package.hpp"

#include <expat.h>
#include <fmt/format.h>
#include <unzip.h>

#include <exception>
#include <filesystem>
#include <utility>

#include "kriga/error.hpp"
#include "numeric/threads.hpp"
#include "workbook/zip_file.hpp"

namespace kriga::workbook {
namespace {

/// No spreadsheet comes near these. They bound what expat holds.
constexpr int deepest_nesting = 100;
constexpr std::size_t most_bytes_between_tags = std::size_t{4} << 20;

std::string_view local_name(const char* name) {
  const char* end = name;
  for (; *end != '\0'; ++end) {
    if (*end == ':') name = end + 1;
  }
  return {name, end};
}

/// One run of expat. No exception may pass through it, so the first is kept until it returns.
class XmlParser {
 public:
  XmlParser(const Package& package, const XmlVisitor& visitor)
      : package_(package), visitor_(visitor), expat_(XML_ParserCreate(nullptr), XML_ParserFree) {
    if (!expat_) throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), guarded<&XmlParser::open>, guarded<&XmlParser::close>);
    XML_SetCharacterDataHandler(expat_.get(), guarded<&XmlParser::add_text>);
    XML_SetStartDoctypeDeclHandler(expat_.get(), guarded<&XmlParser::refuse_entities>);
  }

  /// An empty block ends the text.
  void feed(std::string_view block) {
    since_tag_ += block.size();
    const XML_Status status =
        XML_Parse(expat_.get(), block.data(), static_cast<int>(block.size()), block.empty());
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK) package_.damaged(XML_ErrorString(XML_GetErrorCode(expat_.get())));
    if (since_tag_ > most_bytes_between_tags) {
      throw LimitError(fmt::format("{} has a cell or a tag longer than the limit of {} MiB",
                                   package_.name(), most_bytes_between_tags >> 20));
    }
  }

 private:
  template <auto handle, typename... Arguments>
  static void guarded(void* data, Arguments... arguments) {
    auto& self = *static_cast<XmlParser*>(data);
    try {
      if (!self.failure_) (self.*handle)(arguments...);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.expat_.get(), XML_FALSE);
    }
  }

  void open(const char* name, const char** attributes) {
    if (++depth_ > deepest_nesting) package_.damaged("its XML is nested too deeply");
    since_tag_ = 0;
    text_.clear();
    visitor_.open({local_name(name), attributes});
  }
  void close(const char* name) {
    --depth_;
    if (visitor_.close) visitor_.close(local_name(name), text_);
    text_.clear();
  }
  void add_text(const char* text, int size) { text_.append(text, size); }
  void refuse_entities(const char*, const char*, const char*, int) {
    package_.damaged("its XML declares a document type");
  }

  const Package& package_;
  const XmlVisitor& visitor_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_;
  std::string text_;
  int depth_ = 0;
  std::size_t since_tag_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void refuse_bytes(const std::string& name) {
  throw LimitError(fmt::format("{} unpacks to more than the limit of {} GiB; save it as CSV", name,
                               most_unpacked_bytes >> 30));
}

std::string_view Tag::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == attribute) return pair[1];
  }
  return "";
}

Package::Package(std::FILE* file, std::string name)
    : name_(std::move(name)), zip_(nullptr, unzClose) {
  zlib_filefunc64_def functions = open_file_functions();
  zip_.reset(unzOpen2_64(file, &functions));
  if (!zip_) damaged("it is cut short");
}

void Package::damaged(std::string_view why) const {
  throw FileError(fmt::format("{} is a damaged workbook: {}", name_, why));
}

bool Package::locate(const std::string& part) {
  constexpr int whatever_the_case = 2;
  return unzLocateFile(zip_.get(), part.c_str(), whatever_the_case) == UNZ_OK;
}

void Package::parse(const std::string& part, const XmlVisitor& visitor) {
  unz_file_info64 entry{};
  if (!locate(part) ||
      unzGetCurrentFileInfo64(zip_.get(), &entry, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
      unzOpenCurrentFile(zip_.get()) != UNZ_OK) {
    damaged("a part is missing");
  }
  if (entry.uncompressed_size > bytes_left_) refuse_bytes(name_);

  XmlParser parser(*this, visitor);
  std::string block(std::size_t{1} << 16, '\0');
  for (int size = 1; size > 0 && !(visitor.is_done && visitor.is_done());) {
    check_interrupt();
    size = unzReadCurrentFile(zip_.get(), block.data(), static_cast<unsigned>(block.size()));
    // An entry may lie about its size, and minizip-ng would go on.
    if (size < 0 || std::cmp_greater(size, entry.uncompressed_size) ||
        (size == 0 && unzCloseCurrentFile(zip_.get()) != UNZ_OK))
      damaged("a part does not unpack");
    entry.uncompressed_size -= size;
    bytes_left_ -= size;
    parser.feed({block.data(), static_cast<std::size_t>(size)});
  }
}

std::vector<Relationship> Package::relationships(const std::string& part) {
  const std::filesystem::path owner(part);
  const std::filesystem::path folder = owner.parent_path();
  const std::string list = (folder / "_rels" / owner.filename()).generic_string() + ".rels";
  std::vector<Relationship> found;
  if (!locate(list)) return found;
  parse(list, {[&](const Tag& tag) {
          if (tag.name != "Relationship") return;
          const std::string_view type = tag["Type"];
          const auto target = (folder / tag["Target"]).lexically_normal().relative_path();
          found.push_back({std::string(tag["Id"]), std::string(type.substr(type.rfind('/') + 1)),
                           target.generic_string()});
        }});
  return found;
}

}  // namespace kriga::workbook
