//! Downloads from the Hugging Face hub that resume, retry and are checked.

use std::fs::{self, File};
use std::io::{IsTerminal, Read, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::header::{ACCEPT_ENCODING, CONTENT_RANGE, RANGE};
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use sha2::{Digest, Sha256};

use super::threads::off_thread;
use crate::protocol::{Context, Error, Kind, Result};
use crate::provider::http;
use crate::settings::{Settings, keys, variable};

const MAX_IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// A download of fewer bytes shows no progress and no message.
const MIN_ANNOUNCED_SIZE: u64 = 100_000;

/// How long a download may stall, and how often it is tried again.
#[derive(Clone, Copy)]
pub(super) struct RetryPolicy {
    idle_timeout: Duration,
    retries: u64,
    delay: Duration,
}

impl RetryPolicy {
    pub fn new(settings: &Settings) -> Self {
        Self {
            idle_timeout: settings
                .get(keys::REQUEST_IDLE_TIMEOUT)
                .map_or(MAX_IDLE_TIMEOUT, |idle| idle.min(MAX_IDLE_TIMEOUT)),
            retries: settings.get(keys::RETRY_ATTEMPTS).unwrap_or(crate::provider::retry::FEW_RETRIES),
            delay: settings.get(keys::RETRY_DELAY).unwrap_or_default(),
        }
    }

    /// Waits before the retry that follows `failures` earlier ones, or gives the error back.
    async fn wait_after(&self, error: Error, failures: u64) -> Result<()> {
        if !error.retryable || failures >= self.retries {
            return Err(error);
        }
        tokio::time::sleep(self.delay.saturating_mul(1 << failures.min(6))).await;
        Ok(())
    }
}

pub(super) struct RemoteFile {
    pub revision: String,
    pub name: String,
    pub size: u64,
    pub checksum: Checksum,
}

impl RemoteFile {
    /// A file gets its name only after its checksum has passed.
    pub fn is_in(&self, folder: &Path) -> bool {
        fs::metadata(folder.join(&self.name)).is_ok_and(|metadata| metadata.len() == self.size)
    }
}

/// The hub knows large files by their SHA-256, and small ones by their id in git.
#[derive(Clone)]
pub(super) enum Checksum {
    Sha256(String),
    GitBlob(String),
}

impl Checksum {
    fn matches(&self, path: &Path) -> anyhow::Result<bool> {
        match self {
            Self::GitBlob(id) => Ok(git2::Oid::hash_file(git2::ObjectType::Blob, path)?.to_string() == *id),
            Self::Sha256(expected) => {
                let mut file = File::open(path)?;
                let mut hasher = Sha256::new();
                let mut buffer = vec![0; 1 << 20];
                while let count @ 1.. = file.read(&mut buffer)? {
                    hasher.update(&buffer[..count]);
                }
                Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == *expected)
            }
        }
    }
}

/// One repository on the hub.
pub(super) struct Hub {
    endpoint: Url,
    repo: String,
    retry_policy: RetryPolicy,
}

impl Hub {
    pub fn new(repo: &str, retry_policy: RetryPolicy) -> Result<Self> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let endpoint = Url::parse(&endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let endpoint = endpoint.ok_or_else(|| Error::new(Kind::Usage, "HF_ENDPOINT is not an http or https URL"))?;
        Ok(Self { endpoint, repo: repo.into(), retry_policy })
    }

    /// A file's exact revision, size and checksum; None if the hub has no such file.
    pub async fn describe(&self, revision: &str, name: &str) -> Result<Option<RemoteFile>> {
        // The headers with these facts are on the hub's redirect, not on the file server's answer.
        let client = http::confined_client(&self.endpoint)?;
        let mut failures = 0;
        let response = loop {
            match self.send(client.head(self.url(revision, name)), name).await {
                Ok(response) => break response,
                Err(error) if error.kind == Kind::NotFound => return Ok(None),
                Err(error) => self.retry_policy.wait_after(error, failures).await?,
            }
            failures += 1;
        };
        let described = read_description(&response, name);
        described.map(Some).ok_or_else(|| self.failure(Kind::InvalidReply, name, "the hub gave no checksum for it"))
    }

