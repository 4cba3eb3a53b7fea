//! A scripted model on loopback that is as strict as the real services, in each wire format.

mod connection;
mod received;
mod render;
mod reply;
mod rules;

use std::collections::VecDeque;
use std::net::TcpListener;
use std::sync::{Arc, Mutex, OnceLock};

pub use self::received::Received;
pub use self::reply::{Gate, Reply};
use super::Scratch;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Chat,
    Responses,
    Messages,
}

impl Wire {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Messages];

    /// A name for `-m` that makes vis speak this format. The model table does not know it.
    pub fn model(self) -> &'static str {
        match self {
            Self::Chat => "openai-compatible/mock",
            Self::Responses => "openai/mock",
            Self::Messages => "anthropic/mock",
        }
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "/v1/chat/completions",
            Self::Responses => "/v1/responses",
            Self::Messages => "/v1/messages",
        }
    }
}

type Answer = Box<dyn Fn(&Received) -> Reply + Send + Sync>;

/// Serves until the tests end.
pub struct ModelServer {
    port: u16,
    state: Arc<State>,
}

struct State {
    wire: Wire,
    script: Mutex<VecDeque<Reply>>,
    /// Answers once the script has run out.
    answer: Answer,
    requests: Mutex<Vec<Received>>,
    /// Answers at the paths that are not the model's.
    other_answer: OnceLock<Answer>,
    other_requests: Mutex<Vec<Received>>,
    window: Mutex<Option<usize>>,
    is_lenient: Mutex<bool>,
    tls: Mutex<Option<Arc<rustls::ServerConfig>>>,
}

impl ModelServer {
    pub const KEY: &str = "sk-test-0123456789";

    pub fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::start_with(Wire::Chat, replies)
    }

    pub fn start_with(wire: Wire, replies: impl IntoIterator<Item = Reply>) -> Self {
        let server = Self::answering(wire, |_| Reply::error(400, "the script has no more replies"));
        server.state.script.lock().unwrap().extend(replies);
        server
    }

    /// `answer` runs on each connection's own thread, so it may block.
    pub fn answering(wire: Wire, answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::new(State {
            wire,
            script: Mutex::default(),
            answer: Box::new(answer),
            requests: Mutex::default(),
            other_answer: OnceLock::new(),
            other_requests: Mutex::default(),
            window: Mutex::default(),
            is_lenient: Mutex::default(),
            tls: Mutex::default(),
        });
        let server = Self { port: listener.local_addr().unwrap().port(), state: state.clone() };
        std::thread::spawn(move || {
            for (number, socket) in listener.incoming().flatten().enumerate() {
                let state = state.clone();
                std::thread::spawn(move || connection::serve(socket, number, &state));
            }
        });
        server
    }

    pub fn push(&self, reply: Reply) {
        self.state.script.lock().unwrap().push_back(reply);
    }

    /// Counts four bytes of a request as a token, and answers with the format's overflow error past `tokens`.
    pub fn with_window(self, tokens: usize) -> Self {
        *self.state.window.lock().unwrap() = Some(tokens);
        self
    }

    /// Takes any request, for clients other than vis.
    pub fn lenient(self) -> Self {
        *self.state.is_lenient.lock().unwrap() = true;
        self
    }

    /// Stands for a second service at the same address, such as one that gives tokens.
    pub fn with_other_paths(self, answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Self {
        assert!(self.state.other_answer.set(Box::new(answer)).is_ok());
        self
    }

    /// Those that the second service got.
    pub fn other_requests(&self) -> Vec<Received> {
        self.state.other_requests.lock().unwrap().clone()
    }

    /// Speaks TLS, also after a CONNECT: the server can stand in for a proxy and the host behind it at once.
    pub fn with_tls(self, config: rustls::ServerConfig) -> Self {
        *self.state.tls.lock().unwrap() = Some(Arc::new(config));
        self
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The value for `VIS_BASE_URL`.
    pub fn url(&self) -> String {
        let scheme = if self.state.tls.lock().unwrap().is_some() { "https" } else { "http" };
        format!("{scheme}://{}/v1", self.address())
    }

    pub fn scratch(&self) -> Scratch {
        self.serve_for(Scratch::new())
    }

    /// Points a scratch machine at this server.
    pub fn serve_for(&self, scratch: Scratch) -> Scratch {
        scratch.env("VIS_MODEL", self.state.wire.model()).env("VIS_BASE_URL", self.url()).env("VIS_API_KEY", Self::KEY)
    }

    /// All so far, the rejected ones too.
    pub fn requests(&self) -> Vec<Received> {
        self.state.requests.lock().unwrap().clone()
    }
}

impl State {
    /// The reply to a request, and the request's number. A rejected request takes nothing from the script.
    fn reply_to(&self, request: &Received) -> (Reply, usize) {
        let is_for_model =
            request.path.split('?').next().unwrap().ends_with(self.wire.path()) || request.is_for_vertex();
        if let Some(answer) = self.other_answer.get().filter(|_| !is_for_model) {
            self.other_requests.lock().unwrap().push(request.clone());
            return (answer(request), 0);
        }
        let number = {
            let mut requests = self.requests.lock().unwrap();
            requests.push(request.clone());
            requests.len()
        };
        let window = *self.window.lock().unwrap();
        let tokens = request.size / 4;
        let mut reply = if !is_for_model {
            Reply::error(404, "no such path")
        } else if let Err(fault) = rules::check(request)
            && !*self.is_lenient.lock().unwrap()
        {
            Reply::error(400, &fault)
        } else if let Some(window) = window.filter(|window| tokens > *window) {
            render::overflow(self.wire, tokens, window)
        } else {
            let scripted = self.script.lock().unwrap().pop_front();
            scripted.unwrap_or_else(|| (self.answer)(request))
        };
        if window.is_some() {
            reply.usage.get_or_insert((tokens as u64, 5));
        }
        (reply, number)
    }
}
