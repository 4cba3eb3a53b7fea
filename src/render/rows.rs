//! The columns of the core records.

use super::{Cell, Tabular};
use crate::protocol::{Attachment, Session, Turn};
use crate::session::ChangedFile;

impl Tabular for Session {
    const COLUMNS: &'static [&'static str] = &["id", "modified", "status", "turns", "cost", "name", "title"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Id(self.id.clone()),
            Cell::Time(self.modified_at),
            Cell::or_unknown(self.status.map(|status| status.as_str().into()), Cell::Word),
            Cell::Count(self.turn_count.into()),
            Cell::or_unknown(self.cost_usd, Cell::Dollars),
            Cell::or_unknown(self.name.clone(), Cell::Text),
            Cell::Text(self.title.clone()),
        ]
    }
}

impl Tabular for Attachment {
    const COLUMNS: &'static [&'static str] = &["id", "filename", "version", "type", "size", "audience"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Id(self.id.clone()),
            Cell::Text(self.media.filename.clone()),
            Cell::Count(self.version.into()),
            Cell::Word(self.media.media_type.clone()),
            Cell::Count(self.media.size),
            Cell::Word(self.audience.as_str().into()),
        ]
    }
}

impl Tabular for Turn {
    const COLUMNS: &'static [&'static str] = &["turn", "session", "created", "status", "cost", "client", "request"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Id(self.turn_id.clone()),
            Cell::Id(self.session_id.clone()),
            Cell::Time(self.created_at),
            Cell::Word(self.status.as_str().into()),
            Cell::or_unknown(self.cost_usd, Cell::Dollars),
            Cell::or_unknown(self.client_id.clone(), Cell::Text),
            Cell::Text(self.shown_request().to_owned()),
        ]
    }
}

impl Tabular for ChangedFile {
    const COLUMNS: &'static [&'static str] = &["status", "path"];

    fn cells(&self) -> Vec<Cell> {
        vec![Cell::Word(self.status.into()), Cell::Text(self.path.clone())]
    }
}
