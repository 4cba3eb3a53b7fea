//! Reads a model's weights from its safetensors files, as 32-bit floats.
//!
//! A file is the length of its header in eight bytes, the header, and the data. The header is a JSON object with the
//! type, shape and place in the data of each tensor. All numbers are little-endian.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::cast;
use serde::Deserialize;
use serde_json::Value;
use wide::i32x8;

/// The format's own limit. It keeps a damaged length from filling the memory.
const MAX_HEADER_SIZE: u64 = 100_000_000;

pub(super) struct Weights {
    files: Vec<WeightFile>,
}

impl Weights {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let open =
            |path: &PathBuf| WeightFile::open(path).map_err(|cause| anyhow!("cannot read {}: {cause}", path.display()));
        Ok(Self { files: paths.iter().map(open).collect::<Result<_>>()? })
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.find(name, &[length], length)?.rows(0..1)
    }

    pub fn matrix(&self, name: &str, height: usize, width: usize) -> Result<Matrix<'_>> {
        self.find(name, &[height, width], width)
    }

    /// If several files have the tensor, the last one counts.
    fn find(&self, name: &str, shape: &[usize], width: usize) -> Result<Matrix<'_>> {
        let found = self.files.iter().rev().find_map(|file| Some((file, file.tensors.get(name)?)));
        let (file, tensor) = found.with_context(|| format!("no file has the tensor {name}"))?;
        ensure!(tensor.shape == shape, "{name} has the shape {:?}, not {shape:?}", tensor.shape);
        ensure!(!shape.contains(&0), "{name} is empty");
        let float = match tensor.dtype.as_str() {
            "BF16" => FloatType::Bf16,
            "F16" => FloatType::F16,
            "F32" => FloatType::F32,
            "F64" => FloatType::F64,
            other => bail!("{name} has the type {other}, not BF16, F16, F32 or F64"),
        };
        let [start, end] = tensor.data_offsets;
        let size = shape.iter().try_fold(float.size(), |size, &length| size.checked_mul(length));
        ensure!(size.is_some_and(|size| size as u64 == end - start), "the size of {name} does not fit its shape");
        Ok(Matrix { file: &file.file, start: file.data_start + start, float, width })
    }
}

struct WeightFile {
    file: File,
    data_start: u64,
    /// The offsets of each tensor are in order, and within the file.
    tensors: HashMap<String, TensorInfo>,
}

#[derive(Deserialize)]
struct TensorInfo {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl WeightFile {
    fn open(path: &Path) -> Result<Self> {
        const NO_HEADER: &str = "it is not a safetensors file, or is cut short";
        let file = File::open(path)?;
        let file_size = file.metadata()?.len();
        let mut length = [0; 8];
        ensure!(file_size >= length.len() as u64, NO_HEADER);
        file.read_exact_at(&mut length, 0)?;
        let header_start = length.len() as u64;
        let header_size = u64::from_le_bytes(length);
        ensure!(header_size <= MAX_HEADER_SIZE.min(file_size - header_start), NO_HEADER);

        let mut header = vec![0; header_size as usize];
        file.read_exact_at(&mut header, header_start)?;
        let mut header: HashMap<String, Value> = serde_json::from_slice(&header).context("its header is damaged")?;
        header.remove("__metadata__");

        let data_start = header_start + header_size;
        let mut tensors = HashMap::new();
        for (name, info) in header {
            let damaged = || format!("its header is damaged at {name}");
            let info: TensorInfo = serde_json::from_value(info).with_context(damaged)?;
            let [start, end] = info.data_offsets;
            ensure!(start <= end, damaged());
            ensure!(end <= file_size - data_start, "it is cut short");
            tensors.insert(name, info);
        }
        Ok(Self { file, data_start, tensors })
    }
}

/// A tensor that is still on disk. It is read a few rows at a time, which then stay in the CPU's cache.
pub(super) struct Matrix<'a> {
    file: &'a File,
    start: u64,
    float: FloatType,
    width: usize,
}

impl Matrix<'_> {
    pub fn rows(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        let row_size = self.width * self.float.size();
        let mut bytes = vec![0; rows.len() * row_size];
        self.file.read_exact_at(&mut bytes, self.start + (rows.start * row_size) as u64)?;
        Ok(self.float.decode(&bytes))
    }
}

#[derive(Clone, Copy)]
enum FloatType {
    Bf16,
    F16,
    F32,
    F64,
}

impl FloatType {
    fn size(self) -> usize {
        match self {
            Self::Bf16 | Self::F16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    fn decode(self, bytes: &[u8]) -> Vec<f32> {
        match self {
            Self::Bf16 => decode_bf16(bytes),
            Self::F16 => bytes.as_chunks().0.iter().map(|&number| decode_f16(u16::from_le_bytes(number))).collect(),
            Self::F32 => bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect(),
            Self::F64 => bytes.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number) as f32).collect(),
        }
    }
}

/// A BF16 is the upper half of an F32. Most models have this type, and the release profile vectorises no loop, so
/// eight are converted at once.
fn decode_bf16(bytes: &[u8]) -> Vec<f32> {
    let (eights, rest) = bytes.as_chunks::<16>();
    let eights: Vec<[f32; 8]> = eights.iter().map(|&eight| cast(i32x8::from_u16x8(cast(eight)) << 16_i32)).collect();
    let mut numbers = eights.into_flattened();
    numbers.extend(rest.as_chunks().0.iter().map(|&[low, high]| f32::from_le_bytes([0, 0, low, high])));
    numbers
}

