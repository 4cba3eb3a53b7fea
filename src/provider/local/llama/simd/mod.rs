//! Arithmetic on eight numbers at once, in AVX2 where the CPU has it.
//!
//! The binary is built for the oldest CPUs of its kind, so the choice is made when it runs.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod operations;
mod portable;

#[cfg(target_arch = "x86_64")]
pub(super) use self::avx2::Avx2;
pub(super) use self::operations::Simd;
pub(super) use self::portable::Portable;

/// Calls a kernel with the best [`Simd`] that the CPU has. All that the kernel calls must be `#[inline(always)]`, or
/// else it is compiled without AVX2.
macro_rules! fastest {
    ($kernel:ident($($argument:expr),*)) => {{
        #[cfg(target_arch = "x86_64")]
        let result = match $crate::provider::local::llama::simd::Avx2::detect() {
            Some(simd) => simd.run(#[inline(always)] || $kernel(simd, $($argument),*)),
            None => $kernel($crate::provider::local::llama::simd::Portable, $($argument),*),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = $kernel($crate::provider::local::llama::simd::Portable, $($argument),*);
        result
    }};
}
pub(super) use fastest;
