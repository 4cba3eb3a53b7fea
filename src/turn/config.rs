//! The one place where a turn's options, its agent, its session and the settings are weighed against each other.
//!
//! An option beats the agent, which beats the session, which beats the settings. The origin's bounds beat them all.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::input::{AttemptInput, TurnInput, TurnOrigin};
use super::options::TurnOptions;
use crate::agent::{Budget, Deadline, Limits};
use crate::app::Vis;
use crate::notebook::agents::AgentDefinition;
use crate::protocol::{Error, Kind, Level, Reasoning, Result};
use crate::provider;
use crate::sandbox::Hosts;
use crate::settings::Settings;
use crate::settings::keys::{self, TypedKey};
use crate::tool::{ALL_TOOLS, TimeLimits};
use crate::workspace::{Globs, Workspace};

const DEFAULT_VERIFY_ROUNDS: u32 = 3;
/// Protected along with the setting's paths, or one turn could lift the protection for the next.
const PROJECT_SETTINGS: &str = "/.vis/settings.toml";

/// How a turn runs. It never changes once it is resolved.
pub struct TurnConfig {
    pub(super) origin: TurnOrigin,
    /// The agent that the turn runs as.
    pub(super) agent_name: Option<String>,
    pub(super) model: ModelConfig,
    pub(super) prompt: PromptConfig,
    pub access: AccessConfig,
    pub(super) tools: ToolConfig,
    pub(super) extensions: ExtensionConfig,
    pub(super) limits: Limits,
    /// The origin's, and the turn's own. Each reply is charged to them all.
    pub(super) budgets: Vec<Budget>,
    pub(super) checks: CheckConfig,
    pub(super) draft: DraftConfig,
    /// Set for an attempt at another turn.
    pub(super) attempt: Option<Arc<AttemptInput>>,
    /// Takes no settings but the environment's, and no extensions that are only found, AGENTS.md or skills.
    pub(super) is_hermetic: bool,
    /// What the turns that this one starts begin with.
    pub(super) child_options: TurnOptions,
    pub(super) warnings: Vec<String>,
}

pub(super) struct ModelConfig {
    /// None for the default model of the first provider that has its key.
    pub name: Option<String>,
    /// An agent's `opus` or the like, which takes the place of `name` if it has a key.
    pub alias: Option<String>,
    /// Whether the caller has named the model, which then beats a command's.
    pub is_given: bool,
    pub fallback: Option<String>,
    /// The models of later attempts.
    pub escalation: Vec<String>,
    pub reasoning: Option<Reasoning>,
    pub extra_body: Option<Map<String, Value>>,
}

/// A part that is None stays as the session has it when the turn starts.
pub(super) struct PromptConfig {
    pub system: Option<String>,
    /// An agent's prompt. Unlike `system`, it leaves what vis says of the folder, the sandbox and the limits.
    pub role: Option<String>,
    pub append_system: Option<String>,
    /// The prompt is plain text, even if it looks like a command.
    pub is_literal: bool,
}

pub struct AccessConfig {
    pub level: Level,
    /// What commands may reach below the level `network`.
    pub hosts: Hosts,
    pub(super) protected: Globs,
    pub(super) writable: Vec<PathBuf>,
    pub(super) readable: Vec<PathBuf>,
    /// Secret variables that commands still get.
    pub(super) passed_variables: Vec<String>,
}

pub(super) struct ToolConfig {
    /// None for the session's list when the turn starts, or else the default tools.
    pub list: Option<Vec<String>>,
    /// An agent's list may name tools that do not exist here.
    pub is_list_of_agent: bool,
    pub denied: Vec<String>,
    /// These may name tools that do not exist here.
    pub denied_by_agent: Vec<String>,
    /// Optional tools that the turn has without a list.
    pub extra: Vec<String>,
    pub time_limits: TimeLimits,
    /// Whether the model's code may read other sessions.
    pub reads_other_sessions: bool,
}

impl ToolConfig {
    pub fn all_denied(&self) -> impl Iterator<Item = &String> {
        self.denied.iter().chain(&self.denied_by_agent)
    }
}

pub(super) struct ExtensionConfig {
    /// Files and folders of extensions that must load.
    pub paths: Vec<PathBuf>,
    /// The names of others that must load.
    pub required: Vec<String>,
    /// `NAME` or `NAME=VALUE`.
    pub flags: Vec<String>,
    /// Of the notebook.
    pub branch: Option<String>,
}

