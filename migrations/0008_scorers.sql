-- `scorer` is the live one, and no longer the latest.
ALTER TABLE prompts
    -- A version is never given out twice, since results name it.
    ADD last_scorer integer NOT NULL DEFAULT 0,
    -- The scorers that have been live and were not rolled back, the most recent first.
    ADD activated integer[] NOT NULL DEFAULT '{}';
UPDATE prompts
SET last_scorer = scorer, activated = ARRAY(SELECT version FROM scorers WHERE prompt = key ORDER BY version DESC)
WHERE scorer IS NOT NULL;

-- A scorer has its row from when it is asked for, and its file and report once its status is `done`.
ALTER TABLE scorers
    ALTER file DROP NOT NULL,
    ALTER report DROP NOT NULL,
    ADD status text NOT NULL DEFAULT 'done',
    ADD recipe text NOT NULL DEFAULT 'format-1',
    ADD progress json,
    ADD error text,
    -- The comparison with the live one, and what the fit left out.
    ADD notes json,
    -- How many essays it had in `scorer_essays` when it was fitted; null if it kept no list.
    ADD listed_essays integer;
CREATE INDEX scorers_waiting ON scorers (prompt) WHERE status = 'queued';

-- What a scorer gave each essay that it was fitted on, while that essay was held out.
CREATE TABLE scorer_essays (
    prompt bigint NOT NULL,
    version integer NOT NULL,
    essay bigint NOT NULL REFERENCES essays ON DELETE CASCADE,
    held_out double precision NOT NULL,
    PRIMARY KEY (prompt, version, essay),
    FOREIGN KEY (prompt, version) REFERENCES scorers ON DELETE CASCADE
);
CREATE INDEX scorer_essays_by_essay ON scorer_essays (essay);

CREATE OR REPLACE VIEW reporting.essays WITH (security_barrier) AS
SELECT id, prompt, prompt_version, engine, submitted_at, "group", l1, score, score1, score2, words, advisories, batch,
    (analysis #>> '{predicted_score,value}')::double precision AS predicted_score,
    (analysis #>> '{predicted_score,scorer}')::integer AS scorer,
    (analysis #>> '{predicted_score,needs_review}')::boolean AS needs_review,
    CASE WHEN analysis ->> 'native_language' IS NOT NULL
        THEN coalesce(analysis #>> '{native_language,language}', 'unknown') END AS predicted_language,
    analysis #>> '{native_language,model}' AS language_model,
    analysis #>> '{native_language,version}' AS language_model_version,
    (analysis #>> '{similarity,amc_difference}')::double precision AS amc_difference,
    coalesce((analysis #>> '{predicted_score,provisional}')::boolean, false) AS provisional,
    (analysis #>> '{predicted_score,confidence}')::double precision AS confidence,
    (analysis #>> '{predicted_score,interval,0}')::double precision AS interval_low,
    (analysis #>> '{predicted_score,interval,1}')::double precision AS interval_high
FROM essays
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);
