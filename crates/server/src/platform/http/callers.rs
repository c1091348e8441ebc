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

use super::Door;
use crate::platform::{Error, Result, Scope, Tenant};

/// How long a replica trusts what it knows of a key, and so how long a revoked one may still work.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
pub const STATS: u8 = Scope::Stats as u8;
pub const READ: u8 = Scope::Read as u8;
pub const WRITE: u8 = Scope::Write as u8;
pub const ADMIN: u8 = Scope::Admin as u8;

/// A caller whose key has at least the scope `NEEDS`. No handler can name a tenant without one.
pub struct Caller<const NEEDS: u8>(pub Tenant, pub Identity);

#[derive(Clone)]
pub struct Identity {
    pub tenant_name: String,
    pub scope: Scope,
    pub has_key: bool,
    pub tenant: Tenant,
    rate: Option<f64>,
}

pub struct Gate {
    on_loopback: bool,
    /// Only keys that were accepted, so that a new one works at once and guesses take no memory.
    accepted: Mutex<HashMap<Option<String>, (Identity, Instant)>>,
    /// For each tenant with a rate, that rate and what is left of it.
    allowances: Mutex<HashMap<Tenant, (f64, DefaultDirectRateLimiter)>>,
}

impl<const NEEDS: u8, S: Send + Sync> FromRequestParts<S> for Caller<NEEDS> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let door = Door::of(&parts.extensions);
        let identity = parts.extensions.remove::<Identity>().expect("`admit` has identified the caller");
        if (identity.scope as u8) < NEEDS {
            let needed = ["stats", "read", "write", "admin"][usize::from(NEEDS)];
            return Err(Error::Forbidden(format!("this route needs a key with the scope `{needed}`")));
        }
        let rates = [identity.rate, Some(door.settings.server.rate_per_second).filter(|rate| *rate > 0.0)];
        rates.into_iter().flatten().reduce(f64::min).map_or(Ok(()), |rate| door.gate.spend(identity.tenant, rate))?;
        Ok(Self(identity.tenant, identity))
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
    if key.is_none() && !door.gate.on_loopback {
        return Err(refusal);
    }
    let known = door
        .gate
        .accepted
        .lock()
        .expect("no holder panics")
        .get(&key)
        .filter(|(_, since)| since.elapsed() < TRUSTED_FOR)
        .cloned();
    let identity = match known {
        Some((identity, _)) => identity,
        None => {
            let holder = door.db.identify(key.as_deref()).await?.ok_or(refusal)?;
            let unknown_scope = || Error::Forbidden("the key's scope is known only to a later release".to_owned());
            let identity = Identity {
                scope: holder.scope().ok_or_else(unknown_scope)?,
                tenant: holder.tenant,
                tenant_name: holder.tenant_name,
                rate: holder.rate_per_second,
                has_key: key.is_some(),
            };
            door.gate.accepted.lock().expect("no holder panics").insert(key, (identity.clone(), Instant::now()));
            identity
        }
    };
    if !identity.has_key {
        check_is_local(headers, &door.settings.server.cors_origins)?;
    }
    Ok(identity)
}

/// Without keys, any page in the operator's browser could otherwise reach the service, directly or by DNS rebinding.
fn check_is_local(headers: &HeaderMap, trusted_origins: &[String]) -> Result<()> {
    let is_loopback = |host: &str| {
        let name = host
            .parse::<Authority>()
            .map(|authority| authority.host().trim_matches(['[', ']']).to_owned())
            .unwrap_or_default();
        name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    };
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

/// A header that is not ASCII counts as present and empty.
fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Gate {
    pub fn new(on_loopback: bool) -> Self {
        Self { on_loopback, accepted: Mutex::default(), allowances: Mutex::default() }
    }

    /// Makes this replica read changed settings at once.
    pub fn forget(&self) {
        self.accepted.lock().expect("no holder panics").clear();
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
