//! Who is calling, what they may do, and how often.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, header};
use foldhash::HashMap;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use quick_cache::sync::Cache;

use analysis::essay::check_name;

use super::Door;
use super::keys::KEY_PREFIX;
use super::people::Role;
use crate::platform::{Error, Reach, Result, Scope, Tenant};

/// How long a replica trusts what it knows of a key, and so how long a revoked one may still work.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
const CALLERS_KEPT: usize = 4096;
pub const STATS: u8 = Scope::Stats as u8;
pub const READ: u8 = Scope::Read as u8;
pub const WRITE: u8 = Scope::Write as u8;
pub const ADMIN: u8 = Scope::Admin as u8;

/// A caller who has at least the scope `NEEDS` over a whole tenant. No handler can name a tenant without one of these types.
pub struct Caller<const NEEDS: u8>(pub Tenant, pub Identity);

/// The same, or a teacher, who reaches only her classes.
pub struct Member<const NEEDS: u8>(pub Reach, pub Identity);

/// The same, or a rater, who reaches only what she has claimed.
pub struct Anyone<const NEEDS: u8>(pub Reach, pub Identity);

/// A caller who reaches every essay of the prompt that the path names, and so may do what affects them all.
pub struct Steward<const NEEDS: u8>(pub Tenant, pub Identity);

/// The bearer of an operator's key, who makes and deletes tenants and reads none of their essays.
pub struct Overseer(pub Identity);

#[derive(Clone)]
pub struct Identity {
    pub tenant_name: String,
    pub scope: Scope,
    pub reach: Reach,
    pub credential: Credential,
    pub rate: Option<f64>,
}

#[derive(Clone, PartialEq)]
pub enum Credential {
    /// No key has been made yet.
    Open,
    /// The key's id.
    Key(String),
    Operator(String),
    Person(String, Role),
}

impl Identity {
    /// How the ledger and the log of actions name this caller.
    pub fn actor(&self) -> String {
        match &self.credential {
            Credential::Open => "open".to_owned(),
            Credential::Key(id) => format!("key:{id}"),
            Credential::Operator(id) => format!("operator:{id}"),
            Credential::Person(name, _) => format!("person:{name}"),
        }
    }

    pub fn person(&self) -> Option<&str> {
        if let Credential::Person(name, _) = &self.credential { Some(name) } else { None }
    }
}

pub struct Gate {
    may_be_open: bool,
    /// Only keys that were accepted, so that a new one works at once and guesses take no memory.
    accepted: Cache<Option<String>, (Identity, Instant)>,
    /// For each tenant with a rate, that rate and what is left of it.
    allowances: Mutex<HashMap<Tenant, (f64, DefaultDirectRateLimiter)>>,
}

impl<const NEEDS: u8, S: Send + Sync> FromRequestParts<S> for Caller<NEEDS> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Member::<NEEDS>(reach, identity) = Member::from_request_parts(parts, state).await?;
        if !reach.is_whole() {
            return Err(Error::Forbidden("this route is for those who may see every class".to_owned()));
        }
        Ok(Self(reach.tenant, identity))
    }
}

impl<const NEEDS: u8, S: Send + Sync> FromRequestParts<S> for Steward<NEEDS> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Member::<NEEDS>(reach, identity) = Member::from_request_parts(parts, state).await?;
        if !reach.is_whole() {
            let path = axum::extract::Path::<HashMap<String, String>>::from_request_parts(parts, state).await;
            let prompt = path.ok().and_then(|mut path| path.0.remove("id")).unwrap_or_default();
            check_name("id", &prompt)?;
            if Door::of(&parts.extensions).db.has_other_classes(&reach, &prompt).await? {
                return Err(Error::Forbidden(
                    "the prompt has essays of other classes than yours, so this is for an admin".to_owned(),
                ));
            }
        }
        Ok(Self(reach.tenant, identity))
    }
}

impl<const NEEDS: u8, S: Send + Sync> FromRequestParts<S> for Member<NEEDS> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Anyone::<NEEDS>(reach, identity) = Anyone::from_request_parts(parts, state).await?;
        if reach.claimant.is_some() {
            return Err(Error::Forbidden("a rater may only claim essays and rate them".to_owned()));
        }
        Ok(Self(reach, identity))
    }
}

