//! Why a request got no answer from its server, in words for the client.

pub enum ProxyError {
    Malformed(&'static str),
    Unlisted(String),
    Filtered(String),
    Unreachable(String),
}

impl ProxyError {
    pub fn unreachable(cause: impl std::error::Error) -> Self {
        let causes = std::iter::successors(Some(&cause as &dyn std::error::Error), |cause| cause.source());
        Self::Unreachable(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}
