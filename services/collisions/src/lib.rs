//! The collision ladder, the radar's join and path claims.

pub mod claims;
pub mod ladder;
pub mod names;
pub mod paths;
pub mod radar;
