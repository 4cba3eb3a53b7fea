//! The inner loops of the forward pass, which take nearly all of its time.
//!
//! vis has its own, and no tensor library's, for speed, precision and build time. Generating a token reads every
//! weight, so memory sets its speed, and the weights have 8 bits. The inputs keep 16, where the usual quantised kernels
//! round them to 8 too. One binary serves all CPUs, so AVX2 is chosen at run time. And a library would be a large part
//! of the first build, for five operations. The tests compare the whole pass with the same one in candle.
//!
//! A product is made for [`LINE`] outputs and [`TILE`] rows at once, so that its sums stay in registers. A row's result
//! never depends on the rows beside it: a prompt scores the same however it is cut into batches.

use std::f32::consts::{LN_2, LOG2_E};

use bytemuck::{Pod, Zeroable, cast};

use super::simd::Simd;

/// The number of floats in a line of the CPU's cache.
pub(super) const LINE: usize = 16;
/// The number of rows that are multiplied at once.
pub(super) const TILE: usize = 4;
/// The number of quantised values that share a scale.
pub(super) const BLOCK: usize = 64;
/// e to this power is as good as 0, and still far from the subnormal numbers, which are slow.
const MIN_EXPONENT: f32 = -60.0;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub [f32; LINE]);

/// A block of numbers, each `scale` times an integer.
#[derive(Clone, Copy)]
pub(super) struct QuantizedBlock {
    pub scale: f32,
    pub pairs: [[i16; 2]; BLOCK / 2],
}

/// The weights that connect one block of inputs to one line of outputs.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct WeightBlock {
    pub scales: [f32; LINE],
    /// By pair of inputs, then by output.
    pub pairs: [[[i8; 2]; LINE]; BLOCK / 2],
}

/// Repeats `body` for each row of a tile. An optimiser that saves space would leave a loop, and the sums in memory.
macro_rules! for_rows {
    ($row:ident, $body:block) => { for_rows!($row, $body, 0 1 2 3) };
    ($row:ident, $body:block, $($each:literal)*) => { $(let $row = $each; $body)* };
}

/// The last row is repeated to fill the last tile.
pub(super) fn tiles<'a, T>(rows: &[&'a [T]]) -> Vec<[&'a [T]; TILE]> {
    rows.chunks(TILE).map(|tile| std::array::from_fn(|row| tile[row.min(tile.len() - 1)])).collect()
}

/// Scales `values` so that the largest is `limit`, and rounds them.
#[inline(always)]
pub(super) fn quantize<S: Simd>(simd: S, values: &[f32; BLOCK], limit: f32) -> QuantizedBlock {
    let eights = values.as_chunks::<8>().0;
    let mut largest = simd.splat(f32::MIN_POSITIVE * limit);
    for &eight in eights {
        largest = simd.max(largest, simd.max(cast(eight), simd.mul(cast(eight), simd.splat(-1.0))));
    }
    let scale = greatest(cast(largest)) / limit;
    let mut rounded = [[0; 8]; BLOCK / 8];
    for index in 0..rounded.len() {
        rounded[index] = simd.round(simd.mul(cast(eights[index]), simd.splat(1.0 / scale)));
    }
    QuantizedBlock { scale, pairs: cast(rounded) }
}

/// Multiplies each of `rows` by its own weights. A slice that the caller passes four times is loaded once, but only if
/// it is spelt out: `[row; 4]` is a loop that the optimiser does not see through.
#[inline(always)]
pub(super) fn integer_product<S: Simd>(
    simd: S,
    rows: [&[QuantizedBlock]; TILE],
    weights: [&[WeightBlock]; TILE],
    should_prefetch: bool,
) -> [Line; TILE] {
    let mut totals = [[simd.splat(0.0); 2]; TILE];
    for index in 0..rows[0].len() {
        let inputs = [&rows[0][index], &rows[1][index], &rows[2][index], &rows[3][index]];
        let blocks = [&weights[0][index], &weights[1][index], &weights[2][index], &weights[3][index]];
        let mut sums = [[S::Integers::zeroed(); 2]; TILE];
        for pair in 0..BLOCK / 2 {
            for_rows!(row, {
                let halves = blocks[row].pairs[pair].as_chunks().0;
                if should_prefetch {
                    simd.prefetch(&halves[0]);
                }
                sums[row][0] = simd.add_dots(sums[row][0], &halves[0], &inputs[row].pairs[pair]);
                sums[row][1] = simd.add_dots(sums[row][1], &halves[1], &inputs[row].pairs[pair]);
            });
        }
        for_rows!(row, {
            let ([low, high], scale) = (cast::<_, [S::Floats; 2]>(blocks[row].scales), simd.splat(inputs[row].scale));
            totals[row][0] = simd.mul_add(simd.to_floats(sums[row][0]), simd.mul(low, scale), totals[row][0]);
            totals[row][1] = simd.mul_add(simd.to_floats(sums[row][1]), simd.mul(high, scale), totals[row][1]);
        });
    }
    cast(totals)
}

