//! Secrets that their shape gives away: well-known tokens, and the lines of a private key.
//!
//! This looks at every byte that streams, in processes that last milliseconds, so it compiles no
//! pattern: most bytes cost one look-up in a table.

use std::ops::Range;

use super::controls::code_length;

/// The most that one token or one line of a key may hold back in a stream.
const MAX_RUN_BYTES: usize = 8192;
const MAX_HEADER_BYTES: usize = 48;
/// Between two lines of a key there may be the file name that `grep` prints, or headers such as `DEK-Info`.
const MAX_GAP_BYTES: usize = 256;
const KEY_BEGIN: &[u8] = b"-----BEGIN ";
const KEY_END: &[u8] = b"-----END ";

struct TokenShape {
    prefixes: &'static [&'static str],
    /// What the rest may hold besides letters and digits.
    symbols: &'static [u8],
    min_bytes: usize,
    is_sound: fn(&[u8]) -> bool,
}

const fn token(prefixes: &'static [&'static str], symbols: &'static [u8], min_bytes: usize) -> TokenShape {
    TokenShape { prefixes, symbols, min_bytes, is_sound: if symbols.is_empty() { |_| true } else { is_not_words } }
}

const TOKENS: &[TokenShape] = &[
    // GitHub and GitLab
    token(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], b"", 30),
    token(&["github_pat_"], b"_", 30),
    token(&["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-"], b"_-.", 20),
    // Model providers
    token(&["sk-"], b"_-", 32),
    token(&["hf_", "gsk_", "xai-"], b"", 30),
    // AWS, Google, DigitalOcean and Vault
    TokenShape {
        is_sound: |rest| rest.len() == 16 && !has(rest, u8::is_ascii_lowercase),
        ..token(&["AKIA", "ASIA"], b"", 16)
    },
    TokenShape { is_sound: |rest| rest.len() == 35, ..token(&["AIza"], b"_-", 35) },
    token(&["ya29.", "GOCSPX-", "hvs."], b"_-.", 24),
    token(&["dop_v1_"], b"", 40),
    // Package registries
    token(&["npm_"], b"", 36),
    token(&["pypi-AgE", "dckr_pat_"], b"_-", 24),
    // Slack, Stripe, SendGrid, Shopify and age
    token(&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], b"-", 20),
    token(&["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"], b"", 20),
    token(&["SG."], b"_-.", 60),
    token(&["shpat_", "AGE-SECRET-KEY-1"], b"", 32),
    // A signed JSON Web Token
    TokenShape {
        is_sound: |rest| rest.iter().filter(|&&byte| byte == b'.').count() >= 2,
        ..token(&["eyJ"], b"_-.", 40)
    },
];

/// For each byte, the [`bit`]s of those that follow it at the start of a token or of a key's header.
const SECOND_BYTES: [u32; 256] = {
    let (mut table, mut row) = ([0; 256], 0);
    table[KEY_BEGIN[0] as usize] = bit(KEY_BEGIN[1]);
    while row < TOKENS.len() {
        let mut column = 0;
        while column < TOKENS[row].prefixes.len() {
            let prefix = TOKENS[row].prefixes[column].as_bytes();
            table[prefix[0] as usize] |= bit(prefix[1]);
            column += 1;
        }
        row += 1;
    }
    table
};

/// Bytes that share a bit only cost a closer look.
const fn bit(byte: u8) -> u32 {
    1 << (byte % 32)
}

/// Rules out most places by their first two bytes. The second may be yet to come.
fn has_start(bytes: &[u8], at: usize) -> bool {
    SECOND_BYTES[bytes[at] as usize] & bytes.get(at + 1).map_or(u32::MAX, |&second| bit(second)) != 0
}

/// Carries what it has to know of earlier text from one piece to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Scanner {
    /// The last bytes before the piece.
    before: [u8; 4],
    key: Option<OpenKey>,
}

/// A private key whose header has been seen, and whose end has not.
#[derive(Clone, Copy, Default)]
struct OpenKey {
    /// The bytes since its header or its last line.
    gap: usize,
    /// Whether those hold more than line ends and indentation.
    is_interrupted: bool,
    has_lines: bool,
}

