//! `--jq`: a jq filter, run in process.

use jaq_core::data::JustLut;
use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern, Term};
use jaq_core::load::{Arena, File, Loader};
use jaq_core::path::Part;
use jaq_core::{Compiler, Ctx, Vars};
use jaq_json::Val;

use crate::protocol::{Context, Error, Kind, Result};

/// Any byte may nest the expression once more, and some thousands of levels overflow the stack.
const MAX_CODE_BYTES: usize = 4000;

pub struct Filter {
    compiled: jaq_core::Filter<JustLut<Val>>,
    expression: String,
}

pub enum Filtered {
    /// A string, without quotes or escapes.
    Raw(String),
    Json(String),
}

impl Filter {
    pub fn compile(expression: &str) -> Result<Self> {
        if expression.split('"').step_by(2).map(str::len).sum::<usize>() > MAX_CODE_BYTES {
            let message = format!("--jq may have at most {MAX_CODE_BYTES} bytes besides its strings");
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
        compiler.compile(modules).map(|compiled| Self { compiled, expression: expression.into() }).map_err(|files| {
            let names: Vec<_> = files.iter().flat_map(|(_, undefined)| undefined).map(|(name, _)| *name).collect();
            wrong(format!("uses what is not defined: {}", names.join(", ")))
        })
    }

    /// False only if the results cannot depend on the value of this field of the record.
    pub fn may_read(&self, field: &str) -> bool {
        jaq_core::load::parse(&self.expression, |parser| parser.term()).is_none_or(|term| may_read(&term, field))
    }

    /// Whether all that it does is to pick this field.
    pub fn is_field(&self, field: &str) -> bool {
        self.expression.trim().strip_prefix('.') == Some(field)
    }

    /// Gives `print` each result.
    pub fn run(&self, json: &str, mut print: impl FnMut(Filtered) -> Result<()>) -> Result<()> {
        let input =
            jaq_json::read::parse_single(json.as_bytes()).or_kind(Kind::Io, || "cannot filter the result".into())?;
        for result in self.compiled.id.run((Ctx::<JustLut<Val>>::new(&self.compiled.lut, Vars::new([])), input)) {
            match result.map_err(|exception| exception.get_err()) {
                Ok(Val::TStr(text)) => print(Filtered::Raw(String::from_utf8_lossy(&text).into_owned()))?,
                Ok(value) => print(Filtered::Json(value.to_string()))?,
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

/// Whether `term`, given the record, may read the field or pass the record on. What is not known to do neither, may.
fn may_read(term: &Term<&str>, field: &str) -> bool {
    let reads = |term: &Term<&str>| may_read(term, field);
    let is_other_key = |key: &Term<&str>| match key {
        Term::Str(None, parts) => matches!(parts[..], [StrPart::Str(name)] if name != field),
        _ => false,
    };
    match term {
        Term::Num(_) | Term::Var(_) | Term::Arr(None) => false,
        Term::Str(_, parts) => parts.iter().any(|part| matches!(part, StrPart::Term(inner) if reads(inner))),
        Term::Arr(Some(inner)) | Term::Neg(inner) => reads(inner),
        Term::Obj(entries) => entries.iter().any(|(key, value)| match value {
            Some(value) => reads(key) || reads(value),
            None => !is_other_key(key),
        }),
        Term::BinOp(left, BinaryOp::Pipe(None), _) => reads(left),
        Term::BinOp(
            left,
            BinaryOp::Pipe(Some(Pattern::Var(_)))
            | BinaryOp::Comma
            | BinaryOp::Alt
            | BinaryOp::Or
            | BinaryOp::And
            | BinaryOp::Math(_)
            | BinaryOp::Cmp(_),
            right,
        ) => reads(left) || reads(right),
        Term::IfThenElse(branches, Some(otherwise)) => {
            branches.iter().any(|(condition, then)| reads(condition) || reads(then)) || reads(otherwise)
        }
        Term::Path(start, path) => {
            let picks_other =
                matches!((&**start, &path.0[..]), (Term::Id, [(Part::Index(key), _), ..]) if is_other_key(key));
            // An index is computed from the record, not from what is indexed.
            let index_reads = path.0.iter().any(|(part, _)| match part {
                Part::Index(index) => reads(index),
                Part::Range(from, to) => from.iter().chain(to).any(reads),
            });
            index_reads || !picks_other && reads(start)
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(filter: &Filter, patch: &str) -> Vec<String> {
        let record =
            format!(r#"{{"draft": "patch", "files": [{{"path": "a"}}, {{"path": "b"}}], "patch": "{patch}"}}"#);
        let mut results = Vec::new();
        let outcome = filter.run(&record, |(Filtered::Raw(result) | Filtered::Json(result))| {
            results.push(result);
            Ok(())
        });
        results.extend(outcome.err().map(|error| error.message));
        results
    }

    fn expression(random: &mut fastrand::Rng, depth: u32) -> String {
        let leaves =
            [".", "..", ".[]", ".draft", ".files", ".patch", ".\"p\\u0061tch\"", "length", "{patch}", "{draft}", "1"];
        let forms = [
            "A | B",
            "A, B",
            "A // B",
            "A + B",
            "A == B",
            "[A]",
            "{a: (A)}",
            "(A)[B]",
            ".files[A:B]",
            "\"\\(A)\"",
            ".[A]",
            "A as $x | B",
            "if A then B end",
            "if A then B else A end",
            ".draft = (A)",
            "A | tojson",
            "try (A) catch (B)",
        ];
        if depth == 0 || random.u8(..4) == 0 {
            return random.choice(leaves).unwrap().into();
        }
        let form = random.choice(forms).unwrap();
        form.replace('A', &expression(random, depth - 1)).replace('B', &expression(random, depth - 1))
    }

    #[test]
    fn a_filter_that_cannot_read_a_field_gives_the_same_whatever_it_holds() {
        let (mut random, mut spared) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..400 {
            let expression = expression(&mut random, 2);
            let filter = Filter::compile(&expression).unwrap();
            if !filter.may_read("patch") {
                assert_eq!(results(&filter, ""), results(&filter, "x"), "{expression}");
                spared += 1;
            }
        }
        assert!(spared > 40, "{spared}");
    }

    #[test]
    fn the_usual_filters_are_known_not_to_read_other_fields() {
        for expression in
            [".draft", ".files[].path", ".files | map(.path)", "{draft, files}", "[.draft // 1, .[\"files\"]]"]
        {
            assert!(!Filter::compile(expression).unwrap().may_read("patch"), "{expression}");
        }
    }
}
