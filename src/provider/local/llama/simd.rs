//! Arithmetic on eight numbers at once, in AVX2 where the CPU has it.
//!
//! The binary is built for the oldest CPUs of its kind, so the choice is made when it runs.

use bytemuck::{Pod, cast};
use wide::{f32x8, i8x16, i16x8, i16x16, i32x8};

pub(super) trait Simd: Copy {
    type Floats: Pod;
    type Integers: Pod;

    fn splat(self, value: f32) -> Self::Floats;
    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn div(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a * b + c`
    fn mul_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    /// Moves the lowest bits of each number to where its exponent is.
    fn shift_to_exponent(self, a: Self::Floats) -> Self::Floats;
    fn round(self, a: Self::Floats) -> [i16; 8];
    fn to_floats(self, a: Self::Integers) -> Self::Floats;
    /// Adds to each sum the dot product of its own pair of `weights` with `inputs`.
    fn add_dots(self, sums: Self::Integers, weights: &[[i8; 2]; 8], inputs: &[i16; 2]) -> Self::Integers;
    /// Hints that the memory some way past `place` will soon be read.
    fn fetch_ahead<T>(self, _place: &T) {}
}

/// Calls a kernel with the best [`Simd`] that the CPU has. All that the kernel calls must be `#[inline(always)]`, or
/// else it is compiled without AVX2.
macro_rules! fastest {
    ($kernel:ident($($argument:expr),*)) => {{
        #[cfg(target_arch = "x86_64")]
        let result = match $crate::provider::local::llama::simd::avx2::Avx2::detect() {
            Some(simd) => simd.run(#[inline(always)] || $kernel(simd, $($argument),*)),
            None => $kernel($crate::provider::local::llama::simd::Portable, $($argument),*),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = $kernel($crate::provider::local::llama::simd::Portable, $($argument),*);
        result
    }};
}
pub(super) use fastest;

/// Defines methods of one expression each, always inlined.
macro_rules! inlined {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name(self, $($argument: $type),*) -> $result { $body })*
    };
}

/// What every CPU of the target has: NEON on arm64, SSE2 on x86-64.
#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Simd for Portable {
    type Floats = f32x8;
    type Integers = i32x8;

    inlined! {
        fn splat(value: f32) -> f32x8 = f32x8::splat(value);
        fn add(a: f32x8, b: f32x8) -> f32x8 = a + b;
        fn mul(a: f32x8, b: f32x8) -> f32x8 = a * b;
        fn div(a: f32x8, b: f32x8) -> f32x8 = a / b;
        fn max(a: f32x8, b: f32x8) -> f32x8 = a.fast_max(b);
        fn mul_add(a: f32x8, b: f32x8, c: f32x8) -> f32x8 = a.mul_add(b, c);
        fn shift_to_exponent(a: f32x8) -> f32x8 = cast(cast::<_, i32x8>(a) << 23_i32);
        fn round(a: f32x8) -> [i16; 8] = i16x8::from_i32x8_saturate(a.fast_round_int()).to_array();
        fn to_floats(a: i32x8) -> f32x8 = a.round_float();
        fn add_dots(sums: i32x8, weights: &[[i8; 2]; 8], inputs: &[i16; 2]) -> i32x8 =
            sums + i16x16::from(cast::<_, i8x16>(*weights)).dot(cast(i32x8::splat(cast(*inputs))));
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2 {
    use std::arch::x86_64::*;

    use super::{Simd, cast};

    const BYTES_AHEAD: usize = 1024;

    /// Exists only on a CPU with AVX2 and FMA. That is all that the unsafe calls here need: none reads a pointer.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
        }

        pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
            #[target_feature(enable = "avx2,fma")]
            fn with_features<T>(kernel: impl FnOnce() -> T) -> T {
                kernel()
            }
            unsafe { with_features(kernel) }
        }
    }

    impl Simd for Avx2 {
        type Floats = __m256;
        type Integers = __m256i;

        inlined! {
            fn splat(value: f32) -> __m256 = unsafe { _mm256_set1_ps(value) };
            fn add(a: __m256, b: __m256) -> __m256 = unsafe { _mm256_add_ps(a, b) };
            fn mul(a: __m256, b: __m256) -> __m256 = unsafe { _mm256_mul_ps(a, b) };
            fn div(a: __m256, b: __m256) -> __m256 = unsafe { _mm256_div_ps(a, b) };
            fn max(a: __m256, b: __m256) -> __m256 = unsafe { _mm256_max_ps(a, b) };
            fn mul_add(a: __m256, b: __m256, c: __m256) -> __m256 = unsafe { _mm256_fmadd_ps(a, b, c) };
            fn shift_to_exponent(a: __m256) -> __m256 = cast(unsafe { _mm256_slli_epi32::<23>(cast(a)) });
            fn round(a: __m256) -> [i16; 8] = unsafe {
                let whole = _mm256_cvtps_epi32(a);
                cast(_mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256::<1>(whole)))
            };
            fn to_floats(a: __m256i) -> __m256 = unsafe { _mm256_cvtepi32_ps(a) };
            fn add_dots(sums: __m256i, weights: &[[i8; 2]; 8], inputs: &[i16; 2]) -> __m256i = unsafe {
                let (weights, inputs) = (_mm256_cvtepi8_epi16(cast(*weights)), _mm256_set1_epi32(cast(*inputs)));
                _mm256_add_epi32(sums, _mm256_madd_epi16(weights, inputs))
            };
        }

        #[inline(always)]
        fn fetch_ahead<T>(self, place: &T) {
            unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(place).wrapping_byte_add(BYTES_AHEAD).cast()) }
        }
    }
}
