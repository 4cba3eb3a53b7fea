//! Where a model's files are: in a folder of the user's, or on the hub and then in the cache.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::config::{Config, read_json};
use super::hub::{Checksum, Hub, RemoteFile, RetryPolicy};
use super::threads::off_thread;
use crate::protocol::{Context, Error, Kind, Result};
use crate::settings::cache_dir;

pub(super) const PINNED_REPO: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const PINNED_REVISION: &str = "12fd25f77366fa6b3b4b768ec3050bf629380bac";
const PINNED_FILES: [(&str, u64, &str); 3] = [
    (CONFIG, 861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
    (TOKENIZER, 2_104_556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"),
    (WEIGHTS, 269_060_552, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"),
];

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const SHARD_INDEX: &str = "model.safetensors.index.json";
/// The file that names the revision of a repository which has been downloaded in full.
const CURRENT: &str = "current";

pub(super) enum ModelSource {
    Pinned,
    Repo(String),
    Folder(PathBuf),
}

impl ModelSource {
    /// A folder wins over a repository of the same name.
    pub fn parse(spec: Option<&str>) -> Result<Self> {
        let Some(spec) = spec.filter(|spec| *spec != PINNED_REPO) else { return Ok(Self::Pinned) };
        // The shell leaves a tilde in the middle of a word alone.
        let in_home = spec.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        let folder = in_home.unwrap_or_else(|| spec.into());
        if folder.is_dir() {
            return std::path::absolute(folder).map(Self::Folder).or_kind(Kind::Io, || format!("cannot find {spec}"));
        }
        match spec.split_once('/') {
            Some((owner, name)) if is_plain_name(owner) && is_plain_name(name) => Ok(Self::Repo(spec.into())),
            _ => Err(Error::new(Kind::NotFound, format!("`{spec}` is neither a folder nor a hub repository"))
                .with_hint("use `-m local`, `-m local/OWNER/NAME` or `-m local/./FOLDER`")),
        }
    }

    /// The folder that holds all of the model, if there is one yet.
    pub fn on_disk(&self) -> Result<Option<PathBuf>> {
        Ok(match self {
            Self::Folder(folder) => Some(folder.clone()),
            Self::Pinned => {
                let folder = repo_cache(PINNED_REPO)?.join(PINNED_REVISION);
                pinned_files().all(|file| file.is_in(&folder)).then_some(folder)
            }
            Self::Repo(repo) => {
                let cache = repo_cache(repo)?;
                let folder = std::fs::read_to_string(cache.join(CURRENT)).ok().map(|revision| cache.join(revision));
                folder.filter(|folder| weight_files(folder).is_ok())
            }
        })
    }

    /// The folder that holds all of the model, after a download if need be.
    pub async fn fetch(&self, retry_policy: RetryPolicy) -> Result<PathBuf> {
        if let Some(folder) = self.on_disk()? {
            return Ok(folder);
        }
        let repo = if let Self::Repo(repo) = self { repo } else { PINNED_REPO };
        let cache = repo_cache(repo)?;
        let _lock = lock(&cache).await?;
        if let Some(fetched_meanwhile) = self.on_disk()? {
            return Ok(fetched_meanwhile);
        }
        let hub = Hub::new(repo, retry_policy)?;
        if let Self::Repo(_) = self {
            return fetch_newest(&hub, repo, &cache).await;
        }
        let folder = cache.join(PINNED_REVISION);
        hub.download(&pinned_files().collect::<Vec<_>>(), &folder).await?;
        Ok(folder)
    }
}

async fn fetch_newest(hub: &Hub, repo: &str, cache: &Path) -> Result<PathBuf> {
    let lacks = |name: &str| {
        Error::new(Kind::NotFound, format!("the hub has no {name} for {repo}"))
            .with_hint("check the name; the repository needs config.json, tokenizer.json and safetensors weights")
    };
    let config = hub.describe("main", CONFIG).await?.ok_or_else(|| lacks(CONFIG))?;
    let revision = config.revision.clone();
    let folder = cache.join(&revision);
    // Another architecture is refused before its weights are fetched.
    hub.download(&[config], &folder).await?;
    Config::read(&folder)?;

    let mut files = vec![hub.describe(&revision, TOKENIZER).await?.ok_or_else(|| lacks(TOKENIZER))?];
    if let Some(weights) = hub.describe(&revision, WEIGHTS).await? {
        files.push(weights);
    } else {
        let index = hub.describe(&revision, SHARD_INDEX).await?.ok_or_else(|| lacks(WEIGHTS))?;
        hub.download(&[index], &folder).await?;
        for shard in shard_names(&folder)? {
            files.push(hub.describe(&revision, &shard).await?.ok_or_else(|| lacks(&shard))?);
        }
    }
    hub.download(&files, &folder).await?;
    std::fs::write(cache.join(CURRENT), revision)
        .or_kind(Kind::Io, || format!("cannot write in {}", cache.display()))?;
    Ok(folder)
}

/// The safetensors files of the model in `folder`. It is an error if the model lacks any file.
pub(super) fn weight_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_sharded = !folder.join(WEIGHTS).is_file() && folder.join(SHARD_INDEX).is_file();
    let weights = if is_sharded { shard_names(folder)? } else { BTreeSet::from([WEIGHTS.to_owned()]) };
    let needed = [CONFIG, TOKENIZER].into_iter().chain(weights.iter().map(String::as_str));
    let missing: Vec<_> = needed.filter(|name| !folder.join(name).is_file()).collect();
    if !missing.is_empty() {
        return Err(Error::new(Kind::InvalidInput, format!("{} lacks {}", folder.display(), missing.join(", ")))
            .with_hint("a model needs config.json, tokenizer.json and safetensors weights; llama-server runs GGUF"));
    }
    Ok(weights.iter().map(|name| folder.join(name)).collect())
}

fn shard_names(folder: &Path) -> Result<BTreeSet<String>> {
    let path = folder.join(SHARD_INDEX);
    let index = read_json(&path)?;
    let name = |shard: &serde_json::Value| shard.as_str().filter(|name| is_plain_name(name)).map(str::to_owned);
    index["weight_map"].as_object().and_then(|shards| shards.values().map(name).collect()).ok_or_else(|| {
        Error::new(Kind::InvalidInput, format!("{} does not map the weights to files beside it", path.display()))
    })
}

/// Whether `name` is safe as one step of a path or a URL.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first| first != '.') && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn pinned_files() -> impl Iterator<Item = RemoteFile> {
    PINNED_FILES.into_iter().map(|(name, size, sha256)| RemoteFile {
        revision: PINNED_REVISION.into(),
        name: name.into(),
        size,
        checksum: Checksum::Sha256(sha256.into()),
    })
}

fn repo_cache(repo: &str) -> Result<PathBuf> {
    Ok(cache_dir()?.join("models").join(repo))
}

/// Waits for any other process that downloads into `cache`.
async fn lock(cache: &Path) -> Result<File> {
    let path = cache.join("lock");
    let created = std::fs::create_dir_all(cache).and_then(|()| File::create(path));
    let wait_for_lock = move || -> std::io::Result<File> {
        let file = created?;
        file.lock()?;
        Ok(file)
    };
    let locked = off_thread(wait_for_lock).await?;
    locked
        .or_kind(Kind::Io, || format!("cannot write in {}", cache.display()))
        .map_err(|error| error.with_hint("set VIS_CACHE_DIR to a writable folder"))
}
