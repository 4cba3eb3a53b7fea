//! Brings one session of a transcript into the store, adding only what the store lacks.

use std::collections::{HashMap, HashSet, VecDeque};

use super::foreign::is_derived_id;
use super::item::Item;
use super::report::Report;
use crate::protocol::{Attachment, ChangeSet, Content, Media, Prefix, Result, Session, Status, Turn};
use crate::store::{Delivery, SecretCopies, SessionKey, Store, StoredTurn, TurnKey, TurnRole};

pub(super) struct Merge<'a> {
    store: &'a Store,
    report: &'a Report<'a>,
    key: SessionKey,
    /// As the transcript has them.
    session: Session,
    prefix: Option<(Prefix, u32)>,
    /// The stored turns that the transcript has yet to show, by id and creation time.
    unmatched: HashMap<(String, i64), VecDeque<TurnKey>>,
    attachment_ids: HashSet<String>,
    latest_versions: HashMap<String, u32>,
    /// The stored turn that the transcript's latest turn became.
    previous: Option<TurnKey>,
    /// The same for each of its turns that has not been rolled back. None for one that was left out.
    shown: Vec<Option<TurnKey>>,
    /// The store's last turn, unless another process has added one.
    last: Option<TurnKey>,
    /// Whether the store and the transcript have told different histories.
    has_diverged: bool,
    has_changed: bool,
}

impl<'a> Merge<'a> {
    pub fn open(
        store: &'a Store,
        report: &'a Report<'a>,
        mut session: Session,
        prefix: Option<(Prefix, u32)>,
    ) -> Result<Self> {
        let known = store.session_with_id(&session.id)?;
        let key = known.map_or_else(|| insert_session(store, report, &mut session, prefix.as_ref()), Ok)?;
        let mut merge = Self {
            store,
            report,
            key,
            session,
            prefix,
            unmatched: HashMap::new(),
            attachment_ids: HashSet::new(),
            latest_versions: HashMap::new(),
            previous: None,
            shown: Vec::new(),
            last: None,
            has_diverged: false,
            has_changed: known.is_none(),
        };
        if known.is_some() {
            merge.learn_what_is_stored()?;
        }
        Ok(merge)
    }

    fn learn_what_is_stored(&mut self) -> Result<()> {
        for (key, id, created_at) in self.store.turn_identities(self.key)? {
            self.unmatched.entry((id, created_at)).or_default().push_back(key);
            self.last = Some(key);
        }
        for stored in self.store.attachments(self.key)? {
            self.note_attachment(&stored.attachment);
        }
        Ok(())
    }

    /// Whether the session is free to be written to. Ask at the start of each transaction.
    pub fn may_write(&self) -> Result<bool> {
        let is_free = self.store.session_with_id(&self.session.id)? == Some(self.key)
            && !self.store.has_unfinished_turn(self.key)?
            && self.store.last_turn(self.key)? == self.last;
        if !is_free {
            self.report.count(|summary| summary.sessions_busy += 1);
            self.report
                .warn(&format!("session {} is in use and was left as it is; import it again later", self.session.id));
        }
        Ok(is_free)
    }

    pub fn add(&mut self, item: Item) -> Result<()> {
        match item {
            Item::Session(_) => Ok(()),
            Item::Gap => {
                self.has_diverged = true;
                Ok(())
            }
            Item::RolledBack(count) => {
                let taken = self.shown.split_off(self.shown.len().saturating_sub(count as usize));
                self.take_back(taken.into_iter().flatten().collect())
            }
            Item::Reverted(at) => {
                let earlier = self.unmatched.iter().filter(|((_, created_at), _)| *created_at < at);
                self.take_back(earlier.flat_map(|(_, keys)| keys).copied().collect())
            }
            Item::Titles(titles) => self.add_titles(&titles),
            Item::Content(media) => self.store.add_content(self.key, &media),
            Item::Attachment(attachment, pending) => self.add_attachment(*attachment, pending),
            Item::Turn(stored, changes) => self.add_turn(*stored, changes),
        }
    }

    /// A title gives way only if it came from the transcript: any other is the user's choice.
    fn add_titles(&mut self, titles: &[String]) -> Result<()> {
        let stored = self.store.session(self.key)?.title;
        if let Some(best) = titles.last().filter(|best| **best != stored)
            && (stored == self.session.title || titles.contains(&stored))
        {
            self.store.describe_session(self.key, Some(best), None, None)?;
            self.note_change();
        }
        Ok(())
    }

