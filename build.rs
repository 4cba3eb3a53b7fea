//! Does at build time what would slow every start of vis.

use std::env;
use std::error::Error;
use std::path::Path;

const MODELS: &str = "src/provider/models.toml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={MODELS}");
    let models: serde_json::Value = toml_edit::de::from_str(&std::fs::read_to_string(MODELS)?)?;
    std::fs::write(Path::new(&env::var("OUT_DIR")?).join("providers.json"), models["providers"].to_string())?;
    Ok(())
}
