//! The `vis` binary.

fn main() -> std::process::ExitCode {
    vis::cli::main().into()
}
