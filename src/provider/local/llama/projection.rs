//! A linear layer with 8-bit weights and 16-bit inputs, on the current rayon pool.

use std::array::from_fn;

use anyhow::Result;
use rayon::prelude::*;

use super::kernels::{BLOCK, LINE, Line, QuantizedBlock, TILE, WeightBlock, integer_product, quantize, tiles};
use super::simd::fastest;
use super::weights::Weights;

/// The input of a projection: rows of numbers, quantised to 16 bits.
pub(super) struct QuantizedRows {
    blocks: Vec<QuantizedBlock>,
    count: usize,
}

impl QuantizedRows {
    pub fn new(rows: &[Vec<f32>]) -> Self {
        let mut blocks = Vec::with_capacity(rows.iter().map(|row| row.len().div_ceil(BLOCK)).sum());
        for row in rows {
            for_blocks(row, i16::MAX, |_, block| blocks.push(*block));
        }
        Self { blocks, count: rows.len() }
    }
}

pub(super) struct Projection {
    /// By line of outputs, then by block of inputs. The blocks of one line are a panel.
    blocks: Vec<WeightBlock>,
    bias: Vec<f32>,
    input_size: usize,
    output_size: usize,
}

impl Projection {
    pub fn load(weights: &Weights, name: &str, input_size: usize, output_size: usize, has_bias: bool) -> Result<Self> {
        let matrix = weights.matrix(&format!("{name}.weight"), output_size, input_size)?;
        let mut blocks = bytemuck::zeroed_vec(output_size.div_ceil(LINE) * input_size.div_ceil(BLOCK));
        blocks.par_chunks_mut(input_size.div_ceil(BLOCK)).enumerate().try_for_each(|(line, panel)| -> Result<()> {
            let rows = matrix.rows(line * LINE..output_size.min((line + 1) * LINE))?;
            pack(&rows, input_size, panel);
            Ok(())
        })?;
        let bias = if has_bias { weights.vector(&format!("{name}.bias"), output_size)? } else { vec![] };
        Ok(Self { blocks, bias, input_size, output_size })
    }

    /// The weights of one output, which in an embedding stand for a token.
    pub fn weights_of(&self, output: usize) -> Option<Vec<f32>> {
        if output >= self.output_size {
            return None;
        }
        let panel = self.blocks.chunks(self.input_size.div_ceil(BLOCK)).nth(output / LINE)?;
        let lane = output % LINE;
        let weight = |block: &WeightBlock, at: usize| f32::from(block.pairs[at / 2][lane][at % 2]) * block.scales[lane];
        Some((0..self.input_size).map(|at| weight(&panel[at / BLOCK], at % BLOCK)).collect())
    }

    pub fn apply(&self, input: &QuantizedRows) -> Vec<Vec<f32>> {
        let mut rows =
            if input.count == 1 { vec![self.multiply_row(&input.blocks)] } else { self.multiply_rows(input) };
        for outputs in &mut rows {
            outputs.truncate(self.output_size);
            outputs.iter_mut().zip(&self.bias).for_each(|(output, bias)| *output += bias);
        }
        rows
    }

    /// With one row, memory sets the speed. Memory is faster when it is read in several places at once, so each tile
    /// takes panels that lie far apart.
    fn multiply_row(&self, row: &[QuantizedBlock]) -> Vec<f32> {
        let lines = self.output_size.div_ceil(LINE);
        let stride = lines.div_ceil(TILE);
        let multiply = |first| {
            let panels = from_fn(|index| &self.blocks[(lines - 1).min(first + index * stride) * row.len()..]);
            fastest!(integer_product([row, row, row, row], panels, true))
        };
        let products: Vec<_> = (0..stride).into_par_iter().map(multiply).collect();
        join((0..lines).map(|line| &products[line % stride][line / stride]))
    }

    fn multiply_rows(&self, input: &QuantizedRows) -> Vec<Vec<f32>> {
        let width = self.input_size.div_ceil(BLOCK);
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

/// Calls `take` with each quantised block of `row` and its index. The last block is padded with zeros.
fn for_blocks(row: &[f32], limit: i16, mut take: impl FnMut(usize, &QuantizedBlock)) {
    let (whole, rest) = row.as_chunks::<BLOCK>();
    let last = (!rest.is_empty()).then(|| from_fn(|at| rest.get(at).copied().unwrap_or_default()));
    for (index, block) in whole.iter().chain(&last).enumerate() {
        take(index, &fastest!(quantize(block, limit.into())));
    }
}
