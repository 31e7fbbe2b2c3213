#pragma once

/// The C library's log and exp differ in the last bit between systems, and even between CPUs.
/// These use only operations that IEEE 754 defines exactly, so results are the same everywhere.
namespace retrysim::portable {

/// For positive, normal `x`. The error is below 1e-14 times the larger of 1 and the result.
double log(double x);

/// The relative error is below 1e-12.
double exp(double x);

double power(double base, unsigned long long exponent);

/// The inverse of the standard normal distribution function, for 0 < p < 1, to nine digits.
double normal_quantile(double p);

}  // namespace retrysim::portable
