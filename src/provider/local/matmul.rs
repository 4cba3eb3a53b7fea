//! Matrix products on the current rayon pool.
//!
//! candle's own product counts the machine's cores on every call, which on Linux means parsing `/proc/cpuinfo`.

use candle_core::{CpuStorage, CustomOp2, Layout, Module, Result, Shape, Tensor, bail};
use candle_nn::VarBuilder;
use gemm::Parallelism;

/// A linear layer.
pub(super) struct Projection {
    pub weight: Tensor,
    pub bias: Option<Tensor>,
}

impl Projection {
    pub fn load(from: usize, to: usize, has_bias: bool, weights: VarBuilder) -> Result<Self> {
        let bias = has_bias.then(|| weights.get(to, "bias")).transpose()?;
        Ok(Self { weight: weights.get((to, from), "weight")?, bias })
    }
}

impl Module for Projection {
    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        let projected = product(&rows.unsqueeze(0)?, &self.weight.t()?.unsqueeze(0)?)?.squeeze(0)?;
        self.bias.iter().try_fold(projected, |projected, bias| projected.broadcast_add(bias))
    }
}

/// `(batch, m, k)` by `(batch, k, n)`, with any strides.
pub(super) fn product(left: &Tensor, right: &Tensor) -> Result<Tensor> {
    left.apply_op2_no_bwd(right, &Product)
}

struct Product;

impl CustomOp2 for Product {
    fn name(&self) -> &'static str {
        "product"
    }

    fn cpu_fwd(&self, left: &CpuStorage, a: &Layout, right: &CpuStorage, b: &Layout) -> Result<(CpuStorage, Shape)> {
        let ((batch, m, k), (right_batch, right_k, n)) = (a.shape().dims3()?, b.shape().dims3()?);
        if (batch, k) != (right_batch, right_k) || m * n * k == 0 {
            bail!("cannot multiply {:?} by {:?}", a.shape(), b.shape());
        }
        let (left, right) = (left.as_slice::<f32>()?, right.as_slice::<f32>()?);
        let threads = rayon::current_num_threads();
        let parallelism = if threads > 1 { Parallelism::Rayon(threads) } else { Parallelism::None };
        let mut output = vec![0.0; batch * m * n];
        for (index, matrix) in output.chunks_mut(m * n).enumerate() {
            let start = |layout: &Layout| layout.start_offset() + index * layout.stride()[0];
            let (left, right) = (left[start(a)..].as_ptr(), right[start(b)..].as_ptr());
            let [a_row, a_column, b_row, b_column] =
                [a.stride()[1], a.stride()[2], b.stride()[1], b.stride()[2]].map(|stride| stride as isize);
            // SAFETY: a tensor's layout stays within its storage, the shapes agree, and `matrix` holds m by n.
            #[rustfmt::skip]
            unsafe {
                gemm::gemm(
                    m, n, k,
                    matrix.as_mut_ptr(), 1, n as isize, false,
                    left, a_column, a_row,
                    right, b_column, b_row,
                    0.0, 1.0, false, false, false, parallelism,
                );
            };
        }
        Ok((CpuStorage::F32(output), (batch, m, n).into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_of_strided_views_agrees_with_candles() -> Result<()> {
        let numbers = Tensor::arange(0_f32, 120.0, &candle_core::Device::Cpu)?.reshape((2, 12, 5))?;
        let (left, right) = (numbers.narrow(1, 1, 3)?, numbers.narrow(1, 4, 7)?.t()?);
        let expected = left.contiguous()?.matmul(&right.contiguous()?)?;
        assert_eq!(product(&left, &right)?.to_vec3::<f32>()?, expected.to_vec3::<f32>()?);
        Ok(())
    }
}
