//! The operations in the instructions that every CPU of the target has: NEON on arm64, SSE2 on x86-64.

use bytemuck::cast;
use wide::{f32x8, i8x16, i16x8, i16x16, i32x8};

use super::operations::{Simd, inlined};

#[derive(Clone, Copy)]
pub struct Portable;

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
