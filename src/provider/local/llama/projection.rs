//! A linear layer with 8-bit weights and 16-bit inputs, on the current rayon pool.

use std::array::from_fn;

use anyhow::Result;
use rayon::prelude::*;

use super::kernels::{BLOCK, LINE, Line, Quantized, TILE, WeightBlock, integer_product, quantize, tiles};
use super::simd::fastest;
use super::weights::Weights;

/// Rows of numbers, made ready to be projected.
pub(super) struct Input {
    blocks: Vec<Quantized>,
    count: usize,
}

impl Input {
    pub fn new(rows: &[Vec<f32>]) -> Self {
        let mut blocks = Vec::with_capacity(rows.iter().map(|row| row.len().div_ceil(BLOCK)).sum());
        rows.iter().for_each(|row| for_blocks(row, i16::MAX, |_, block| blocks.push(*block)));
        Self { blocks, count: rows.len() }
    }
}

pub(super) struct Projection {
    /// By line of outputs, then by block of inputs.
    blocks: Vec<WeightBlock>,
    bias: Vec<f32>,
    from: usize,
    to: usize,
}

impl Projection {
    pub fn load(weights: &Weights, name: &str, from: usize, to: usize, has_bias: bool) -> Result<Self> {
        let matrix = weights.matrix(&format!("{name}.weight"), to, from)?;
        let mut blocks = bytemuck::zeroed_vec(to.div_ceil(LINE) * from.div_ceil(BLOCK));
        blocks.par_chunks_mut(from.div_ceil(BLOCK)).enumerate().try_for_each(|(line, panel)| {
            matrix.rows(line * LINE..to.min((line + 1) * LINE)).map(|rows| pack(&rows, from, panel))
        })?;
        let bias = if has_bias { weights.vector(&format!("{name}.bias"), to)? } else { vec![] };
        Ok(Self { blocks, bias, from, to })
    }

    /// The weights of one output, which in an embedding stand for a token.
    pub fn weights_of(&self, output: usize) -> Option<Vec<f32>> {
        let panel = self.blocks.chunks(self.from.div_ceil(BLOCK)).nth(output / LINE).filter(|_| output < self.to)?;
        let lane = output % LINE;
        let weight = |block: &WeightBlock, at: usize| f32::from(block.pairs[at / 2][lane][at % 2]) * block.scales[lane];
        Some((0..self.from).map(|at| weight(&panel[at / BLOCK], at % BLOCK)).collect())
    }

    pub fn apply(&self, input: &Input) -> Vec<Vec<f32>> {
        let mut rows = if input.count == 1 { vec![self.times_one(&input.blocks)] } else { self.times_many(input) };
        for outputs in &mut rows {
            outputs.truncate(self.to);
            outputs.iter_mut().zip(&self.bias).for_each(|(output, bias)| *output += bias);
        }
        rows
    }

    /// One row waits for memory, which delivers more when it is read in several places at once.
    fn times_one(&self, row: &[Quantized]) -> Vec<f32> {
        let lines = self.to.div_ceil(LINE);
        let apart = lines.div_ceil(TILE);
        let multiply = |first| {
            let panels = from_fn(|place| &self.blocks[(lines - 1).min(first + place * apart) * row.len()..]);
            fastest!(integer_product([row, row, row, row], panels, true))
        };
        let products: Vec<_> = (0..apart).into_par_iter().map(multiply).collect();
        join((0..lines).map(|line| &products[line % apart][line / apart]))
    }

    fn times_many(&self, input: &Input) -> Vec<Vec<f32>> {
        let width = self.from.div_ceil(BLOCK);
        let tiles = tiles(&input.blocks.chunks(width).collect::<Vec<_>>());
        let multiply = |panel| {
            tiles.iter().map(|&tile| fastest!(integer_product(tile, [panel, panel, panel, panel], false))).collect()
        };
        let products: Vec<Vec<_>> = self.blocks.par_chunks(width).map(multiply).collect();
        let outputs = |row: usize| join(products.iter().map(|tiles| &tiles[row / TILE][row % TILE]));
        (0..input.count).into_par_iter().map(outputs).collect()
    }
}

fn join<'a>(lines: impl ExactSizeIterator<Item = &'a Line>) -> Vec<f32> {
    let mut numbers = Vec::with_capacity(lines.len());
    numbers.extend(lines.map(|line| line.0));
    numbers.into_flattened()
}

/// Quantises the weights of up to a line of outputs, which have `width` each.
fn pack(weights: &[f32], width: usize, panel: &mut [WeightBlock]) {
    for (lane, row) in (0..LINE).zip(weights.chunks(width)) {
        for_blocks(row, i8::MAX.into(), |index, block| {
            let packed = &mut panel[index];
            packed.scales[lane] = block.scale;
            for (line, [first, second]) in packed.pairs.iter_mut().zip(&block.pairs) {
                line[lane] = [*first as i8, *second as i8];
            }
        });
    }
}

/// Hands over each quantised block of `row`, with its index. Zeros fill up the last.
fn for_blocks(row: &[f32], limit: i16, mut take: impl FnMut(usize, &Quantized)) {
    let (whole, rest) = row.as_chunks::<BLOCK>();
    let last = (!rest.is_empty()).then(|| from_fn(|at| rest.get(at).copied().unwrap_or_default()));
    for (index, block) in whole.iter().chain(&last).enumerate() {
        take(index, &fastest!(quantize(block, limit.into())));
    }
}
