//! Worked examples that show a small model how to call tools and answer from their results.
//!
//! Their wording and order decide the success rate: run `benches/local_model.py` after a change.

pub(super) struct Example {
    pub request: &'static str,
    pub call: Option<ExampleCall>,
    pub answer: &'static str,
}

pub(super) struct ExampleCall {
    pub tool: &'static str,
    pub arguments: &'static str,
    /// The tool's result, as the prompt shows it.
    pub result: &'static str,
}

const fn with_tool(
    request: &'static str,
    [tool, arguments, result]: [&'static str; 3],
    answer: &'static str,
) -> Example {
    Example { request, call: Some(ExampleCall { tool, arguments, result }), answer }
}

const fn without_tool(request: &'static str, answer: &'static str) -> Example {
    Example { request, call: None, answer }
}

pub(super) const EXAMPLES: &[Example] = &[
    with_tool(
        "Read site.toml and tell me the site's language",
        ["read", r#"{"path": "site.toml"}"#, "Result:\n[site]\ntitle = \"Birds\"\nlanguage = \"French\"\npages = 12"],
        "The site's language is \"French\".",
    ),
    with_tool(
        "Create todo.txt containing buy milk",
        ["write", r#"{"path": "todo.txt", "content": "buy milk"}"#, "Result:\nWrote 8 bytes to todo.txt"],
        "I wrote todo.txt.",
    ),
    without_tool("What is the largest planet?", "The largest planet is Jupiter."),
    with_tool(
        "Change red to blue in style.css",
        [
            "edit",
            r#"{"path": "style.css", "edits": [{"oldText": "red", "newText": "blue"}]}"#,
            "Result:\nMade 1 edit in style.css",
        ],
        "I changed red to blue.",
    ),
    with_tool("Run uname -s", ["bash", r#"{"command": "uname -s"}"#, "Result:\nLinux"], "It printed Linux."),
    with_tool(
        "Who wrote the poem in lib/poem.md?",
        ["read", r#"{"path": "lib/poem.md"}"#, "Result:\n# Rain\nA poem by Mara Lind, 1998."],
        "The poem was written by Mara Lind.",
    ),
    with_tool(
        "Save \"see you soon\" as a new file, out/bye.md",
        ["write", r#"{"path": "out/bye.md", "content": "see you soon"}"#, "Result:\nWrote 12 bytes to out/bye.md"],
        "I wrote out/bye.md.",
    ),
    with_tool(
        "Show the current directory",
        ["bash", r#"{"command": "pwd"}"#, "Result:\n/srv/shop"],
        "The current directory is /srv/shop.",
    ),
    with_tool(
        "Run make test",
        ["bash", r#"{"command": "make test"}"#, "Error:\nmake: no makefile found\n\n[The command exited with code 2.]"],
        "It failed: no makefile was found.",
    ),
    without_tool("Good morning!", "Good morning! How can I help?"),
    with_tool(
        "In run.sh, replace python2 with python3",
        [
            "edit",
            r#"{"path": "run.sh", "edits": [{"oldText": "python2", "newText": "python3"}]}"#,
            "Result:\nMade 1 edit in run.sh",
        ],
        "I replaced python2 with python3.",
    ),
    with_tool(
        "Use du to get the size of logo.png",
        ["bash", r#"{"command": "du logo.png"}"#, "Result:\n8\tlogo.png"],
        "The size of logo.png is 8.",
    ),
    with_tool(
        "Write the number 7 to count.txt",
        ["write", r#"{"path": "count.txt", "content": "7"}"#, "Result:\nWrote 1 bytes to count.txt"],
        "I wrote count.txt.",
    ),
    without_tool("Name a yellow fruit", "A banana is a yellow fruit."),
    with_tool(
        "Look in build.log and tell me which step failed",
        ["read", r#"{"path": "build.log"}"#, "Result:\nfetch: ok\nlink: failed after 3 s\nclean: ok"],
        "The step that failed is link.",
    ),
];