impl<const NEEDS: u8, S: Send + Sync> FromRequestParts<S> for Anyone<NEEDS> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let door = Door::of(&parts.extensions);
        let identity = parts.extensions.remove::<Identity>().expect("`admit` has identified the caller");
        if let Credential::Operator(_) = identity.credential {
            return Err(Error::Forbidden("an operator's key is only for `/v1/tenants`".to_owned()));
        }
        if (identity.scope as u8) < NEEDS {
            let needed = ["stats", "read", "write", "admin"][usize::from(NEEDS)];
            return Err(Error::Forbidden(match identity.person() {
                Some(_) => "this route is for an admin".to_owned(),
                None => format!("this route needs a key with the scope `{needed}`"),
            }));
        }
        let rates = [identity.rate, Some(door.settings.server.rate_per_second).filter(|rate| *rate > 0.0)];
        rates
            .into_iter()
            .flatten()
            .reduce(f64::min)
            .map_or(Ok(()), |rate| door.gate.spend(identity.reach.tenant, rate))?;
        Ok(Self(identity.reach.clone(), identity))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Overseer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let identity = parts.extensions.remove::<Identity>().expect("`admit` has identified the caller");
        match identity.credential {
            Credential::Operator(_) => Ok(Self(identity)),
            _ => Err(Error::Forbidden("this route needs a key from `essaylens keys create --operator`".to_owned())),
        }
    }
}

pub async fn identify(door: &Door, headers: &HeaderMap) -> Result<Identity> {
    let bearer = |value: &str| {
        value
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, key)| key.trim().to_owned())
    };
    let key = text(headers, header::AUTHORIZATION)
        .map(|value| bearer(value).ok_or(Error::Unauthorized("`Authorization` must be `Bearer KEY`")))
        .transpose()?;
    let refusal = Error::Unauthorized(match key {
        Some(_) => "the key in `Authorization` is unknown or revoked",
        None => {
            "send a key as `Authorization: Bearer KEY`; an operator makes one with `essaylens keys create --tenant default`"
        }
    });
    if key.is_none() && !door.gate.may_be_open {
        return Err(refusal);
    }
    let identity = match door.gate.accepted.get(&key).filter(|(_, since)| since.elapsed() < TRUSTED_FOR) {
        Some((identity, _)) => identity,
        None => {
            let identity = match (&door.provider, key.as_deref()) {
                (Some(provider), Some(token)) if !token.starts_with(KEY_PREFIX) => {
                    provider.identify(&door.db, token).await?
                }
                (_, key) => door.db.identify(key).await?.ok_or(refusal)?.identity()?,
            };
            door.gate.accepted.insert(key, (identity.clone(), Instant::now()));
            identity
        }
    };
    if identity.credential == Credential::Open {
        check_is_local(headers, &door.settings.server.cors_origins)?;
    }
    Ok(identity)
}

/// Without keys, any page in the operator's browser could otherwise reach the service, directly or by DNS rebinding.
fn check_is_local(headers: &HeaderMap, trusted_origins: &[String]) -> Result<()> {
    let foreign = |header: &str| {
        Error::Forbidden(format!(
            "the `{header}` header names another site, and without keys the service answers only its own"
        ))
    };
    let host = text(headers, header::HOST).filter(|host| is_loopback(host)).ok_or_else(|| foreign("Host"))?;
    let is_own = |origin: &str| {
        origin.strip_prefix("http://") == Some(host) || trusted_origins.iter().any(|trusted| trusted == origin)
    };
    text(headers, header::ORIGIN).is_none_or(is_own).then_some(()).ok_or_else(|| foreign("Origin"))
}

pub(super) fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}

/// A header that is not ASCII counts as present and empty.
fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Gate {
    pub fn new(may_be_open: bool) -> Self {
        Self { may_be_open, accepted: Cache::new(CALLERS_KEPT), allowances: Mutex::default() }
    }

    /// Makes this replica read changed settings at once.
    pub fn forget(&self) {
        self.accepted.clear();
    }

    fn spend(&self, tenant: Tenant, rate: f64) -> Result<()> {
        let mut allowances = self.allowances.lock().expect("no holder panics");
        let allowance = allowances.entry(tenant).or_insert_with(|| (rate, limiter(rate)));
        if allowance.0 != rate {
            *allowance = (rate, limiter(rate));
        }
        allowance.1.check().map_err(|_| Error::RateLimited(rate))
    }
}

/// With a burst of one second's worth.
fn limiter(rate: f64) -> DefaultDirectRateLimiter {
    const RATES: std::ops::RangeInclusive<f64> = 1e-6..=1e8;
    let rate = rate.clamp(*RATES.start(), *RATES.end());
    let quota = Quota::with_period(Duration::from_secs_f64(rate.recip())).expect("the period is above zero");
    RateLimiter::direct(quota.allow_burst(NonZeroU32::new(rate as u32).unwrap_or(NonZeroU32::MIN)))
}
