//! What the tests share: a scratch machine for vis to run on, and a scripted model.

mod scratch;

pub use scratch::{Output, Scratch, wait_until};
