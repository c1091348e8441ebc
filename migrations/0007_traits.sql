-- Raters' scores by the name of the trait; null where there are none.
ALTER TABLE essays ADD traits json;

-- A copy of the latest version's setting, which may change without a new version.
ALTER TABLE prompts ADD provisional_scores boolean NOT NULL DEFAULT false;

CREATE VIEW reporting.traits WITH (security_barrier) AS
SELECT id, prompt, prompt_version, engine, submitted_at, "group", name,
    (traits ->> name)::double precision AS score,
    (predicted -> name ->> 'value')::double precision AS predicted_score,
    (predicted -> name ->> 'raw')::double precision AS predicted_raw,
    coalesce((analysis #>> '{predicted_score,provisional}')::boolean, false) AS provisional
FROM essays,
    LATERAL (
        SELECT CASE WHEN json_typeof(analysis #> '{predicted_score,traits}') = 'object'
            THEN analysis #> '{predicted_score,traits}' END
    ) AS machine (predicted),
    LATERAL (SELECT json_object_keys(traits) UNION SELECT json_object_keys(predicted)) AS names (name)
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CALL share_with_reporting_roles('reporting.traits');
