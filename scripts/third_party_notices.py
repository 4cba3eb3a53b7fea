"""Prints the notices for all that the binary for this machine contains. `scripts/release` puts them in the archive."""

import html
import json
import os
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SOURCE = Path(__file__).resolve().parent.parent
NOTICE_NAME = re.compile(r"(un)?licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
# Folders and file types in a crate that hold no notice for the linked code.
SKIPPED_FOLDERS = {".github", "benches", "examples", "tests"}
CODE_SUFFIXES = {".c", ".h", ".py", ".rs", ".sh", ".toml", ".yml"}


@dataclass
class CLibrary:
    name: str
    licence: str
    # Paths within the crate. A C header stands for its opening comment.
    files: list[str]


# The C code that a crate compiles from its own copy. Of such a crate's other files, only the notices at its top count:
# the rest belong to code that is not built.
C_LIBRARIES = {
    "libgit2-sys": [
        CLibrary("libgit2", "GPL-2.0-only with a linking exception", ["libgit2/COPYING", "libgit2/AUTHORS"]),
        CLibrary("LibXDiff", "LGPL-2.1-or-later, whose text is among libgit2's", ["libgit2/deps/xdiff/xdiff.h"]),
        CLibrary("llhttp", "MIT", ["libgit2/deps/llhttp/LICENSE-MIT"]),
        CLibrary("PCRE2", "BSD-3-Clause WITH PCRE2-exception", ["libgit2/deps/pcre2/LICENCE.md"]),
    ],
    "libsqlite3-sys": [CLibrary("SQLite", "public domain", ["sqlite3/sqlite3.h"])],
    "libz-sys": [CLibrary("zlib", "Zlib", ["src/zlib/LICENSE"])],
    "zstd-sys": [CLibrary("zstd", "BSD-3-Clause", ["zstd/LICENSE"])],
}
# These link native code too, but all of their notices apply: ring has part of BoringSSL, and rayon-core has none.
OTHER_CRATES_WITH_LINKS = {"rayon-core", "ring"}
# The packages that scripts/update-models reads, with the copyright line of each one's licence.
MODEL_DATA = {
    "genai-prices": "Copyright (c) Pydantic Services Inc. 2025 to present",
    "litellm": "Copyright (c) 2023 Berri AI",
}
# Where Debian and Fedora keep glibc's notices.
GLIBC_FILES = [
    ["/usr/share/doc/libc6/copyright", "/usr/share/common-licenses/LGPL-2.1"],
    ["/usr/share/licenses/glibc/LICENSES", "/usr/share/licenses/glibc/COPYING.LIB"],
]


@dataclass
class Component:
    title: str
    licence: str
    # Each text by the name of its file.
    texts: dict[str, str]
    details: list[str] = field(default_factory=list)


def run(*command: str) -> str:
    return subprocess.run(command, cwd=SOURCE, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.strip()


def read_notice(path: Path) -> str:
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix == ".h":
        text = text[: text.index("*/") + len("*/")]
    return text.strip("\n")


def without_markup(page: str) -> str:
    lines = html.unescape(re.sub(r"<[^>]*>", "", page)).splitlines()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in lines)).strip()


def standard_texts(expression: str, rust_docs: Path) -> dict[str, str]:
    """The toolchain's copies of the licences that an SPDX expression names."""
    paths = [rust_docs / "licenses" / f"{name}.txt" for name in re.findall(r"[\w.-]+", expression)]
    return {f"standard text of {path.stem}": read_notice(path) for path in paths if path.is_file()}


def linked_packages() -> list[Json]:
    host = run("rustc", "--print", "host-tuple")
    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    # The graph in the metadata also has what the features of tests and build scripts bring in.
    tree = run("cargo", "tree", "--locked", f"--target={host}", "--edges=normal,no-proc-macro", "--prefix=none")
    packages = {(package["name"], f"v{package['version']}"): package for package in metadata["packages"]}
    _vis, *dependencies = (line.split() for line in tree.splitlines())
    return [packages[key] for key in sorted({(name, version) for name, version, *_ in dependencies})]


def notice_files(package: Json, folder: Path) -> list[Path]:
    found = {folder / package["license_file"]} if package["license_file"] else set()
    for path in folder.glob("*" if package["name"] in C_LIBRARIES else "**/*"):
        parts = path.relative_to(folder).parts
        is_skipped = not SKIPPED_FOLDERS.isdisjoint(parts) or path.suffix in CODE_SUFFIXES
        if path.is_file() and not is_skipped and any(NOTICE_NAME.match(part) for part in parts):
            found.add(path)
    return sorted(found)


