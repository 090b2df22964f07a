// Printed by tests/functions/derive_coefficients.py. Lowest power first.
#pragma once
#include "core/basics.cl"

// clang-format off

// Their sum is pi/2.
TABLE double half_pi_pieces[3] = {
    0x1.921fb54442d18p+0,   // 0
    0x1.1a62633145c07p-54,  // 1
    -0x1.f1976b7ed8fbcp-110, // 2
};

// (sin(r) - r) / r^3 in powers of r^2, for |r| <= pi/4.
TABLE double sine_series[7] = {
    -0x1.5555555555555p-3,  // 0
    0x1.1111111111110p-7,   // 1
    -0x1.a01a01a019926p-13, // 2
    0x1.71de3a545e700p-19,  // 3
    -0x1.ae64540f0ba18p-26, // 4
    0x1.61217c1864fa1p-33,  // 5
    -0x1.ab161757f0c63p-41, // 6
};

// (cos(r) - 1 + r^2/2) / r^4, likewise.
TABLE double cosine_series[6] = {
    0x1.5555555555555p-5,   // 0
    -0x1.6c16c16c16960p-10, // 1
    0x1.a01a019f4d0edp-16,  // 2
    -0x1.27e4fa15bd814p-22, // 3
    0x1.1eeb66b683028p-29,  // 4
    -0x1.907c0e63adbb6p-37, // 5
};

// (atan(t) - t) / t^3 in powers of t^2, for |t| <= tan(pi/8).
TABLE double arctangent_series[12] = {
    -0x1.5555555555555p-2,  // 0
    0x1.9999999999952p-3,   // 1
    -0x1.249249248d684p-3,  // 2
    0x1.c71c71c2f37e8p-4,   // 3
    -0x1.745d165a9c002p-4,  // 4
    0x1.3b139279535a8p-4,   // 5
    -0x1.110e81459346ep-4,  // 6
    0x1.e19978381e052p-5,   // 7
    -0x1.ac761b5db4f38p-5,  // 8
    0x1.74c9760b1bea4p-5,   // 9
    -0x1.1aff6533dd0e5p-5,  // 10
    0x1.0a5f8c60d732bp-6,   // 11
};
