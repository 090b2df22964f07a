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

// q / z is top / base in 3/16 - q^2, where Q(z) = 1/2 - q.
TABLE double probit_centre_top[8] = {
    0x1.27e098ff312b9p-2,   // 0
    0x1.c66ff6c3a44b6p+3,   // 1
    0x1.0f79cd1d2f0ffp+8,   // 2
    0x1.3fb1a29771a9fp+11,  // 3
    0x1.8491f44ab33f8p+13,  // 4
    0x1.d2ec7bafe87e0p+14,  // 5
    0x1.e2378a4daf92cp+14,  // 6
    0x1.2a3841b54972ep+13,  // 7
};

// For q^2 <= 3/16.
TABLE double probit_centre_base[9] = {
    0x1.0000000000000p+0,   // 0
    0x1.6f07836b6828cp+5,   // 1
    0x1.92a9be3b43e11p+9,   // 2
    0x1.a9425c72b5ed2p+12,  // 3
    0x1.bf3e86a74102fp+14,  // 4
    0x1.b62aa0416c314p+15,  // 5
    0x1.481b30cf0894ap+15,  // 6
    0x1.97c7a66b694cep+12,  // 7
    -0x1.21ef556153e37p+8,  // 8
};

// 1 / z is top / base in r - 13/8, where Q(z) = exp(-r^2).
TABLE double probit_tail_top[12] = {
    0x1.5d3c9281c12e8p-1,   // 0
    0x1.b91eb360e4aa7p+0,   // 1
    0x1.dbb793430801fp+0,   // 2
    0x1.1f7523a9ff87fp+0,   // 3
    0x1.ac964f7a70086p-2,   // 4
    0x1.97779cbdd8c58p-4,   // 5
    0x1.ebeec60a2a681p-7,   // 6
    0x1.6c6caaeb817b2p-10,  // 7
    0x1.370e31bc8d412p-14,  // 8
    0x1.1518de34a73e8p-19,  // 9
    0x1.b52306e0a58a4p-26,  // 10
    0x1.ac107c66b6e71p-34,  // 11
};

// For r up to 27.6, which is past the smallest double.
TABLE double probit_tail_base[13] = {
    0x1.0000000000000p+0,   // 0
    0x1.d7ed44f8428b2p+1,   // 1
    0x1.64d384b9ece74p+2,   // 2
    0x1.28f1725859ab4p+2,   // 3
    0x1.3062186c83e76p+1,   // 4
    0x1.93c55fa5d67ccp-1,   // 5
    0x1.5f7b98e771adcp-3,   // 6
    0x1.8c7b8e5abac5cp-6,   // 7
    0x1.170bf1497cfe4p-9,   // 8
    0x1.cb565520abbc5p-14,  // 9
    0x1.8fa6e50a25864p-19,  // 10
    0x1.3705c3ac577d3p-25,  // 11
    0x1.2eb0013bdfc8bp-33,  // 12
};

// erf(x) / x in powers of x^2, for |x| <= 1.
TABLE double erf_series[12] = {
    0x1.20dd750429b6dp+0,   // 0
    -0x1.812746b0379c1p-2,  // 1
    0x1.ce2f21a040f66p-4,   // 2
    -0x1.b82ce31203772p-6,  // 3
    0x1.565bccfa44156p-8,   // 4
    -0x1.c02db0665e53dp-11, // 5
    0x1.f9a2be4f731a1p-14,  // 6
    -0x1.f4ca838adb73bp-17, // 7
    0x1.b981d78881a5dp-20,  // 8
    -0x1.5c131500d3f88p-23, // 9
    0x1.d76af6ca49787p-27,  // 10
    -0x1.ac9585a44fe29p-31, // 11
};

// log(Gamma(2 + t)) / t, for |t| <= 1/2.
TABLE double log_gamma_series[20] = {
    0x1.b0ee6072093cep-2,   // 0
    0x1.4a34cc4a60fa6p-2,   // 1
    -0x1.13e001a55760ap-4,  // 2
    0x1.51322ac7d848ap-6,   // 3
    -0x1.e404fc218dbaep-8,  // 4
    0x1.7add6eadb5317p-9,   // 5
    -0x1.38ac5c2d48207p-10, // 6
    0x1.0b36af8779ca0p-11,  // 7
    -0x1.d3fd4b679c1c4p-13, // 8
    0x1.a127afee53e7dp-14,  // 9
    -0x1.78de9ab752b81p-15, // 10
    0x1.580e0afa55850p-16,  // 11
    -0x1.3cb3be36ad88bp-17, // 12
    0x1.258f3057730fap-18,  // 13
    -0x1.1276ebd557fb0p-19, // 14
    0x1.012012be3900ap-20,  // 15
    -0x1.ce17528bcf460p-22, // 16
    0x1.b40adb09a1e12p-23,  // 17
    -0x1.2009c1a550d0dp-23, // 18
    0x1.11fa5e7c86f7bp-24,  // 19
};
