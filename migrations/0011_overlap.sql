-- Essays whose overlap is still to be worked out. Storing an essay costs one such row, and the rest follows later.
CREATE TABLE overlap_queue (
    tenant integer NOT NULL,
    essay bigint NOT NULL,
    -- True if it has been compared, and only its links are to be weighed again, because one of them has gone.
    is_compared boolean NOT NULL DEFAULT false
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- Fingerprints of runs of words, each XORed with its tenant's key so that no look-up meets another tenant's.
CREATE TABLE overlap_prints (
    print bigint NOT NULL,
    essay bigint NOT NULL,
    writer integer NOT NULL,
    words integer NOT NULL,
    PRIMARY KEY (print, essay)
);
CREATE INDEX overlap_prints_by_essay ON overlap_prints (essay);

-- Two essays that share passages. These hold offsets and no words.
CREATE TABLE overlap_links (
    a bigint NOT NULL,
    b bigint NOT NULL,
    tenant integer NOT NULL,
    writers integer[] NOT NULL,
    words integer[] NOT NULL,
    passages json NOT NULL,
    -- What follows from the passages. `pair_words` is null unless the two are a pair.
    pair_words integer,
    shares double precision[] NOT NULL,
    has_template boolean NOT NULL,
    needs_review boolean NOT NULL,
    PRIMARY KEY (a, b)
);
CREATE INDEX overlap_links_by_b ON overlap_links (b);
CREATE INDEX overlap_pairs ON overlap_links (tenant, pair_words, a, b) WHERE pair_words IS NOT NULL;

CREATE FUNCTION queue_for_overlap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO overlap_queue (tenant, essay) SELECT tenant, key FROM added;
    RETURN NULL;
END $$;
CREATE TRIGGER queue_for_overlap AFTER INSERT ON essays REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION queue_for_overlap();

-- After the trigger, whose lock keeps new essays out until this has committed.
INSERT INTO overlap_queue (tenant, essay) SELECT tenant, key FROM essays;
ALTER TABLE overlap_queue ADD PRIMARY KEY (tenant, essay);

-- Another version of the prompt may have other sources.
CREATE FUNCTION queue_for_overlap_again() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO overlap_queue (tenant, essay) VALUES (NEW.tenant, NEW.key)
    ON CONFLICT (tenant, essay) DO UPDATE SET is_compared = false;
    RETURN NULL;
END $$;
CREATE TRIGGER queue_for_overlap_again AFTER UPDATE OF prompt_version ON essays FOR EACH ROW
    WHEN (OLD.prompt_version IS DISTINCT FROM NEW.prompt_version) EXECUTE FUNCTION queue_for_overlap_again();

-- Whoever compares a tenant's essays holds this lock alone, and whoever removes an essay or a text shares it. So nothing
-- is written about an essay after it has gone, at far less cost than a foreign key on every fingerprint.
CREATE FUNCTION overlap_lock() RETURNS integer LANGUAGE sql IMMUTABLE AS $$ SELECT x'656c0011'::integer $$;

CREATE FUNCTION forget_overlap() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    keys bigint[] := ARRAY(SELECT key FROM gone);
BEGIN
    PERFORM pg_advisory_xact_lock_shared(overlap_lock(), tenant) FROM (SELECT DISTINCT tenant FROM gone) AS tenants;
    DELETE FROM overlap_prints WHERE essay = ANY (keys);
    WITH cut AS (DELETE FROM overlap_links WHERE a = ANY (keys) OR b = ANY (keys) RETURNING tenant, a, b)
    INSERT INTO overlap_queue (tenant, essay, is_compared)
    SELECT tenant, essay, true FROM cut, unnest(ARRAY[a, b]) AS essay
    EXCEPT SELECT tenant, key, true FROM gone ORDER BY 1, 2
    ON CONFLICT DO NOTHING;
    DELETE FROM overlap_queue WHERE tenant = ANY (ARRAY(SELECT DISTINCT tenant FROM gone)) AND essay = ANY (keys);
    RETURN NULL;
END $$;
CREATE TRIGGER forget_overlap AFTER DELETE ON essays REFERENCING OLD TABLE AS gone EXECUTE FUNCTION forget_overlap();

-- Fingerprints would let someone test a guess at the text, so they go with it.
CREATE FUNCTION forget_prints() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(overlap_lock(), NEW.tenant);
    DELETE FROM overlap_prints WHERE essay = NEW.key;
    RETURN NULL;
END $$;
CREATE TRIGGER forget_prints AFTER UPDATE OF text ON essays FOR EACH ROW WHEN (NEW.text IS NULL)
    EXECUTE FUNCTION forget_prints();

CREATE VIEW reporting.overlap WITH (security_barrier) AS
SELECT one.id AS a, other.id AS b, one.prompt AS prompt_a, other.prompt AS prompt_b,
    shares[1] AS share_a, shares[2] AS share_b, pair_words AS words
FROM overlap_links AS link JOIN essays AS one ON one.key = link.a JOIN essays AS other ON other.key = link.b
WHERE pair_words IS NOT NULL AND link.tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CALL share_with_reporting_roles('reporting.overlap');
