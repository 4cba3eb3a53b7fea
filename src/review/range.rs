//! Where the change under review starts and ends.

use super::ci::{PullRequest, github_event};
use crate::protocol::{Error, Kind, Result};
use crate::workspace::git::Git;

const FETCH_ALL: &str = "run `git fetch --unshallow`, or check out with `fetch-depth: 0` on GitHub \
                         and `GIT_DEPTH: \"0\"` on GitLab";

pub struct Range {
    /// None in a repository with no commit.
    pub base: Option<String>,
    /// None for the working tree.
    pub head: Option<String>,
    /// False where the files that the tools see are not those at the end of the change.
    pub is_checked_out: bool,
}

impl Range {
    /// `asked` is the value of `--base`.
    pub fn find(git: &Git, asked: Option<&str>) -> Result<Self> {
        let (checked_out, event) = (git.commit("HEAD")?, github_event()?);
        let range = Self::resolve(git, asked, PullRequest::of_this_job(&event), &checked_out)?;
        // These jobs have the default branch checked out, unless they ask for more. A clean review of that would mislead.
        if event.is_about_pull_request() && range.head.is_none() && range.base == checked_out && is_unchanged(git)? {
            return Err(Error::new(
                Kind::Usage,
                "this job is for a pull request, but vis was given none of its change",
            )
            .with_hint(
                "check out the request's head with its history, and pass --base with the branch that it targets",
            ));
        }
        Ok(range)
    }

    fn resolve(
        git: &Git,
        asked: Option<&str>,
        request: Option<PullRequest>,
        checked_out: &Option<String>,
    ) -> Result<Self> {
        let (base, head) = match (asked, request) {
            (None, None) => return Ok(Self { base: checked_out.clone(), head: None, is_checked_out: true }),
            (None, Some(PullRequest { bases, head })) => {
                let head = [head.unwrap_or("HEAD".into())];
                (first_commit(git, "base", &bases)?, Some(first_commit(git, "request's last commit", &head)?))
            }
            (Some(name), request) => {
                let base = first_commit(git, "base", &[name.to_owned()])?;
                (base, request.map(|request| unchanged_head(git, request, checked_out)).transpose()?.flatten())
            }
        };
        let Some(merge_base) = git.ask(&["merge-base", &base, head.as_deref().unwrap_or("HEAD")])? else {
            let error =
                |why| Error::new(Kind::NotFound, format!("the change has no merge base with {base:.12}: {why}"));
            return Err(match is_shallow(git)? {
                true => error("this clone is shallow").with_hint(FETCH_ALL),
                false => error("they share no history").with_hint("give --base the branch that this one came from"),
            });
        };
        Ok(Self { base: Some(merge_base), is_checked_out: head.is_none() || head == *checked_out, head })
    }
}

/// The request's last commit, if the checkout is that or a trial merge of it, and the job has changed no tracked file.
fn unchanged_head(git: &Git, request: PullRequest, checked_out: &Option<String>) -> Result<Option<String>> {
    let Some(head) = git.commit(request.head.as_deref().unwrap_or("HEAD"))? else { return Ok(None) };
    let is_checked_out = [checked_out, &git.commit("HEAD^2")?].iter().any(|it| it.as_ref() == Some(&head));
    Ok((is_checked_out && is_unchanged(git)?).then_some(head))
}

/// Whether the tracked files are as `HEAD` has them.
fn is_unchanged(git: &Git) -> Result<bool> {
    Ok(git.ask(&["diff", "--quiet", "--no-ext-diff", "--no-textconv", "HEAD", "--"])?.is_some())
}

fn first_commit(git: &Git, what: &str, names: &[String]) -> Result<String> {
    for name in names {
        if let Some(id) = git.commit(name)? {
            return Ok(id);
        }
    }
    let name = &names[0];
    let branch = name.strip_prefix("origin/").unwrap_or(name);
    let is_id = name.len() >= 40 && name.chars().all(|c| c.is_ascii_hexdigit());
    let is_relative = name.contains(['~', '^']);
    let hint = if !is_id && git.commit(&format!("origin/{name}"))?.is_some() {
        format!("pass `--base origin/{name}`")
    } else if is_shallow(git)? {
        let wanted = match is_id {
            _ if is_relative => String::new(),
            true => format!(" origin {name}"),
            false => format!(" origin {branch}:refs/remotes/origin/{branch}"),
        };
        format!("this clone is shallow: {}", FETCH_ALL.replace("--unshallow", &format!("--unshallow{wanted}")))
    } else if is_id {
        format!("fetch it with `git fetch origin {name}`")
    } else if is_relative {
        "check the name with `git log`".into()
    } else {
        format!("check the name, or run `git fetch origin {branch}:refs/remotes/origin/{branch}`")
    };
    Err(Error::new(Kind::NotFound, format!("the {what}, {name}, is not in this clone")).with_hint(hint))
}

fn is_shallow(git: &Git) -> Result<bool> {
    Ok(git.ask(&["rev-parse", "--is-shallow-repository"])?.is_some_and(|answer| answer == "true"))
}
