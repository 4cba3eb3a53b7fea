//! The files kept with a session.

use rusqlite::Row;

use super::columns::Json;
use super::{SessionKey, Store, TurnKey};
use crate::protocol::{Attachment, Audience, Result, Upload, new_id, now_ms};

impl Store {
    /// Keeps the file as the next version of its filename.
    pub fn add_attachment(
        &self,
        session: SessionKey,
        turn: Option<TurnKey>,
        upload: &Upload,
        audience: Audience,
    ) -> Result<Attachment> {
        let sql = "SELECT count(*) FROM attachments WHERE session_key = ? AND filename = ?";
        let versions: u32 = self.value(sql, (session, &upload.original.filename))?.unwrap_or(0);
        let attachment = Attachment {
            id: new_id(),
            media: upload.original.clone(),
            version: versions + 1,
            kind: upload.original.kind(),
            audience,
            created_at: now_ms(),
            for_model: upload.for_model.clone().filter(|_| audience != Audience::User),
        };
        self.insert_attachment(session, turn, &attachment)?;
        Ok(attachment)
    }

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

    pub(super) fn turn_attachments(&self, turn: TurnKey) -> Result<Vec<Attachment>> {
        let sql = "SELECT data, sent FROM attachments WHERE session_key = ? AND turn_key = ? ORDER BY place";
        self.rows(sql, (turn.session(), turn), read_row)
    }
}

fn read_row(row: &Row) -> rusqlite::Result<Attachment> {
    let for_model = row.get::<_, Option<Json<_>>>(1)?.map(|json| json.0);
    Ok(Attachment { for_model, ..row.get::<_, Json<Attachment>>(0)?.0 })
}
