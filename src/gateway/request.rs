//! A request with its query and its body as types. The same types describe it in the OpenAPI file.

use std::collections::HashMap;

use bytes::Bytes;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::reply::Failure;
use crate::file::decode_exactly;

pub(super) struct Request<Q = NoQuery, B = ()> {
    pub path_parts: HashMap<String, String>,
    pub only_reads: bool,
    pub query: Q,
    pub body: B,
}

pub(super) type WithBody<T> = Request<NoQuery, Json<T>>;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NoQuery {}

pub(super) struct Json<T>(pub T);

impl<Q, B> Request<Q, B> {
    /// The part of the path that the route calls `{name}`.
    pub fn path(&self, name: &str) -> &str {
        self.path_parts.get(name).map_or("", String::as_str)
    }
}

/// An empty value counts as none.
pub(super) fn read_query<Q: DeserializeOwned>(query: &str) -> Result<Q, Failure> {
    let given = query.split('&').filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty()));
    let given = given.collect::<Vec<_>>().join("&");
    serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(form_urlencoded::parse(given.as_bytes())))
        .map_err(|error| Failure::new(400, "invalid-window", format!("the query does not fit: {error}")))
}

pub(super) trait RequestBody: Sized {
    fn read(bytes: Bytes) -> Result<Self, Failure>;

    /// The `content` of OpenAPI's `requestBody`. None where the body is ignored.
    fn describe(schemas: &mut SchemaGenerator) -> Option<Value>;
}

impl RequestBody for () {
    fn read(_: Bytes) -> Result<Self, Failure> {
        Ok(())
    }

    fn describe(_: &mut SchemaGenerator) -> Option<Value> {
        None
    }
}

impl RequestBody for Bytes {
    fn read(bytes: Bytes) -> Result<Self, Failure> {
        Ok(bytes)
    }

    fn describe(_: &mut SchemaGenerator) -> Option<Value> {
        Some(json!({"*/*": {}}))
    }
}

/// No body is an empty object.
impl<T: DeserializeOwned + JsonSchema> RequestBody for Json<T> {
    fn read(bytes: Bytes) -> Result<Self, Failure> {
        let text = decode_exactly(&bytes).ok_or_else(|| Failure::invalid("the body is not UTF-8"))?;
        let parsed = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text });
        parsed.map(Self).map_err(|cause| Failure::invalid(format!("the body does not fit: {cause}")))
    }

    fn describe(schemas: &mut SchemaGenerator) -> Option<Value> {
        Some(json!({"application/json": {"schema": schemas.subschema_for::<T>()}}))
    }
}
