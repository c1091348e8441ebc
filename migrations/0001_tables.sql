-- Whether the sample prompt has been offered, so that removing it is final.
CREATE TABLE installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    samples_offered boolean NOT NULL DEFAULT false
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE tenants (
    key integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    native_language boolean NOT NULL DEFAULT true,
    rate_per_second double precision,
    text_retention_days integer,
    figures_retention_days integer,
    -- Each model that was made the default, as name or name@version; the first is in force.
    default_models text[] NOT NULL DEFAULT '{}'
);
INSERT INTO tenants (name) VALUES ('default');

CREATE TABLE api_keys (
    id text PRIMARY KEY,
    tenant integer NOT NULL REFERENCES tenants,
    hash bytea NOT NULL UNIQUE,
    scope text NOT NULL,
    label text,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE prompts (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant integer NOT NULL REFERENCES tenants,
    id text COLLATE "C" NOT NULL,
    -- The latest version, and the latest scorer's.
    version integer NOT NULL DEFAULT 0,
    scorer integer,
    UNIQUE (tenant, id)
);

-- json, here and below, because jsonb reorders keys and rewrites numbers.
CREATE TABLE prompt_versions (
    prompt bigint NOT NULL REFERENCES prompts ON DELETE CASCADE,
    version integer NOT NULL,
    spec json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (prompt, version)
);

CREATE TABLE scorers (
    prompt bigint NOT NULL REFERENCES prompts ON DELETE CASCADE,
    version integer NOT NULL,
    prompt_version integer NOT NULL,
    file bytea NOT NULL,
    report json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (prompt, version)
);

CREATE TABLE models (
    tenant integer NOT NULL REFERENCES tenants,
    name text NOT NULL,
    version text NOT NULL,
    file bytea NOT NULL,
    card json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (tenant, name, version)
);

CREATE TABLE trainings (
    id text PRIMARY KEY,
    tenant integer NOT NULL REFERENCES tenants,
    name text NOT NULL,
    request json NOT NULL,
    status text NOT NULL DEFAULT 'queued',
    attempts integer NOT NULL DEFAULT 0,
    version text,
    error text,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE essays (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant integer NOT NULL,
    id text COLLATE "C" NOT NULL,
    prompt text COLLATE "C",
    prompt_version integer,
    author text COLLATE "C",
    "group" text COLLATE "C",
    l1 text,
    score double precision,
    score1 double precision,
    score2 double precision,
    metadata json NOT NULL,
    submitted_at timestamptz NOT NULL,
    batch text COLLATE "C",
    "row" integer,
    -- A fingerprint of each field as first posted, to tell a retry from a conflict after a patch or retention.
    posted bytea NOT NULL,
    is_html boolean NOT NULL,
    -- Null once retention has removed it.
    text text,
    inline_sources json,
    -- The figures, and copies of those that queries filter and group by.
    analysis json NOT NULL,
    engine text NOT NULL,
    words integer NOT NULL,
    advisories text[] NOT NULL,
    evidence bytea NOT NULL,
    UNIQUE (tenant, id),
    FOREIGN KEY (tenant, prompt) REFERENCES prompts (tenant, id)
) WITH (toast_tuple_target = 4080);
-- Compressing these would cost more than the analysis; out of line, they also leave scans of the figures light.
ALTER TABLE essays ALTER text SET STORAGE EXTERNAL, ALTER evidence SET STORAGE EXTERNAL, ALTER analysis SET STORAGE MAIN;
CREATE INDEX essays_by_time ON essays (tenant, submitted_at, key);
CREATE INDEX essays_by_prompt ON essays (tenant, prompt, submitted_at, key);
CREATE INDEX essays_by_author ON essays (tenant, author) WHERE author IS NOT NULL;
CREATE INDEX essays_by_group ON essays (tenant, "group", submitted_at, key) WHERE "group" IS NOT NULL;
CREATE INDEX essays_by_batch ON essays (batch, submitted_at, key) WHERE batch IS NOT NULL;

CREATE TABLE earlier_results (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    essay bigint NOT NULL REFERENCES essays ON DELETE CASCADE,
    prompt_version integer,
    analysis json NOT NULL,
    evidence bytea NOT NULL,
    replaced_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX earlier_results_by_essay ON earlier_results (essay);

-- One row for each essay that exists or once did. A write clears its position, and a reader numbers the cleared rows
-- that have committed. Positions therefore follow the order in which changes became visible, not in which they began.
CREATE TABLE changes (
    tenant integer NOT NULL,
    essay text COLLATE "C" NOT NULL,
    position bigint,
    PRIMARY KEY (tenant, essay)
);
CREATE INDEX changes_in_order ON changes (tenant, position);
CREATE SEQUENCE change_positions;

CREATE FUNCTION note_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO changes (tenant, essay) SELECT tenant, id FROM changed ORDER BY tenant, id
    ON CONFLICT (tenant, essay) DO UPDATE SET position = NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER note_inserts AFTER INSERT ON essays REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_changes();
CREATE TRIGGER note_updates AFTER UPDATE ON essays REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_changes();
CREATE TRIGGER note_deletes AFTER DELETE ON essays REFERENCING OLD TABLE AS changed EXECUTE FUNCTION note_changes();

CREATE TABLE batches (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL UNIQUE,
    tenant integer NOT NULL REFERENCES tenants,
    kind text NOT NULL,
    total integer NOT NULL DEFAULT 0,
    succeeded integer NOT NULL DEFAULT 0,
    failed integer NOT NULL DEFAULT 0,
    cancelled boolean NOT NULL DEFAULT false,
    idempotency_key text,
    request_hash bytea,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant, idempotency_key)
);
CREATE INDEX batches_by_tenant ON batches (tenant, key);

-- The rows still to do. A row is deleted in the transaction that stores its outcome, so it counts exactly once.
CREATE TABLE batch_rows (
    batch bigint NOT NULL,
    "row" integer NOT NULL,
    essay text,
    author text,
    prompt text,
    payload text NOT NULL,
    attempts smallint NOT NULL DEFAULT 0,
    leased_until timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (batch, "row")
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX batch_rows_by_essay ON batch_rows (essay);
CREATE INDEX batch_rows_by_author ON batch_rows (author) WHERE author IS NOT NULL;
CREATE INDEX batch_rows_begun ON batch_rows (batch, "row") WHERE attempts > 0;

CREATE TABLE batch_errors (
    batch bigint NOT NULL REFERENCES batches ON DELETE CASCADE,
    "row" integer NOT NULL,
    detail text NOT NULL,
    PRIMARY KEY (batch, "row")
);