pub(super) struct CheckConfig {
    /// Commands that must pass for the turn to succeed.
    pub commands: Vec<String>,
    /// How often their failure goes back to the model.
    pub rounds: u32,
    /// The commands' level, where it is wider than the tools'.
    pub wider_level: Option<Level>,
    /// Whether the commands also run before the model, which is not asked if they pass.
    pub runs_first: bool,
    /// The files of the checks that the model is meant to change, as they were given.
    pub may_change_patterns: Vec<String>,
    pub may_change: Globs,
    /// Whether any check whose latest verdict is a failure fails the turn.
    pub fails_on_check: bool,
    pub requires_change: bool,
}

pub(super) struct DraftConfig {
    pub is_used: bool,
    /// The command that prepares the draft.
    pub setup: Option<String>,
}

/// What a turn takes from the session that it continues.
#[derive(Default)]
pub(super) struct SessionDefaults {
    pub model: Option<String>,
    /// A session that has worked in a draft stays in one, so that a forgotten flag cannot reach the user's files.
    pub has_draft: bool,
}

impl TurnConfig {
    pub(super) fn resolve(
        vis: &Vis,
        input: &TurnInput,
        options: &TurnOptions,
        session: SessionDefaults,
        settings: &Settings,
    ) -> Result<Self> {
        let (origin, agent) = (&input.origin, input.agent.as_ref());
        let draft = draft(options, origin, &session, settings)?;
        let access = access(vis.workspace(), input, options, &draft, settings)?;

        let asked_steps = options.max_steps.into_iter().chain(agent.and_then(|agent| agent.max_iterations)).min();
        let max_cost_usd = limit(origin, options.max_cost, settings.get(keys::MAX_COST));
        let timeout = limit(origin, options.parsed_timeout()?, settings.get(keys::TIMEOUT));
        let budgets: Vec<_> = origin.budgets.iter().cloned().chain(max_cost_usd.map(Budget::for_turn_tree)).collect();
        let began = input.began.unwrap_or_else(Instant::now);
        let limits = Limits {
            max_steps: limit(origin, asked_steps, settings.get(keys::MAX_STEPS)).unwrap_or(u64::MAX),
            max_cost_usd,
            budgets: budgets.iter().filter(|budget| budget.is_for_turn_tree).cloned().collect(),
            deadline: timeout.map(|limit| Deadline { began, limit }),
        };

        let mut warnings = Vec::new();
        // A child's hosts were given for its parent, which has warned already.
        if access.level >= Level::Network && !options.allow_host.is_empty() && origin.max_hosts.is_none() {
            warnings.push(
                "--allow-host limits nothing at --allow network or all, where every host is open: use --allow write"
                    .into(),
            );
        }
        let mut origin = origin.clone();
        // Hosts keep a turn's services, and so its config. With the extensions in it, the hosts would keep themselves.
        origin.inherited.extensions = None;

        Ok(Self {
            agent_name: agent.map(|agent| agent.name.clone()),
            model: model(input, options, session.model, settings),
            prompt: PromptConfig {
                system: options.system.clone(),
                role: agent.map(|agent| agent.system_prompt.clone()).filter(|text| !text.is_empty()),
                append_system: options.append_system.clone(),
                is_literal: options.literal,
            },
            tools: tools(input, options, settings),
            extensions: ExtensionConfig {
                paths: options.extension.clone(),
                required: settings.get(keys::EXTENSIONS_REQUIRED).unwrap_or_default(),
                flags: options.flag.clone(),
                branch: options.branch.clone(),
            },
            checks: checks(vis.workspace(), options, &origin, access.level)?,
            child_options: TurnOptions {
                allow_host: access.hosts.clone().into(),
                // A child inherits the resolved globs.
                protect: Vec::new(),
                max_steps: asked_steps,
                ..options.for_child()
            },
            attempt: input.attempt.clone(),
            is_hermetic: options.hermetic,
            origin,
            access,
            limits,
            budgets,
            draft,
            warnings,
        })
    }

    /// For work outside any turn, such as `vis ext call`.
    pub fn without_turn(vis: &Vis, options: &TurnOptions, origin: &TurnOrigin, settings: &Settings) -> Result<Self> {
        options.check()?;
        let input = TurnInput::from_origin("", origin.clone());
        Self::resolve(vis, &input, options, SessionDefaults::default(), settings)
    }
}

