#pragma once

namespace kriga {

/// The right to make one call to BLAS or LAPACK.
///
/// OpenBLAS gives each call in progress a buffer from a pool, which it maps as calls first overlap.
/// It ends the process if the pool is used up or a buffer cannot be mapped. So a call waits while
/// the pool is full, or while there may be no room for one more buffer. Only the lack of room for
/// the first is an error, a `LimitError`.
class BlasTurn {
 public:
  BlasTurn();
  ~BlasTurn();
  BlasTurn(const BlasTurn&) = delete;
  BlasTurn& operator=(const BlasTurn&) = delete;
};

}  // namespace kriga
