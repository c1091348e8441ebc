//! What the API description says of all routes alike.

use serde_json::Value;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};

use super::problem::{MEDIA_TYPE, Problem};

const DESCRIPTION: &str = "Shows how an essay uses its sources, what a rater would give it, and which first language shows in it. \
    Offsets count Unicode code points in the text as it was posted.";

pub fn complete(mut api: OpenApi) -> Value {
    api.info =
        Info::builder().title("essaylens").version(env!("CARGO_PKG_VERSION")).description(Some(DESCRIPTION)).build();
    let components = api.components.get_or_insert_default();
    components.schemas.insert(Problem::name().into(), Problem::schema());
    components.add_security_scheme("key", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    for (path, item) in &mut api.paths.paths {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
        {
            for (statuses, meaning) in
                [("4XX", "The request is at fault"), ("5XX", "Try again; nothing was acknowledged")]
            {
                let response = ResponseBuilder::new()
                    .description(meaning)
                    .content(MEDIA_TYPE, Content::new(Some(Ref::from_schema_name("Problem"))));
                operation.responses.responses.insert(statuses.to_owned(), response.into());
            }
            operation.security = path
                .starts_with("/v1")
                .then(|| vec![SecurityRequirement::new("key", Vec::<String>::new()), SecurityRequirement::default()]);
        }
    }
    let mut description = serde_json::json!(api);
    bound_tuples(&mut description);
    mark_files(&mut description);
    description
}

/// utoipa ends a tuple with `items: false`, which generators of clients cannot read. A length says the same.
fn bound_tuples(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(bound_tuples),
        Value::Object(fields) => {
            if let Some(length) = fields.get("prefixItems").and_then(Value::as_array).map(Vec::len) {
                fields.shift_remove("items");
                fields.extend(["minItems", "maxItems"].map(|bound| (bound.to_owned(), length.into())));
            }
            fields.values_mut().for_each(bound_tuples);
        }
        _ => {}
    }
}

/// A generated client sends and returns bytes only where the description says `binary`.
fn mark_files(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    if fields.contains_key("application/octet-stream") {
        for content in fields.values_mut() {
            content["schema"]["format"] = "binary".into();
        }
    } else {
        fields.values_mut().for_each(mark_files);
    }
}
