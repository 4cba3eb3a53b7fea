//! What a gateway serves, and the bounds that its requests stay within.

use std::path::{Path, PathBuf};

use super::reply::Failure;
use super::request::Request;
use crate::app::Vis;
use crate::protocol::{Context, Kind, Level, Result};
use crate::session::{SessionHandle, Sessions};
use crate::turn::{ExtensionCaller, TurnConfig, TurnOptions, TurnOrigin};

pub struct Gateway {
    pub(super) vis: Vis,
    pub(super) sessions: Sessions,
    /// What every turn starts from.
    pub(super) options: TurnOptions,
    /// Its `max_level` and `max_hosts` are what no request can widen.
    pub(super) origin: TurnOrigin,
    /// Sessions may work in these folders, and below them.
    roots: Vec<PathBuf>,
    /// The name of the extension that is served, which may change only some sessions.
    pub(super) extension: Option<String>,
    /// The session of that extension's turn.
    bound_session: Option<String>,
}

impl Gateway {
    /// The level and the hosts that `options` and the settings give now are the most that any turn gets.
    pub fn new(vis: &Vis, options: TurnOptions, origin: TurnOrigin, more_roots: &[PathBuf]) -> Result<Self> {
        let access = TurnConfig::without_turn(vis, &options, &origin, &vis.core_settings()?)?.access;
        let max_hosts = (access.level < Level::Network).then_some(access.hosts);
        let mut gateway = Self::open(vis, options, TurnOrigin { max_level: Some(access.level), max_hosts, ..origin })?;
        for root in more_roots {
            gateway
                .roots
                .push(root.canonicalize().or_kind(Kind::Usage, || format!("cannot serve {}", root.display()))?);
        }
        Ok(gateway)
    }

    pub(super) fn for_extension(vis: &Vis, caller: ExtensionCaller) -> Result<Self> {
        let gateway = Self::open(vis, caller.options, caller.origin)?;
        Ok(Self { extension: Some(caller.extension), bound_session: caller.session_id, ..gateway })
    }

    fn open(vis: &Vis, options: TurnOptions, origin: TurnOrigin) -> Result<Self> {
        vis.background().prepare();
        Ok(Self {
            vis: vis.clone(),
            sessions: Sessions::open_or_create(vis)?,
            options,
            origin,
            roots: vec![vis.workspace().root().to_owned()],
            extension: None,
            bound_session: None,
        })
    }

    /// A session's workspace is what its tools may write, so it must be among the roots.
    pub(super) fn vis_in(&self, folder: &Path) -> Result<Vis, Failure> {
        if folder == self.vis.workspace().root() {
            return Ok(self.vis.clone());
        }
        let vis = self.vis.in_folder(folder)?;
        if self.roots.iter().any(|root| vis.workspace().root().starts_with(root)) {
            return Ok(vis);
        }
        let message =
            format!("{} is outside the folders that vis serves; start it there, or with --root", folder.display());
        Err(Failure::new(403, "root-not-allowed", message))
    }

    /// The session in the request's path, if the caller may do this to it.
    pub(super) fn session<Q, B>(&self, request: &Request<Q, B>) -> Result<SessionHandle, Failure> {
        let session = self.sessions.find(request.path("sid")).map_err(Failure::missing("session-not-found"))?;
        if self.extension.is_none() || request.only_reads {
            return Ok(session);
        }
        let record = session.record()?;
        let is_bound =
            self.bound_session.is_some() && [Some(record.id), record.parent_id].contains(&self.bound_session);
        if is_bound || session.state()?.made_by == self.extension {
            return Ok(session);
        }
        let message = "an extension may change only its bound session, that one's children and its own";
        Err(Failure::new(403, "not-owner", message))
    }
}
