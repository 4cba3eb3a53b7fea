//! What the tests share: a scratch machine for vis to run on, and a scripted model.

mod model_server;
mod scratch;

pub use model_server::{Gate, ModelServer, Received, Reply, Wire};
pub use scratch::{Output, Scratch, wait_until};
