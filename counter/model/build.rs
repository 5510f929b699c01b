//! Makes the scanner take `src/x86.rs` for its own.

fn main() {
    println!("cargo::rustc-cfg=avx512_model");
    println!("cargo::rerun-if-changed=build.rs");
}
