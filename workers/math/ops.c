/* The operations of `mumt expr` in C. */
#include <math.h>

double op_add(double x, double y) { return x + y; }
double op_sub(double x, double y) { return x - y; }
double op_mul(double x, double y) { return x * y; }
double op_div(double x, double y) { return x / y; }
double op_neg(double x) { return -x; }
double op_fma(double x, double y, double z) { return fma(x, y, z); }

#define UNARY(name, own) double op_##name(double x) { return own(x); }
#define BINARY(name) double op_##name(double x, double y) { return name(x, y); }

UNARY(sqrt, sqrt)
UNARY(cbrt, cbrt)
UNARY(exp, exp)
UNARY(exp2, exp2)
UNARY(expm1, expm1)
UNARY(log, log)
UNARY(log2, log2)
UNARY(log10, log10)
UNARY(log1p, log1p)
UNARY(sin, sin)
UNARY(cos, cos)
UNARY(tan, tan)
UNARY(asin, asin)
UNARY(acos, acos)
UNARY(atan, atan)
UNARY(sinh, sinh)
UNARY(cosh, cosh)
UNARY(tanh, tanh)
UNARY(asinh, asinh)
UNARY(acosh, acosh)
UNARY(atanh, atanh)
UNARY(erf, erf)
UNARY(erfc, erfc)
UNARY(gamma, tgamma)
UNARY(lgamma, lgamma)
UNARY(floor, floor)
UNARY(ceil, ceil)
UNARY(trunc, trunc)
UNARY(abs, fabs)
BINARY(pow)
BINARY(atan2)
BINARY(hypot)
BINARY(fmod)
BINARY(copysign)
BINARY(fmin)
BINARY(fmax)
