//! Radar reports, collisions and actions.
