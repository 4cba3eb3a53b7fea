//! Opens connections that refuse a page which was partly zeroed. SQLite itself takes a zeroed row for an empty one
//! with the key 0, and so gives too few rows and no error.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};
use rusqlite::{Connection, OpenFlags};

const NAME: &CStr = c"vis";
const FILE_HEADER_BYTES: usize = 100;

type Open =
    unsafe extern "C" fn(*mut sqlite3_vfs, ffi::sqlite3_filename, *mut sqlite3_file, c_int, *mut c_int) -> c_int;

/// Registers a copy of the system's VFS that opens files with [`open`], and holds the function that this replaces.
static SYSTEM_OPEN: LazyLock<Option<Open>> = LazyLock::new(|| {
    // SAFETY: SQLite's VFS lives as long as the process, and so does the leaked copy.
    unsafe {
        let system = *ffi::sqlite3_vfs_find(std::ptr::null()).as_ref()?;
        let copy = sqlite3_vfs { zName: NAME.as_ptr(), xOpen: Some(open), ..system };
        ffi::sqlite3_vfs_register(Box::leak(Box::new(copy)), 0);
        system.xOpen
    }
});

/// The system's methods for a database file, and a copy of them that reads with [`read`].
static METHODS: OnceLock<(&sqlite3_io_methods, sqlite3_io_methods)> = OnceLock::new();

pub(super) fn connect(path: impl AsRef<Path>) -> rusqlite::Result<Connection> {
    LazyLock::force(&SYSTEM_OPEN);
    Connection::open_with_flags_and_vfs(path, OpenFlags::default(), NAME)
}

unsafe extern "C" fn open(
    vfs: *mut sqlite3_vfs,
    name: ffi::sqlite3_filename,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    let Some(system_open) = *SYSTEM_OPEN else { return ffi::SQLITE_CANTOPEN };
    // SAFETY: the arguments are SQLite's own, and a file that was opened points to static methods.
    unsafe {
        let code = system_open(vfs, name, file, flags, granted);
        if code == ffi::SQLITE_OK && flags & ffi::SQLITE_OPEN_MAIN_DB != 0 {
            let own = &*(*file).pMethods;
            let (system, checking) = METHODS.get_or_init(|| (own, sqlite3_io_methods { xRead: Some(read), ..*own }));
            if std::ptr::eq(own, *system) {
                (*file).pMethods = checking;
            }
        }
        code
    }
}

unsafe extern "C" fn read(file: *mut sqlite3_file, buffer: *mut c_void, length: c_int, offset: i64) -> c_int {
    let Some(system_read) = METHODS.get().and_then(|(system, _)| system.xRead) else { return ffi::SQLITE_IOERR_READ };
    // SAFETY: the arguments are SQLite's own, and a read that succeeds has filled the buffer.
    unsafe {
        let code = system_read(file, buffer, length, offset);
        let is_page = code == ffi::SQLITE_OK && length >= 512 && offset % i64::from(length) == 0;
        let header = if offset == 0 { FILE_HEADER_BYTES } else { 0 };
        if is_page && is_partly_zeroed(std::slice::from_raw_parts(buffer.cast(), length as usize), header) {
            return ffi::SQLITE_CORRUPT;
        }
        code
    }
}

/// A cell begins with its size or with a page number, and a free block has its size in its first four bytes too; none
/// is ever 0. Other pages begin with a page number, whose first byte is no b-tree page's type in a store under 256 GiB.
fn is_partly_zeroed(page: &[u8], header: usize) -> bool {
    let pointers = match page[header] {
        2 | 5 => header + 12,
        10 | 13 => header + 8,
        _ => return false,
    };
    let number_at = |at: usize| Some(usize::from(u16::from_be_bytes(*page.get(at..)?.first_chunk()?)));
    let cells = (0..number_at(header + 3).unwrap_or(0)).map_while(|cell| number_at(pointers + 2 * cell));
    // The header and each free block point to the next one, which lies further on.
    let chain = std::iter::successors(Some(header + 1), |&at| number_at(at).filter(|&next| next > at));
    cells.chain(chain.skip(1)).any(|start| page.get(start..start + 4) == Some(&[0; 4]))
}
