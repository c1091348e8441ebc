//! Database roles that read one tenant through the `reporting` views.

use sqlx::AssertSqlSafe;

use super::Tenants;
use crate::platform::{Error, Result, Tenant};

impl Tenants {
    /// Creates the role, or renews one that this made before, and returns its new password.
    pub async fn create_reporting_role(
        &self,
        tenant: Tenant,
        role: &str,
        smallest_cell: usize,
        means_only: bool,
    ) -> Result<String> {
        let mut transaction = self.db.begin().await?;
        let is_ours = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM reporting_roles JOIN pg_roles ON rolname = role WHERE role = $1)",
        );
        let verb = if is_ours.bind(role).fetch_one(&mut *transaction).await? { "ALTER" } else { "CREATE" };
        if role.len() > 63 || !role.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
            return Err(Error::refused(
                "a role's name is up to 63 lower-case letters, digits and underscores".to_owned(),
            ));
        }
        let password = uuid::Uuid::new_v4().simple().to_string();
        let views = if means_only { "reporting.means" } else { "ALL TABLES IN SCHEMA reporting" };
        let grants = format!(
            r#"{verb} ROLE "{role}" LOGIN PASSWORD '{password}'; GRANT USAGE ON SCHEMA reporting TO "{role}";
            REVOKE ALL ON ALL TABLES IN SCHEMA reporting FROM "{role}"; GRANT SELECT ON {views} TO "{role}""#
        );
        sqlx::raw_sql(AssertSqlSafe(grants)).execute(&mut *transaction).await?;
        let register = "INSERT INTO reporting_roles VALUES ($1, $2, $3) ON CONFLICT (role) DO UPDATE SET tenant = $2, smallest_cell = $3";
        sqlx::query(register).bind(role).bind(tenant).bind(smallest_cell as i32).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(password)
    }
}