    /// Downloads those of `files` that `folder` lacks. The caller holds the folder's lock.
    pub async fn download(&self, files: &[RemoteFile], folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).or_kind(Kind::Io, || format!("cannot create {}", folder.display()))?;
        let missing: Vec<_> = files.iter().filter(|file| !file.is_in(folder)).collect();
        let bar = self.progress_bar(missing.iter().fold(0, |sum, file| file.size.saturating_add(sum)));
        let mut done = 0;
        for file in missing {
            self.download_file(file, folder, &|bytes| bar.set_position(done + bytes)).await?;
            done += file.size;
        }
        Ok(())
    }

    fn progress_bar(&self, size: u64) -> ProgressBar {
        let message = format!("downloading {}", self.repo);
        if size < MIN_ANNOUNCED_SIZE {
            return ProgressBar::hidden();
        }
        if !std::io::stderr().is_terminal() {
            let _ = writeln!(std::io::stderr(), "{message} ({}), once", DecimalBytes(size));
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes} {eta}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        ProgressBar::new(size).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear)
    }

    async fn download_file(&self, file: &RemoteFile, folder: &Path, on_progress: &(dyn Fn(u64) + Sync)) -> Result<()> {
        let part = folder.join(format!("{}.part", file.name));
        let doing = || format!("cannot write {}", part.display());
        let mut may_be_stale = file_size(&part) > 0;
        loop {
            self.resume_with_retries(file, &part, on_progress).await?;
            let (checksum, path) = (file.checksum.clone(), part.clone());
            if off_thread(move || checksum.matches(&path)).await?.or_kind(Kind::Io, doing)? {
                return fs::rename(&part, folder.join(&file.name)).or_kind(Kind::Io, doing);
            }
            fs::remove_file(&part).or_kind(Kind::Io, doing)?;
            // What an earlier run left may have been the damaged part.
            if !std::mem::take(&mut may_be_stale) {
                return Err(self
                    .failure(Kind::InvalidReply, &file.name, "its checksum is wrong, so it was deleted")
                    .with_hint("try again; if this lasts, check HF_ENDPOINT and any proxy"));
            }
        }
    }

    async fn resume_with_retries(
        &self,
        file: &RemoteFile,
        part: &Path,
        on_progress: &(dyn Fn(u64) + Sync),
    ) -> Result<()> {
        let mut furthest = file_size(part);
        let mut failures = 0;
        while let Err(error) = self.resume(file, part, on_progress).await {
            // An attempt that got further than any before it resets the count of failures.
            if file_size(part) > furthest {
                furthest = file_size(part);
                failures = 0;
            }
            self.retry_policy.wait_after(error, failures).await?;
            failures += 1;
        }
        Ok(())
    }

    /// Makes `part` at least as long as `file`, with one request at most.
    async fn resume(&self, file: &RemoteFile, part: &Path, on_progress: &(dyn Fn(u64) + Sync)) -> Result<()> {
        let doing = || format!("cannot write {}", part.display());
        let mut output = File::options().create(true).append(true).open(part).or_kind(Kind::Io, doing)?;
        let mut downloaded = file_size(part);
        if downloaded >= file.size {
            return Ok(());
        }
        let request = http::client(&self.endpoint)?.get(self.url(&file.revision, &file.name));
        let request = if downloaded > 0 { request.header(RANGE, format!("bytes={downloaded}-")) } else { request };
        let mut response = self.send(request, &file.name).await?;
        let range = header(&response, CONTENT_RANGE.as_str());
        let is_resumed = range.is_some_and(|range| range.starts_with(&format!("bytes {downloaded}-")));
        if !is_resumed {
            output.set_len(0).or_kind(Kind::Io, doing)?;
            downloaded = 0;
        }
        while downloaded < file.size {
            let chunk = self.with_idle_timeout(response.chunk(), &file.name).await?;
            let chunk = chunk.ok_or_else(|| self.failure(Kind::StreamCut, &file.name, "it ended early"))?;
            output.write_all(&chunk).or_kind(Kind::Io, doing)?;
            downloaded += chunk.len() as u64;
            on_progress(downloaded);
        }
        output.sync_data().or_kind(Kind::Io, doing)
    }

    async fn send(&self, request: RequestBuilder, name: &str) -> Result<Response> {
        let token = variable("HF_TOKEN");
        let mut request = request.header(ACCEPT_ENCODING, "identity");
        if let Some(token) = &token {
            request = request.bearer_auth(token);
        }
        let response = self.with_idle_timeout(request.send(), name).await?;
        let status = response.status();
        let failure = |kind| self.failure(kind, name, &format!("the hub answered {status}"));
        match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(failure(if token.is_some() { Kind::RejectedCredentials } else { Kind::MissingCredentials })
                    .with_hint("check the name; a private or gated repository needs an HF_TOKEN that may read it"))
            }
            StatusCode::NOT_FOUND => Err(failure(Kind::NotFound)),
            StatusCode::TOO_MANY_REQUESTS => Err(failure(Kind::RateLimited)),
            _ if status.is_server_error() => Err(failure(Kind::ProviderUnavailable)),
            _ if status.is_client_error() => Err(failure(Kind::RequestRejected)),
            _ => Ok(response),
        }
    }

    async fn with_idle_timeout<T>(&self, step: impl Future<Output = reqwest::Result<T>>, name: &str) -> Result<T> {
        let error = match tokio::time::timeout(self.retry_policy.idle_timeout, step).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => self.failure(Kind::ProviderUnavailable, name, &http::root_cause(&error)),
            Err(_) => self.failure(
                Kind::ProviderTimeout,
                name,
                &format!("nothing came for {:?}", self.retry_policy.idle_timeout),
            ),
        };
        Err(error.with_hint("run the command again to resume; HF_ENDPOINT names a mirror"))
    }

    fn url(&self, revision: &str, name: &str) -> String {
        format!("{}/{}/resolve/{revision}/{name}", self.endpoint.as_str().trim_end_matches('/'), self.repo)
    }

    fn failure(&self, kind: Kind, name: &str, why: &str) -> Error {
        Error::new(kind, format!("cannot download {name} of {}: {why}", self.repo))
    }
}

fn read_description(response: &Response, name: &str) -> Option<RemoteFile> {
    let is_hex = |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let tag = header(response, "x-linked-etag").or_else(|| header(response, "etag"))?;
    let tag = tag.trim_start_matches("W/").trim_matches('"').to_ascii_lowercase();
    Some(RemoteFile {
        revision: header(response, "x-repo-commit").filter(is_hex)?.into(),
        name: name.into(),
        size: header(response, "x-linked-size").or_else(|| header(response, "content-length"))?.parse().ok()?,
        checksum: match tag.len() {
            64 => Checksum::Sha256(tag),
            40 => Checksum::GitBlob(tag),
            _ => return None,
        },
    })
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn file_size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}
