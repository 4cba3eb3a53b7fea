//! The flags of `vis turn`, with `-m` made to repeat and `--variant` beside it.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::cli::values;
use crate::eval::Variant;
use crate::turn::TurnOptions;

#[derive(Debug)]
pub struct Compared {
    /// The models and the variants, in the order given.
    pub variants: Vec<Variant>,
    pub defaults: TurnOptions,
}

impl Args for Compared {
    fn augment_args(command: Command) -> Command {
        let variant = Arg::new("variant").long("variant").value_name("NAME=OPTIONS").help_heading("Model");
        let variant =
            variant.help("Compare these flags of `vis turn` too; without a model they take the first -m. May be given more than once");
        let repeating = |model: Arg| {
            let help = "A model to compare; `vis models` lists the known ones, and `local` needs no key. May be given more than once";
            model.action(ArgAction::Append).value_parser(values::not_blank).help(help)
        };
        TurnOptions::augment_args(command.arg(variant.action(ArgAction::Append).value_parser(Variant::parse)))
            .mut_arg("model", repeating)
            .mut_arg("ephemeral", |flag| flag.hide(true))
            .mut_arg("draft", |flag| flag.hide(true))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Compared {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let models = matches.get_many::<String>("model").into_iter().flatten().map(|model| Variant::of_model(model));
        let named = matches.get_many::<Variant>("variant").into_iter().flatten().cloned();
        let mut placed: Vec<_> = places("model").zip(models).chain(places("variant").zip(named)).collect();
        placed.sort_by_key(|(place, _)| *place);
        let mut defaults = TurnOptions::from_arg_matches(matches)?;
        let (first, mut variants) = (defaults.model.take(), Vec::new());
        for (_, mut variant) in placed {
            variant.options.model = variant.options.model.or(first.clone());
            variants.push(variant);
        }
        Ok(Self { variants, defaults })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
