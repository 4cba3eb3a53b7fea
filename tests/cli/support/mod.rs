//! What the tests share: a scratch machine for vis to run on, and a scripted model.

mod model_server;
mod running;
mod scratch;
mod terminal;

pub use model_server::{Gate, ModelServer, Received, Reply, Wire};
pub use running::{Running, column, wait_until_gone};
pub use scratch::{Output, Scratch, wait_until};

/// The size of a test that has a long form: the number in `variable`, or else the short form's.
pub fn scale(variable: &str, short: usize) -> usize {
    std::env::var(variable).map_or(short, |number| number.parse().unwrap())
}
