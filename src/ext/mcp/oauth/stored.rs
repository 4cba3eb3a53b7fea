//! A login among the stored secrets. It is filed under the server's URL, so a name alone never leads to a token.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use rmcp::transport::auth::AuthorizationMetadata;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::protocol::{Context, Kind, Result, now_ms, sha256_hex};
use crate::settings::{create_private_folder, read_vault, write_vault};

const LOCK_FOLDER: &str = "logins";
const RECORD: &str = "login";
/// Each has an entry of its own, since what is redacted is the whole value of an entry.
const SECRETS: [(&str, &str); 3] = [
    ("login.access_token", "/tokens/token_response/access_token"),
    ("login.refresh_token", "/tokens/token_response/refresh_token"),
    ("login.client_secret", "/client_secret"),
];
/// A token is renewed this long before it ends, or at half its life if that is later.
const MARGIN_SECONDS: u64 = 30;

/// rmcp's `StoredCredentials`, whose tokens it keeps in the types of another crate.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tokens(pub Value);

impl Tokens {
    pub fn access(&self) -> Option<&str> {
        self.0["token_response"]["access_token"].as_str()
    }

    pub fn refresh(&self) -> Option<&str> {
        self.0["token_response"]["refresh_token"].as_str()
    }

    pub fn client_id(&self) -> &str {
        self.0["client_id"].as_str().unwrap_or_default()
    }

    pub fn scopes(&self) -> Vec<String> {
        Vec::deserialize(&self.0["granted_scopes"]).unwrap_or_default()
    }

    pub fn is_due(&self) -> bool {
        let times = self.0["token_received_at"].as_u64().zip(self.0["token_response"]["expires_in"].as_u64());
        times.is_some_and(|(received, life)| {
            now_ms().unsigned_abs() / 1000 >= received.saturating_add(life - MARGIN_SECONDS.min(life / 2))
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Login {
    pub tokens: Tokens,
    /// As it was at the login. The refresh token goes nowhere else, whatever the server says later.
    pub metadata: AuthorizationMetadata,
    /// Only one that the authorization server issued when vis registered.
    pub client_secret: Option<String>,
    /// What the server has missed in the token. The next login asks for it.
    pub wanted_scopes: BTreeSet<String>,
}

#[derive(Clone)]
pub(super) struct LoginStore {
    home: PathBuf,
    vault: String,
}

impl LoginStore {
    pub fn new(home: &Path, url: &Url) -> Self {
        Self { home: home.to_owned(), vault: format!("{:.32}", sha256_hex(url.as_str().as_bytes())) }
    }

    /// None too for one that is damaged, which a new login replaces.
    pub fn read(&self) -> Result<Option<Login>> {
        let entries = read_vault(&self.home, &self.vault)?;
        let Some(mut login) = entries.get(RECORD).and_then(|text| text.parse::<Value>().ok()) else { return Ok(None) };
        for (name, pointer) in SECRETS {
            if let Some(place) = login.pointer_mut(pointer) {
                *place = json!(entries.get(name));
            }
        }
        Ok(serde_json::from_value(login).ok())
    }

    /// None removes it. The caller holds [`Self::lock`].
    pub fn write(&self, login: Option<&Login>) -> Result<()> {
        let mut entries = BTreeMap::new();
        if let Some(mut login) = login.map(|login| json!(login)) {
            for (name, pointer) in SECRETS {
                if let Some(Value::String(secret)) = login.pointer_mut(pointer).map(Value::take) {
                    entries.insert(name, secret);
                }
            }
            entries.insert(RECORD, login.to_string());
        }
        write_vault(&self.home, &self.vault, entries)
    }

    /// Keeps other processes from changing the login until the file is dropped. A refresh token may be good only once.
    pub async fn lock(&self) -> Result<File> {
        let (folder, vault) = (self.home.join(LOCK_FOLDER), self.vault.clone());
        let lock = move || {
            create_private_folder(&folder)?;
            let file = File::options().append(true).create(true).open(folder.join(vault))?;
            file.lock().map(|()| file)
        };
        let locked = tokio::task::spawn_blocking(lock).await.map_err(std::io::Error::other).flatten();
        locked.or_kind(Kind::Io, || format!("cannot write in {}", self.home.display()))
    }
}
