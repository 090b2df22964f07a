// Printed by tests/functions/derive_coefficients.py. Lowest power first.
#pragma once
#include "core/basics.cl"

// clang-format off

// (exp(r) - 1 - r - r^2/2) / r^3, for |r| <= log(2)/2.
TABLE double exp_series[10] = {
    0x1.5555555555556p-3,   // 0
    0x1.5555555555555p-5,   // 1
    0x1.11111111109a6p-7,   // 2
    0x1.6c16c16c167dap-10,  // 3
    0x1.a01a01a7cebcdp-13,  // 4
    0x1.a01a01a48116fp-16,  // 5
    0x1.71de0d85293b8p-19,  // 6
    0x1.27e4e1dcf773bp-22,  // 7
    0x1.af390ba7e6f47p-26,  // 8
    0x1.1f6717774d5e0p-29,  // 9
};

// (2 atanh(u/2) - u - u^3/12) / u^5 in powers of u^2, for |u| <= 0.3432.
TABLE double log_series[8] = {
    0x1.999999999999ap-7,   // 0
    0x1.2492492492522p-9,   // 1
    0x1.c71c71c6ea5acp-12,  // 2
    0x1.745d177ad436ap-14,  // 3
    0x1.3b1395b82701ep-16,  // 4
    0x1.1118cd67251c5p-18,  // 5
    0x1.df7ba1f4809c3p-21,  // 6
    0x1.e03a7acf07f85p-23,  // 7
};

// Q(x) exp(x^2/2) is top / base, for 0 <= x <= 39.
TABLE double normal_tail_top[10] = {
    0x1.0000000000000p-1,   // 0
    0x1.8c3994772ffbbp-1,   // 1
    0x1.2f670b261820cp-1,   // 2
    0x1.2731ad41cad4ap-2,   // 3
    0x1.8e35d1fb377d8p-4,   // 4
    0x1.8098d07a4436fp-6,   // 5
    0x1.09e6df861c0efp-8,   // 6
    0x1.fd50b8814e486p-12,  // 7
    0x1.34dd8e90a9d79p-15,  // 8
    0x1.6ea69c5b83c15p-20,  // 9
};

// All terms are positive, so neither sum cancels.
TABLE double normal_tail_base[11] = {
    0x1.0000000000000p+0,   // 0
    0x1.2c3ddf0ae8d65p+1,   // 1
    0x1.47426c133317fp+1,   // 2
    0x1.b5ac0a5cb1c44p+0,   // 3
    0x1.8ede3b36b752ap-1,   // 4
    0x1.03c43d3e2cb0cp-2,   // 5
    0x1.ebf0494f0d451p-5,   // 6
    0x1.504865ffc35dfp-7,   // 7
    0x1.4010456f5a2d0p-10,  // 8
    0x1.831afe550be8bp-14,  // 9
    0x1.cb8756489d774p-19,  // 10
};
