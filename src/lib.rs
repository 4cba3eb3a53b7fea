//! vis, the coding agent for scripts and CI. `docs/architecture.md` maps the modules.

pub mod admin;
pub mod agent;
pub mod app;
pub mod batch;
pub mod check;
pub mod cli;
pub mod ext;
pub mod file;
pub mod gateway;
pub mod net;
pub mod notebook;
pub mod process;
pub mod protocol;
pub mod provider;
pub mod render;
pub mod sandbox;
pub mod secret;
pub mod session;
pub mod settings;
pub mod store;
pub mod tool;
pub mod transcript;
pub mod turn;
pub mod workspace;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
