//! Starts the chat's turns: those that are typed, and those that extensions ask for.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::app::Vis;
use crate::protocol::{Error, Kind, Result, title_from};
use crate::session::Sessions;
use crate::turn::{self, TurnInput, TurnOptions, TurnOrigin};

/// The `client_id` of a turn that an extension asked for.
const EXTENSION_CLIENT: &str = "extension";

pub(super) struct ChatTurns {
    vis: Vis,
    /// What each turn starts from.
    pub options: Mutex<TurnOptions>,
    pub origin: TurnOrigin,
    /// The id of the session that is open. The extensions of one that was left run on, unseen.
    pub open_session: Mutex<String>,
}

impl ChatTurns {
    pub fn new(vis: &Vis, options: TurnOptions, origin: TurnOrigin) -> Arc<Self> {
        Arc::new_cyclic(|turns: &Weak<Self>| {
            let turns = turns.clone();
            let start_turn = move |session_id: &str, prompt: &str| {
                let turns = turns.upgrade().filter(|turns| *turns.open_session.lock() == session_id);
                let turns = turns.ok_or_else(|| Error::new(Kind::Usage, "its session is not open in the chat"))?;
                let options = turns.options.lock().clone();
                turns.submit(prompt, TurnOptions { client_id: Some(EXTENSION_CLIENT.into()), literal: true, ..options })
            };
            let origin = TurnOrigin { start_turn: Some(Arc::new(start_turn)), ..origin };
            Self { vis: vis.clone(), options: Mutex::new(options), origin, open_session: Mutex::default() }
        })
    }

    pub fn start(&self, prompt: &str) -> Result<()> {
        let options = self.options.lock().clone();
        self.submit(prompt, options)
    }

    fn submit(&self, prompt: &str, options: TurnOptions) -> Result<()> {
        let id = self.open_session.lock().clone();
        let title = Sessions::open(&self.vis)?.find(&id)?.record()?.title.is_empty().then(|| title_from(prompt));
        let options = TurnOptions { session: Some(id), title, ..options };
        turn::start(&self.vis, TurnInput::from_origin(prompt, self.origin.clone()), options).map(drop)
    }
}