/// What starts at one place, and its length.
enum ScanItem {
    Text(usize),
    Space(usize),
    Token(usize),
    KeyBegin(usize),
    KeyLine(usize),
    KeyEnd,
    /// It cannot be told without the bytes that follow.
    Unfinished,
}

impl Scanner {
    /// Adds the secrets that end by `limit` to `found`, and gives how far it got. Unless `is_last`,
    /// it stops before what the next piece may complete.
    pub fn scan(&mut self, bytes: &[u8], limit: usize, is_last: bool, found: &mut Vec<Range<usize>>) -> usize {
        let mut at = 0;
        while at < limit {
            if self.key.is_none() && !(has_start(bytes, at) && self.may_start(bytes, at)) {
                at += 1;
                continue;
            }
            let item = self.item(bytes, at, is_last);
            let length = match item {
                ScanItem::Unfinished => break,
                ScanItem::KeyEnd => KEY_END.len(),
                ScanItem::Text(it)
                | ScanItem::Space(it)
                | ScanItem::Token(it)
                | ScanItem::KeyBegin(it)
                | ScanItem::KeyLine(it) => it,
            };
            if at + length > limit {
                break;
            }
            if matches!(item, ScanItem::Token(_) | ScanItem::KeyLine(_)) {
                found.push(at..at + length);
            }
            self.key = self.key_after(&item, length);
            at += length;
        }
        self.before = self.before(bytes, at);
        at
    }

    fn key_after(&self, item: &ScanItem, length: usize) -> Option<OpenKey> {
        match item {
            ScanItem::KeyBegin(_) => Some(OpenKey::default()),
            ScanItem::KeyLine(_) => Some(OpenKey { has_lines: true, ..OpenKey::default() }),
            ScanItem::KeyEnd => None,
            _ => self.key.filter(|key| key.gap + length <= MAX_GAP_BYTES).map(|key| OpenKey {
                gap: key.gap + length,
                is_interrupted: key.is_interrupted || !matches!(item, ScanItem::Space(_)),
                ..key
            }),
        }
    }

    fn before(&self, bytes: &[u8], at: usize) -> [u8; 4] {
        let byte = |place: usize| if at + place >= 4 { bytes[at + place - 4] } else { self.before[at + place] };
        [byte(0), byte(1), byte(2), byte(3)]
    }

    /// A token starts a word, which may follow an escape such as `\n` or `%3A`, or a terminal's colour code.
    fn may_start(&self, bytes: &[u8], at: usize) -> bool {
        let is_in_word = |before: &[u8]| match before {
            [.., b'\\', _] | [.., b'%', _, _] | [.., b'[', b'm' | b'K'] => false,
            [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] => false,
            _ => before[before.len() - 1].is_ascii_alphanumeric(),
        };
        let before = self.before(bytes, at);
        bytes[at] == KEY_BEGIN[0] || !is_in_word(if b"-_".contains(&before[3]) { &before[..3] } else { &before })
    }

    fn item(&self, bytes: &[u8], at: usize, is_last: bool) -> ScanItem {
        let rest = Remainder { bytes: &bytes[at..], is_last };
        if bytes[at] == KEY_BEGIN[0] {
            return rest.delimiter(self.key.is_some()).unwrap_or(ScanItem::Text(1));
        }
        let token = self.may_start(bytes, at).then(|| rest.token()).flatten();
        token.or_else(|| self.key.map(|key| rest.in_key(key))).unwrap_or(ScanItem::Text(1))
    }
}

struct Remainder<'a> {
    bytes: &'a [u8],
    is_last: bool,
}

