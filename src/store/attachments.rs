//! The files kept with a session.

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::columns::{Json, VariantName};
use super::{SessionKey, Store, TurnKey};
use crate::protocol::{Attachment, Audience, Result, Upload, new_id, now_ms};

/// How a file is yet to reach the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// With the next turn's request, and from then on as history.
    NextTurn,
    /// In the next request, and in no other.
    NextRequest,
}

/// An attachment's record, with what the store knows beyond it.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredAttachment {
    pub attachment: Attachment,
    /// The turn that gave it to the model.
    pub turn: Option<TurnKey>,
    pub pending: Option<Delivery>,
}

impl Store {
    /// Keeps the file as the next version of its filename.
    pub fn add_attachment(
        &self,
        session: SessionKey,
        turn: Option<TurnKey>,
        upload: &Upload,
        audience: Audience,
    ) -> Result<Attachment> {
        let sql = "SELECT max(data ->> 'version') FROM attachments WHERE session_key = ? AND filename = ?";
        let latest: u32 = self.value(sql, (session, &upload.original.filename))?.unwrap_or(0);
        let attachment = Attachment {
            id: new_id(),
            media: upload.original.clone(),
            version: latest.saturating_add(1),
            kind: upload.original.kind(),
            audience,
            created_at: now_ms(),
            for_model: upload.for_model.clone().filter(|_| audience != Audience::User),
        };
        self.insert_attachment(session, turn, &attachment)?;
        Ok(attachment)
    }

    /// Adds the attachment after the session's others, as not pending.
    pub fn insert_attachment(&self, session: SessionKey, turn: Option<TurnKey>, attachment: &Attachment) -> Result<()> {
        for media in std::iter::once(&attachment.media).chain(&attachment.for_model) {
            self.put_blob(session, media)?;
        }
        self.execute(
            "INSERT INTO attachments (session_key, place, turn_key, filename, data, sent)
             SELECT ?1, coalesce(max(place), 0) + 1, ?2, ?3, ?4, ?5 FROM attachments WHERE session_key = ?1",
            (session, turn, &attachment.media.filename, Json(attachment), attachment.for_model.as_ref().map(Json)),
        )?;
        Ok(())
    }

    pub fn set_pending(&self, session: SessionKey, id: &str, pending: Option<Delivery>) -> Result<()> {
        let sql = "UPDATE attachments SET pending = ? WHERE session_key = ? AND data ->> 'id' = ?";
        self.execute(sql, (pending.map(VariantName), session, id)).map(drop)
    }

    /// Makes a pending file part of the turn's request.
    pub fn bind_attachment(&self, turn: TurnKey, id: &str) -> Result<()> {
        let sql = "UPDATE attachments SET turn_key = ?, pending = NULL WHERE session_key = ? AND data ->> 'id' = ?";
        self.execute(sql, (turn, turn.session(), id)).map(drop)
    }

    /// All the session's attachments, in the order that they were added.
    pub fn attachments(&self, session: SessionKey) -> Result<Vec<StoredAttachment>> {
        let sql = "SELECT data, sent, turn_key, pending FROM attachments WHERE session_key = ? ORDER BY place";
        self.rows(sql, [session], |row| {
            let pending = row.get::<_, Option<VariantName<_>>>(3)?.map(|word| word.0);
            Ok(StoredAttachment { attachment: read_row(row)?, turn: row.get(2)?, pending })
        })
    }

    pub fn pending_attachments(&self, session: SessionKey, pending: Delivery) -> Result<Vec<Attachment>> {
        let sql = "SELECT data, sent FROM attachments WHERE session_key = ? AND pending = ? ORDER BY place";
        self.rows(sql, (session, VariantName(pending)), read_row)
    }

    pub(super) fn turn_attachments(&self, turn: TurnKey) -> Result<Vec<Attachment>> {
        let sql = "SELECT data, sent FROM attachments WHERE session_key = ? AND turn_key = ? ORDER BY place";
        self.rows(sql, (turn.session(), turn), read_row)
    }
}

fn read_row(row: &Row) -> rusqlite::Result<Attachment> {
    let for_model = row.get::<_, Option<Json<_>>>(1)?.map(|json| json.0);
    Ok(Attachment { for_model, ..row.get::<_, Json<Attachment>>(0)?.0 })
}
