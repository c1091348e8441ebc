-- Who changed what. A row is written before its request is served, so no change lacks one.
CREATE TABLE actions (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant integer NOT NULL REFERENCES tenants,
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    action text NOT NULL,
    subject text,
    status integer,
    detail json
);
CREATE INDEX actions_by_tenant ON actions (tenant, key);

-- An operator's key has no tenant. Nor has the revoked key of a deleted one, which stays so that the service never opens again.
ALTER TABLE api_keys ALTER tenant DROP NOT NULL;

ALTER TABLE tenants
    ADD is_leaving boolean NOT NULL DEFAULT false,
    ADD awaits_starter_phrases boolean NOT NULL DEFAULT false;
-- All migrations run in one transaction, so this holds only in a new database.
UPDATE tenants SET awaits_starter_phrases = true
WHERE EXISTS (SELECT FROM _sqlx_migrations WHERE version = 1 AND installed_on = now());

ALTER TABLE webhooks ADD paused_until timestamptz NOT NULL DEFAULT '-infinity';