/// An F16 has a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction. In an F32 the exponent has 8 bits
/// and a bias of 127, and the fraction has 23 bits.
fn decode_f16(bits: u16) -> f32 {
    const SMALLEST_SUBNORMAL: f32 = 1.0 / (1 << 24) as f32;
    let sign = u32::from(bits >> 15);
    let exponent = u32::from(bits >> 10) & 0x1F;
    let fraction = u32::from(bits) & 0x3FF;
    let magnitude = match exponent {
        0 => (fraction as f32 * SMALLEST_SUBNORMAL).to_bits(),
        0x1F => f32::INFINITY.to_bits() | (fraction << 13),
        _ => ((exponent + 127 - 15) << 23) | (fraction << 13),
    };
    f32::from_bits((sign << 31) | magnitude)
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device, Tensor};
    use serde_json::json;
    use tempfile::NamedTempFile;

    use super::*;

    fn file_of(bytes: &[u8]) -> NamedTempFile {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        file
    }

    fn safetensors(header: Value, data: &[u8]) -> Vec<u8> {
        let header = header.to_string();
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
    }

    /// Reads the tensor `a`, of two numbers.
    fn read(bytes: &[u8]) -> Result<Vec<f32>> {
        let file = file_of(bytes);
        Weights::open(&[file.path().into()])?.vector("a", 2)
    }

    fn with_tensor(dtype: &str, shape: Value, offsets: Value) -> Vec<u8> {
        let tensor = json!({"dtype": dtype, "shape": shape, "data_offsets": offsets});
        safetensors(json!({"__metadata__": {"format": "pt"}, "a": tensor}), &[0x80, 0x3F, 0x00, 0xC0])
    }

    #[test]
    fn each_type_is_read_as_candle_reads_it() -> Result<()> {
        // No row is a multiple of eight, and the matrix has room for every pattern of 16 bits.
        const HEIGHT: usize = 653;
        const WIDTH: usize = 101;
        let bits = |numbers: Vec<f32>| -> Vec<_> {
            numbers.into_iter().map(|number| (!number.is_nan()).then_some(number.to_bits())).collect()
        };
        let mut random = fastrand::Rng::with_seed(1);
        for dtype in [DType::BF16, DType::F16, DType::F32, DType::F64] {
            let mut bytes: Vec<_> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
            bytes.resize_with(HEIGHT * WIDTH * dtype.size_in_bytes(), || random.u8(..));
            let matrix = Tensor::from_raw_buffer(&bytes, dtype, &[HEIGHT, WIDTH], &Device::Cpu)?;
            let vector = matrix.get(200)?;
            let unused = Tensor::new(&[1_u8, 2, 3], &Device::Cpu)?;
            let shards = [
                HashMap::from([("matrix", matrix.clone()), ("first", vector.clone()), ("unused", unused)]),
                HashMap::from([("vector", vector.clone())]),
            ];
            let folder = tempfile::tempdir()?;
            let paths = ["1", "2"].map(|name| folder.path().join(name));
            for (shard, path) in shards.iter().zip(&paths) {
                candle_core::safetensors::save(shard, path)?;
            }

            let weights = Weights::open(&paths)?;
            let expected = |tensor: &Tensor| tensor.to_dtype(DType::F32)?.flatten_all()?.to_vec1();
            assert_eq!(bits(weights.vector("vector", WIDTH)?), bits(expected(&vector)?), "{dtype:?}");
            for rows in [0..HEIGHT, 17..20, HEIGHT - 1..HEIGHT] {
                let part = matrix.narrow(0, rows.start, rows.len())?;
                let found = weights.matrix("matrix", HEIGHT, WIDTH)?.rows(rows)?;
                assert!(bits(found) == bits(expected(&part)?), "{dtype:?}");
            }
        }
        Ok(())
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_an_error() {
        let whole = with_tensor("BF16", json!([2]), json!([0, 4]));
        assert_eq!(read(&whole).unwrap(), [1.0, -2.0]);
        for length in 0..whole.len() {
            let error = read(&whole[..length]).unwrap_err().to_string();
            assert!(error.contains("cut short"), "{length}: {error}");
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_the_reason() {
        for (bytes, reason) in [
            (b"not weights".to_vec(), "not a safetensors file"),
            (vec![0xFF; 64], "not a safetensors file"),
            (vec![0; 64], "header is damaged"),
            (safetensors(json!([1]), &[]), "header is damaged"),
            (safetensors(json!({}), &[]), "no file has the tensor a"),
            (with_tensor("BF16", json!([-2]), json!([0, 4])), "damaged at a"),
            (with_tensor("BF16", json!([2]), json!([4, 0])), "damaged at a"),
            (with_tensor("BF16", json!([2]), json!([u64::MAX - 4, u64::MAX])), "cut short"),
            (with_tensor("BF16", json!([1, 2]), json!([0, 4])), "a has the shape [1, 2], not [2]"),
            (with_tensor("F32", json!([2]), json!([0, 4])), "does not fit its shape"),
            (with_tensor("I16", json!([2]), json!([0, 4])), "a has the type I16"),
        ] {
            let error = read(&bytes).unwrap_err().to_string();
            assert!(error.contains(reason), "{error}");
        }
    }

    #[test]
    fn a_shape_that_is_empty_or_overflows_is_an_error() -> Result<()> {
        for [height, width] in [[0, 2], [1 << 63, 2]] {
            let file = file_of(&with_tensor("BF16", json!([height, width]), json!([0, 0])));
            assert!(Weights::open(&[file.path().into()])?.matrix("a", height, width).is_err());
        }
        Ok(())
    }
}
