#include "assess/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "assess/blocks.hpp"
#include "data/network.hpp"
#include "kriga/error.hpp"
#include "learn/scales.hpp"
#include "model/labels.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

constexpr int usual_forward_blocks = 5;
/// Each costs a fit, and with a tenth of the rows gone the errors are hardly larger.
constexpr int usual_refits = 10;

/// At most `most` of the rows, at random.
std::vector<Index> some_of(std::vector<Index> rows, Index most) {
  if (std::ssize(rows) <= most) return rows;
  std::vector<Index> chosen = Random(0).permutation(std::ssize(rows));
  chosen.resize(most);
  for (Index& k : chosen) k = rows[k];
  return chosen;
}

/// How many folds groups or blocks may make.
std::size_t most_folds(const CvOptions& options) {
  return options.folds.value_or(options.refit ? usual_refits : std::numeric_limits<int>::max());
}

Folds folds_of_groups(const Model& model, const std::vector<Index>& labels, const char* word) {
  if (std::ssize(labels) != model.specification().rows.size()) {
    throw DataError(fmt::format("the model has {} rows, and there are {} group labels",
                                model.specification().rows.size(), labels.size()));
  }
  std::map<Index, std::vector<Index>> groups;
  for (Index i = 0; i < model.data().size(); ++i) groups[labels[model.user_row(i)]].push_back(i);
  if (groups.size() < 2)
    throw DataError(fmt::format("all rows are in one {}, so none is left to learn from", word));
  Folds folds;
  for (auto& [label, rows] : groups) folds.push_back(std::move(rows));
  return folds;
}

Folds folds_for(const Model& model, const CvOptions& options, Index most_rows) {
  const Dataset& data = model.data();
  if (options.block || !options.groups.empty()) {
    const Inputs x(model.specification().rows.x.values, columns_as_taken(model));
    Folds groups = options.block ? folds_of_groups(model, blocks_of(x, *options.block), "block")
                                 : folds_of_groups(model, options.groups, "group");
    if (groups.size() <= most_folds(options)) return groups;
    Folds shuffled;  // In their own order, a fold might be a stripe across the map.
    for (const Index k : Random(options.seed).permutation(std::ssize(groups)))
      shuffled.push_back(groups[k]);
    return joined(shuffled, most_folds(options));
  }
  if (options.folds || options.refit)
    return deal_folds(shuffled_rows(data, options.seed), options.folds.value_or(usual_refits));
  if (data.size() <= most_rows) return single_folds(data.size());
  return deal_folds(some_of(sorted_order(data.y), most_rows), most_rows);
}

/// Blocks of the later half of the sorted times. Equal times stay together.
std::vector<Index> forward_starts(const Vector& times, Index blocks) {
  std::vector<Index> starts;
  const Index n = times.size();
  for (Index block = 0; block < std::min(blocks, n); ++block) {
    Index start = n / 2 + block * (n - n / 2) / std::min(blocks, n);
    while (start < n && start > 0 && times[start] == times[start - 1]) ++start;
    if (start > 0 && start < n && (starts.empty() || start > starts.back()))
      starts.push_back(start);
  }
  if (starts.empty()) throw DataError("too few different times to predict forward");
  return starts;
}

/// The same in blocks of one length: the last `most` of them.
std::vector<Index> forward_starts(const Inputs& times, const Block& block, std::size_t most) {
  const Index first = forward_starts(times.values, 1).front();
  const std::vector<Index> blocks =
      blocks_of({times.values.bottomRows(times.rows() - first), times.columns}, block);
  std::vector<Index> starts;
  for (Index i = 0; i < std::ssize(blocks); ++i) {
    if (i == 0 || blocks[i] != blocks[i - 1]) starts.push_back(first + i);
  }
  return {starts.end() - static_cast<Index>(std::min(most, starts.size())), starts.end()};
}

Split split_forward(const Model& model, const CvOptions& options, Index most_rows) {
  const std::vector<Column> columns = columns_as_taken(model);
  const std::optional<Network> network = network_in(columns);
  const Index column = network ? network->time : find_time_column(columns);
  if (column < 0) throw UsageError("forward in time needs a date column, or a single input");
  const Dataset& data = model.data();
  Split split{.folds = {}, .order = sorted_order(data.x.col(column))};
  const Vector times = take_rows(data.x.col(column), split.order);
  split.starts =
      options.block
          ? forward_starts({times, {columns[column]}}, *options.block, most_folds(options))
          : forward_starts(times, options.folds.value_or(usual_forward_blocks));
  const std::vector<Index>& starts = split.starts;
  for (std::size_t k = 0; k < starts.size(); ++k) {
    const Index end = k + 1 < starts.size() ? starts[k + 1] : data.size();
    const Index most = data.size() <= most_rows ? most_rows : 1 + most_rows / std::ssize(starts);
    split.folds.push_back(
        some_of({split.order.begin() + starts[k], split.order.begin() + end}, most));
  }
  return split;
}

}  // namespace

std::vector<Index> Split::known(Index fold, Index rows) const {
  if (is_forward()) return {order.begin(), order.begin() + starts[fold]};
  std::vector<Index> others;
  for (Index i = 0; i < rows; ++i) {
    if (!std::ranges::binary_search(folds[fold], i)) others.push_back(i);
  }
  return others;
}

Split split_rows(const Model& model, const CvOptions& options, Index most_rows) {
  if (!options.groups.empty() && (options.folds || options.forward || options.block)) {
    throw UsageError("groups cannot be combined with folds or forward, or with a block");
  }
  if (options.folds.value_or(2) < (options.forward ? 1 : 2))
    throw UsageError("folds must be at least 2");
  if (model.data().size() < 2)
    throw DataError("cross-validation needs at least two different rows");
  return options.forward ? split_forward(model, options, most_rows)
                         : Split{folds_for(model, options, most_rows)};
}

}  // namespace kriga
