//! The operations that each instruction set provides to the kernels.

use bytemuck::Pod;

pub trait Simd: Copy {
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
    /// Hints that the memory some way past `address` will soon be read.
    fn prefetch<T>(self, _address: &T) {}
}

/// Defines methods of one expression each, always inlined.
macro_rules! inlined {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name(self, $($argument: $type),*) -> $result { $body })*
    };
}
pub(super) use inlined;
