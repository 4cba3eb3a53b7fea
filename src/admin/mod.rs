//! Looking after vis itself: its settings and trust, its extensions, its providers' accounts, and `vis doctor`.

mod doctor;
pub mod extensions;
mod providers;
mod settings;
mod trust;

pub use doctor::{Finding, Health, doctor};
pub use providers::{ProviderStatus, ProviderTask, Providers};
pub use settings::{SettingValue, SettingsEditor};
pub use trust::{TrustReport, revoke_trust, trust};
