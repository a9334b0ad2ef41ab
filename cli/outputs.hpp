#pragma once

#include <string>
#include <vector>

namespace kriga::cli {

/// `table` is CSV, or a workbook if its name says so.
enum class Content { table, json, page, model, geotiff };

struct Output {
  std::string path;
  Content content;
};

/// Whether its ending is a GeoTIFF's, or a workbook's.
bool names_geotiff(const std::string& path);
bool names_workbook(const std::string& path);

/// Refuses, before any work is done, an output that would replace one of the inputs or another
/// output, that cannot be written, or whose name promises another format. Empty paths are passed
/// over.
void check_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs);

}  // namespace kriga::cli
