//! Undo copies of files that hold secrets. Their key lies beside the database, so the database alone gives none away.

use super::Store;
use crate::protocol::KeptFile;
use crate::secret::Cipher;

impl Store {
    /// The same file, with a nonce and the encrypted content as its bytes. None if no key can be kept.
    pub fn encrypt(&self, file: &KeptFile) -> Option<KeptFile> {
        let bytes = Cipher::of_home(self.home()?).ok()?.encrypt(file.bytes().ok()?).ok()?;
        Some(KeptFile::new(file.is_link, file.permissions, bytes))
    }

    /// None if the key is gone, or is not the one that the file was encrypted with.
    pub(super) fn decrypt(&self, file: &KeptFile) -> Option<KeptFile> {
        let (cipher, encrypted) = (Cipher::existing(self.home()?).ok()?, file.clone());
        let load = move || cipher.decrypt(encrypted.bytes()?);
        let plain = KeptFile::new(file.is_link, file.permissions, load().ok()?);
        Some(plain.loaded_by(plain.size(), load))
    }
}
