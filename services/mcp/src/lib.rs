//! Umpire's commands as tools for agents, over the Model Context Protocol.

mod pages;
mod server;
mod tools;

pub use server::{Program, serve};
