//! OAuth for servers on HTTP. rmcp speaks the protocol; this keeps the tokens and takes the user through a login.

mod account;
mod login;
mod requests;
mod stored;

pub use self::account::Account;
pub use self::login::{Logout, PendingLogin};
