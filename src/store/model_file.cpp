// Saving and loading; docs/model-file.md is the reference.

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "data/file.hpp"
#include "kriga/error.hpp"
#include "store/envelope.hpp"
#include "store/migration.hpp"
#include "store/provenance_json.hpp"
#include "store/settings_json.hpp"
#include "store/target_json.hpp"

namespace kriga {

std::string Posterior::serialize() const {
  Contents contents;
  Json header = store_targets(models_, contents.numbers);
  if (provenance_ != Provenance()) header["table"] = store_provenance(provenance_);
  try {
    contents.header = header.dump();
  } catch (const Json::type_error&) {
    throw DataError("a model file holds UTF-8 text, and some name or label is not");
  }
  return seal(contents);
}

void Posterior::save(const std::filesystem::path& path) const {
  write_atomically(path, serialize());
}

Posterior deserialize(std::string_view bytes) {
  const Contents contents = unseal(bytes);
  const auto damaged = [](const std::exception& cause) {
    return FileError(fmt::format("the model file is damaged: {}", cause.what()));
  };
  try {
    Json header = Json::parse(contents.header, [](int depth, auto /*event*/, const Json&) {
      require_sound(depth < 16, "the header's nesting");
      return true;
    });
    if (contents.version < 2) migrate_from_version_1(header);
    return Posterior(read_targets(header, contents.numbers),
                     header.contains("table") ? read_provenance(header.at("table")) : Provenance());
  } catch (const Json::exception& error) {
    throw damaged(error);
  } catch (const DataError& error) {
    throw damaged(error);
  } catch (const UsageError& error) {
    throw damaged(error);
  }
}

Posterior load(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  try {
    std::string bytes;
    std::string piece(1U << 16U, '\0');
    while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
      bytes.append(piece, 0, file.gcount());
      check_start(bytes);  // Before reading on through some other, huge file.
    }
    if (!file.eof()) throw FileError(std::generic_category().message(errno));
    return deserialize(bytes);
  } catch (const FileError& error) {
    throw FileError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace kriga
