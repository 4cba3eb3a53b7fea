//! What runs outside vis: the supervisor's own loop, and the launchers and reapers that it forks.

mod children;
mod launcher;
mod reaper;
mod spawn;
mod supervisor;

pub use self::supervisor::supervise;
