//! The log that `VIS_LOG` turns on. It goes to stderr, with no known secret in it.

use std::io::Write;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::layer::SubscriberExt;

use crate::app::Vis;
use crate::protocol::{Context, Error, Kind, Result};
use crate::render;
use crate::secret::Redactor;
use crate::settings::variable;

pub fn start(vis: &Vis) -> Result<()> {
    let Some(given) = variable("VIS_LOG") else { return Ok(()) };
    let level: LevelFilter = given.trim().parse().map_err(|_| {
        Error::new(Kind::Usage, format!("VIS_LOG cannot be `{given}`")).with_hint("set it to `debug`, or to `off`")
    })?;
    let stderr = RedactedStderr { vis: vis.clone(), redactor: vis.redactor() };
    let lines = tracing_subscriber::fmt::layer().with_timer(Uptime::default()).with_writer(move || stderr.clone());
    // The libraries below vis would log headers and bodies.
    let only_vis = Targets::new().with_target("vis", level);
    let subscriber = tracing_subscriber::registry().with(only_vis).with(lines);
    tracing::subscriber::set_global_default(subscriber).or_kind(Kind::Io, || "cannot start the log".into())?;
    let (home, workspace) = (vis.home(), vis.workspace().root());
    tracing::debug!(version = env!("CARGO_PKG_VERSION"), ?home, ?workspace, "vis started");
    Ok(())
}

/// The subscriber writes each event in one piece, so no secret is split.
#[derive(Clone)]
struct RedactedStderr {
    vis: Vis,
    redactor: Redactor,
}

impl Write for RedactedStderr {
    fn write(&mut self, event: &[u8]) -> std::io::Result<usize> {
        let mut text = String::from_utf8_lossy(event).into_owned();
        for redactor in self.vis.turn_redactors().iter().map(|shared| &**shared).chain([&self.redactor]) {
            // A secret of the workspace may be in a path or a host that the model chose.
            redactor.search();
            redactor.clean(&mut text);
        }
        render::tell(&text.trim_end().replace('\n', "\\n"));
        Ok(event.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
