-- The views gain the two measures that follow the marks, as their last columns, and key points.
CREATE OR REPLACE VIEW reporting.measures WITH (security_barrier) AS
SELECT id, prompt, prompt_version, engine, submitted_at, "group", score, source,
    amc, cva, bleu, paraphrase, coverage, copied, quoted, drawn, conveyed
FROM essays,
    LATERAL (
        SELECT * FROM json_each(analysis #> '{similarity,sources}')
        UNION ALL SELECT 'combined', analysis #> '{similarity,combined}'
    ) AS each_source (source, measures),
    json_to_record(measures) AS figures (
        amc double precision, cva double precision, bleu double precision, paraphrase double precision,
        coverage double precision, copied double precision, quoted double precision,
        drawn double precision, conveyed double precision
    )
WHERE measures IS NOT NULL AND tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CREATE OR REPLACE VIEW reporting.means WITH (security_barrier) AS
SELECT prompt, prompt_version, engine, source, "group", floor(score) AS score, count(*) AS essays,
    avg(amc) AS amc, avg(cva) AS cva, avg(bleu) AS bleu, avg(paraphrase) AS paraphrase, avg(coverage) AS coverage,
    avg(copied) AS copied, avg(quoted) AS quoted, avg(drawn) AS drawn, avg(conveyed) AS conveyed
FROM reporting.measures
GROUP BY 1, 2, 3, 4, 5, 6
HAVING count(*) >= (SELECT smallest_cell FROM reporting_roles WHERE role = current_user);

CREATE VIEW reporting.key_points WITH (security_barrier) AS
SELECT id, prompt, prompt_version, engine, submitted_at, "group", score, point.name, point.status, point.probability
FROM essays,
    json_to_recordset(CASE WHEN json_typeof(analysis -> 'key_points') = 'array' THEN analysis -> 'key_points' END)
        AS point (name text, status text, probability double precision)
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

-- Gives a new view to the roles that may already read essays one by one.
CREATE PROCEDURE share_with_reporting_roles(view_name regclass) LANGUAGE plpgsql AS $$
DECLARE
    reader name;
BEGIN
    FOR reader IN SELECT rolname FROM reporting_roles JOIN pg_roles ON rolname = role
        WHERE has_table_privilege(pg_roles.oid, 'reporting.essays', 'SELECT')
    LOOP
        EXECUTE format('GRANT SELECT ON %s TO %I', view_name, reader);
    END LOOP;
END $$;

CALL share_with_reporting_roles('reporting.key_points');
