//! The collision ladder, the radar's join and path claims.

pub mod claims;
pub mod names;
pub mod paths;
