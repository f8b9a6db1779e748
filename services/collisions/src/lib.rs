//! The collision ladder, the radar's join and path claims.
