//! How a request proves who sends it: by a key, a token that is renewed, or a signature.

mod credential;
mod federation;
mod sigv4;
mod token;

pub use self::credential::{Credential, is_offered, missing_key_hint};
pub use self::federation::{OAUTH_BETA, identity_tokens_in_files, secret_variables as federation_variables};
pub use self::token::{KeyCommandOpener, Token, TokenCache, TokenSource};
