//! Ignored files that name the checkout by its path, which in a draft that is not mounted must be the draft's.

use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::copy::{self, FileWriter};
use crate::workspace::file_state::Stat;

/// A checkout at `/app` must not change the URLs in a dependency's code, so only these kinds are rewritten.
const NAMES: [&str; 7] =
    ["pyvenv.cfg", "direct_url.json", "CMakeCache.txt", "Makefile", "Makefile2", "link.txt", "config.status"];
const ENDINGS: [&str; 10] = ["pth", "egg-link", "d", "cmake", "make", "internal", "ninja", "Po", "la", "pc"];
/// Scripts there start with the path of their interpreter, or set up an environment.
const FOLDERS: [&str; 2] = ["bin", ".bin"];

const MAX_BYTES: u64 = 64 << 20;

/// The root that files name, and the one that their copies are to name. None leaves them as they are.
type Roots<'a> = Option<[&'a Path; 2]>;

pub(super) fn copy_link(writer: &mut FileWriter, source: &Path, target: &Path, roots: Roots) -> io::Result<()> {
    let leads_to = source.read_link()?;
    let moved = roots.and_then(|[from, to]| Some(to.join(leads_to.strip_prefix(from).ok()?)));
    writer.link(target, &moved.unwrap_or(leads_to))
}

/// `path` is the file's from the root.
pub(super) fn copy_file(
    writer: &mut FileWriter,
    source: &Path,
    target: &Path,
    path: &Path,
    roots: Roots,
) -> io::Result<()> {
    let (mut file, found) = copy::open(source)?;
    let found = Stat::from(found);
    let Some([from, to]) = roots.filter(|_| found.size <= MAX_BYTES && may_name_checkout(path)) else {
        return writer.file(target, &found, |copy| io::copy(&mut file, copy).map(drop)).map(drop);
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    writer.file(target, &found, |copy| copy.write_all(&relocated(&bytes, from, to))).map(drop)
}

fn may_name_checkout(path: &Path) -> bool {
    let is_among = |name: Option<&std::ffi::OsStr>, names: &[&str]| names.iter().any(|it| name == Some(it.as_ref()));
    let is_editable_hook = path.file_name().is_some_and(|name| name.to_string_lossy().contains("editable"));
    is_among(path.file_name(), &NAMES)
        || is_among(path.extension(), &ENDINGS)
        || is_among(path.parent().and_then(Path::file_name), &FOLDERS)
        || (is_editable_hook && is_among(path.extension(), &["py"]))
}

/// Replaces `from` where it is a whole path or the start of one. A binary file stays as it is.
fn relocated(bytes: &[u8], from: &Path, to: &Path) -> Vec<u8> {
    if bytes.contains(&0) {
        return bytes.to_vec();
    }
    let (from, to) = (from.as_os_str().as_bytes(), to.as_os_str().as_bytes());
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte) || !byte.is_ascii();
    let (mut result, mut done) = (Vec::new(), 0);
    for start in memchr::memmem::find_iter(bytes, from) {
        let (before, end) = (&bytes[..start], start + from.len());
        let is_flag = matches!(before, [.., b'-', letter] if letter.is_ascii_uppercase());
        if (is_flag || !before.last().is_some_and(is_in_name)) && !bytes.get(end).is_some_and(is_in_name) {
            result.extend([&bytes[done..start], to].concat());
            done = end;
        }
    }
    result.extend(&bytes[done..]);
    result
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_whole_paths_are_replaced() {
        for (text, expected) in [
            ("/app/src\n", "/draft/src\n"),
            ("#!/app/.venv/bin/python", "#!/draft/.venv/bin/python"),
            ("cc -I/app -L/app/lib '/app' file:///app", "cc -I/draft -L/draft/lib '/draft' file:///draft"),
            ("/apple /app-2 ./app /srv/app/x", "/apple /app-2 ./app /srv/app/x"),
            ("/app\0", "/app\0"),
        ] {
            assert_eq!(relocated(text.as_bytes(), "/app".as_ref(), "/draft".as_ref()), expected.as_bytes());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn moving_there_and_back_gives_the_same_text(text in "(/app|[ /:'x.\n]|-I){0,12}") {
            let moved = relocated(text.as_bytes(), "/app".as_ref(), "/draft".as_ref());
            prop_assert_eq!(relocated(&moved, "/draft".as_ref(), "/app".as_ref()), text.as_bytes());
        }
    }
}
