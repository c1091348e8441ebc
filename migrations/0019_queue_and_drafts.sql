-- The service decides what is in the review queue, and no longer the database.
DROP TRIGGER queue_inserts ON essays;
DROP TRIGGER queue_results ON essays;
DROP TRIGGER queue_scores ON essays;
DROP FUNCTION queue_new_essays, queue_changed_essay, add_review_reason, remove_review_reason, refresh_review,
    scorer_reasons, is_drawn, urgency_of, review_order;

ALTER TABLE essays
    -- From 0 to 1, for the audit. Null for an essay whose lot was drawn from its key.
    ADD lot double precision,
    -- When a later list of watch phrases last found more in it. A dismissal from before that has not seen them.
    ADD watched_at timestamptz,
    -- The id that a draft revises, and the key of the first of its drafts.
    ADD revises text COLLATE "C",
    ADD first_draft bigint;
CREATE INDEX essays_by_first_draft ON essays (first_draft, key) WHERE first_draft IS NOT NULL;

-- Whether the stored texts are to be searched for the watch phrases again.
ALTER TABLE review_backlog ADD rewatches boolean NOT NULL DEFAULT false;
-- The reasons have new ranks, and a dismissed disagreement is to wait for a third rater.
INSERT INTO review_backlog (tenant) SELECT key FROM tenants WHERE EXISTS (SELECT FROM essays WHERE tenant = tenants.key);

-- An essay that is only on offer, or that a rater took unasked, has not entered review.
DROP TRIGGER announce ON reviews;
DROP TRIGGER announce_later ON reviews;
CREATE TRIGGER announce AFTER INSERT ON reviews FOR EACH ROW
    WHEN (NOT NEW.reasons <@ '{teaches_scorer, ungraded}') EXECUTE FUNCTION announce_review();
CREATE TRIGGER announce_later AFTER UPDATE OF reasons ON reviews FOR EACH ROW
    WHEN (OLD.reasons <@ '{teaches_scorer, ungraded}' AND NOT NEW.reasons <@ '{teaches_scorer, ungraded}')
    EXECUTE FUNCTION announce_review();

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
    (analysis #>> '{predicted_score,interval,1}')::double precision AS interval_high,
    accepted_score, revises
FROM essays
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);
