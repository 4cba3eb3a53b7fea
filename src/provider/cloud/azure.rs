//! Azure OpenAI, and Claude in Microsoft Foundry.

use super::variables::{UrlPart, is_label};
use crate::protocol::{Error, Kind, Result};
use crate::provider::wire::Wire;
use crate::settings::variable;

pub(super) fn base_url(wire: Wire) -> Result<String> {
    if wire == Wire::Messages {
        let resource = UrlPart { provider: "Azure", what: "resource", example: "my-resource", is_valid: is_label };
        let resource = resource.read(&["ANTHROPIC_FOUNDRY_RESOURCE"]).map_err(|error| {
            let hint = error.hint.clone().unwrap_or_default();
            error.with_hint(format!("{hint}, or set ANTHROPIC_FOUNDRY_BASE_URL"))
        })?;
        return Ok(format!("https://{resource}.services.ai.azure.com/anthropic"));
    }
    let endpoint = variable("AZURE_OPENAI_ENDPOINT").filter(|endpoint| endpoint.contains("://"));
    let endpoint = endpoint.ok_or_else(|| {
        Error::new(Kind::Usage, "no endpoint is set for Azure")
            .with_hint("set AZURE_OPENAI_ENDPOINT to a URL such as https://my-resource.openai.azure.com")
    })?;
    // The endpoint is often copied with the API's path, or with that of one deployment.
    let root = endpoint.trim_end_matches('/');
    let root = root.strip_suffix("/openai").or(root.rsplit_once("/openai/").map(|(root, _)| root)).unwrap_or(root);
    Ok(format!("{root}/openai/v1"))
}
