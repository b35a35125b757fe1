/* Ranks plan alone and must reach the same result, whatever rounding mode, traps or flushing to
 * zero the caller has set; and the caller's exception flags are not ours to raise. */
#ifndef REMAP_BASE_FLOATING_POINT_H
#define REMAP_BASE_FLOATING_POINT_H

#include "base/error.h"

#include <fenv.h>
#ifdef __SSE2_MATH__
#include <xmmintrin.h>
#endif

static inline fenv_t floating_point_enter(void)
{
  fenv_t callers;
  (void)fegetenv(&callers);
  (void)fesetenv(FE_DFL_ENV);
  return callers;
}

static inline void floating_point_leave(const fenv_t *callers)
{
  (void)fesetenv(callers);
}

/* The rest of the block runs in the default environment. */
#define DEFAULT_FLOATING_POINT                                                                     \
  AUTO(floating_point_leave)                                                                       \
  __attribute__((unused)) const fenv_t callers_environment = floating_point_enter()

/* The same for plain arithmetic alone, in what is done for every call. fesetenv() takes a tenth of
 * a microsecond on x86, for the x87 unit, which only the C library's conversions look at. */
#ifdef __SSE2_MATH__
static inline unsigned arithmetic_enter(void)
{
  const unsigned callers = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK);
  __asm__ volatile("" ::: "memory"); /* keeps the arithmetic inside, as a call would */
  return callers;
}

static inline void arithmetic_leave(const unsigned *callers)
{
  __asm__ volatile("" ::: "memory");
  _mm_setcsr(*callers);
}

#define DEFAULT_ARITHMETIC                                                                         \
  AUTO(arithmetic_leave) __attribute__((unused)) const unsigned callers_control = arithmetic_enter()
#else
#define DEFAULT_ARITHMETIC DEFAULT_FLOATING_POINT
#endif

#endif
