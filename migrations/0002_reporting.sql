-- Stable views for dashboards. Each shows the tenant of the role that reads it, and neither texts nor authors.
CREATE TABLE reporting_roles (
    role name PRIMARY KEY,
    tenant integer NOT NULL REFERENCES tenants,
    smallest_cell integer NOT NULL
);

CREATE SCHEMA reporting;

CREATE VIEW reporting.essays WITH (security_barrier) AS
SELECT id, prompt, prompt_version, engine, submitted_at, "group", l1, score, score1, score2, words, advisories, batch,
    (analysis #>> '{predicted_score,value}')::double precision AS predicted_score,
    (analysis #>> '{predicted_score,scorer}')::integer AS scorer,
    (analysis #>> '{predicted_score,needs_review}')::boolean AS needs_review,
    CASE WHEN analysis ->> 'native_language' IS NOT NULL
        THEN coalesce(analysis #>> '{native_language,language}', 'unknown') END AS predicted_language,
    analysis #>> '{native_language,model}' AS language_model,
    analysis #>> '{native_language,version}' AS language_model_version,
    (analysis #>> '{similarity,amc_difference}')::double precision AS amc_difference
FROM essays
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CREATE VIEW reporting.measures WITH (security_barrier) AS
SELECT id, prompt, prompt_version, engine, submitted_at, "group", score, source,
    amc, cva, bleu, paraphrase, coverage, copied, quoted
FROM essays,
    LATERAL (
        SELECT * FROM json_each(analysis #> '{similarity,sources}')
        UNION ALL SELECT 'combined', analysis #> '{similarity,combined}'
    ) AS each_source (source, measures),
    json_to_record(measures) AS figures (
        amc double precision, cva double precision, bleu double precision, paraphrase double precision,
        coverage double precision, copied double precision, quoted double precision
    )
WHERE measures IS NOT NULL AND tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CREATE VIEW reporting.means WITH (security_barrier) AS
SELECT prompt, prompt_version, engine, source, "group", floor(score) AS score, count(*) AS essays,
    avg(amc) AS amc, avg(cva) AS cva, avg(bleu) AS bleu, avg(paraphrase) AS paraphrase, avg(coverage) AS coverage,
    avg(copied) AS copied, avg(quoted) AS quoted
FROM reporting.measures
GROUP BY 1, 2, 3, 4, 5, 6
HAVING count(*) >= (SELECT smallest_cell FROM reporting_roles WHERE role = current_user);
