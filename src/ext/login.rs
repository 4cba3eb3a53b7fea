//! Finds the MCP server that `vis ext login` or `logout` names. Nothing is started.

use std::sync::Arc;

use super::cache::CacheFile;
use super::discovery::Discovery;
use super::mcp::{self, Account};
use super::{Ecosystem, ExtensionSearch};
use crate::protocol::{Error, Kind, Result};

pub struct NamedServer {
    pub account: Arc<Account>,
    lists: CacheFile,
}

impl NamedServer {
    /// The one that a turn would use.
    pub fn find(search: &ExtensionSearch, name: &str) -> Result<Self> {
        let found = Discovery::run(search)?;
        let servers = found.candidates.iter().filter(|it| it.source.ecosystem == Ecosystem::Mcp);
        let Some(server) = servers.clone().filter(|it| it.source.name == name).min_by_key(|it| it.host.is_err()) else {
            let mut hint = vec!["`vis ext list` shows the extensions".to_owned()];
            hint.extend(found.warnings.iter().cloned());
            return Err(
                Error::new(Kind::NotFound, format!("no MCP server is named `{name}`")).with_hint(hint.join("\n"))
            );
        };
        let unfit = |cause: String| Error::new(Kind::Usage, format!("there is no login for `{name}`: {cause}"));
        let host = server.host.clone().map_err(unfit)?;
        let account = mcp::account(&server.source, found.host_env()).map_err(unfit)?;
        Ok(Self { account, lists: CacheFile::new(&search.project.home, &host.identity()) })
    }

    /// What a server offers depends on who asks.
    pub fn forget_lists(&self) {
        self.lists.clear();
    }
}
