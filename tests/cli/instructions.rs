//! AGENTS.md and skills reach the model's system prompt.

use crate::support::Scratch;
use crate::tools_driver::{Script, utf16};

/// The system prompt and the warnings of a turn in `folder`.
fn prompt_in(scratch: &Scratch, folder: &str) -> (String, String) {
    let script = Script::new(&[]);
    let warnings = script.run(scratch, &["-C", folder]).record["warnings"].to_string();
    (script.system_prompt(), warnings)
}

fn skill(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nThe body.\n")
}

#[test]
fn instructions_are_read_from_the_root_down_to_the_working_folder() {
    let scratch = Scratch::new();
    scratch.write("../AGENTS.md", "rule-above");
    scratch.write("AGENTS.md", "rule-root");
    scratch.write("CLAUDE.md", "rule-shadowed");
    scratch.write("a/claude.md", "rule-middle");
    scratch.write("a/b/Agents.MD", "rule-inner");
    scratch.write("a/b/c/AGENTS.md", "rule-below");
    let rules = || {
        let prompt = prompt_in(&scratch, "a/b").0;
        prompt.lines().filter_map(|line| line.strip_prefix("rule-")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(rules(), "inner");
    scratch.commit_all();
    assert_eq!(rules(), "root middle inner");
}

#[test]
fn instructions_may_be_in_any_encoding() {
    let scratch = Scratch::new();
    for bytes in
        [utf16("\u{FEFF}Le café\r\nest prêt"), b"Le caf\xE9\rest pr\xEAt".into(), "\u{FEFF}Le café\nest prêt".into()]
    {
        scratch.write("AGENTS.md", bytes);
        assert!(prompt_in(&scratch, ".").0.contains("\nLe café\nest prêt"));
    }
}

#[test]
fn oversized_instructions_are_cut_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write("AGENTS.md", format!("first {} last-word", "é".repeat(500_000)));
    let (prompt, warnings) = prompt_in(&scratch, ".");
    assert!(prompt.contains("first é") && !prompt.contains("last-word") && prompt.len() < 70_000);
    assert!(warnings.contains("AGENTS.md is too long"), "{warnings}");
}

#[test]
fn instructions_that_are_no_text_file_are_passed_over_with_a_warning() {
    for setup in ["mkfifo AGENTS.md", "ln -s /dev/zero AGENTS.md", "mkdir AGENTS.md", "head -c 9 /dev/zero > AGENTS.md"]
    {
        let scratch = Scratch::new();
        scratch.write("CLAUDE.md", "the fallback");
        scratch.shell(setup).success();
        let (prompt, warnings) = prompt_in(&scratch, ".");
        assert!(prompt.contains("the fallback") && warnings.contains("ignored AGENTS.md"), "{setup}: {warnings}");
    }
}

#[test]
fn skills_are_listed_by_name_description_and_path() {
    let scratch = Scratch::new();
    assert!(!prompt_in(&scratch, ".").0.contains("Skills"));
    scratch.write(".vis/skills/one/SKILL.md", skill("release", "Use when: publishing"));
    scratch.write(
        ".agents/skills/group/unnamed/skill.md",
        utf16("\u{FEFF}---\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\n"),
    );
    scratch.write(".claude/skills/clash/SKILL.md", skill("release", "Loses"));
    scratch.write(".claude/skills/manual/SKILL.md", skill("manual", "Hidden\ndisable-model-invocation: true"));
    scratch.write(".claude/skills/bare/SKILL.md", "No front matter");
    let own = scratch.write(scratch.vis_home().join("skills/own/SKILL.md"), skill("own", "\"Mine\""));

    let (prompt, warnings) = prompt_in(&scratch, ".");

    let list = [
        "- release: Use when: publishing (.vis/skills/one/SKILL.md)",
        "- unnamed: Two lines (.agents/skills/group/unnamed/skill.md)",
        &format!("- own: Mine ({})", own.display()),
    ];
    assert!(prompt.contains(&list.join("\n")) && !prompt.contains("The body"), "{prompt}");
    assert!(warnings.contains("ignored the skill .claude/skills/bare/SKILL.md"), "{warnings}");
}
