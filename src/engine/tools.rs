//! Which tools a turn has: vis's own and its extensions', as far as its level and its lists allow.

use std::sync::Arc;

use super::draft::Site;
use super::services::EngineServices;
use super::{Engine, TurnRequest, redaction, sandbox};
use crate::ext::{Dispatcher, Entry, Extension, Extensions, Freshness, Offer, Origin, ToolDeclaration};
use crate::protocol::{Error, Hook, Kind, Level, Result, Services};
use crate::settings::Settings;
use crate::tool::{self, ALL_TOOLS, DEFAULT_TOOLS, ToolContext, Tracked};

/// A server's advice on its tools is paid for on every request.
const MOST_INSTRUCTION_BYTES: usize = 16 * 1024;

pub(super) struct Toolkit {
    pub context: Arc<ToolContext>,
    pub extensions: Extensions,
    pub hooks: Vec<Arc<dyn Hook>>,
    pub services: Arc<EngineServices>,
    denied: Vec<String>,
}

/// The tools that were picked, and what comes with them.
pub(super) struct Selection {
    pub dispatcher: Arc<Dispatcher>,
    /// For the system prompt.
    pub instructions: Vec<String>,
    pub warnings: Vec<String>,
}

impl Toolkit {
    /// Blocks while those hosts start whose registration is not known.
    pub fn new(engine: &Engine, request: &TurnRequest, site: &Site, settings: &Settings) -> Result<Self> {
        let last = if request.is_hermetic { Origin::Flag } else { Origin::User };
        let extensions = engine.load_extensions(&request.extensions, last, settings, Freshness::Cached)?;
        extensions.require(&settings.names("extensions.required"))?;
        let redactor = redaction::redactor(settings);
        let services = Arc::new(EngineServices::new(redactor.clone()));
        let shared: Arc<dyn Services> = services.clone();
        let sandbox = engine.sandbox(sandbox::level(request, site, settings), site, settings)?;
        let toolkit = Self {
            context: ToolContext::new(site.workspace.clone(), sandbox, redactor),
            hooks: extensions.loaded.iter().filter_map(|extension| extension.hook(&shared)).collect(),
            extensions,
            services,
            denied: request.denied_tools.clone(),
        };
        request.tools.iter().flatten().chain(&request.denied_tools).try_for_each(|name| toolkit.check_name(name))?;
        Ok(toolkit)
    }

    /// The tools of an extension that failed are not known, and it has its warning already.
    fn check_name(&self, name: &str) -> Result<()> {
        let hosted = || self.extensions.tools();
        if ALL_TOOLS.contains(&name)
            || hosted().any(|(owner, tool)| is_named(name, owner, tool))
            || self.extensions.named(name).is_some()
            || self.extensions.failures.iter().any(|failure| name.starts_with(&failure.source.name))
        {
            return Ok(());
        }
        let others = if hosted().next().is_some() { ", and those in `vis ext catalog`" } else { "" };
        let hint = [format!("the tools are {}{others}", ALL_TOOLS.join(", "))];
        Err(Error::new(Kind::Usage, format!("there is no tool named `{name}`"))
            .with_hint(hint.into_iter().chain(self.extensions.warnings()).collect::<Vec<_>>().join("\n")))
    }

    /// With no list, the default tools and all of the extensions'. The order is fixed, so that the
    /// order of `--tools` does not change the prefix.
    pub fn select(&self, list: Option<&[String]>, inactive: &[String]) -> Selection {
        let (level, services) = (self.context.sandbox().policy().level(), self.services.clone() as Arc<dyn Services>);
        let (mut entries, mut withheld, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut replaced, mut advising) = (Vec::new(), Vec::<&Arc<Extension>>::new());
        for (owner, tool) in self.extensions.tools().filter(|(owner, _)| !inactive.iter().any(|it| it == owner.name()))
        {
            let name = tool.name.clone();
            if ALL_TOOLS.contains(&&*name) && level < Level::All {
                let owner = owner.name();
                warnings.push(format!("`{owner}` may not replace `{name}` below --allow all: hosts are not sandboxed"));
            } else if let Some(why) = self.objection(owner, tool, list, level) {
                withheld.push((name, why));
            } else {
                let offer = if tool.is_hidden { Offer::Hidden } else { Offer::Listed };
                let tracked = Tracked { tool: owner.tool(tool, &services), context: self.context.clone() };
                entries.push(Entry::new(name, Arc::new(tracked), offer));
                replaced.push(tool.name.as_str());
                advising.push(owner);
            }
        }
        let is_chosen =
            |name: &str| list.map_or(DEFAULT_TOOLS.contains(&name), |list| list.iter().any(|it| it == name));
        let own = ALL_TOOLS.into_iter().filter(|name| is_chosen(name) && !replaced.contains(name));
        let own = own.filter(|name| !self.denied.iter().any(|it| it == name));
        let own: Vec<_> = own.filter_map(|name| self.built_in(name, &mut warnings)).collect();
        entries.splice(..0, own);

        let dispatcher =
            Arc::new(Dispatcher::new(entries, withheld, self.hooks.clone(), self.context.redactor.clone()));
        self.services.dispatch_through(&dispatcher);
        advising.dedup_by_key(|owner| owner.name().to_owned());
        Selection { dispatcher, instructions: advising.into_iter().filter_map(|it| advice(it)).collect(), warnings }
    }

    fn objection(
        &self,
        owner: &Extension,
        tool: &ToolDeclaration,
        list: Option<&[String]>,
        level: Level,
    ) -> Option<String> {
        let is_in = |list: &[String]| list.iter().any(|name| is_named(name, owner, tool));
        if is_in(&self.denied) || list.is_some_and(|list| !is_in(list)) {
            return Some("--tools or --deny-tools leaves it out".into());
        }
        let needed = tool.tag.level();
        (needed > level).then(|| format!("it is tagged {}, which needs --allow {}", tool.tag.as_str(), needed.as_str()))
    }

    fn built_in(&self, name: &str, warnings: &mut Vec<String>) -> Option<Entry> {
        if name == "bash"
            && let Err(lack) = self.context.sandbox().can_run_commands()
        {
            warnings.push(format!("`bash` is withheld, since {lack}; `--allow all` runs commands unconfined"));
            return None;
        }
        Some(Entry::new(name.into(), tool::builtin(name, &self.context)?, Offer::BuiltIn))
    }
}

/// An item of `--tools` is a tool's name, an extension's, or the start of a name and `*`.
fn is_named(item: &str, owner: &Extension, tool: &ToolDeclaration) -> bool {
    item == tool.name
        || item == owner.name()
        || item.strip_suffix('*').is_some_and(|start| tool.name.starts_with(start))
}

fn advice(owner: &Extension) -> Option<String> {
    let text = Some(owner.registration.instructions.trim()).filter(|text| !text.is_empty())?;
    Some(format!("On the tools of {}:\n{}", owner.name(), &text[..text.floor_char_boundary(MOST_INSTRUCTION_BYTES)]))
}
