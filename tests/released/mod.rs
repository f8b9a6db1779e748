//! Nothing that version 0.1.0 exported or stored breaks. `fixtures/released` says how its data was made.

#[rustfmt::skip]
mod exports;
mod files;
mod store;

fn fixture(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "fixtures/released", name]
        .iter()
        .collect()
}
