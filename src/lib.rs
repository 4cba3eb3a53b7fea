//! vis, the coding agent for scripts and CI, as a library: [`run_turn`] does what `vis turn` does.
//!
//! ```no_run
//! use vis::{Cancel, TurnInput, TurnOptions, Vis};
//!
//! fn main() -> vis::Result<()> {
//!     vis::run_helper_if_asked();
//!     let vis = Vis::new(".".as_ref())?;
//!     let options = TurnOptions { verify: vec!["cargo test".into()], ..TurnOptions::default() };
//!     let input = TurnInput::new("fix the failing test");
//!     let turn = vis::run_turn(&vis, input, &options, &Cancel::default(), &mut |_event| Ok(()))?;
//!     println!("{:?}: {}", turn.status, turn.answer.unwrap_or_default());
//!     vis.shut_down();
//!     Ok(())
//! }
//! ```
//!
//! The records are those that the command line prints as JSON. `docs/architecture.md` maps the modules.

#![deny(unsafe_code)]

mod admin;
mod agent;
mod app;
mod batch;
mod check;
mod cli;
mod eval;
mod ext;
mod file;
mod forge;
mod gateway;
mod net;
mod notebook;
mod process;
mod protocol;
mod provider;
mod render;
mod review;
mod sandbox;
mod secret;
mod session;
mod settings;
mod store;
mod tool;
mod transcript;
mod turn;
mod workspace;

pub use app::Vis;
pub use cli::{Cli, main, run_helper_if_asked};
pub use protocol::{
    Block, Cancel, CancelReason, Content, Error, Event, EventBody, Kind, Level, Reasoning, Result, Status, Turn,
};
pub use turn::{TurnInput, TurnOptions, run as run_turn};

/// For the few tests in `tests/` that cannot go through the binary. This is no API.
#[doc(hidden)]
pub mod internals {
    pub use crate::eval::{Tally, chance_of_drop, interval};
    pub use crate::file::load_media;
    pub use crate::protocol::{Blocked, Hook, sha256_hex};
    pub use crate::sandbox::{Hosts, Proxy};
    pub use crate::tool::{ALL_TOOLS, UNSEEN_FILE};
}

/// The parsers that `fuzz/` feeds. This is no API.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing {
    macro_rules! open_up {
        ($($name:ident),*) => { $(pub mod $name { pub use crate::$name::*; })* };
    }
    open_up!(ext, notebook, protocol, provider, store, transcript);
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
