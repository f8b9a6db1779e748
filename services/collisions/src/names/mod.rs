//! What a use means, what became of it, and whether the use still suits it. The whole-tree checks,
//! the radar and moves all ask here.
//!
//! Sharing a name is never enough: an import, a package, or a written type must tie the two.

mod fate;
mod file;
mod fit;
mod link;
mod modules;
mod scope;

pub use file::{Defined, File, Use};
pub use fit::{Misfit, misfit};
pub(crate) use fit::{
    accepted, callables, is_called_alike, is_named_alike, must_implement, serves,
};
pub use link::{Link, is_distinctive};
pub use modules::{folder, hides, module_name, nearness};
pub use scope::{Doubt, doubt};
