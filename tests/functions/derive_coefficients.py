#!/usr/bin/python3
"""Derive the approximations of kernels/math/, and print one of its files of coefficients."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any

import mpmath as mp  # type: ignore[import-untyped,import-not-found,unused-ignore]

Real = Any
RealFunction = Callable[[Real], Real]


def polynomial(f: RealFunction, low: Real, high: Real, terms: int) -> list[Real]:
    """Interpolate at Chebyshev nodes, which is close to minimax. Lowest power first."""
    return list(reversed(mp.chebyfit(f, [low, high], terms)))


def value(coefficients: Sequence[Real], x: Real) -> Real:
    return mp.polyval(list(reversed(coefficients)), x)


def rational(f: RealFunction, points: Sequence[Real], terms: int) -> tuple[list[Real], list[Real]]:
    """Fit P/Q, exact at 0, with one more term in Q than the `terms` of P.

    Least squares on P - fQ, weighted by the previous Q so that it tends to the relative error
    (Sanathanan and Koerner's iteration).
    """
    at_zero = f(mp.mpf(0))
    targets = [f(x) for x in points]
    top: list[Real] = []
    bottom = [mp.mpf(1)]
    for _ in range(6):
        rows, right = [], []
        for x, y in zip(points, targets, strict=True):
            weight = 1 / (y * value(bottom, x))
            powers = [weight * x**i for i in range(1, terms + 1)]
            rows.append(powers[:-1] + [-y * power for power in powers])
            right.append(weight * (y - at_zero))
        solution = list(mp.lu_solve(mp.matrix(rows), mp.matrix(right)))
        top = [at_zero, *solution[: terms - 1]]
        bottom = [mp.mpf(1), *solution[terms - 1 :]]
    return top, bottom


def exp_rest(r: Real) -> Real:
    return mp.hyp1f1(1, 4, r) / 6


def log_rest(z: Real) -> Real:
    return mp.hyp2f1(1, mp.mpf(5) / 2, mp.mpf(7) / 2, z / 4) / 80


def normal_tail_ratio(x: Real) -> Real:
    return mp.ncdf(-x) * mp.exp(x * x / 2)


def erf_ratio(z: Real) -> Real:
    return mp.hyp1f1(0.5, 1.5, -z) * 2 / mp.sqrt(mp.pi)


def log_gamma_ratio(t: Real) -> Real:
    return mp.loggamma(2 + t) / t


def centre_quantile_ratio(v: Real) -> Real:
    q = mp.sqrt(mp.mpf(3) / 16 - v)
    return q / (mp.sqrt(2) * mp.erfinv(2 * q))


def tail_quantile_ratio(v: Real) -> Real:
    r = v + mp.mpf(13) / 8
    return 1 / mp.findroot(lambda z: mp.log(mp.ncdf(-z)) + r * r, r * mp.sqrt(2))


def chebyshev_nodes(end: Real) -> list[Real]:
    return [(1 - mp.cospi((i + mp.mpf(0.5)) / 80)) / 2 * end for i in range(80)]


def sine_rest(z: Real) -> Real:
    return -mp.hyper([1], [2, mp.mpf(5) / 2], -z / 4) / 6


def cosine_rest(z: Real) -> Real:
    return mp.hyper([1], [3, mp.mpf(5) / 2], -z / 4) / 24


def arctangent_rest(z: Real) -> Real:
    return -mp.hyp2f1(1, mp.mpf(3) / 2, mp.mpf(5) / 2, -z) / 3


def pieces(x: Real, count: int) -> list[Real]:
    """Doubles whose sum is x, largest first."""
    return [float(x), *pieces(x - float(x), count - 1)] if count else []


def show(name: str, meaning: str, coefficients: Sequence[Real]) -> None:
    print(f"\n// {meaning}\nTABLE double {name}[{len(coefficients)}] = {{")
    for power, coefficient in enumerate(coefficients):
        print(f"    {float(coefficient).hex() + ',':23} // {power}")
    print("};")


def basic_tables() -> None:
    reach = mp.log(2) / 2 * mp.mpf("1.001")
    meaning = "(exp(r) - 1 - r - r^2/2) / r^3, for |r| <= log(2)/2."
    show("exp_series", meaning, polynomial(exp_rest, -reach, reach, 10))

    reach = (2 * (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)) ** 2 * mp.mpf("1.001")
    meaning = "(2 atanh(u/2) - u - u^3/12) / u^5 in powers of u^2, for |u| <= 0.3432."
    show("log_series", meaning, polynomial(log_rest, 0, reach, 8))

    # Chebyshev nodes in x / (x + 4), in which the function is nearly a polynomial.
    nodes = chebyshev_nodes(mp.mpf(39) / 43)
    top, bottom = rational(normal_tail_ratio, [4 * t / (1 - t) for t in nodes], 10)
    show("normal_tail_top", "Q(x) exp(x^2/2) is top / base, for 0 <= x <= 39.", top)
    show("normal_tail_base", "All terms are positive, so neither sum cancels.", bottom)

    top, bottom = rational(centre_quantile_ratio, chebyshev_nodes(mp.mpf(3) / 16), 8)
    show("probit_centre_top", "q / z is top / base in 3/16 - q^2, where Q(z) = 1/2 - q.", top)
    show("probit_centre_base", "For q^2 <= 3/16.", bottom)

    nodes = [2 * mp.expm1(t) for t in chebyshev_nodes(mp.log(14))]
    top, bottom = rational(tail_quantile_ratio, nodes, 12)
    show("probit_tail_top", "1 / z is top / base in r - 13/8, where Q(z) = exp(-r^2).", top)
    show("probit_tail_base", "For r up to 27.6, which is past the smallest double.", bottom)

    meaning = "erf(x) / x in powers of x^2, for |x| <= 1."
    show("erf_series", meaning, polynomial(erf_ratio, 0, 1, 12))

    meaning = "log(Gamma(2 + t)) / t, for |t| <= 1/2."
    show("log_gamma_series", meaning, polynomial(log_gamma_ratio, -0.5, 0.5, 20))


def circular_tables() -> None:
    show("half_pi_pieces", "Their sum is pi/2.", pieces(mp.pi / 2, 3))

    reach = (mp.pi / 4 * mp.mpf("1.001")) ** 2
    meaning = "(sin(r) - r) / r^3 in powers of r^2, for |r| <= pi/4."
    show("sine_series", meaning, polynomial(sine_rest, 0, reach, 7))
    meaning = "(cos(r) - 1 + r^2/2) / r^4, likewise."
    show("cosine_series", meaning, polynomial(cosine_rest, 0, reach, 6))

    reach = (mp.tan(mp.pi / 8) * mp.mpf("1.001")) ** 2
    meaning = "(atan(t) - t) / t^3 in powers of t^2, for |t| <= tan(pi/8)."
    show("arctangent_series", meaning, polynomial(arctangent_rest, 0, reach, 12))


def main() -> None:
    files = {"coefficients.cl": basic_tables, "circular_coefficients.cl": circular_tables}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", choices=files)
    tables = files[parser.parse_args().file]
    mp.mp.dps = 120
    print("// Printed by tests/functions/derive_coefficients.py. Lowest power first.")
    print('#pragma once\n#include "core/basics.cl"\n\n// clang-format off')
    tables()


if __name__ == "__main__":
    main()
