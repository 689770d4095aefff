// What cpu_math.h leaves defined. Its own macros go.
#undef BITS_OF
#undef Bits
#undef EITHER
#undef EXP_BOUND
#undef FRACTION_BITS
#undef HALF_PI
#undef HALF_PI_LOW
#undef ITEMS
#undef ITEMS_OF
#undef LN2
#undef LN2_LOW
#undef LOG2E
#undef LOG2E_LOW
#undef MATH
#undef NEGLIGIBLE
#undef ONE
#undef POLYNOMIAL
#undef R
#undef REALS_OF
#undef Reals
#undef SHIFTER
#undef SIGN_BIT
#undef TWO_THIRDS
#undef WHOLES_OF
#undef WITH_HUGE_ANGLES
#undef Wholes

// The standard names now mean its functions. PoCL's are macros too.

#undef exp
#define exp cpu_exp
#undef exp2
#define exp2 cpu_exp2
#undef expm1
#define expm1 cpu_expm1
#undef sinh
#define sinh cpu_sinh
#undef cosh
#define cosh cpu_cosh
#undef tanh
#define tanh cpu_tanh
#undef log
#define log cpu_log
#undef log1p
#define log1p cpu_log1p
#undef log2
#define log2 cpu_log2
#undef log10
#define log10 cpu_log10
#undef asinh
#define asinh cpu_asinh
#undef acosh
#define acosh cpu_acosh
#undef atanh
#define atanh cpu_atanh
#undef pow
#define pow cpu_pow
#undef cbrt
#define cbrt cpu_cbrt
#undef sin
#define sin cpu_sin
#undef cos
#define cos cpu_cos
#undef tan
#define tan cpu_tan
#undef atan
#define atan cpu_atan
#undef atan2
#define atan2 cpu_atan2
#undef asin
#define asin cpu_asin
#undef acos
#define acos cpu_acos
