//! What the columns of an export depend on.

use analysis::engine::ExportNames;
use analysis::essay::Invalid;

use super::Essays;
use super::filter::Filter;
use crate::platform::{Result, Within};

impl Essays {
    /// What the columns of an export of these essays depend on.
    pub async fn export_names(&self, within: impl Within, filter: &Filter) -> Result<ExportNames> {
        Ok(ExportNames {
            traits: self.export_traits(within, filter).await?,
            sources: few_enough(self.source_names(within, filter).await?, "sources")?,
            key_points: few_enough(self.part_names(within, filter, "key_points").await?, "key points")?,
            has_languages: self.has_languages(within, filter).await?,
        })
    }

    async fn has_languages(&self, within: impl Within, filter: &Filter) -> Result<bool> {
        let mut query = filter.select("true", within);
        // This passes over a silent model's results without parsing them.
        query.push(r#" AND analysis::text NOT LIKE '%"candidates":[]%'"#).push(
            " AND coalesce(analysis #>> '{native_language,language}', analysis #>> '{native_language,candidates,0}') IS NOT NULL LIMIT 1",
        );
        Ok(query.build().fetch_optional(&self.db.pool()).await?.is_some())
    }
}

/// Each name makes columns in every row of an export.
fn few_enough<T>(names: Vec<T>, kind: &str) -> Result<Vec<T>> {
    const MOST: usize = 1000;
    if names.len() > MOST {
        let cause = format!("is needed: the matching essays have more than the limit of {MOST} {kind} between them");
        return Err(Invalid::new("prompt", cause).into());
    }
    Ok(names)
}

impl Essays {
    /// The names of the sources that matching essays were compared with.
    async fn source_names(&self, within: impl Within, filter: &Filter) -> Result<Vec<String>> {
        let mut query =
            filter.select("name FROM (SELECT DISTINCT prompt, prompt_version, inline_sources::text", within);
        query.push(") AS used LEFT JOIN prompts ON id = used.prompt AND tenant = ").push_bind(within.tenant()).push(
            " LEFT JOIN prompt_versions v ON v.prompt = key AND v.version = prompt_version,
            json_to_recordset(coalesce(inline_sources::json, spec -> 'sources')) AS source (name text) GROUP BY name ORDER BY name",
        );
        Ok(query.build_query_scalar().fetch_all(&self.db.pool()).await?)
    }

    /// The traits of every version of the matching essays' prompts, since an essay may be rated on a later one's.
    pub async fn export_traits(&self, within: impl Within, filter: &Filter) -> Result<Vec<String>> {
        let mut query = filter.select("part ->> 'name' FROM (SELECT DISTINCT prompt", within);
        query.push(") AS used JOIN prompts ON id = used.prompt AND tenant = ").push_bind(within.tenant()).push(
            " JOIN prompt_versions v ON v.prompt = key,
            json_array_elements(spec -> 'traits') WITH ORDINALITY AS parts (part, place) GROUP BY 1 ORDER BY min(place), 1",
        );
        few_enough(query.build_query_scalar().fetch_all(&self.db.pool()).await?, "traits")
    }

    /// The names in one list, such as `key_points`, of the matching essays' prompts, in the prompts' own order.
    async fn part_names(&self, within: impl Within, filter: &Filter, list: &str) -> Result<Vec<String>> {
        let mut query = filter.select("part ->> 'name' FROM (SELECT DISTINCT prompt, prompt_version", within);
        query.push(") AS used JOIN prompts ON id = used.prompt AND tenant = ").push_bind(within.tenant());
        query.push(
            " JOIN prompt_versions v ON v.prompt = key AND v.version = prompt_version, json_array_elements(spec -> ",
        );
        query.push_bind(list).push(") WITH ORDINALITY AS parts (part, place) GROUP BY 1 ORDER BY min(place), 1");
        Ok(query.build_query_scalar().fetch_all(&self.db.pool()).await?)
    }
}
