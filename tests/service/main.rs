//! The real binary, over HTTP and on the command line, against a real Postgres.

mod aggregates;
mod backup;
mod batches;
mod command_line;
mod compatibility;
mod deployment;
mod embedded;
mod erasure;
mod essays;
mod fairness;
mod faults;
mod key_points;
mod limits;
mod models;
mod overload;
mod pooler;
mod rolling;
mod samples;
mod snapshots;
mod support;
mod tenants;
mod tls;
mod traits;
mod uploads;
