//! Reads a model's safetensors files, whichever type their numbers have.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device, Tensor};

pub(super) struct Weights(MmapedSafetensors);

/// It is converted a few rows at a time, which then stay in the CPU's cache.
pub(super) struct Matrix<'a> {
    bytes: &'a [u8],
    dtype: DType,
    width: usize,
}

impl Weights {
    pub fn open(files: &[PathBuf]) -> Result<Self> {
        // SAFETY: the mapping lasts only while the weights are copied out, and vis never rewrites a model's file in place.
        Ok(Self(unsafe { MmapedSafetensors::multi(files)? }))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.find(name, &[length], length)?.rows(0..1)
    }

    pub fn matrix(&self, name: &str, height: usize, width: usize) -> Result<Matrix<'_>> {
        self.find(name, &[height, width], width)
    }

    fn find(&self, name: &str, shape: &[usize], width: usize) -> Result<Matrix<'_>> {
        let view = self.0.get(name)?;
        ensure!(view.shape() == shape, "{name} has the shape {:?}, not {shape:?}", view.shape());
        ensure!(!view.data().is_empty(), "{name} is empty");
        Ok(Matrix { bytes: view.data(), dtype: view.dtype().try_into()?, width })
    }
}

impl Matrix<'_> {
    pub fn rows(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        let row_size = self.width * self.dtype.size_in_bytes();
        let bytes = &self.bytes[rows.start * row_size..rows.end * row_size];
        let numbers = Tensor::from_raw_buffer(bytes, self.dtype, &[rows.len() * self.width], &Device::Cpu)?;
        Ok(numbers.to_dtype(DType::F32)?.to_vec1()?)
    }
}
