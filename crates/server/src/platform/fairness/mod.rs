//! How tenants share what is scarce: threads, places in a queue, memory and connections.

mod account;
mod schedule;
mod shares;

pub use account::Account;
pub use schedule::{Priority, Schedule};
pub use shares::{Share, Shares};
