//! The path gate and the secret scan.
