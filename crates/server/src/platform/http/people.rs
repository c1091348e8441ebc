//! Who a provider's token says that its bearer is.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Validation, decode, decode_header};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use analysis::essay::{check_name, normal_name};
use files::settings::OidcSettings;

use super::callers::{Credential, Identity};
use super::provider::Provider;
use crate::platform::database::Database;
use crate::platform::{Error, Reach, Result, Scope};

/// For clocks that differ.
const LEEWAY_SECONDS: u64 = 5;

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Admin,
    Teacher,
    Rater,
}

impl Provider {
    pub async fn identify(&self, db: &Database, token: &str) -> Result<Identity> {
        let claims = Claims(self.verify(token).await?);
        let OidcSettings { name_claim, tenant_claim, classes_claim, tenant, .. } = &self.settings;
        let name = normal_name(&claims.only(name_claim)?);
        let role = claims.role(&self.settings)?;
        let tenant_name = if tenant.is_empty() { claims.only(tenant_claim)? } else { tenant.clone() };
        let unknown = || Error::Forbidden(format!("there is no tenant `{tenant_name}`; an operator makes it"));
        let (tenant, rate) = db.tenant_named(&tenant_name).await?.ok_or_else(unknown)?;
        let classes = claims.all(classes_claim);
        // A teacher without classes has none, whereas raters are mostly not tied to any.
        let has_classes = role == Role::Teacher || (role == Role::Rater && !classes.is_empty());
        Ok(Identity {
            tenant_name,
            scope: if role == Role::Admin { Scope::Admin } else { Scope::Write },
            reach: Reach {
                tenant,
                classes: has_classes.then(|| classes.into()),
                claimant: (role == Role::Rater).then(|| name.as_str().into()),
            },
            credential: Credential::Person(name, role),
            rate,
        })
    }

    async fn verify(&self, token: &str) -> Result<Value> {
        let header =
            decode_header(token).map_err(|_| Error::Unauthorized("`Authorization` holds no key and no token"))?;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.audience, &self.settings.client_id]);
        validation.validate_nbf = true;
        validation.leeway = LEEWAY_SECONDS;
        let published = self.published(header.kid.as_deref()).await?;
        for key in published.keys_named(header.kid.as_deref()).filter(|key| key.family() == header.alg.family()) {
            let cause = match decode(token, key, &validation).map_err(|error| error.into_kind()) {
                Ok(token) => return Ok(token.claims),
                Err(ErrorKind::ExpiredSignature) => "the token has expired; sign in again",
                Err(ErrorKind::ImmatureSignature) => "the token is not valid yet",
                Err(ErrorKind::InvalidIssuer) => "the token is from another issuer",
                Err(ErrorKind::InvalidAudience) => "the token is for another audience",
                Err(ErrorKind::MissingRequiredClaim(_)) => "the token lacks `exp`, `iss` or `aud`",
                Err(_) => continue,
            };
            return Err(Error::Unauthorized(cause));
        }
        Err(Error::Unauthorized("the token is not signed by the provider"))
    }
}

struct Claims(Value);

impl Claims {
    /// One value or a list of them. A name with dots is tried whole first, since some providers name claims by URL.
    fn all(&self, name: &str) -> Vec<String> {
        let claim = self.0.get(name).unwrap_or_else(|| name.split('.').fold(&self.0, |object, part| &object[part]));
        let text = |value: &Value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let values = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
        values.iter().filter_map(text).filter(|text| check_name("claim", text).is_ok()).collect()
    }

    fn only(&self, name: &str) -> Result<String> {
        let lacking = |_| Error::Forbidden(format!("the token must have one name in the claim `{name}`"));
        <[String; 1]>::try_from(self.all(name)).map(|[only]| only).map_err(lacking)
    }

    /// Of several, the one that may do most.
    fn role(&self, settings: &OidcSettings) -> Result<Role> {
        let held = self.all(&settings.role_claim);
        let roles = [
            (Role::Admin, &settings.admin_roles),
            (Role::Teacher, &settings.teacher_roles),
            (Role::Rater, &settings.rater_roles),
        ];
        let role = roles.into_iter().find(|(_, names)| names.iter().any(|name| held.contains(name)));
        let none = || format!("the token's claim `{}` names no admin, teacher or rater", settings.role_claim);
        role.map(|(role, _)| role).ok_or_else(|| Error::Forbidden(none()))
    }
}