/// For each of `rows`, the sum of `lines`, each times the row's number at its index.
#[inline(always)]
pub(super) fn float_product<S: Simd>(simd: S, rows: [&[f32]; TILE], lines: &[Line]) -> [Line; TILE] {
    let count = lines.len();
    let rows = [&rows[0][..count], &rows[1][..count], &rows[2][..count], &rows[3][..count]];
    let mut sums = [[simd.splat(0.0); 2]; TILE];
    for index in 0..count {
        let [low, high]: [S::Floats; 2] = cast(lines[index]);
        simd.prefetch(&lines[index]);
        for_rows!(row, {
            let factor = simd.splat(rows[row][index]);
            sums[row] = [simd.mul_add(low, factor, sums[row][0]), simd.mul_add(high, factor, sums[row][1])];
        });
    }
    cast(sums)
}

/// Replaces the scores by their exponentials, and returns the factor that makes those add up to 1. The length of
/// `scores` is a multiple of [`LINE`].
#[inline(always)]
pub(super) fn softmax<S: Simd>(simd: S, scores: &mut [f32]) -> f32 {
    let eights = scores.as_chunks_mut::<8>().0;
    let mut highest = simd.splat(f32::MIN);
    for eight in &*eights {
        highest = simd.max(highest, cast(*eight));
    }
    let (shift, mut total) = (simd.splat(-greatest(cast(highest))), simd.splat(0.0));
    for eight in eights {
        let share = exp(simd, simd.add(cast(*eight), shift));
        total = simd.add(total, share);
        *eight = cast(share);
    }
    1.0 / cast::<_, [f32; 8]>(total).iter().sum::<f32>()
}

/// Multiplies each of `values` by the SiLU of its gate. Both lengths are multiples of [`LINE`].
#[inline(always)]
pub(super) fn gate<S: Simd>(simd: S, values: &mut [f32], gates: &[f32]) {
    let gates = gates.as_chunks::<8>().0;
    for (index, eight) in values.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let gate = simd.max(cast(gates[index]), simd.splat(MIN_EXPONENT));
        let divisor = simd.add(simd.splat(1.0), exp(simd, simd.mul(gate, simd.splat(-1.0))));
        *eight = cast(simd.mul(cast(*eight), simd.div(gate, divisor)));
    }
}

/// A whole power of two, times the Taylor series of what remains. `power` is at most 88.
#[inline(always)]
fn exp<S: Simd>(simd: S, power: S::Floats) -> S::Floats {
    // A sum of this size has no fraction, and its lowest bits are an exponent with its bias of 127.
    const ROUNDER: f32 = ((3 << 22) + 127) as f32;
    let power = simd.max(power, simd.splat(MIN_EXPONENT));
    let rounded = simd.mul_add(power, simd.splat(LOG2_E), simd.splat(ROUNDER));
    let rest = simd.mul_add(simd.add(rounded, simd.splat(-ROUNDER)), simd.splat(-LN_2), power);
    let series = simd.mul_add(simd.splat(1.0 / 120.0), rest, simd.splat(1.0 / 24.0));
    let series = simd.mul_add(series, rest, simd.splat(1.0 / 6.0));
    let series = simd.mul_add(series, rest, simd.splat(0.5));
    let series = simd.mul_add(series, rest, simd.splat(1.0));
    simd.mul(simd.mul_add(series, rest, simd.splat(1.0)), simd.shift_to_exponent(rounded))
}

