-- Every grade is an entry of a ledger. `essays` keeps what the ledger comes to: `score` and `traits` are people's alone,
-- so that no report or fit can take an accepted suggestion for theirs.
ALTER TABLE essays ADD accepted_score double precision, ADD accepted_traits json;

ALTER TABLE ratings RENAME TO grades;
ALTER TABLE grades
    -- rating, withdrawal, rule, posted, upload, overruling, accepted, conversion or undoing.
    ADD origin text NOT NULL DEFAULT 'rating',
    -- The order of an essay's entries.
    ADD turn integer,
    ADD scale double precision[],
    ADD trait_scales json NOT NULL DEFAULT '{}',
    -- The prompt's rule at the time.
    ADD raters smallint,
    ADD largest_gap double precision,
    -- Without it, an entry with no score leaves the score as it is.
    ADD clears_score boolean NOT NULL DEFAULT false,
    -- The upload or acceptance that it is part of.
    ADD source text,
    ADD made_by text,
    -- The rater's name without its case and stray spaces.
    ADD rater_key text COLLATE "C",
    ALTER rater DROP NOT NULL,
    ALTER place DROP NOT NULL,
    ALTER score DROP NOT NULL;
ALTER TABLE grades ALTER origin DROP DEFAULT;
DROP INDEX ratings_in_force;

-- What format 2 stored becomes entries that come to the same scores.
INSERT INTO grades (essay, tenant, origin, rater, place, traits, rated_at)
SELECT essay, tenant, 'withdrawal', rater, place, '{}', replaced_at FROM grades AS rating
WHERE replaced_at IS NOT NULL
    AND NOT EXISTS (SELECT FROM grades WHERE essay = rating.essay AND place = rating.place AND key > rating.key);

INSERT INTO grades (essay, tenant, origin, score, traits, rated_at)
SELECT key, tenant, CASE WHEN rated_score IS NULL THEN 'posted' ELSE 'overruling' END, own.score,
    coalesce(own.traits, '{}'), CASE WHEN rated_score IS NULL THEN least(submitted_at, now()) ELSE now() END
FROM essays, LATERAL (
    SELECT CASE WHEN NOT score_is_rated THEN score END, (
        SELECT json_object_agg(name, value) FROM json_each(traits) AS given (name, value)
        WHERE value::text IS DISTINCT FROM (rated_traits -> name)::text
    )
) AS own (score, traits)
WHERE own.score IS NOT NULL OR own.traits IS NOT NULL;

-- Format 2 did not keep the rule that a score was decided under. The prompt's is taken where it gives that score.
WITH in_force AS (
    SELECT essay, array_agg(score ORDER BY place) AS given FROM grades
    WHERE origin = 'rating' AND replaced_at IS NULL GROUP BY essay
), rules AS (
    SELECT essays.key AS essay, rule.*
    FROM essays JOIN in_force ON essay = essays.key
        LEFT JOIN prompts ON prompts.tenant = essays.tenant AND prompts.id = essays.prompt,
        LATERAL (
            SELECT raters, gap FROM (VALUES
                (1, coalesce((review_rule -> 'raters')::integer, 1), coalesce((review_rule -> 'largest_gap')::double precision, 1)),
                (2, 1, 1), (3, 2, abs(given[1] - given[2])), (4, 2, 0)
            ) AS tried (preference, raters, gap), LATERAL (
                SELECT CASE WHEN raters = 1 THEN given[1]
                    WHEN abs(given[1] - given[2]) <= gap + 1e-9 THEN (given[1] + given[2]) / 2 ELSE given[3] END
            ) AS outcome (score)
            WHERE gap IS NOT NULL
            ORDER BY coalesce(abs(outcome.score - rated_score) < 1e-6, outcome.score IS NULL AND rated_score IS NULL) DESC,
                preference
            LIMIT 1
        ) AS rule
), scales AS MATERIALIZED (
    SELECT tenant, id, v.version, CASE WHEN low IS NOT NULL THEN ARRAY[low, high] END AS scale, coalesce((
        SELECT json_object_agg(name, CASE WHEN coalesce(min, low) IS NOT NULL THEN ARRAY[coalesce(min, low), coalesce(max, high)] END)
        FROM json_to_recordset(spec -> 'traits') AS own (name text, min double precision, max double precision)
    ), '{}') AS trait_scales
    FROM prompts JOIN prompt_versions v ON prompt = key,
        LATERAL (SELECT (spec ->> 'score_min')::double precision, (spec ->> 'score_max')::double precision) AS ends (low, high)
), entries AS (
    SELECT grades.key, row_number() OVER (PARTITION BY grades.essay ORDER BY grades.key) AS turn,
        rules.raters, rules.gap, scales.scale, scales.trait_scales
    FROM grades JOIN essays ON essays.key = grades.essay LEFT JOIN rules ON rules.essay = grades.essay
        LEFT JOIN scales ON (scales.tenant, scales.id, scales.version) = (essays.tenant, essays.prompt, essays.prompt_version)
)
UPDATE grades SET rater_key = lower(btrim(rater)), turn = entries.turn,
    raters = entries.raters, largest_gap = entries.gap, scale = entries.scale,
    trait_scales = coalesce(entries.trait_scales, '{}')
