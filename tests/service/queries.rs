//! Every statement that the server's source spells out is prepared against the migrated schema.
//! Those that a `QueryBuilder` puts together are run by the tests of their routes.

use std::collections::HashMap;

use regex_lite::{Captures, Regex};

use crate::support::*;

#[test]
fn every_statement_fits_the_schema() {
    let database = Database::new();
    database.key("default", "stats");
    let statements = statements();
    assert!(statements.len() > 120, "only {} were found", statements.len());
    let refusal = |sql: &String| {
        let refused = Database::sql_as(database.options(), &format!("PREPARE checked AS {sql}")).err()?;
        Some(format!("{refused}\n    in {sql}"))
    };
    let refusals: Vec<_> = statements.iter().filter_map(refusal).collect();
    assert!(refusals.is_empty(), "{}", refusals.join("\n"));
}

/// With the constants filled in that they name in braces.
fn statements() -> Vec<String> {
    let string = r##"r#"((?s:.*?))"#|"((?s:[^"\\]|\\.)*)""##;
    let literal = Regex::new(&format!(
        r"//.*|'.'|(?:const (\w+): \S+ =\s*|(Builder::new\(|concat!\()[\sa-z!(]*)?(?:{string}|(\d+);)"
    ))
    .unwrap();
    let statement = Regex::new(r"^(SELECT|INSERT|UPDATE|DELETE|WITH)\s").unwrap();
    let placeholder = Regex::new(r"\{(\w*)\}'?").unwrap();
    let mut constants = HashMap::new();
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(in_repository("crates/server/src")).into_iter().map(Result::unwrap) {
        if entry.path().extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        for parts in literal.captures_iter(&std::fs::read_to_string(entry.path()).unwrap()) {
            let Some(value) = parts.get(3).or(parts.get(4)).or(parts.get(5)) else { continue };
            let value = value.as_str().replace("\\\"", "\"");
            constants.extend(parts.get(1).map(|name| (name.as_str().to_owned(), value.clone())));
            let is_fragment =
                parts.get(1).is_some() && !value.contains('$') || parts.get(2).is_some() || value.ends_with([' ', '(']);
            if statement.is_match(&value) && !is_fragment {
                found.push(value);
            }
        }
    }
    let fill = |sql: String| {
        let mut is_whole = true;
        let filled = placeholder.replace_all(&sql, |parts: &Captures| {
            let known =
                if parts[0].ends_with('\'') { Some(parts[0].to_owned()) } else { constants.get(&parts[1]).cloned() };
            is_whole &= known.is_some();
            known.unwrap_or_default()
        });
        is_whole.then(|| filled.into_owned())
    };
    found.into_iter().filter_map(fill).collect()
}
