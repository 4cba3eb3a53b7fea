//! A task of ten steps, through a server and a model that misbehave at random.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use serde_json::json;

use crate::flawed_replies::CALL_AS_TEXT;
use crate::outages::patient;
use crate::refused_history::{HAS_IMAGE, HAS_PDF, HAS_REASONING, HAS_USER_AFTER_RESULT, Rule};
use crate::support::{ModelServer, Received, Reply, Wire, scale};
use crate::tools_driver::{bash, edit, read, write};
use crate::wire_history::write_files;

const STEPS: usize = 10;
/// One run in so many meets a fault that never ends. 200 runs have one of each kind.
const FATAL_EVERY: usize = 29;
const IS_LARGE: Rule = |request| request.size > 16_000;
const REFUSALS: [(Rule, &str); 7] = [
    (HAS_IMAGE, "This model takes no images."),
    (HAS_PDF, "The PDF specified was not valid."),
    (HAS_REASONING, "Invalid `signature` in `thinking` block."),
    (HAS_USER_AFTER_RESULT, "Unexpected role 'user' after role 'tool'."),
    (IS_LARGE, "Input is too long for requested model."),
    (IS_LARGE, "Your request exceeded model token limit."),
    (IS_LARGE, "Bad request."),
];

struct Model {
    random: Rng,
    refusals: Vec<(Rule, &'static str)>,
    /// The step from which one fault never ends, the reply, and the kind of error that it must lead to.
    fatal: Option<(usize, Reply, &'static str)>,
    done: usize,
    /// The faulty replies that come next.
    pending: Vec<Reply>,
    is_after_fault: bool,
}

impl Model {
    fn new(seed: usize) -> Self {
        let mut random = Rng::with_seed(seed as u64);
        let refusals = REFUSALS.into_iter().filter(|_| random.u8(..6) == 0).collect();
        let fatal = [
            (Reply::text(CALL_AS_TEXT), "invalid_reply"),
            (Reply::text(""), "invalid_reply"),
            (Reply::calls([write("f9", "cut")]).truncated(), "reply_truncated"),
            (Reply::text("half").cut(), "stream_cut"),
            (Reply::calls([edit("missing", "a", "b")]), "stuck"),
            (Reply::call("give_up", json!({"reason": "no way"})), "gave_up"),
            (Reply::error(401, "no"), "rejected_credentials"),
        ];
        let (reply, kind) = fatal[seed / FATAL_EVERY % fatal.len()].clone();
        let fatal = Some((random.usize(..STEPS), reply, kind)).filter(|_| seed.is_multiple_of(FATAL_EVERY));
        Self { random, refusals, fatal, done: 0, pending: Vec::new(), is_after_fault: false }
    }

    fn reply(&mut self, request: &Received) -> Reply {
        if let Some((_, refusal)) = self.refusals.iter().find(|(is_refused, _)| is_refused(request)) {
            return Reply::error(400, refusal);
        }
        if request.system().starts_with("Summarize") {
            return Reply::text("Some files are written.");
        }
        if let Some((_, reply, _)) = self.fatal.as_ref().filter(|(from, ..)| self.done >= *from) {
            return reply.clone();
        }
        if !std::mem::replace(&mut self.is_after_fault, true) && self.random.u8(..3) == 0 {
            self.pending = self.fault();
        }
        self.pending.pop().unwrap_or_else(|| self.next_step())
    }

    fn fault(&mut self) -> Vec<Reply> {
        let wrong = || Reply::calls([write("wrong", "x")]);
        let faults = [
            (Reply::error(529, "Overloaded"), 9),
            (Reply::error(503, "Unavailable"), 9),
            (Reply::error(429, "Please try again in 2ms."), 9),
            (Reply::hang_up(), 3),
            (wrong().cut(), 3),
            (wrong().ending_early(), 3),
            (wrong().truncated(), 3),
            (Reply::text(""), 3),
            (Reply::text("<think>All is done, I guess.</think>"), 3),
            (Reply::text(CALL_AS_TEXT), 3),
            (Reply::calls([edit("missing", "a", "b")]), 6),
            (Reply::calls([read("dot.png")]), 1),
            (Reply::calls([read("paper.pdf")]), 1),
            (Reply::calls([bash("printf '%09000d' 0")]), 2),
        ];
        let (reply, most) = self.random.choice(faults).unwrap();
        vec![reply; self.random.usize(1..=most)]
    }

    fn next_step(&mut self) -> Reply {
        let (step, thought) = (self.done, ["", "<think>It is done: {}</think>"][self.random.usize(..2)]);
        self.done += 1;
        self.is_after_fault = false;
        match step {
            STEPS.. => Reply::text(format!("{thought}Finished.")),
            _ => Reply::calls([write(&format!("f{step}"), &step.to_string())]).saying(thought).thinking("next"),
        }
    }
}

/// Gives how the turn ended.
fn run(seed: usize) -> String {
    let wire = Wire::ALL[seed % 3];
    let model = Arc::new(Mutex::new(Model::new(seed)));
    let answering = model.clone();
    let scratch = patient(&ModelServer::answering(wire, move |request| answering.lock().unwrap().reply(request)));
    write_files(&scratch, wire);
    let assert_finished = || {
        assert!((0..STEPS).all(|step| scratch.read(format!("f{step}")) == step.to_string().as_bytes()), "seed {seed}");
        assert_eq!(scratch.work().read_dir().unwrap().count(), STEPS + 2, "seed {seed}");
    };

    let first = scratch.vis(&["turn", "write ten files", "--json"]);
    let (turn, fatal) = (first.json(), model.lock().unwrap().fatal.take());
    assert_eq!(turn["error"]["kind"].as_str(), fatal.map(|(.., kind)| kind), "seed {seed}: {}", first.stderr);
    assert_eq!(first.code == Some(0), turn["error"].is_null(), "seed {seed}");
    if first.code == Some(0) {
        assert_eq!(turn["answer"], "Finished.", "seed {seed}");
        assert_finished();
    }
    let second = scratch.vis(&["turn", "-c", "go on"]);
    assert_eq!((second.code, &*second.stdout), (Some(0), "Finished.\n"), "seed {seed}: {}", second.stderr);
    assert_finished();
    turn["error"]["kind"].as_str().unwrap_or("finished").to_owned()
}

#[test]
fn each_run_finishes_or_fails_with_the_right_kind_and_can_be_continued() {
    let (runs, mut endings) = (scale("VIS_TEST_FAULTS", 200), BTreeMap::<String, usize>::new());
    (0..runs).for_each(|seed| *endings.entry(run(seed)).or_default() += 1);
    println!("{endings:?}");
    assert!(endings["finished"] * 100 >= runs * 95 && endings.len() > 1, "{endings:?}");
}