    fn add_attachment(&mut self, mut attachment: Attachment, pending: Option<Delivery>) -> Result<()> {
        if self.attachment_ids.contains(&attachment.id) {
            return Ok(());
        }
        for media in std::iter::once(&attachment.media).chain(&attachment.for_model) {
            if !self.has_content(media)? {
                return Ok(());
            }
        }
        let latest = self.latest_versions.get(&attachment.media.filename).copied().unwrap_or(0);
        attachment.version = attachment.version.max(latest.saturating_add(1));
        self.store.insert_attachment(self.key, None, &attachment)?;
        if pending.is_some() {
            self.store.set_pending(self.key, &attachment.id, pending)?;
        }
        self.store.touch_session(self.key, self.session.modified_at)?;
        self.note_attachment(&attachment);
        self.note_change();
        Ok(())
    }

    fn note_attachment(&mut self, attachment: &Attachment) {
        self.attachment_ids.insert(attachment.id.clone());
        let latest = self.latest_versions.entry(attachment.media.filename.clone()).or_default();
        *latest = attachment.version.max(*latest);
    }

    fn has_content(&self, media: &Media) -> Result<bool> {
        let is_there = !media.bytes.is_empty() || self.store.content_size(self.key, &media.sha256)? == Some(media.size);
        if !is_there {
            let (id, name) = (&self.session.id, &media.filename);
            self.report.warn(&format!("session {id}: left out {name}, whose content is missing"));
        }
        Ok(is_there)
    }

    fn add_turn(&mut self, mut stored: StoredTurn, changes: Option<ChangeSet>) -> Result<()> {
        let is_whole = self.drop_missing_files(&mut stored.turn)?;
        let key = match self.take_match(&stored.turn) {
            Some(key) => {
                self.update(key, stored, is_whole)?;
                key
            }
            // A fork that was stored without its start cannot be given that after its own turns.
            None if stored.standing == TurnRole::Inherited && !self.unmatched.is_empty() => {
                self.shown.push(None);
                return Ok(());
            }
            None => self.append(stored, is_whole)?,
        };
        if let Some(set) = changes
            && self.store.turn_changes(key)?.is_none()
        {
            // Reading them back leaves only the contents that came with this session.
            self.store.add_changes(key, &self.store.with_contents(self.key, set, SecretCopies::Withheld)?)?;
        }
        self.previous = Some(key);
        self.shown.push(Some(key));
        Ok(())
    }

    /// Takes turns out of the transcript and the history, unless a turn of vis's own has built on them. Their rows stay,
    /// so that the next import knows them.
    fn take_back(&mut self, keys: Vec<TurnKey>) -> Result<()> {
        let identities = self.store.turn_identities(self.key)?;
        let last_of_vis = identities.iter().rfind(|(_, id, _)| !is_derived_id(id)).map(|(key, ..)| *key);
        for key in keys.into_iter().filter(|&key| Some(key) > last_of_vis) {
            let StoredTurn { turn, standing, .. } = self.store.stored_turn(key)?;
            if standing != TurnRole::Removed {
                self.store.set_aside(key, TurnRole::Removed)?;
                // A model's history has the turns that have started.
                self.store.update_turn(key, &Turn { started_at: None, ..turn })?;
                self.note_change();
            }
        }
        Ok(())
    }

    /// Says whether all of the turn's files were there.
    fn drop_missing_files(&self, turn: &mut Turn) -> Result<bool> {
        let before = file_count(turn);
        turn.attachments.retain(|attachment| self.attachment_ids.contains(&attachment.id));
        for block in &mut turn.content {
            let Content::Tool(call) = &mut block.content else { continue };
            for media in std::mem::take(&mut call.media) {
                if self.has_content(&media)? {
                    call.media.push(media);
                }
            }
        }
        Ok(file_count(turn) == before)
    }

    fn take_match(&mut self, turn: &Turn) -> Option<TurnKey> {
        let identity = (turn.turn_id.clone(), turn.created_at);
        let key = self.unmatched.get_mut(&identity)?.pop_front();
        if self.unmatched[&identity].is_empty() {
            self.unmatched.remove(&identity);
        }
        self.has_diverged |= key < self.previous;
        key
    }

    fn append(&mut self, mut stored: StoredTurn, is_whole: bool) -> Result<TurnKey> {
        self.has_diverged |= !is_whole || !self.unmatched.is_empty();
        let files = self.prepare(&mut stored, None)?;
        let key = self.store.append_finished_turn(self.key, &stored)?;
        files.iter().try_for_each(|file| self.store.bind_attachment(key, &file.id))?;
        self.last = Some(key);
        self.report.count(|summary| summary.turns_added += 1);
        Ok(key)
    }

