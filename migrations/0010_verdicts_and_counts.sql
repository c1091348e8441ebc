-- What monitoring last found, so that metrics and lists need not work it out again.
CREATE TABLE verdicts (
    prompt bigint NOT NULL REFERENCES prompts ON DELETE CASCADE,
    "check" text NOT NULL,
    verdict text NOT NULL,
    detail text NOT NULL,
    checked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (prompt, "check")
);

CREATE VIEW reporting.verdicts WITH (security_barrier) AS
SELECT id AS prompt, "check", verdict, detail, checked_at
FROM verdicts JOIN prompts ON key = prompt
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CALL share_with_reporting_roles('reporting.verdicts');

-- A prompt's essays number the sum of its rows. Writers only add rows, and so never wait for each other; a chore merges them.
CREATE TABLE essay_counts (
    tenant integer NOT NULL,
    prompt text COLLATE "C",
    essays bigint NOT NULL
);
CREATE INDEX essay_counts_by_prompt ON essay_counts (tenant, prompt);
INSERT INTO essay_counts SELECT tenant, prompt, count(*) FROM essays GROUP BY 1, 2;

CREATE FUNCTION count_essays() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO essay_counts
    SELECT tenant, prompt, CASE TG_OP WHEN 'INSERT' THEN count(*) ELSE -count(*) END FROM changed GROUP BY 1, 2;
    RETURN NULL;
END $$;
CREATE TRIGGER count_inserts AFTER INSERT ON essays REFERENCING NEW TABLE AS changed EXECUTE FUNCTION count_essays();
CREATE TRIGGER count_deletes AFTER DELETE ON essays REFERENCING OLD TABLE AS changed EXECUTE FUNCTION count_essays();
