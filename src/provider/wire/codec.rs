//! Picks the request encoder and the stream decoder of a wire format.

use serde_json::{Map, Value};

use super::{Decoder, Format, Wire, chat, merge, messages, output, responses};
use crate::protocol::{Context, Kind, Request, Result};

impl Wire {
    pub fn decoder(self) -> Box<dyn Decoder> {
        match self {
            Self::Chat => Box::<chat::stream::ChatDecoder>::default(),
            Self::Responses => Box::<responses::stream::ResponsesDecoder>::default(),
            Self::Messages => Box::<messages::stream::MessagesDecoder>::default(),
        }
    }
}

impl Format {
    /// The same request always gives the same bytes: caches and signed reasoning depend on it.
    pub fn encode(&self, request: &Request<'_>) -> Result<Vec<u8>> {
        let body = match self.wire {
            Wire::Chat => chat::request::encode(self, request),
            Wire::Responses => responses::request::encode(self, request),
            Wire::Messages => messages::request::encode(self, request),
        };
        let output = output::fields(self.wire, request).unwrap_or_default();
        body.and_then(|body| self.add_extras(body, &output))
            .or_kind(Kind::InvalidInput, || "cannot write the request".into())
    }

    pub fn sends_schema(&self, request: &Request<'_>) -> bool {
        output::fields(self.wire, request).is_some()
    }

    fn add_extras(&self, body: Vec<u8>, output: &Map<String, Value>) -> serde_json::Result<Vec<u8>> {
        let extras = std::iter::once(output).chain(&self.extra_bodies);
        if extras.clone().all(Map::is_empty) {
            return Ok(body);
        }
        let mut fields = serde_json::from_slice(&body)?;
        for extra in extras {
            merge(&mut fields, extra);
        }
        serde_json::to_vec(&fields)
    }
}
