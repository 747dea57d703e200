//! What feeds a model: distributions, rate tables and files. None of it knows the kernel.

#[cfg(feature = "csv")]
pub(crate) mod csv;
#[cfg(feature = "distributions")]
mod dist;
#[cfg(feature = "distributions")]
mod dist_text;
mod empirical;
pub(crate) mod error;
mod files;
#[cfg(feature = "experiment")]
mod ledger;
mod range;
mod rates;
#[cfg(feature = "distributions")]
mod shape;

#[cfg(feature = "distributions")]
pub use dist::Dist;
pub use empirical::Empirical;
pub use error::InputError;
pub use files::read_file;
#[cfg(feature = "experiment")]
pub(crate) use ledger::{FileRead, digest_of, files_read, noting};
pub use rates::RateTable;
