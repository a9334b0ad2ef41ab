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
using Real = const double&;
using In = const double*;
using Out = double*;
using Length = std::size_t;
void BLAS(dgemm_)(Flag, Flag, Size, Size, Size, Real, In, Size, In, Size, Real, Out, Size, Length,
                  Length);
void BLAS(dgemv_)(Flag, Size, Size, Real, In, Size, In, Size, Real, Out, Size, Length);
void BLAS(dsyrk_)(Flag, Flag, Size, Size, Real, In, Size, Real, Out, Size, Length, Length);
void BLAS(dtrsv_)(Flag, Flag, Flag, Size, In, Size, Out, Size, Length, Length, Length);
void BLAS(dtrsm_)(Flag, Flag, Flag, Flag, Size, Size, Real, In, Size, Out, Size, Length, Length,
                  Length, Length);
void BLAS(dtrmm_)(Flag, Flag, Flag, Flag, Size, Size, Real, In, Size, Out, Size, Length, Length,
                  Length, Length);
void BLAS(dpotrf_)(Flag, Size, Out, Size, int&, Length);
void BLAS(dtrtri_)(Flag, Flag, Size, Out, Size, int&, Length, Length);
void BLAS(dlauum_)(Flag, Size, Out, Size, int&, Length);
void BLAS(dpstrf_)(Flag, Size, Out, Size, int*, int&, Real, Out, int&, Length);
void BLAS(dsyev_)(Flag, Flag, Size, Out, Size, Out, Out, Size, int&, Length, Length);
void BLAS(dtpqrt_)(Size, Size, Size, Size, Out, Size, Out, Size, Out, Size, Out, int&);
void BLAS(dgelss_)(Size, Size, Size, Out, Size, Out, Size, Out, Real, int&, Out, Size, int&);
#ifdef KRIGA_OPENBLAS
int BLAS(openblas_get_num_threads)();
void BLAS(openblas_set_num_threads)(int);
char* BLAS(openblas_get_config)();
char* BLAS(openblas_get_corename)();
#endif
}
