//! The commands for operators: `keys`, `reporting-role`, `demo`, `database` and `health`.

use anyhow::ensure;

use super::output::{json_line, write_all};
use files::settings::Settings;
use server::{Operator, Scope};

#[derive(clap::Subcommand)]
pub enum Admin {
    /// Create, list and revoke API keys
    #[command(subcommand)]
    Keys(Keys),
    /// Create a database role that reads one tenant through the `reporting` views, and print its password
    ReportingRole {
        role: String,
        #[arg(long, value_name = "NAME")]
        tenant: String,
        /// Grant only the view of means, in which small cells are suppressed
        #[arg(long)]
        means_only: bool,
    },
    /// Add the sample prompt, its model-written essays and a scorer
    Demo {
        #[arg(long, default_value = "default", value_name = "NAME")]
        tenant: String,
        /// Remove them instead
        #[arg(long)]
        remove: bool,
    },
    /// Print the URL of the embedded database; unless the service is running it, run it until interrupted
    Database,
    /// Succeed if the service at the configured address is ready
    Health,
}

#[derive(clap::Subcommand)]
pub enum Keys {
    /// Print a new key; it cannot be shown again
    Create {
        /// Made if it is new
        #[arg(long, value_name = "NAME", required_unless_present = "operator")]
        tenant: Option<String>,
        /// A key that makes, lists and deletes tenants and their keys over HTTP
        #[arg(long, conflicts_with_all = ["tenant", "scope"])]
        operator: bool,
        #[arg(long, value_enum, default_value = "admin")]
        scope: Scope,
        /// A note on what the key is for
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// Print each key's id, tenant and scope
    List {
        #[arg(long, value_name = "NAME")]
        tenant: Option<String>,
    },
    /// Revoke a key, given its id or the key itself
    Revoke { key: String },
}

impl Admin {
    pub fn run(self, settings: Settings) -> anyhow::Result<()> {
        match self {
            Self::Keys(command) => command.run(&Operator::open(settings)?),
            Self::ReportingRole { role, tenant, means_only } => {
                let operator = Operator::open(settings)?;
                print_line(&operator.create_reporting_role(&tenant, &role, means_only)?)
            }
            Self::Demo { tenant, remove } => {
                let operator = Operator::open(settings)?;
                if remove { Ok(operator.remove_samples(&tenant)?) } else { print_line(operator.add_samples(&tenant)?) }
            }
            Self::Database => server::hold_database(&settings, &print_line),
            Self::Health => server::check_health(&settings),
        }
    }
}

impl Keys {
    fn run(self, operator: &Operator) -> anyhow::Result<()> {
        match self {
            Self::Create { tenant, scope, label, .. } => {
                print_line(&operator.create_key(tenant.as_deref(), scope, label.as_deref())?)
            }
            Self::List { tenant } => {
                write_all(None, &operator.list_keys(tenant.as_deref())?.iter().flat_map(json_line).collect::<Vec<_>>())
            }
            Self::Revoke { key } => {
                ensure!(operator.revoke_key(&key)?, "there is no such key; `essaylens keys list` shows their ids");
                Ok(())
            }
        }
    }
}

fn print_line(line: &str) -> anyhow::Result<()> {
    write_all(None, format!("{line}\n").as_bytes())
}
