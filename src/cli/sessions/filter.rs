//! The flags that choose sessions and page through a list.

use crate::cli::{App, values};
use crate::session::Paging;
use crate::store::SessionFilter;

pub const DEFAULT_LIMIT: usize = 20;

#[derive(Debug, clap::Args)]
pub struct FilterArgs {
    /// Only those active since T: an age such as 7d, an ISO date, or epoch milliseconds
    #[arg(long, value_name = "T", value_parser = values::time)]
    since: Option<i64>,
    /// Only sessions that began on this channel, such as cli or codex
    #[arg(long, value_name = "C")]
    channel: Option<String>,
    /// Only sessions of this group
    #[arg(long, value_name = "G")]
    group: Option<String>,
    /// Only sessions of this workspace
    #[arg(long)]
    here: bool,
}

impl FilterArgs {
    pub fn filter(&self, app: &App) -> SessionFilter {
        let workspace = self.here.then(|| app.vis.workspace_name());
        SessionFilter {
            since: self.since,
            channel: self.channel.clone(),
            group: self.group.clone(),
            workspace,
            ..SessionFilter::default()
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct PageArgs {
    /// At most this many rows [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Go on after the row with this id
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Every row
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

impl PageArgs {
    pub fn paging(&self) -> Paging {
        Paging { limit: (!self.all).then(|| self.limit.unwrap_or(DEFAULT_LIMIT)), after: self.after.clone() }
    }

    pub fn is_default_limit(&self) -> bool {
        self.limit.is_none()
    }
}
