// The library's own entry points. Call a routine only during a `BlasTurn`.
#pragma once

#include <cstddef>

#ifndef KRIGA_BLAS_PREFIX
#define KRIGA_BLAS_PREFIX
#endif
#define KRIGA_PASTE(prefix, name) prefix##name
#define KRIGA_PREFIXED(prefix, name) KRIGA_PASTE(prefix, name)
#define BLAS(name) KRIGA_PREFIXED(KRIGA_BLAS_PREFIX, name)

// Fortran takes every argument by reference, and then the length of each string.
extern "C" {
using Flag = const char&;
using Size = const int&;
using Length = std::size_t;
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define KRIGA_ROUTINES(letter, T)                                                                  \
  void BLAS(letter##gemm_)(Flag, Flag, Size, Size, Size, const T&, const T*, Size, const T*, Size, \
                           const T&, T*, Size, Length, Length);                                    \
  void BLAS(letter##gemv_)(Flag, Size, Size, const T&, const T*, Size, const T*, Size, const T&,   \
                           T*, Size, Length);                                                      \
  void BLAS(letter##syrk_)(Flag, Flag, Size, Size, const T&, const T*, Size, const T&, T*, Size,   \
                           Length, Length);                                                        \
  void BLAS(letter##trsv_)(Flag, Flag, Flag, Size, const T*, Size, T*, Size, Length, Length,       \
                           Length);                                                                \
  void BLAS(letter##trsm_)(Flag, Flag, Flag, Flag, Size, Size, const T&, const T*, Size, T*, Size, \
                           Length, Length, Length, Length);                                        \
  void BLAS(letter##trmm_)(Flag, Flag, Flag, Flag, Size, Size, const T&, const T*, Size, T*, Size, \
                           Length, Length, Length, Length);                                        \
  void BLAS(letter##potrf_)(Flag, Size, T*, Size, int&, Length);                                   \
  void BLAS(letter##trtri_)(Flag, Flag, Size, T*, Size, int&, Length, Length);                     \
  void BLAS(letter##lauum_)(Flag, Size, T*, Size, int&, Length);
// NOLINTEND(bugprone-macro-parentheses)
KRIGA_ROUTINES(s, float)
KRIGA_ROUTINES(d, double)
#undef KRIGA_ROUTINES
using Out = double*;
void BLAS(dpstrf_)(Flag, Size, Out, Size, int*, int&, const double&, Out, int&, Length);
void BLAS(dsyevd_)(Flag, Flag, Size, Out, Size, Out, Out, Size, int*, Size, int&, Length, Length);
void BLAS(dtpqrt_)(Size, Size, Size, Size, Out, Size, Out, Size, Out, Size, Out, int&);
void BLAS(dgelss_)(Size, Size, Size, Out, Size, Out, Size, Out, const double&, int&, Out, Size,
                   int&);
#ifdef KRIGA_OPENBLAS
int BLAS(openblas_get_num_threads)();
void BLAS(openblas_set_num_threads)(int);
char* BLAS(openblas_get_config)();
char* BLAS(openblas_get_corename)();
#endif
}
