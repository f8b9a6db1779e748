//! Real git repositories.