FROM entries WHERE entries.key = grades.key;

ALTER TABLE grades ALTER turn SET NOT NULL;
DROP INDEX ratings_by_essay, ratings_by_tenant;
CREATE UNIQUE INDEX grades_in_turn ON grades (essay, turn);
CREATE INDEX ratings_by_tenant ON grades (tenant, key) WHERE origin = 'rating';
CREATE INDEX ratings_by_rater ON grades (tenant, rater_key, key) WHERE origin = 'rating';
CREATE INDEX grades_by_source ON grades (source) WHERE source IS NOT NULL;
ALTER TABLE essays DROP rated_score, DROP rated_traits;

-- A rating is stamped when a later entry replaces it, and retention takes its comment. Nothing else is ever changed.
CREATE FUNCTION refuse_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'an entry of the ledger cannot be edited';
END $$;
CREATE TRIGGER refuse_edit BEFORE UPDATE OF essay, origin, turn, rater, place, score, traits, scale, trait_scales, raters,
    largest_gap, clears_score, source, made_by, rated_at ON grades EXECUTE FUNCTION refuse_edit();

CREATE VIEW ratings AS SELECT * FROM grades WHERE origin = 'rating';

CREATE OR REPLACE VIEW reporting.ratings WITH (security_barrier) AS
SELECT id, prompt, prompt_version, rater, place, ratings.score, ratings.traits, rated_at, replaced_at,
    scale[1] AS score_min, scale[2] AS score_max
FROM ratings JOIN essays ON essays.key = essay
WHERE ratings.tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CREATE TABLE acceptances (
    id text PRIMARY KEY,
    prompt bigint NOT NULL REFERENCES prompts ON DELETE CASCADE,
    accepted integer NOT NULL,
    held_back integer NOT NULL,
    undone boolean NOT NULL DEFAULT false,
    made_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX acceptances_by_prompt ON acceptances (prompt, id);

ALTER TABLE batches ADD made_by text, ADD classes text[],
    ADD overrules boolean NOT NULL DEFAULT false,
    ADD converts boolean NOT NULL DEFAULT false,
    ADD kept_on_scale integer NOT NULL DEFAULT 0;

-- What an update did to an essay's other fields, so that it can be undone.
CREATE TABLE batch_changes (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    batch bigint NOT NULL REFERENCES batches ON DELETE CASCADE,
    essay bigint NOT NULL REFERENCES essays ON DELETE CASCADE,
    before json NOT NULL,
    after json NOT NULL
);
CREATE INDEX batch_changes_by_batch ON batch_changes (batch, essay);
CREATE INDEX batch_changes_by_essay ON batch_changes (essay);

CREATE FUNCTION announce_grade() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    graded bigint;
BEGIN
    IF EXISTS (SELECT FROM webhooks WHERE tenant = NEW.tenant) THEN
        IF TG_TABLE_NAME = 'essays' THEN graded := NEW.key; ELSE graded := NEW.essay; END IF;
        PERFORM queue_event(tenant, 'essay.graded', json_build_object('id', id, 'prompt', prompt,
            'score', coalesce(score, accepted_score),
            'score_from', CASE WHEN score_is_rated THEN 'ratings' WHEN score IS NOT NULL THEN 'set'
                WHEN accepted_score IS NOT NULL THEN 'accepted' END), key)
        FROM essays WHERE key = graded;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER UPDATE OF score, accepted_score ON essays FOR EACH ROW
    WHEN ((OLD.score, OLD.accepted_score) IS DISTINCT FROM (NEW.score, NEW.accepted_score)) EXECUTE FUNCTION announce_grade();
CREATE TRIGGER announce AFTER INSERT ON grades FOR EACH ROW
    WHEN (NEW.origin = 'posted' AND NEW.score IS NOT NULL) EXECUTE FUNCTION announce_grade();
