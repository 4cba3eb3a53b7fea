//! Gives folders back what `undo` of their files does not: their modes, and their existence while empty.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::file_plan::{create_folders, is_work_file, remove_empty_folder};
use crate::protocol::FolderChange;

/// Call once the files are back. A folder that something is in the way of, or that is in use, is left.
pub fn restore_folders<'a>(root: &Path, changes: impl DoubleEndedIterator<Item = &'a FolderChange>) {
    // They come outermost first, and a folder's mode may close it.
    for FolderChange { path, before } in changes.rev().filter(|change| is_work_file(change.path.as_ref())) {
        let path = root.join(path);
        match before {
            Some(mode) if create_folders(&path).is_ok() => {
                _ = fs::set_permissions(path, PermissionsExt::from_mode(*mode))
            }
            None => remove_empty_folder(&path),
            _ => {}
        }
    }
}
