//! The ignored files and folders that a build, an install or a test run makes again. They get no copy.

use std::ffi::OsStr;

const FOLDERS: [&str; 37] = [
    ".angular",
    ".build",
    ".cache",
    ".dart_tool",
    ".direnv",
    ".gradle",
    ".hypothesis",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".nyc_output",
    ".parcel-cache",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".stack-work",
    ".svelte-kit",
    ".tox",
    ".turbo",
    ".venv",
    ".zig-cache",
    "DerivedData",
    "Pods",
    "__pycache__",
    "_build",
    "bower_components",
    "build",
    "coverage",
    "dist",
    "dist-newstyle",
    "htmlcov",
    "node_modules",
    "obj",
    "site-packages",
    "target",
    "vendor",
];
/// Files that mark a folder as a cache, a Python environment or a build's.
const MARKERS: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "build.ninja"];
const FILE_ENDINGS: [&str; 12] = [
    ".pyc",
    ".pyo",
    ".o",
    ".class",
    ".tsbuildinfo",
    ".gcda",
    ".gcno",
    ".profraw",
    ".coverage",
    ".eslintcache",
    ".DS_Store",
    ".swp",
];

pub(super) fn is_folder(name: &OsStr) -> bool {
    FOLDERS.iter().any(|known| name == *known) || name.as_encoded_bytes().ends_with(b".egg-info")
}

pub(super) fn is_marker(name: &OsStr) -> bool {
    MARKERS.iter().any(|known| name == *known)
}

pub(super) fn is_file(name: &OsStr) -> bool {
    FILE_ENDINGS.iter().any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes()))
}
