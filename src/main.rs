//! The `vis` binary.

#![allow(unsafe_code)]

// Not in the library, since `scripts/release` gives `crt-static` to the binary alone.
#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
mod static_glibc;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    static_glibc::keep_to_built_in_name_services();
    keep_freed_memory();
    vis::main().into()
}

/// By default glibc gives memory back after each commit to the store, and takes page faults to get it again.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets parameters of the allocator, before there is a second thread.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
