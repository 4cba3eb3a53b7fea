//! AWS's Signature Version 4, with the keys in the environment.

use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{PayloadChecksumKind, SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};

use crate::protocol::{Error, Kind, Result};
use crate::provider::cloud::signing_scope;
use crate::provider::wire::Wire;
use crate::secret::{Redactor, Secret};
use crate::settings::variable;

const KEY_ID: &str = "AWS_ACCESS_KEY_ID";
const SECRET_KEY: &str = "AWS_SECRET_ACCESS_KEY";
const SESSION_TOKEN: &str = "AWS_SESSION_TOKEN";

pub struct Signer {
    credentials: Credentials,
    service: &'static str,
    region: String,
    checksum: PayloadChecksumKind,
}

impl Signer {
    pub const SOURCE: &str = "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN";

    pub fn has_keys() -> bool {
        variable(KEY_ID).or_else(|| variable(SECRET_KEY)).is_some()
    }

    pub fn new(url: &Url, wire: Wire, redactor: &Redactor) -> Result<Self> {
        let required = |name, other| {
            variable(name).ok_or_else(|| {
                Error::new(Kind::MissingCredentials, format!("{other} is set without {name}")).with_hint("set both")
            })
        };
        let (id, secret) = (required(KEY_ID, SECRET_KEY)?, required(SECRET_KEY, KEY_ID)?);
        let token = variable(SESSION_TOKEN);
        redactor.learn([&id, &secret].into_iter().chain(&token).filter_map(|value| Secret::own(value)));
        let (service, region) = signing_scope(url)?;
        // OpenAI's SDK sends the body's digest in a header, and Anthropic's does not.
        let checksum =
            if wire == Wire::Messages { PayloadChecksumKind::NoHeader } else { PayloadChecksumKind::XAmzSha256 };
        Ok(Self { credentials: Credentials::new(id, secret, token, None, "environment"), service, region, checksum })
    }

    /// Nothing of the request may change afterwards. A signature holds for a few minutes, so each try gets its own.
    pub fn sign(&self, url: &Url, headers: &mut HeaderMap, body: &[u8]) -> Result<()> {
        self.try_sign(url, headers, body).map_err(|cause| {
            Error::new(Kind::Usage, format!("cannot sign the request: {cause}"))
                .with_hint(format!("look for a line break in {}", Self::SOURCE))
        })
    }

    fn try_sign(&self, url: &Url, headers: &mut HeaderMap, body: &[u8]) -> anyhow::Result<()> {
        let identity = self.credentials.clone().into();
        let mut settings = SigningSettings::default();
        settings.payload_checksum_kind = self.checksum;
        let params = SigningParams::builder().identity(&identity).name(self.service).region(&self.region);
        let params = params.time(SystemTime::now()).settings(settings).build()?.into();
        headers.remove(AUTHORIZATION);
        // A header that is not ASCII goes unsigned, which AWS allows.
        let signed = headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let request = SignableRequest::new("POST", url.as_str(), signed, SignableBody::Bytes(body))?;
        for header in sign(request, &params)?.into_parts().0.into_parts().0 {
            let mut value = HeaderValue::try_from(header.value())?;
            value.set_sensitive(true);
            headers.insert(header.name(), value);
        }
        Ok(())
    }
}