impl Remainder<'_> {
    fn may_become(&self, wanted: &[u8]) -> bool {
        !self.is_last && self.bytes.len() < wanted.len() && wanted.starts_with(self.bytes)
    }

    /// The letters, digits and `symbols` from `start` on. None if the next piece may add to them.
    fn run(&self, start: usize, symbols: &[u8], max_bytes: usize) -> Option<&[u8]> {
        let bytes = &self.bytes[start..];
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || symbols.contains(byte);
        let length = bytes.iter().take(max_bytes).take_while(is_part).count();
        (self.is_last || length < bytes.len() || length == max_bytes).then(|| &bytes[..length])
    }

    fn token(&self) -> Option<ScanItem> {
        for token in TOKENS {
            for prefix in token.prefixes.iter().map(|it| it.as_bytes()).filter(|it| it[0] == self.bytes[0]) {
                if self.may_become(prefix) {
                    return Some(ScanItem::Unfinished);
                }
                if !self.bytes.starts_with(prefix) {
                    continue;
                }
                let Some(mut rest) = self.run(prefix.len(), token.symbols, MAX_RUN_BYTES) else {
                    return Some(ScanItem::Unfinished);
                };
                while let [start @ .., b'.'] = rest {
                    rest = start;
                }
                let is_token = rest.len() >= token.min_bytes && (token.is_sound)(rest) && !is_placeholder(rest);
                return is_token.then_some(ScanItem::Token(prefix.len() + rest.len()));
            }
        }
        None
    }

    fn delimiter(&self, is_in_key: bool) -> Option<ScanItem> {
        if self.may_become(KEY_BEGIN) || (is_in_key && self.may_become(KEY_END)) {
            return Some(ScanItem::Unfinished);
        }
        if is_in_key && self.bytes.starts_with(KEY_END) {
            return Some(ScanItem::KeyEnd);
        }
        self.bytes.strip_prefix(KEY_BEGIN)?;
        let Some(label) = self.run(KEY_BEGIN.len(), b" ", MAX_HEADER_BYTES) else { return Some(ScanItem::Unfinished) };
        let length = KEY_BEGIN.len() + label.len();
        if !(label.ends_with(b"PRIVATE KEY") || label.ends_with(b"PRIVATE KEY BLOCK")) {
            return None;
        }
        let after = Remainder { bytes: &self.bytes[length..], is_last: self.is_last };
        if after.may_become(b"-----") {
            return Some(ScanItem::Unfinished);
        }
        after.bytes.starts_with(b"-----").then_some(ScanItem::KeyBegin(length + 5))
    }

    /// Code that only names the header is followed by no base64, and so loses nothing.
    fn in_key(&self, key: OpenKey) -> ScanItem {
        match self.bytes {
            [b'\\'] if !self.is_last => return ScanItem::Unfinished,
            [b'\\', b'n' | b'r', ..] => return ScanItem::Space(2),
            // The letter that ends a colour code is no part of the key.
            [0x1b, after @ ..] => {
                let length = code_length(self.bytes).unwrap_or(1);
                let may_go_on = !self.is_last && length == 1 && after.len() < MAX_HEADER_BYTES;
                return if may_go_on { ScanItem::Unfinished } else { ScanItem::Space(length) };
            }
            // A diff starts each new line with a plus.
            [b' ' | b'\t' | b'\r' | b'\n' | b'\\' | b'+', ..] => return ScanItem::Space(1),
            _ => {}
        }
        let Some(run) = self.run(0, b"+/=", MAX_RUN_BYTES) else { return ScanItem::Unfinished };
        let is_mixed = has(run, u8::is_ascii_uppercase) && has(run, u8::is_ascii_lowercase);
        let is_line = match (key.is_interrupted, key.has_lines) {
            (false, false) => run.len() >= 16,
            (false, true) => run.len() >= 16 || (run.len() >= 4 && (is_mixed || run.ends_with(b"="))),
            (true, false) => run.len() >= 40 && is_mixed && has(run, u8::is_ascii_digit),
            (true, true) => is_mixed && (run.len() >= 16 || run.ends_with(b"=")),
        };
        if is_line { ScanItem::KeyLine(run.len()) } else { ScanItem::Text(run.len().max(1)) }
    }
}

fn has(bytes: &[u8], is_wanted: fn(&u8) -> bool) -> bool {
    bytes.iter().any(is_wanted)
}

/// `sk-learn-pipeline-with-a-very-long-name` is no token.
fn is_not_words(rest: &[u8]) -> bool {
    let is_mixed = has(rest, u8::is_ascii_uppercase) && has(rest, u8::is_ascii_lowercase);
    is_mixed || rest.split(|byte| !byte.is_ascii_alphanumeric()).any(|part| part.len() >= 20)
}

/// As manuals write a token: `ghp_xxxx…`, or `AKIA…EXAMPLE`.
fn is_placeholder(rest: &[u8]) -> bool {
    rest.ends_with(b"EXAMPLE") || rest[rest.len() - 16..].iter().all(|byte| b"xX0".contains(byte))
}
