//! What differs from one cloud to the next, and between the two makers' models on each.

use serde::Deserialize;

use super::{azure, bedrock, vertex};
use crate::protocol::Result;
use crate::provider::wire::Wire;
use crate::settings::variable;

/// The variables that hold a key to a cloud's models and to nothing else.
pub const KEY_VARIABLES: [&str; 5] = [
    "AWS_BEARER_TOKEN_BEDROCK",
    "ANTHROPIC_AWS_API_KEY",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "AZURE_OPENAI_API_KEY",
];
/// Credentials that open a cloud's models, and that other programs of a job use too.
pub const SHARED_VARIABLES: [&str; 6] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "CLOUDSDK_AUTH_ACCESS_TOKEN",
    "GOOGLE_OAUTH_ACCESS_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cloud {
    Bedrock,
    Vertex,
    Azure,
}

impl Cloud {
    /// The name of its preset, and of its rows in the list of models.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bedrock => "bedrock",
            Self::Vertex => "vertex",
            Self::Azure => "azure",
        }
    }

    pub fn wire_of(id: &str) -> Wire {
        if id.to_ascii_lowercase().contains("claude") { Wire::Messages } else { Wire::Responses }
    }

    /// The first that is set counts.
    pub fn key_variables(self, wire: Wire) -> &'static [&'static str] {
        match (self, wire) {
            (Self::Bedrock, Wire::Messages) => &["AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_AWS_API_KEY"],
            (Self::Bedrock, _) => &["AWS_BEARER_TOKEN_BEDROCK"],
            (Self::Vertex, _) => &["CLOUDSDK_AUTH_ACCESS_TOKEN", "GOOGLE_OAUTH_ACCESS_TOKEN"],
            (Self::Azure, Wire::Messages) => &["ANTHROPIC_FOUNDRY_API_KEY"],
            (Self::Azure, _) => &["AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_API_KEY"],
        }
    }

    /// The headers that take a bare key, in place of `Authorization: Bearer`.
    pub fn key_headers(self, wire: Wire) -> &'static [&'static str] {
        if (self, wire) == (Self::Azure, Wire::Messages) { &["x-api-key", "api-key"] } else { &[] }
    }

    /// The way to a credential for someone who has logged in to the cloud. `variable` sets the key command.
    pub fn login_hint(self, variable: &str) -> String {
        match self {
            Self::Bedrock => "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; for a profile or a role, run \
                              `eval \"$(aws configure export-credentials --format env)\"`"
                .into(),
            Self::Vertex => format!("{variable}='gcloud auth print-access-token'"),
            Self::Azure => format!(
                "{variable}='az account get-access-token --scope https://cognitiveservices.azure.com/.default \
                 --query accessToken -o tsv'"
            ),
        }
    }

    /// The URL in the SDK's variable for one, or else the cloud's own.
    pub fn base_url(self, wire: Wire) -> Result<String> {
        let given = match (self, wire) {
            (Self::Bedrock, Wire::Messages) => variable("ANTHROPIC_BEDROCK_MANTLE_BASE_URL"),
            (Self::Bedrock, _) => variable("AWS_BEDROCK_BASE_URL"),
            (Self::Vertex, Wire::Messages) => variable("ANTHROPIC_VERTEX_BASE_URL"),
            (Self::Azure, Wire::Messages) => variable("ANTHROPIC_FOUNDRY_BASE_URL"),
            (Self::Vertex | Self::Azure, _) => None,
        };
        match (given, self) {
            (Some(given), _) => Ok(given),
            (None, Self::Bedrock) => bedrock::base_url(wire),
            (None, Self::Vertex) => vertex::base_url(wire),
            (None, Self::Azure) => azure::base_url(wire),
        }
    }

    /// What follows the base URL, if the cloud takes the model's id there and not in the body.
    pub fn model_path(self, wire: Wire, id: &str) -> Result<Option<String>> {
        ((self, wire) == (Self::Vertex, Wire::Messages)).then(|| vertex::claude_path(id)).transpose()
    }
}

/// The provider that makes a cloud's model, and the model's id there.
pub fn maker_of(id: &str) -> (&'static str, &str) {
    let maker = if Cloud::wire_of(id) == Wire::Messages { "anthropic" } else { "openai" };
    // As in Bedrock's `us.openai.gpt-6.2-sol` and Vertex's `claude-opus-4-5@20251101`.
    let id = id.split_once(&format!("{maker}.")).map_or(id, |(_, bare)| bare);
    (maker, id.split_once('@').map_or(id, |(bare, _)| bare))
}
