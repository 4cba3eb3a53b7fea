//! What vis's own connections share.

pub mod tls;
