//! Gives a repository back what a turn took from it. Nothing that it has gained since is removed.

use std::path::Path;

use super::file_plan::put;
use super::refs::{Refs, restored_branch};
use crate::file::linkless;
use crate::protocol::{Context, FileChange, Kind, LostRef, RepositoryLoss, Result, Version};

/// Says what it did. Doing it again changes nothing.
pub fn restore_repository(loss: &RepositoryLoss) -> Result<Vec<String>> {
    let git_dir = Path::new(&loss.git_dir);
    let (git, doing) = (Refs(git_dir), || format!("cannot restore {}", git_dir.display()));
    let put_back = |change: &FileChange| put(git_dir, &change.path, &change.before).or_kind(Kind::Io, doing);
    let is_missing = |change: &&FileChange| git_dir.join(&change.path).symlink_metadata().is_err();
    let files = || loss.files.iter().filter(|change| change.before.can_be_written());
    let (objects, mut others): (Vec<_>, Vec<_>) = files().partition(|it| matches!(it.before, Version::Large(_)));
    let mut done = Vec::new();

    // A repository that has been made anew and used since keeps its own files.
    let is_whole = loss.refs_after.as_ref().is_some_and(|left| *left == git.all().unwrap_or_default());
    if objects.iter().any(is_missing) && !is_whole {
        done.push(format!("restored objects in {}", git_dir.display()));
    }
    objects.into_iter().filter(is_missing).try_for_each(put_back)?;
    if is_whole {
        let has_head = others.iter().any(|change| change.path == Path::new("HEAD"));
        let folders = ["refs", "objects"].into_iter().filter(|_| has_head);
        folders
            .map(|name| git_dir.join(name))
            .try_for_each(|it| linkless::create_folders(&it).map(drop))
            .or_kind(Kind::Io, doing)?;
        // With HEAD it becomes a repository, so a restoration that is killed before that begins again.
        others.sort_by_key(|change| change.path == Path::new("HEAD"));
        others.drain(..).try_for_each(put_back)?;
        done.push(format!("restored {}", git_dir.display()));
    }
    others
        .iter()
        .copied()
        .filter(|change| ["config", ".git", "worktrees"].iter().any(|name| change.path.starts_with(name)))
        .filter(is_missing)
        .try_for_each(put_back)?;

    let now = git.all().unwrap_or_default();
    for lost in &loss.refs {
        let tip = now.get(&lost.name).map(String::as_str);
        let is_tag = lost.name.starts_with("refs/tags/");
        if tip.is_some_and(|tip| tip == lost.before || !is_tag && git.contains(tip, &lost.before)) {
            continue;
        }
        if tip.is_some() && tip == lost.after.as_deref() {
            // Unless the user has staged something since, the index goes back with its branch.
            let is_on_it = |index: &&&FileChange| {
                let dir = git_dir.join(&index.path).with_file_name("");
                index.path.ends_with("index")
                    && Refs(&dir).current_branch().as_ref() == Some(&lost.name)
                    && loss.staged_after.get(&*index.path.to_string_lossy()) == Some(&Refs(&dir).staged())
            };
            others.iter().filter(is_on_it).copied().try_for_each(put_back)?;
        }
        done.extend(restore_ref(&git, lost, tip).or_kind(Kind::Io, doing)?);
    }
    let stashes = git.stashes();
    for stash in loss.stashes.iter().rev().filter(|lost| stashes.iter().all(|stash| stash.id != lost.id)) {
        git.push_stash(stash).then_some(()).ok_or("git refuses a stash").or_kind(Kind::Io, doing)?;
        done.push(format!("restored the stash `{}`", stash.message));
    }
    Ok(done)
}

/// A ref that has moved on since the turn stays, and the lost commit gets a new branch.
fn restore_ref(git: &Refs, lost: &LostRef, tip: Option<&str>) -> Result<Option<String>, String> {
    let LostRef { name, before, after } = lost;
    if (tip.is_none() || tip == after.as_deref()) && git.set(name, before, tip) {
        let replaced = tip.map_or(String::new(), |tip| format!("; the turn had left it at {tip}"));
        return Ok(Some(format!("restored {name}{replaced}")));
    }
    let other = restored_branch(before);
    match git.all().is_some_and(|all| all.contains_key(&other)) {
        true => Ok(None),
        false if git.set(&other, before, None) => Ok(Some(format!("restored {name} as {other}, since it is in use"))),
        false => Err(format!("git refuses to point {name} at {before}")),
    }
}
