//! The operations in AVX2 and FMA.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::operations::{Simd, inlined};

const PREFETCH_DISTANCE: usize = 1024;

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
    fn prefetch<T>(self, address: &T) {
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(address).wrapping_byte_add(PREFETCH_DISTANCE).cast()) }
    }
}