/// The time limit as far as it is known before the turn's session is. Settings that cannot be read are reported when
/// the turn is submitted.
pub fn time_limit(vis: &Vis, options: &TurnOptions) -> Result<Option<Duration>> {
    let of_settings = || vis.core_settings().ok().filter(|_| !options.hermetic)?.get(keys::TIMEOUT);
    Ok(options.parsed_timeout()?.or_else(of_settings))
}

fn limit<T: PartialOrd>(origin: &TurnOrigin, asked: Option<T>, of_settings: Option<T>) -> Option<T> {
    match (asked, of_settings) {
        (Some(asked), Some(bound)) if origin.keeps_settings_limits && asked > bound => Some(bound),
        (asked, of_settings) => asked.or(of_settings),
    }
}

fn model(input: &TurnInput, options: &TurnOptions, of_session: Option<String>, settings: &Settings) -> ModelConfig {
    let of_agent = input.agent.as_ref().map(|agent| agent.model.clone()).filter(|name| !name.is_empty());
    // A sub-agent's options are only its parent's, so its own model beats them.
    let is_subagent = input.origin.inherited.depth > 0;
    let (alias, of_agent) =
        if of_agent.as_deref().is_some_and(provider::is_alias) { (of_agent, None) } else { (None, of_agent) };
    // Each attempt is given its model by name.
    let is_given = options.model.is_some() || options.attempts_flag().is_some();
    let asked = if is_subagent { of_agent.or(options.model.clone()) } else { options.model.clone().or(of_agent) };
    let of_settings = settings.get(keys::MODEL).map(str::to_owned);
    let name = match settings.overrides_session(keys::MODEL) {
        true => asked.or(of_settings).or(of_session),
        false => asked.or(of_session).or(of_settings),
    };
    ModelConfig {
        name,
        alias: alias.filter(|_| is_subagent || !is_given),
        is_given,
        fallback: options.fallback_model.clone().or_else(|| settings.get(keys::FALLBACK_MODEL).map(str::to_owned)),
        escalation: options.escalate.clone(),
        reasoning: options.reasoning.or(settings.get(keys::REASONING)),
        extra_body: options.extra_body.clone(),
    }
}

fn draft(
    options: &TurnOptions,
    origin: &TurnOrigin,
    session: &SessionDefaults,
    settings: &Settings,
) -> Result<DraftConfig> {
    let is_used = options.draft || session.has_draft || origin.inherited.draft.is_some();
    if options.setup.is_some() && !is_used && options.attempts_flag().is_none() {
        return Err(Error::new(Kind::Usage, "--setup prepares a draft, and this session has none")
            .with_hint("add --draft, or run the command yourself"));
    }
    let setup = options.setup.as_deref().or(settings.get(keys::DRAFT_SETUP));
    Ok(DraftConfig { is_used, setup: setup.filter(|command| !command.trim().is_empty()).map(str::to_owned) })
}

fn access(
    workspace: &Workspace,
    input: &TurnInput,
    options: &TurnOptions,
    draft: &DraftConfig,
    settings: &Settings,
) -> Result<AccessConfig> {
    let origin = &input.origin;
    let only_reads = origin.only_reads_by_default && !draft.is_used && !settings.overrides_session(keys::ALLOW);
    let wanted = options.allow.or(only_reads.then_some(Level::Read)).or(settings.get(keys::ALLOW));
    let bounds = [origin.max_level, input.agent.as_ref().and_then(|agent| agent.allow)];
    let level = bounds.into_iter().flatten().fold(wanted.unwrap_or(Level::Write), Level::min);

    let listed = settings.get(keys::SANDBOX_HOSTS).unwrap_or_default();
    let hosts = Hosts::parse(listed.iter().chain(&options.allow_host))?;
    let passed = settings.get(keys::SANDBOX_PASS_ENV).unwrap_or_default();
    Ok(AccessConfig {
        level,
        hosts: origin.max_hosts.as_ref().map_or_else(|| hosts.clone(), |max_hosts| hosts.within(max_hosts)),
        protected: protected(workspace, options, &origin.inherited.protected, settings)?,
        writable: folders(settings, keys::SANDBOX_WRITABLE)?,
        readable: folders(settings, keys::SANDBOX_READABLE)?,
        passed_variables: passed.split(',').map(|name| name.trim().to_owned()).collect(),
    })
}

