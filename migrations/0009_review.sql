-- `score` is the one that was set outright, or else the one that the ratings give.
ALTER TABLE essays ADD rated_score double precision, ADD rated_traits json,
    ADD score_is_rated boolean NOT NULL DEFAULT false,
    -- The start and end of each watch phrase that was found; null if none was.
    ADD watch_spans integer[];

-- The version is part of what an insert checks, so that no replica goes on with an old list.
ALTER TABLE tenants ADD watch_phrases text[] NOT NULL DEFAULT '{}', ADD watch_version integer NOT NULL DEFAULT 0;

-- The rule of the latest version, with every field filled in.
ALTER TABLE prompts ADD review_rule jsonb NOT NULL DEFAULT '{"raters": 1, "largest_gap": 1, "blind": false,
    "audit_share": 0.05, "doubtful_share": 0.2, "teaching_essays": 10, "claim_seconds": 900}';

-- Saves reading the whole report for each essay.
ALTER TABLE scorers ADD confidence_percentiles jsonb GENERATED ALWAYS AS ((report -> 'confidence_percentiles')::jsonb) STORED;

-- A rating is never rewritten: a revision is a new row in the same place.
CREATE TABLE ratings (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    essay bigint NOT NULL REFERENCES essays ON DELETE CASCADE,
    tenant integer NOT NULL,
    rater text COLLATE "C" NOT NULL,
    -- The order in which the raters came.
    place integer NOT NULL,
    score double precision NOT NULL,
    traits json NOT NULL,
    comment text,
    rated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    replaced_at timestamptz
);
CREATE INDEX ratings_by_essay ON ratings (essay);
CREATE INDEX ratings_by_tenant ON ratings (tenant, key);
CREATE UNIQUE INDEX ratings_in_force ON ratings (essay, rater) WHERE replaced_at IS NULL;

-- The queue. `refresh_review` alone decides what is in it.
CREATE TABLE reviews (
    essay bigint PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    tenant integer NOT NULL,
    prompt text COLLATE "C",
    reasons text[] NOT NULL,
    -- The lowest comes first.
    urgency integer NOT NULL,
    entered_at timestamptz NOT NULL DEFAULT now(),
    claimed_by text COLLATE "C",
    claimed_until timestamptz
);
CREATE INDEX reviews_in_order ON reviews (tenant, urgency, essay);
CREATE INDEX reviews_by_prompt ON reviews (tenant, prompt, urgency, essay);

-- The reasons that the essay's own row does not show.
CREATE TABLE added_reasons (
    essay bigint NOT NULL REFERENCES essays ON DELETE CASCADE,
    reason text NOT NULL,
    PRIMARY KEY (essay, reason)
);