#[inline(always)]
fn greatest([a, b, c, d, e, f, g, h]: [f32; 8]) -> f32 {
    // Unlike `f32::max`, this is one instruction.
    let max = |a: f32, b: f32| if a > b { a } else { b };
    max(max(max(a, b), max(c, d)), max(max(e, f), max(g, h)))
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::super::simd::{Portable, fastest};
    use super::*;

    /// Checks each kernel against plain arithmetic.
    fn check<S: Simd>(simd: S) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = |size: f32| (random.f32() * 2.0 - 1.0) * size;
        let assert_near = |kernel, found: f32, expected: f32, margin: f32| {
            assert!((found - expected).abs() <= margin, "{kernel}: {found} is not {expected}");
        };

        let values: [[f32; BLOCK]; TILE] = [0.0, 1e-3, 1.0, 3e4].map(|size| from_fn(|_| number(size)));
        let mut rows = values.map(|values| [quantize(simd, &values, 32_767.0); 2]);
        for (values, [block, _]) in values.iter().zip(&rows) {
            let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
            for (&value, &integer) in values.iter().zip(block.pairs.as_flattened()) {
                assert_near("quantize", f32::from(integer) * block.scale, value, largest / 65_000.0);
            }
        }

        let mut weights: [WeightBlock; 2] = from_fn(|_| WeightBlock {
            scales: from_fn(|_| number(1.0)),
            pairs: from_fn(|_| from_fn(|_| from_fn(|_| number(127.0) as i8))),
        });
        // The largest sum there can be.
        weights[1].pairs = [[[-127; 2]; LINE]; BLOCK / 2];
        rows[2][1].pairs = [[-32_767; 2]; BLOCK / 2];
        let tile = from_fn(|row| &rows[row][..]);
        let products = integer_product(simd, tile, [&weights; TILE], true);
        for (row, output) in (0..TILE).flat_map(|row| (0..LINE).map(move |output| (row, output))) {
            let terms = rows[row].iter().zip(&weights).flat_map(|(inputs, block)| {
                let weight = move |at: usize| f32::from(block.pairs[at / 2][output][at % 2]) * block.scales[output];
                (0..BLOCK).map(move |at| f32::from(inputs.pairs[at / 2][at % 2]) * inputs.scale * weight(at))
            });
            let margin = terms.clone().map(f32::abs).sum::<f32>() * 1e-5;
            assert_near("integer_product", products[row].0[output], terms.sum(), margin);
        }

        let lines: [Line; 7] = from_fn(|_| Line(from_fn(|_| number(1.0))));
        let factors: [[f32; 7]; TILE] = from_fn(|_| from_fn(|_| number(1.0)));
        for (factors, sums) in factors.iter().zip(float_product(simd, from_fn(|row| &factors[row][..]), &lines)) {
            for (output, sum) in sums.0.into_iter().enumerate() {
                let expected = factors.iter().zip(&lines).map(|(factor, line)| factor * line.0[output]).sum();
                assert_near("float_product", sum, expected, 1e-5);
            }
        }

        let scores: [f32; 32] = from_fn(|at| if at == 9 { f32::NEG_INFINITY } else { 200.0 + number(6.0) });
        let (mut shares, plain) = (scores, scores.map(|score| (score - 200.0).exp()));
        let factor = softmax(simd, &mut shares);
        for (share, expected) in shares.iter().zip(plain.map(|share| share / plain.iter().sum::<f32>())) {
            assert_near("softmax", share * factor, expected, expected * 2e-5 + 1e-20);
        }

        let gates: [f32; 32] = from_fn(|at| number(if at < 8 { 500.0 } else { 5.0 }));
        let mut gated = [3.0; 32];
        gate(simd, &mut gated, &gates);
        for (found, expected) in gated.into_iter().zip(gates.map(|gate| 3.0 * gate / (1.0 + (-gate).exp()))) {
            assert_near("gate", found, expected, expected.abs() * 2e-5 + 1e-20);
        }
    }

    #[test]
    fn the_portable_kernels_agree_with_plain_arithmetic() {
        check(Portable);
    }

    #[test]
    fn the_fastest_kernels_agree_with_plain_arithmetic() {
        fastest!(check());
    }
}
