//! Amazon Bedrock, through its Mantle endpoint.

use reqwest::Url;

use super::variables::{UrlPart, is_region};
use crate::protocol::Result;
use crate::provider::wire::Wire;

fn region() -> Result<String> {
    let region = UrlPart { provider: "Bedrock", what: "region", example: "us-east-1", is_valid: is_region };
    region.read(&["AWS_REGION", "AWS_DEFAULT_REGION"])
}

pub(super) fn base_url(wire: Wire) -> Result<String> {
    let path = if wire == Wire::Messages { "anthropic" } else { "openai/v1" };
    Ok(format!("https://bedrock-mantle.{}.api.aws/{path}", region()?))
}

/// The service and the region that a request to `url` is signed for. A host of AWS's own names both.
pub fn signing_scope(url: &Url) -> Result<(&'static str, String)> {
    let labels: Vec<&str> = url.host_str().unwrap_or_default().split('.').collect();
    let is_of_aws = labels.iter().any(|label| matches!(*label, "aws" | "amazonaws"));
    let named = labels.windows(2).filter(|_| is_of_aws).find_map(|pair| match pair[0] {
        "bedrock-mantle" => Some(("bedrock-mantle", pair[1].to_owned())),
        "bedrock-runtime" | "bedrock-runtime-fips" => Some(("bedrock", pair[1].to_owned())),
        _ => None,
    });
    named.map_or_else(|| Ok(("bedrock-mantle", region()?)), Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_of_aws_names_its_service_and_region() {
        for (host, service) in [
            ("bedrock-mantle.eu-west-1.api.aws", "bedrock-mantle"),
            ("bedrock-runtime.eu-west-1.amazonaws.com", "bedrock"),
            ("vpce-1.bedrock-runtime.eu-west-1.vpce.amazonaws.com", "bedrock"),
        ] {
            let url = format!("https://{host}/openai/v1").parse().unwrap();
            assert_eq!(signing_scope(&url).unwrap(), (service, "eu-west-1".to_owned()));
        }
    }
}