CREATE TABLE dismissals (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    essay bigint NOT NULL REFERENCES essays ON DELETE CASCADE,
    reasons text[] NOT NULL,
    rater text,
    comment text,
    dismissed_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX dismissals_by_essay ON dismissals (essay);

-- The random sample, with what the machine said before any scorer could have learned the essay's score.
CREATE TABLE audits (
    essay bigint PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    prompt bigint NOT NULL,
    scorer integer NOT NULL,
    machine_score double precision NOT NULL
);
CREATE INDEX audits_by_prompt ON audits (prompt, essay);

-- Essays whose place in the queue is still to be worked out, newest first: a prompt's after its rule has changed,
-- and with no prompt named, all that a tenant stored before there was a queue.
CREATE TABLE review_backlog (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant integer NOT NULL,
    prompt text COLLATE "C",
    before_time timestamptz,
    before_key bigint,
    UNIQUE (tenant, prompt)
);
INSERT INTO review_backlog (tenant) SELECT key FROM tenants WHERE EXISTS (SELECT FROM essays WHERE tenant = tenants.key);

-- Every reason, the most urgent first. An advisory is a reason if its code is here.
CREATE FUNCTION review_order() RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{watch_phrase, rater_disagreement, overlap, copied, off_topic, not_english, scrambled, repetitive,
        restates_question, too_short, no_clauses, needs_review, second_rating, low_confidence, audit, teaches_scorer}'::text[]
$$;

-- Each reason has a thousand steps, for an order among the essays that share it.
CREATE FUNCTION urgency_of(reason text) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT 1000 * array_position(review_order(), reason)
$$;

-- A lot that looks random, and is the same each time, so that rescoring gives no second chance.
CREATE FUNCTION is_drawn(essay bigint, share double precision) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (hashint8extended(essay, 0) & 1048575) < share * 1048576
$$;

-- The reasons that follow from a fitted scorer's prediction. It also keeps the audit sample.
CREATE FUNCTION scorer_reasons(wanted bigint, OUT reasons text[], OUT confidence double precision) LANGUAGE plpgsql AS $$
DECLARE
    seen record;
BEGIN
    SELECT prompts.key AS prompt, predicted.scorer, predicted.value, predicted.confidence,
        is_drawn(wanted, (review_rule -> 'audit_share')::double precision) AND NOT is_sample AND NOT EXISTS (
            SELECT FROM scorer_essays WHERE scorer_essays.prompt = prompts.key AND version = predicted.scorer AND essay = wanted
        ) AS is_audited,
        CASE (review_rule -> 'doubtful_share')::numeric WHEN 0 THEN 0 WHEN 1 THEN 2
            ELSE (confidence_percentiles ->> (100 * (review_rule -> 'doubtful_share')::numeric)::integer)::double precision
        END AS least_confidence
    INTO seen
    FROM essays JOIN prompts ON prompts.tenant = essays.tenant AND prompts.id = essays.prompt,
        json_to_record((analysis ->> 'predicted_score')::json)
            AS predicted (scorer integer, value double precision, confidence double precision),
        scorers
    WHERE essays.key = wanted AND scorers.prompt = prompts.key AND scorers.version = predicted.scorer;

    confidence := seen.confidence;
    IF confidence < seen.least_confidence THEN
        reasons := '{low_confidence}';
    END IF;
    IF seen.is_audited THEN
        INSERT INTO audits VALUES (wanted, seen.prompt, seen.scorer, seen.value)
        ON CONFLICT (essay) DO UPDATE SET scorer = excluded.scorer, machine_score = excluded.machine_score;
        reasons := reasons || '{audit}';
    ELSE
        DELETE FROM audits WHERE essay = wanted;
    END IF;
END $$;

-- Brings one essay's place in the queue up to date. The caller holds the essay's lock.
CREATE FUNCTION refresh_review(wanted bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own record;
    found_reasons text[];
    open_reasons text[];
    confidence double precision;
    rank integer;
BEGIN
    SELECT tenant, prompt, score, rated_score, advisories, watch_spans INTO own FROM essays WHERE key = wanted;
    IF FOUND AND own.score IS NULL THEN
        SELECT * INTO found_reasons, confidence FROM scorer_reasons(wanted);
        found_reasons := found_reasons || own.advisories || ARRAY(SELECT reason FROM added_reasons WHERE essay = wanted);
    END IF;
    -- A score that was set outright does not show that anybody here has read the essay.
    IF own.watch_spans IS NOT NULL AND own.rated_score IS NULL THEN
        found_reasons := found_reasons || '{watch_phrase}';
    END IF;
    IF found_reasons && review_order() THEN
        SELECT array_agg(reason ORDER BY place) INTO open_reasons
        FROM unnest(review_order()) WITH ORDINALITY AS known (reason, place)
        WHERE reason = ANY (found_reasons)
            AND NOT EXISTS (SELECT FROM dismissals WHERE essay = wanted AND reason = ANY (reasons));
    END IF;
    IF open_reasons IS NULL THEN
        DELETE FROM reviews WHERE essay = wanted;
        RETURN;
    END IF;
    rank := urgency_of(open_reasons[1]) + CASE open_reasons[1] WHEN 'low_confidence' THEN 999 * confidence ELSE 0 END;
    INSERT INTO reviews (essay, tenant, prompt, reasons, urgency) VALUES (wanted, own.tenant, own.prompt, open_reasons, rank)
    ON CONFLICT (essay) DO UPDATE SET reasons = open_reasons, urgency = rank
    WHERE (reviews.reasons, reviews.urgency) <> (open_reasons, rank);
END $$;

CREATE FUNCTION add_review_reason(essay_keys bigint[], added text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    locked bigint;
BEGIN
    FOR locked IN SELECT key FROM essays WHERE key = ANY (essay_keys) ORDER BY key FOR NO KEY UPDATE LOOP
        INSERT INTO added_reasons VALUES (locked, added) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            PERFORM refresh_review(locked);
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION remove_review_reason(essay_keys bigint[], removed text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    locked bigint;
BEGIN
    FOR locked IN SELECT key FROM essays WHERE key = ANY (essay_keys) ORDER BY key FOR NO KEY UPDATE LOOP
        DELETE FROM added_reasons WHERE essay = locked AND reason = removed;
        IF FOUND THEN
            PERFORM refresh_review(locked);
        END IF;
    END LOOP;
END $$;

-- In the insert's own statement, so that queueing costs no round trip.
CREATE FUNCTION queue_new_essays() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    added record;
BEGIN
    FOR added IN
        SELECT changed.key, score, scorer, watch_spans, advisories,
            is_drawn(changed.key, (review_rule -> 'audit_share')::double precision) AS is_audited
        FROM changed LEFT JOIN LATERAL (
            SELECT scorer, review_rule FROM prompts WHERE tenant = changed.tenant AND id = changed.prompt LIMIT 1
        ) AS own ON true
    LOOP
        -- An essay that comes with its score needs no rater, and is as new to the scorer as any other.
        IF added.score IS NOT NULL AND added.scorer IS NOT NULL AND added.is_audited THEN
            PERFORM scorer_reasons(added.key);
        END IF;
        IF added.watch_spans IS NOT NULL
            OR added.score IS NULL AND (added.scorer IS NOT NULL OR added.advisories && review_order())
        THEN
            PERFORM refresh_review(added.key);
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
CREATE TRIGGER queue_inserts AFTER INSERT ON essays REFERENCING NEW TABLE AS changed EXECUTE FUNCTION queue_new_essays();

CREATE FUNCTION queue_changed_essay() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM refresh_review(NEW.key);
    RETURN NULL;
END $$;
CREATE TRIGGER queue_results AFTER UPDATE OF analysis ON essays FOR EACH ROW EXECUTE FUNCTION queue_changed_essay();
CREATE TRIGGER queue_scores AFTER UPDATE OF score ON essays FOR EACH ROW
    WHEN ((OLD.score IS NULL) <> (NEW.score IS NULL)) EXECUTE FUNCTION queue_changed_essay();

-- A comment may quote the essay, and so goes with its text.
CREATE FUNCTION forget_comments() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE ratings SET comment = NULL WHERE essay = NEW.key AND comment IS NOT NULL;
    UPDATE dismissals SET comment = NULL WHERE essay = NEW.key AND comment IS NOT NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER forget_comments AFTER UPDATE OF text ON essays FOR EACH ROW
    WHEN (NEW.text IS NULL) EXECUTE FUNCTION forget_comments();

CREATE VIEW reporting.ratings WITH (security_barrier) AS
SELECT id, prompt, prompt_version, rater, place, ratings.score, ratings.traits, rated_at, replaced_at
FROM ratings JOIN essays ON essays.key = essay
WHERE ratings.tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CREATE VIEW reporting.review WITH (security_barrier) AS
SELECT id, reviews.prompt, reasons, urgency, entered_at,
    CASE WHEN claimed_until > now() THEN claimed_by END AS claimed_by
FROM reviews JOIN essays ON key = essay
WHERE reviews.tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CREATE VIEW reporting.dismissals WITH (security_barrier) AS
SELECT id, prompt, reasons, rater, dismissed_at
FROM dismissals JOIN essays ON essays.key = essay
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CREATE VIEW reporting.audits WITH (security_barrier) AS
SELECT id, essays.prompt, submitted_at, "group", scorer, machine_score, score
FROM audits JOIN essays ON key = essay
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CALL share_with_reporting_roles('reporting.ratings');
CALL share_with_reporting_roles('reporting.review');
CALL share_with_reporting_roles('reporting.dismissals');
CALL share_with_reporting_roles('reporting.audits');