    fn update(&mut self, key: TurnKey, mut stored: StoredTurn, is_whole: bool) -> Result<()> {
        let known = self.store.stored_turn(key)?;
        if progress(&stored.turn) > progress(&known.turn) {
            self.has_diverged |= !is_whole || Some(key) != self.last || !self.unmatched.is_empty();
            if known.standing == TurnRole::Retried {
                stored.standing = TurnRole::Retried;
                stored.idempotency = None;
            }
            let files = self.prepare(&mut stored, Some(key))?;
            self.store.replace_finished_turn(key, &stored)?;
            files.iter().try_for_each(|file| self.store.bind_attachment(key, &file.id))?;
        } else if (known.standing, stored.standing) == (TurnRole::Own, TurnRole::Retried) {
            self.store.set_aside(key, TurnRole::Retried)?;
            self.note_change();
        } else {
            self.report.count(|summary| summary.turns_unchanged += 1);
            return Ok(());
        }
        self.report.count(|summary| summary.turns_updated += 1);
        Ok(())
    }

    /// Readies the session and the turn for storing. Gives the turn's attachments, which are stored already.
    fn prepare(&mut self, stored: &mut StoredTurn, place: Option<TurnKey>) -> Result<Vec<Attachment>> {
        if let Some(idempotency) = &stored.idempotency
            && self.store.turn_with_idempotency_key(&idempotency.key)?.is_some_and(|holder| Some(holder) != place)
        {
            let (id, key) = (&stored.turn.turn_id, &idempotency.key);
            self.report.warn(&format!("turn {id}: dropped the idempotency key `{key}`, which another turn has"));
            stored.idempotency = None;
        }
        self.settle_prefix()?;
        // Only our own export says when its session was modified.
        let modified_at = Some(self.session.modified_at).filter(|&at| at != 0).or(stored.turn.completed_at);
        self.store.touch_session(self.key, modified_at.unwrap_or_default())?;
        self.note_change();
        Ok(std::mem::take(&mut stored.turn.attachments))
    }

    /// Signed reasoning holds only after the very history that it was made after. So where the two
    /// histories differ, the session moves to a prefix version under which no block was made.
    fn settle_prefix(&self) -> Result<()> {
        if self.prefix.is_none() && !self.has_diverged {
            return Ok(());
        }
        match (self.store.prefix(self.key)?, &self.prefix) {
            (Some((prefix, ours)), theirs) if self.has_diverged || theirs.as_ref().is_some_and(|(_, v)| *v < ours) => {
                let theirs = theirs.as_ref().map_or(0, |(_, version)| *version);
                self.store.set_prefix(self.key, &prefix, ours.max(theirs).saturating_add(1))
            }
            (ours, Some((prefix, version))) if ours != self.prefix => {
                self.store.set_prefix(self.key, prefix, version.saturating_add(self.has_diverged.into()))
            }
            _ => Ok(()),
        }
    }

    fn note_change(&mut self) {
        if !std::mem::replace(&mut self.has_changed, true) {
            self.report.count(|summary| summary.sessions_updated += 1);
        }
    }
}

fn insert_session(
    store: &Store,
    report: &Report,
    session: &mut Session,
    prefix: Option<&(Prefix, u32)>,
) -> Result<SessionKey> {
    if let Some(name) = &session.name
        && store.session_named(&session.workspace, name)?.is_some()
    {
        let Session { id, workspace, .. } = &session;
        report.warn(&format!("session {id}: dropped the name `{name}`, which another session in {workspace} has"));
        session.name = None;
    }
    let key = store.insert_session(session)?;
    if let Some((prefix, version)) = prefix {
        store.set_prefix(key, prefix, *version)?;
    }
    report.count(|summary| summary.sessions_added += 1);
    Ok(key)
}

/// Greater for the later of two copies of a turn.
fn progress(turn: &Turn) -> impl Ord + use<> {
    let is_answered = |content: &Content| matches!(content, Content::Tool(call) if call.output.is_some());
    let answered = turn.content.iter().filter(|block| is_answered(&block.content)).count();
    let work = (turn.iteration_count, turn.content.len(), answered, file_count(turn));
    (work, turn.completed_at, turn.status != Status::Interrupted, turn.tokens.output.min(1 << 40))
}

fn file_count(turn: &Turn) -> usize {
    let media = turn.content.iter().map(|block| match &block.content {
        Content::Tool(call) => call.media.len(),
        _ => 0,
    });
    turn.attachments.len() + media.sum::<usize>()
}
