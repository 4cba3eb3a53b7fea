//! The keys and values that a group of query heads shares, and attention over them.

use bytemuck::cast_slice_mut;

use super::kernels::{LINE, Line, TILE, float_product, softmax, tiles};
use super::simd::fastest;

/// One head's query vector, and how many positions it may look at.
pub(super) struct Query<'a> {
    pub vector: &'a [f32],
    pub visible: usize,
}

#[derive(Clone)]
pub(super) struct KvCache {
    head_size: usize,
    /// By line of positions, then by dimension.
    keys: Vec<Line>,
    /// By line of dimensions, then by position.
    values: Vec<Vec<Line>>,
}

impl KvCache {
    pub fn new(head_size: usize) -> Self {
        Self { head_size, keys: vec![], values: vec![vec![]; head_size.div_ceil(LINE)] }
    }

    pub fn resize(&mut self, positions: usize) {
        let resize = |lines: &mut Vec<Line>, count: usize| {
            lines.reserve_exact(count.next_power_of_two().saturating_sub(lines.len()));
            lines.resize(count, Line::default());
        };
        resize(&mut self.keys, positions.div_ceil(LINE) * self.head_size);
        for lines in &mut self.values {
            resize(lines, positions);
        }
    }

    pub fn bytes(&mut self) -> impl Iterator<Item = &mut [u8]> {
        self.values.iter_mut().chain([&mut self.keys]).map(|lines| cast_slice_mut(lines))
    }

    pub fn set(&mut self, position: usize, key: &[f32], value: &[f32]) {
        for (line, &number) in self.keys[position / LINE * self.head_size..].iter_mut().zip(key) {
            line.0[position % LINE] = number;
        }
        for (lines, numbers) in self.values.iter_mut().zip(value.chunks(LINE)) {
            lines[position].0[..numbers.len()].copy_from_slice(numbers);
        }
    }

    /// For each query, the mean of the values, weighted by how well their keys fit it.
    pub fn attend(&self, queries: &[Query]) -> Vec<Vec<f32>> {
        let visible = queries.iter().map(|query| query.visible).max().unwrap_or_default();
        let width = visible.div_ceil(LINE);
        let mut scores = vec![Line::default(); queries.len() * width];
        let vectors = tiles(&queries.iter().map(|query| query.vector).collect::<Vec<_>>());
        for (index, keys) in self.keys.chunks(self.head_size).take(width).enumerate() {
            multiply(&vectors, keys, queries.len(), |row, line| scores[row * width + index] = *line);
        }

        let mut factors = vec![];
        for (scores, query) in cast_slice_mut::<_, f32>(&mut scores).chunks_mut(width * LINE).zip(queries) {
            let own = &mut scores[..query.visible.next_multiple_of(LINE)];
            own[query.visible..].fill(f32::NEG_INFINITY);
            factors.push(fastest!(softmax(own)));
            scores[query.visible..].fill(0.0);
        }

        let shares = tiles(&bytemuck::cast_slice(&scores).chunks(width * LINE).collect::<Vec<_>>());
        let mut means = vec![Vec::new(); queries.len()];
        for values in &self.values {
            multiply(&shares, &values[..visible], queries.len(), |row, line| {
                means[row].extend(line.0.iter().map(|sum| sum * factors[row]));
            });
        }
        for mean in &mut means {
            mean.truncate(self.head_size);
        }
        means
    }
}

/// Multiplies each of the first `count` rows by `lines`, and calls `take` with its index and the product.
fn multiply(tiles: &[[&[f32]; TILE]], lines: &[Line], count: usize, mut take: impl FnMut(usize, &Line)) {
    for (index, &tile) in tiles.iter().enumerate() {
        let products = fastest!(float_product(tile, lines));
        (index * TILE..count).zip(&products).for_each(|(row, line)| take(row, line));
    }
}
