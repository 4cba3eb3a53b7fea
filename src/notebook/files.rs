//! The branch's `files/`.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Url;

use super::{MAX_NAME_BYTES, Notebook, invalid};
use crate::protocol::{Context, Error, Kind, Result, new_runtime};
use crate::provider::http;

const MAX_FILE_BYTES: usize = 32 << 20;
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(300);

fn too_large() -> Error {
    Error::new(Kind::InputTooLarge, format!("a file of a branch may have at most {} MiB", MAX_FILE_BYTES >> 20))
}

impl Notebook {
    /// Gives the file's path in the branch.
    fn save(&self, given: &str, bytes: &[u8]) -> Result<String> {
        let base = given.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = base.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
        if name.trim_matches('.').is_empty() || name.len() > MAX_NAME_BYTES {
            return Err(invalid(format!("`{given:.80}` cannot be the name of a file")).with_hint("give another name"));
        }
        if bytes.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let folder = self.branch.folder.join("files");
        let saved =
            std::fs::create_dir_all(&folder).and_then(|()| crate::file::write_atomically(&folder.join(&name), bytes));
        saved.or_kind(Kind::Io, || format!("cannot save {name}")).map(|()| format!("files/{name}"))
    }

    pub(super) fn save_text(&self, name: &str, data: String, is_base64: bool) -> Result<String> {
        let bytes = if is_base64 { BASE64_STANDARD.decode(data.trim()) } else { Ok(data.into_bytes()) };
        self.save(name, &bytes.or_kind(Kind::InvalidInput, || "the data is not base64".into())?)
    }

    pub(super) fn download(&self, given: &str, name: Option<String>) -> Result<String> {
        let url = Url::parse(given).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| invalid(format!("`{given:.200}` is no http or https URL")))?;
        let last = url.path_segments().and_then(|mut all| all.rfind(|it| !it.is_empty())).unwrap_or("download");
        let name = name.unwrap_or_else(|| percent_encoding::percent_decode_str(last).decode_utf8_lossy().into());
        let failed = |cause: reqwest::Error| {
            Error::new(Kind::Io, format!("cannot download {name}: {}", http::root_cause(&cause.without_url())))
        };
        let fetch = async {
            let response = http::client(&url)?.get(url.clone()).timeout(DOWNLOAD_TIMEOUT).send().await;
            let (mut response, mut bytes) =
                (response.and_then(reqwest::Response::error_for_status).map_err(failed)?, Vec::new());
            while let Some(chunk) = response.chunk().await.map_err(failed)? {
                bytes.extend(chunk);
                if bytes.len() > MAX_FILE_BYTES {
                    return Err(too_large());
                }
            }
            Ok(bytes)
        };
        self.save(&name, &new_runtime()?.block_on(fetch)?)
    }
}