/// The options' globs, the setting's and those of the turn that started this one add up.
fn protected(workspace: &Workspace, options: &TurnOptions, inherited: &Globs, settings: &Settings) -> Result<Globs> {
    let mut patterns = inherited.patterns().to_vec();
    patterns.extend(from_working_folder(workspace, &options.protect)?);
    // A sub-agent has its parent's settings, whose globs are among those that it inherits.
    if inherited.is_empty() {
        for pattern in settings.get(keys::PROTECT).unwrap_or_default() {
            patterns.extend(Globs::from_folder(&pattern, workspace, workspace.root())?);
            patterns.push(PROJECT_SETTINGS.into());
        }
    }
    patterns.sort();
    patterns.dedup();
    Globs::new(&patterns)
}

/// Rewrites globs that were given in the working folder to start from the workspace's root.
fn from_working_folder(workspace: &Workspace, patterns: &[String]) -> Result<Vec<String>> {
    let rewritten = patterns.iter().map(|pattern| Globs::from_folder(pattern, workspace, workspace.cwd()));
    Ok(rewritten.collect::<Result<Vec<_>>>()?.concat())
}

/// A relative path is refused: a link in the workspace could lead it anywhere.
fn folders(settings: &Settings, key: TypedKey<&str>) -> Result<Vec<PathBuf>> {
    let listed = std::env::split_paths(settings.get(key).unwrap_or_default());
    let expand = |given: PathBuf| {
        let in_home = given.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        let path = in_home.unwrap_or_else(|| given.clone());
        if path.is_absolute() {
            return Ok(path);
        }
        let message = format!("`{}` holds `{}`, which is not an absolute path", key.name, given.display());
        Err(Error::new(Kind::Usage, message).with_hint("start each folder with / or ~/, and separate them with `:`"))
    };
    listed.filter(|path| !path.as_os_str().is_empty()).map(expand).collect()
}

fn tools(input: &TurnInput, options: &TurnOptions, settings: &Settings) -> ToolConfig {
    let of_agent = |agent: &AgentDefinition| match &agent.allowed_tools {
        Some(names) => Some(names.iter().map(|name| built_in_spelling(name)).collect()),
        None => input.origin.inherited.tools.clone(),
    };
    let limit = |key| settings.get(key).unwrap_or(Duration::MAX);
    ToolConfig {
        list: options.tools.as_deref().map(tool_names).or_else(|| of_agent(input.agent.as_ref()?)),
        is_list_of_agent: options.tools.is_none(),
        denied: tool_names(&options.deny_tools),
        denied_by_agent: input.agent.as_ref().map(|agent| agent.denied_tools.clone()).unwrap_or_default(),
        extra: settings.get(keys::EXTRA_TOOLS).unwrap_or_default(),
        time_limits: TimeLimits { command: limit(keys::COMMAND_TIMEOUT), check: limit(keys::CHECK_TIMEOUT) },
        reads_other_sessions: settings.get(keys::INTROSPECTION) == Some(true),
    }
}

fn tool_names(lists: &[String]) -> Vec<String> {
    let names = lists.iter().flat_map(|list| list.split(',')).map(str::trim);
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Agents that were written for other programs say `Read` and `Bash`.
fn built_in_spelling(name: &str) -> String {
    ALL_TOOLS.into_iter().find(|own| own.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

fn checks(workspace: &Workspace, options: &TurnOptions, origin: &TurnOrigin, level: Level) -> Result<CheckConfig> {
    let allowed = options.verify_allow.map(|wanted| wanted.min(origin.max_level.unwrap_or(Level::All)));
    Ok(CheckConfig {
        commands: options.verify.clone(),
        rounds: options.verify_rounds.unwrap_or(DEFAULT_VERIFY_ROUNDS),
        wider_level: allowed.filter(|&allowed| allowed > level),
        runs_first: options.verify_first,
        may_change_patterns: options.verify_may_change.clone(),
        may_change: Globs::new(&from_working_folder(workspace, &options.verify_may_change)?)?,
        fails_on_check: options.fail_on_check,
        requires_change: options.require_change,
    })
}
