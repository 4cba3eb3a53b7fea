//! Does at build time what would slow every start of vis.

use std::env;
use std::error::Error;
use std::path::Path;

const MODELS: &str = "src/provider/models.toml";
const HOT_CODE: &str = "link/hot.ld";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={MODELS}");
    let models: serde_json::Value = toml_edit::de::from_str(&std::fs::read_to_string(MODELS)?)?;
    std::fs::write(Path::new(&env::var("OUT_DIR")?).join("providers.json"), models["providers"].to_string())?;

    // Relocating the binary would double the time that it takes to start. A static build says so itself.
    if has("CARGO_CFG_TARGET_OS", "linux") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    // With the code that a turn runs in one place, it maps a third less memory. Not every linker reads the script.
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some() || has("CARGO_ENCODED_RUSTFLAGS", "link");
    if has("TARGET", "x86_64-unknown-linux-gnu") && has("PROFILE", "release") && !has_own_linker {
        println!("cargo::rerun-if-changed={HOT_CODE}");
        // cargo may reuse this line for a checkout in another place, so it names a copy.
        let script = Path::new(&env::var("OUT_DIR")?).join("hot.ld");
        std::fs::write(&script, std::fs::read(HOT_CODE)?)?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

fn has(variable: &str, part: &str) -> bool {
    env::var(variable).is_ok_and(|value| value.contains(part))
}
