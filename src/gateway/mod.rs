//! One router over the engine, for HTTP, stdio and extensions. It speaks the protocol of the Vis SDK, whose quirks stop here.

mod client_tools;
mod events;
mod exchange;
mod frames;
pub mod http;
pub mod mcp;
mod notebook;
mod records;
mod routes;
mod sessions;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::exchange::{Failure, Outcome, Request};
pub use self::frames::{answer_extension, serve_lines};
use crate::engine::{Asker, Engine, TurnRequest};
use crate::protocol::{Context, Kind, Level, Result, Session};
use crate::settings::keys;

const PROTOCOL: u32 = 19;

pub struct Gateway {
    engine: Arc<Engine>,
    /// What every turn starts from. Its `ceiling` and `host_ceiling` are what no request can widen.
    base: TurnRequest,
    /// Sessions may work in these folders, and below them.
    roots: Vec<PathBuf>,
    /// Set for an extension, which may change only some sessions.
    asker: Option<Asker>,
}

impl Gateway {
    pub fn new(engine: Engine, mut base: TurnRequest, more_roots: &[PathBuf]) -> Result<Self> {
        let by_default =
            || Ok::<_, crate::protocol::Error>(engine.settings()?.get(keys::ALLOW).unwrap_or(Level::Write));
        base.ceiling = Some(base.ceiling.or(base.allow).map_or_else(by_default, Ok)?);
        if base.ceiling < Some(Level::Network) && base.host_ceiling.is_none() {
            base.host_ceiling = Some(base.listed_hosts(&engine.settings()?)?);
        }
        let real =
            |root: &PathBuf| root.canonicalize().or_kind(Kind::Usage, || format!("cannot serve {}", root.display()));
        let roots =
            more_roots.iter().map(real).chain([Ok(engine.workspace().root().to_owned())]).collect::<Result<_>>()?;
        Ok(Self { engine: Arc::new(engine), base, roots, asker: None })
    }

    /// A session's workspace is what its tools may write, so it must be among the roots.
    fn engine_in(&self, folder: &Path) -> Result<Arc<Engine>, Failure> {
        if folder == self.engine.workspace().root() {
            return Ok(self.engine.clone());
        }
        let engine = self.engine.in_folder(folder)?;
        if self.roots.iter().any(|root| engine.workspace().root().starts_with(root)) {
            return Ok(Arc::new(engine));
        }
        let message =
            format!("{} is outside the folders that vis serves; start it there, or with --root", folder.display());
        Err(Failure::new(403, "root-not-allowed", message))
    }

    fn session(&self, request: &Request) -> Result<Session, Failure> {
        let session = self.engine.session(request.part("sid")).map_err(Failure::missing("session-not-found"))?;
        let Some(Asker { extension, session_id, .. }) = self.asker.as_ref().filter(|_| request.method != "GET") else {
            return Ok(session);
        };
        let is_bound = session_id.is_some() && [&Some(session.id.clone()), &session.parent_id].contains(&session_id);
        if is_bound || self.engine.session_marks(&session.id)?.made_by.as_ref() == Some(extension) {
            return Ok(session);
        }
        Err(Failure::new(
            403,
            "not-owner",
            "an extension may change only its bound session, that one's children and its own",
        ))
    }

    fn answer(&self, request: Request) -> Outcome {
        routes::dispatch(self, request)
            .map_err(|failure| Failure { message: self.engine.redactor().text(&failure.message).into(), ..failure })
    }
}