def crate_components(package: Json, rust_docs: Path) -> Iterator[Component]:
    """The crate, and then the C libraries that it bundles."""
    name, licence = package["name"], package["license"]
    title = f"{name} {package['version']}"
    folder = Path(package["manifest_path"]).parent
    if package["links"] and name not in C_LIBRARIES and name not in OTHER_CRATES_WITH_LINKS:
        sys.exit(f"{title} may link a C library: add it to C_LIBRARIES or OTHER_CRATES_WITH_LINKS")

    texts = {os.path.relpath(path, folder): read_notice(path) for path in notice_files(package, folder)}
    details = [f"Source: {package['repository']}"] if package["repository"] else []
    if not texts:
        if not licence:
            sys.exit(f"{title} has neither a licence file nor a licence expression")
        texts = standard_texts(licence, rust_docs)
        details.append(f"Authors: {', '.join(package['authors']) or f'those of {name}'}")
    yield Component(title, licence or "see its texts", texts, details)

    for library in C_LIBRARIES.get(name, []):
        texts = {file: read_notice(folder / file) for file in library.files}
        yield Component(f"{library.name}, as bundled in {title}", library.licence, texts)


def rust_library(rust_docs: Path) -> Component:
    licence = "MIT OR Apache-2.0"
    # After its own notices, the page has a section for each crate that the library is built with, on any target.
    own, *sections = read_notice(rust_docs / "COPYRIGHT-library.html").split("<h3>")
    texts = {"COPYRIGHT-library": without_markup(own)}
    for section in sections:
        crate = section.partition("</h3>")[0].split()[-1]
        for file, text in re.findall(r"<summary>(.*?)</summary>\s*<pre>(.*?)</pre>", section, re.DOTALL):
            texts[f"{crate}/{without_markup(file)}"] = without_markup(text)
    version = run("rustc", "--version").split()[1]
    return Component(f"Rust standard library {version}", licence, texts | standard_texts(licence, rust_docs))


def glibc() -> Component:
    for files in GLIBC_FILES:
        paths = [Path(file) for file in files]
        if all(path.is_file() for path in paths):
            texts = {path.name: read_notice(path) for path in paths}
            title = os.confstr("CS_GNU_LIBC_VERSION") or "glibc"
            return Component(title, "LGPL-2.1-or-later", texts, ["Source: https://sourceware.org/glibc/"])
    sys.exit("cannot find the licence files of glibc: add this system's to GLIBC_FILES")


def model_data(rust_docs: Path) -> Iterator[Component]:
    header = (SOURCE / "src/provider/models.tsv").read_text(encoding="utf-8").partition("\n")[0]
    for name, copyright_line in MODEL_DATA.items():
        version = re.search(rf"{name} (\S+)", header)
        if not version:
            sys.exit(f"the first line of models.tsv has no version of {name}")
        title = f"{name} {version[1]}, for the data of the model table"
        yield Component(title, "MIT", standard_texts("MIT", rust_docs), [copyright_line])


def render(components: list[Component]) -> str:
    """Lists the components, and then their texts. Texts that differ only in white space are printed once."""
    introduction = (
        "vis contains the work of others that is listed here. Each entry names its licence, and gives the numbers of "
        "its licence and notice texts, which follow the list."
    )
    sections = ["THIRD-PARTY NOTICES", textwrap.fill(introduction, 80)]
    numbers: dict[str, int] = {}
    numbered_texts = []
    for component in components:
        lines = [component.title, f"Licence: {component.licence}", *component.details]
        for file, text in component.texts.items():
            words = " ".join(text.split())
            if words not in numbers:
                numbers[words] = len(numbers) + 1
                numbered_texts.append(f"{f' Text {numbers[words]} ':=^80}\n\n{text}")
            lines.append(f"Text {numbers[words]}: {file}")
        sections.append("\n    ".join(lines))
    return "\n\n".join(sections + numbered_texts) + "\n"


def main() -> None:
    rust_docs = Path(run("rustc", "--print", "sysroot")) / "share/doc/rust"
    components = [rust_library(rust_docs), *model_data(rust_docs)]
    if sys.platform == "linux":
        components.append(glibc())
    for package in linked_packages():
        components.extend(crate_components(package, rust_docs))
    sys.stdout.buffer.write(render(components).encode())


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot collect the notices: {error}")
