//! Where a writer may be named outside her essays: in the names of files, and in messages about them.
use unicode_normalization::UnicodeNormalization;

use sqlx::{AssertSqlSafe, PgConnection};

use crate::platform::database::{from_json, to_json};
use crate::platform::{Result, Tenant};

const FILE_OF_ERASED: &str = "(a file of an erased author)";
const ABOUT_ERASED: &str = "the cause concerned an author who has since been erased";
/// A shorter name, or a number, is in many a message by chance.
const LEAST_LETTERS: usize = 3;

/// Each table with messages: its column, and the condition that a row is the tenant's.
const MESSAGES: [(&str, &str, &str); 3] = [
    ("batch_errors", "detail", "batch IN (SELECT key FROM batches WHERE tenant = $1)"),
    ("scorers", "error", "prompt IN (SELECT key FROM prompts WHERE tenant = $1)"),
    ("trainings", "error", "tenant = $1"),
];

/// Each as its words between spaces.
pub struct Names(Vec<String>);

fn spaced(text: &str) -> String {
    let plain: String = text.nfkc().flat_map(char::to_lowercase).collect();
    let words: Vec<_> = plain.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" "))
}

impl Names {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let is_telling = |name: &String| {
            name.chars().filter(|letter| letter.is_alphabetic()).count() >= LEAST_LETTERS || !name.is_ascii()
        };
        let mut names: Vec<_> = names.map(spaced).filter(is_telling).collect();
        names.sort();
        names.dedup();
        Self(names)
    }

    fn occur_in(&self, text: &str) -> bool {
        let text = spaced(text);
        self.0.iter().any(|name| text.contains(name))
    }
}

/// Returns how many there were.
pub async fn remove_mentions(
    connection: &mut PgConnection,
    tenant: Tenant,
    names: &Names,
    essays: &[&str],
) -> Result<usize> {
    let unlink =
        "UPDATE actions SET subject = NULL WHERE tenant = $1 AND action LIKE '% /v1/essays/%' AND subject = ANY ($2)";
    sqlx::query(unlink).bind(tenant).bind(essays).execute(&mut *connection).await?;
    let quoted: Vec<_> = essays.iter().map(|id| format!("`{id}`")).collect();
    let mut removed = remove_from_batches(connection, tenant, names).await?;
    for (table, column, is_own) in MESSAGES {
        let select = format!("SELECT DISTINCT {column} FROM {table} WHERE {is_own} AND {column} IS NOT NULL");
        let mut messages: Vec<String> =
            sqlx::query_scalar(AssertSqlSafe(select)).bind(tenant).fetch_all(&mut *connection).await?;
        messages.retain(|message| names.occur_in(message) || quoted.iter().any(|id| message.contains(id)));
        let replace = format!("UPDATE {table} SET {column} = $3 WHERE {is_own} AND {column} = ANY ($2)");
        sqlx::query(AssertSqlSafe(replace))
            .bind(tenant)
            .bind(&messages)
            .bind(ABOUT_ERASED)
            .execute(&mut *connection)
            .await?;
        removed += messages.len();
    }
    Ok(removed)
}

async fn remove_from_batches(connection: &mut PgConnection, tenant: Tenant, names: &Names) -> Result<usize> {
    let select = sqlx::query_as("SELECT key, name, summary::text FROM batches WHERE tenant = $1");
    let batches: Vec<(i64, Option<String>, String)> = select.bind(tenant).fetch_all(&mut *connection).await?;
    let mut removed = 0;
    for (key, mut name, summary) in batches {
        let mut summary: serde_json::Value = from_json(&summary)?;
        let left_out = summary.get_mut("left_out").and_then(serde_json::Value::as_array_mut).into_iter().flatten();
        let files =
            left_out.filter_map(|file| if let serde_json::Value::String(file) = file { Some(file) } else { None });
        let hers = files.chain(&mut name).filter(|file| names.occur_in(file));
        if hers.map(|file| FILE_OF_ERASED.clone_into(file)).count() > 0 {
            let update = sqlx::query("UPDATE batches SET name = $2, summary = $3::json WHERE key = $1");
            update.bind(key).bind(name).bind(to_json(&summary)).execute(&mut *connection).await?;
            removed += 1;
        }
    }
    Ok(removed)
}
