// Sends Luau's calls of the C library's inexact functions to `script/raw/math.rs`, so that every system gets the same
// bits. The exact ones, such as `sqrt`, `floor` and `fmod`, are the same everywhere already.
//
// Include it after all other headers, as its macros would break the standard ones.
#pragma once

extern "C"
{
    double coracle_acos(double x);
    double coracle_asin(double x);
    double coracle_atan(double x);
    double coracle_atan2(double y, double x);
    double coracle_cos(double x);
    double coracle_cosh(double x);
    double coracle_exp(double x);
    double coracle_log(double x);
    double coracle_log10(double x);
    double coracle_log2(double x);
    double coracle_pow(double x, double y);
    double coracle_sin(double x);
    double coracle_sinh(double x);
    double coracle_tan(double x);
    double coracle_tanh(double x);
}

#define acos coracle_acos
#define asin coracle_asin
#define atan coracle_atan
#define atan2 coracle_atan2
#define cos coracle_cos
#define cosh coracle_cosh
#define exp coracle_exp
#define log coracle_log
#define log10 coracle_log10
#define log2 coracle_log2
#define pow coracle_pow
#define sin coracle_sin
#define sinh coracle_sinh
#define tan coracle_tan
#define tanh coracle_tanh
