#include "outputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "cell/text.hpp"
#include "kriga/error.hpp"

namespace kriga::cli {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::exists(a, error)) return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
  return fs::weakly_canonical(fs::absolute(a), error) ==
         fs::weakly_canonical(fs::absolute(b), error);
}

void check_writable(const fs::path& path) {
  std::error_code error;
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (fs::is_directory(path, error)) {
    errno = EISDIR;
  } else if (access((fs::exists(path, error) ? path : folder).c_str(), W_OK) == 0) {
    return;
  }
  throw FileError(
      fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(errno)));
}

struct Format {
  std::string_view name;
  std::string_view ending;
};

/// By `Content`.
constexpr std::array<Format, 5> formats = {{{"a table in CSV or .xlsx", "csv"},
                                            {"JSON", "json"},
                                            {"an HTML page", "html"},
                                            {"a kriga model", "kriga"},
                                            {"a GeoTIFF", "tif"}}};

/// Endings by which other programs choose how to open a file. Any other, such as .txt, .out or .v2,
/// promises nothing.
constexpr std::string_view promising_endings =
    " csv json html htm kriga tsv tab psv jsonl ndjson xml yaml yml toml md tex rtf doc docx odt "
    "pptx"
    " xls xlsx xlsm xlsb ods numbers parquet pq feather arrow ipc orc avro db sqlite sqlite3 "
    "duckdb sql dbf"
    " h5 hdf hdf5 nc nc4 cdf grib grib2 zarr fits mat npy npz pkl pickle joblib onnx pmml pt pth "
    "safetensors rds rda rdata dta sav sas7bdat arff"
    " tif tiff geotiff gtiff asc grd img bil vrt xyz shp gpkg geojson kml kmz gml gpx las laz vtk "
    "vtu dxf"
    " png jpg jpeg gif bmp webp svg pdf eps ps gz tgz bz2 xz zst lz4 zip 7z rar tar ";

void check_ending(const Output& output) {
  const std::string dotted = table::folded(fs::path(output.path).extension().string());
  const std::string ending = dotted.empty() ? "" : dotted.substr(1);
  const auto& [name, own] = formats.at(static_cast<std::size_t>(output.content));
  if (ending == own || (ending == "htm" && own == "html") ||
      (output.content == Content::table && names_workbook(output.path)) ||
      (output.content == Content::geotiff && names_geotiff(output.path)) ||
      promising_endings.find(" " + ending + " ") == std::string_view::npos) {
    return;
  }
  const bool is_table = output.content == Content::table || output.content == Content::json;
  const std::string_view other_way =
      !is_table                             ? ""
      : ending == "json"                    ? ", or add --json"
      : ending == "csv" || ending == "xlsx" ? ", or leave out --json"
      : names_geotiff(output.path)
          ? "; a GeoTIFF comes of predict --cell, with no --json, average or total"
      : ending == "gz" ? ", or pipe it through gzip"
                       : "";
  throw UsageError(fmt::format("{}: this output is {}, not a {} file. End its name with .{}{}",
                               output.path, name, dotted, own, other_way));
}

}  // namespace

bool names_geotiff(const std::string& path) {
  const std::string ending = table::folded(fs::path(path).extension().string());
  return ending == ".tif" || ending == ".tiff" || ending == ".geotiff" || ending == ".gtiff";
}

bool names_workbook(const std::string& path) {
  return table::folded(fs::path(path).extension().string()) == ".xlsx";
}

void check_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const std::string& path = output->path;
    if (path.empty() || path == "-") continue;
    for (const std::string& input : inputs) {
      std::error_code error;
      if (fs::exists(path, error) && same_file(path, input == "-" ? "/dev/stdin" : input)) {
        throw UsageError(fmt::format("{} is an input, and writing to it would lose it", path));
      }
    }
    for (auto other = outputs.begin(); other != output; ++other) {
      if (!other->path.empty() && same_file(path, other->path)) {
        throw UsageError(fmt::format("{} is given for two outputs", path));
      }
    }
    check_ending(*output);
    check_writable(path);
  }
}

}  // namespace kriga::cli
