//! Links the binary at a fixed address on Linux. Relocating it would double the time that vis takes to start.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |name, part| std::env::var(name).is_ok_and(|value| value.contains(part));
    // A static build says so itself, with `-C relocation-model=static`.
    if has("CARGO_CFG_TARGET_OS", "linux") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
