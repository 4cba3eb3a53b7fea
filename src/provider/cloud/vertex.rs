//! Google Cloud's Vertex AI.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::variables::{UrlPart, is_region};
use crate::protocol::Result;
use crate::provider::wire::Wire;

/// `@` sets a model's version apart, and stays as it is.
const ESCAPED_IN_ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'@');

/// Each maker's SDK has a variable of its own. The other's is the second choice.
fn by_preference(wire: Wire, of_anthropic: &'static str, of_google: &'static str) -> [&'static str; 2] {
    if wire == Wire::Messages { [of_anthropic, of_google] } else { [of_google, of_anthropic] }
}

fn region(wire: Wire) -> Result<String> {
    let region = UrlPart { provider: "Vertex", what: "region", example: "global", is_valid: is_region };
    region.read(&by_preference(wire, "CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"))
}

/// An old project's id may begin with a domain, as in `example.com:shop`.
fn is_project(text: &str) -> bool {
    !text.starts_with(['.', ':']) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
}

fn publishers_path(wire: Wire) -> Result<String> {
    let project = UrlPart { provider: "Vertex", what: "project", example: "my-project", is_valid: is_project };
    let project = project.read(&by_preference(wire, "ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"))?;
    Ok(format!("/projects/{project}/locations/{}/publishers", region(wire)?))
}

pub(super) fn base_url(wire: Wire) -> Result<String> {
    let root = match region(wire)?.as_str() {
        "global" => "https://aiplatform.googleapis.com/v1".to_owned(),
        area @ ("us" | "eu") if wire == Wire::Messages => format!("https://aiplatform.{area}.rep.googleapis.com/v1"),
        region => format!("https://{region}-aiplatform.googleapis.com/v1"),
    };
    Ok(if wire == Wire::Messages { root } else { format!("{root}{}/openai/v1", publishers_path(wire)?) })
}

pub(super) fn claude_path(id: &str) -> Result<String> {
    let model = utf8_percent_encode(id, ESCAPED_IN_ID);
    Ok(format!("{}/anthropic/models/{model}:streamRawPredict", publishers_path(Wire::Messages)?))
}
