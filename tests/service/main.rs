//! The real binary, over HTTP and on the command line, against a real Postgres.

mod aggregates;
mod batches;
mod command_line;
mod compatibility;
mod embedded;
mod essays;
mod faults;
mod key_points;
mod models;
mod overload;
mod snapshots;
mod support;
mod tenants;
mod traits;
