//! `--jq`: a jq filter, run in process.

use jaq_core::data::JustLut;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars};
use jaq_json::Val;

use crate::protocol::{Context, Error, Kind, Result};

/// Any byte may nest the expression once more, and some thousands of levels overflow the stack.
const MOST_CODE_BYTES: usize = 4000;

pub struct Filter(jaq_core::Filter<JustLut<Val>>);

impl Filter {
    pub fn compile(expression: &str) -> Result<Self> {
        if expression.split('"').step_by(2).map(str::len).sum::<usize>() > MOST_CODE_BYTES {
            let message = format!("--jq may have at most {MOST_CODE_BYTES} bytes besides its strings");
            return Err(Error::new(Kind::InputTooLarge, message).with_hint("pipe --json to jq itself"));
        }
        let wrong = |why: String| {
            Error::new(Kind::Usage, format!("--jq `{expression}` {why}"))
                .with_hint("write it as for jq, in single quotes, such as --jq '.[].id'")
        };
        let arena = Arena::default();
        let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()));
        let modules = loader.load(&arena, File { code: expression, path: () });
        let modules = modules.map_err(|_| wrong("is not a jq expression".into()))?;
        let compiler = Compiler::default().with_funs(jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()));
        compiler.compile(modules).map(Self).map_err(|files| {
            let names: Vec<_> = files.iter().flat_map(|(_, undefined)| undefined).map(|(name, _)| *name).collect();
            wrong(format!("uses what is not defined: {}", names.join(", ")))
        })
    }

    /// Gives `print` each result: a string raw, anything else as JSON.
    pub fn run(&self, json: &str, mut print: impl FnMut(String) -> Result<()>) -> Result<()> {
        let input =
            jaq_json::read::parse_single(json.as_bytes()).or_kind(Kind::Io, || "cannot filter the result".into())?;
        for result in self.0.id.run((Ctx::<JustLut<Val>>::new(&self.0.lut, Vars::new([])), input)) {
            match result.map_err(|exception| exception.get_err()) {
                Ok(Val::TStr(text)) => print(String::from_utf8_lossy(&text).into_owned())?,
                Ok(value) => print(value.to_string())?,
                Err(Ok(error)) => {
                    return Err(Error::new(Kind::Usage, format!("the --jq filter failed: {error}"))
                        .with_hint("`vis schema` describes the records that it is given"));
                }
                Err(Err(_halt)) => break,
            }
        }
        Ok(())
    }
}
