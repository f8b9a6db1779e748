//! The join of a use in one file with a definition in another.
//!
//! Sharing a name is never enough: an import, a package, or a written type must tie the two.

mod file;
mod fit;
mod link;
mod modules;

pub use file::{Defined, File, Use, family, is_comment};
pub(crate) use fit::{accepted, are_unrelated, callables, must_implement};
pub use fit::{miscount, misfit, unmet_member};
pub use link::Link;
pub use modules::{folder, module_name};
