#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kriga/prediction.hpp"

namespace kriga {

struct SolverReport {
  std::string name;
  std::string reason;  ///< Why this one ran.
  bool exact = true;
  double jitter = 0;  ///< Added to each diagonal entry of the covariance, relative to that entry.
  /// Of an approximation that has them: those of each prediction, and of each row in the
  /// likelihood.
  int neighbors = 0;
  int likelihood_neighbors = 0;
  int knots = 0;   ///< Rows through which all the others reach each prediction of an approximation.
  int passes = 0;  ///< Over all pairs of rows, which bring its means nearer the exact ones.
  std::string accuracy = {};  ///< Of an approximation: what was measured of its error.
  std::string device = {};    ///< The GPU that holds the model, if any.
  /// Where the points in one cell of the space are predicted together: the neighbours that they
  /// share. The cells are a number of large `blocks` of rows, or else small patches of a map.
  int shared_neighbors = 0;
  int blocks = 0;
};

struct OptimizerReport {
  std::string objective;
  int starts = 0;
  int evaluations = 0;  ///< Of the last run, on all rows.
  bool converged = false;
  std::string stop;  ///< Why it stopped.
};

/// A hyperparameter in the user's units. One that was learned has a 95% interval.
struct Estimate {
  std::string name;
  double value = 0;
  bool learned = false;
  double lower = 0;
  double upper = 0;
  std::string unit = {};  ///< "days", "km" or empty.
};

/// How far the mean moves, RMS over the training rows, when one input is shuffled.
struct Relevance {
  std::string input;
  double share = 0;  ///< Of the sum of squares of these, over all inputs.
  /// It is under half a percent of that, and the mean moves by less than the held-out error.
  bool idle = false;
};

/// A slope in the units of y, with its 95% interval. Along a series' time it is the average over
/// the record, of all terms that neither repeat nor soon forget; along another input, that of a
/// line.
struct Trend {
  std::string input;
  std::string per;  ///< For a time: "year", "day" or "hour". Otherwise empty, for the input's unit.
  double slope = 0;
  double lower = 0;
  double upper = 0;
  bool percent = false;  ///< The three are in per cent, since the function is a logarithm.

  /// A sentence.
  std::string text() const;
};

struct Cycle {
  std::string input;
  double period = 0;
  std::string unit;
  std::string kind;  ///< "steady", "drifting" or "growing".
  /// From trough to peak of the average turn, in the units of y, with its 95% interval.
  double size = 0;
  double lower = 0;
  double upper = 0;
  bool percent = false;  ///< The three are in per cent of the trough.
  double peak = 0;       ///< The input's value at the last peak among the rows.
  /// Such as "in May" or "at 14:00". Empty where the rows show no two phases, and so no size.
  std::string highest = {};
  std::string where = {};  ///< Such as "site north", where other inputs change the cycle.

  /// A sentence.
  std::string text() const;
};

/// One of a variogram's nested parts. Its lengths are in the place's unit.
struct VariogramStructure {
  std::string model;  ///< Such as "exponential", "spherical" or "Matérn 3/2".
  double partial_sill = 0;
  /// The practical range along the longest axis: where the correlation has fallen to 5%, or for a
  /// spherical model to 0.
  double range = 0;
  double length = 0;  ///< The kernel's, along that axis.
  /// The range across that axis, over the range along it. It is 1 for a round structure.
  double ratio = 1;
  /// Of the longest axis, in degrees clockwise from north, from 0 to 180. None if it is round.
  std::optional<double> azimuth = {};
  /// With a depth: the third axis's range over the first's; the degrees by which the first turns
  /// towards greater values of that column; and those by which the other two turn about it.
  std::optional<double> vertical_ratio = {};
  double dip = 0;
  double roll = 0;
};

/// How the heaviest member varies over a place, other inputs held, on the scale that y is modelled
/// on. The nugget and the sills are variances.
struct Variogram {
  std::vector<std::string> coordinates;  ///< East, north and any depth; or longitude and latitude.
  std::string unit;                      ///< Of distances, or empty if it is not known.
  double nugget = 0;
  double sill = 0;  ///< The nugget and all partial sills.
  /// These three are as in a structure, for the structures together.
  double range = 0;
  double ratio = 1;
  std::optional<double> azimuth = {};
  std::vector<VariogramStructure> structures = {};  ///< Shortest first.

  /// A sentence.
  std::string text() const;
};

/// A change of level, as an input rises.
struct Step {
  std::string input;
  bool dated = false;  ///< The next three are in days from 1970.
  /// The place that the kernel was given. Or, where the fit found it, the input of the first row
  /// at the new level, with its 95% interval.
  double at = 0;
  double earliest = 0;
  double latest = 0;
  double size = 0;  ///< In the units of y, with its 95% interval.
  double lower = 0;
  double upper = 0;
  bool percent = false;  ///< The three are in per cent of the level before.

  /// A sentence.
  std::string text() const;
};

struct Misfit {
  std::string row;  ///< "line 12" or "row 10", and for a discounted row any identifier.
  double observed = 0;
  double predicted = 0;  ///< With the row left out. For a class, its probability.
  double z = 0;
  std::string label = {};  ///< The class, if it is one.
  std::string limit = {};  ///< "at most" or "at least", if `observed` is only that.
};

struct Validation {
  std::string method;  ///< Such as "leave-one-out" or "forward in time".
  Scores scores;
  double baseline_rmse = 0;  ///< Of the plain mean, held out in the same way.
  bool beats_baseline = false;
  /// For classes, counts and censored rows: the log loss of one distribution for all rows.
  std::optional<double> baseline_nll = {};
  /// Each row was predicted with hyperparameters that were learned again without it; or, of many
  /// rows, enough were to correct the rest.
  bool relearned = false;
};

/// What was done for one target, and what came of it.
struct Report {
  std::string target;
  Index rows = 0;
  std::vector<std::string> inputs;
  std::string kernel;  ///< The formula, with four digits.
  std::string mean;
  std::string transform;
  double noise = 0;
  double log_marginal_likelihood = 0;
  SolverReport solver;
  std::optional<OptimizerReport> optimizer;
  std::vector<Estimate> parameters = {};
  /// Of the mean, as `Posterior::mean_coefficients` gives them.
  std::vector<Estimate> coefficients = {};
  std::vector<Trend> trends = {};
  std::vector<Cycle> cycles = {};
  std::vector<Relevance> relevance = {};  ///< Most important first.
  std::optional<Validation> validation = {};
  std::vector<Misfit> worst_rows = {};
  std::vector<std::string> notes = {};
  std::string likelihood = "gaussian";
  /// Sentences on how the rows are taken to have been observed. None for plain, constant noise.
  std::vector<std::string> observation = {};
  std::vector<Misfit> discounted = {};      ///< Rows that the fit took for mistakes, and left out.
  std::optional<Variogram> variogram = {};  ///< Where the inputs have a place.
  std::vector<Step> steps = {};
  /// Of rows with a time and a place: the error at places that were left out, at all times.
  std::optional<Validation> place_validation = {};
  /// A sentence on the targets or labels that share one model; or empty.
  std::string joint = {};

  /// Whether the function is the logarithm of y, or of its expected value.
  bool is_logarithmic() const;
  /// The summary in plain words.
  std::string text() const;
  std::string json() const;
};

}  // namespace kriga
