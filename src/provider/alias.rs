//! Claude Code's names for models, such as `opus`, in the files of agents and commands.

use super::table::ModelTable;
use crate::protocol::Model;
use crate::settings::Settings;

const FAMILIES: [&str; 4] = ["opus", "sonnet", "haiku", "fable"];
const MAKER: &str = "anthropic";
const ID_START: &str = "claude-";

/// `opus[1m]` asks for the long window, which vis needs no name for.
fn plain(name: &str) -> String {
    name.trim().to_lowercase().trim_end_matches("[1m]").to_owned()
}

/// Whether the name is a family's, or the id of a Claude model with no provider.
pub fn is_alias(name: &str) -> bool {
    let name = plain(name);
    FAMILIES.contains(&&*name) || name.starts_with(ID_START)
}

/// A family stands for its newest model. A turn that asks Claude through a cloud or a router stays there.
pub fn resolve_alias(name: &str, own: &Model, settings: &Settings) -> String {
    if !is_alias(name) {
        return name.to_owned();
    }
    let (provider, prefix) = own.id.split_once(ID_START).map_or((MAKER, ""), |(prefix, _)| (&own.provider, prefix));
    let name = plain(name);
    let (table, family) = (ModelTable::load(settings).ok(), format!("{ID_START}{name}-"));
    let newest = |provider: &str| {
        let versions = table.as_ref()?.preset(provider)?.ids().filter_map(|id| {
            let version = id.split_once(&family)?.1;
            // A date or a variant fits no byte.
            Some((version.split(['-', '.']).map(str::parse).collect::<Result<Vec<u8>, _>>().ok()?, version))
        });
        Some(format!("{family}{}", versions.max()?.1))
    };
    format!("{provider}/{prefix}{}", newest(provider).or_else(|| newest(MAKER)).unwrap_or_else(|| name.clone()))
}
