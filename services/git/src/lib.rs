//! The only place where Umpire starts git.
