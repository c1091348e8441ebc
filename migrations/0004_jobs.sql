-- Work for whichever replica knows its kind. A replica renews the lease while it works; one that dies lets it lapse.
CREATE TABLE jobs (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant integer NOT NULL REFERENCES tenants,
    kind text NOT NULL,
    -- The id of what is to be worked on, and never a user's text.
    subject text NOT NULL,
    run_at timestamptz NOT NULL DEFAULT now(),
    leased_until timestamptz,
    -- Counts the leases, so that a replica whose lease has lapsed can no longer speak for the job.
    lease bigint NOT NULL DEFAULT 0,
    lapses integer NOT NULL DEFAULT 0
);
CREATE INDEX jobs_due ON jobs (kind, run_at);

-- A row that was begun belongs to a job, and goes with it to the next replica.
ALTER TABLE batch_rows ADD job bigint, DROP leased_until;

-- The work that format 1 left is taken from its own tables, which are right even where its queue had lost a job.
INSERT INTO jobs (tenant, kind, subject)
SELECT tenant, 'batch', id FROM batches, generate_series(1, CASE kind WHEN 'update' THEN 1 ELSE 4 END)
WHERE NOT cancelled AND succeeded + failed < total ORDER BY key;
INSERT INTO jobs (tenant, kind, subject)
SELECT tenant, 'training', id FROM trainings WHERE status IN ('queued', 'running') ORDER BY created_at;
UPDATE batch_rows SET job = (SELECT min(jobs.key) FROM jobs JOIN batches ON id = subject WHERE batches.key = batch)
WHERE attempts > 0;

-- Format 1's queue goes. The mark in its place keeps such a replica from starting, or from making the queue again.
DROP SCHEMA IF EXISTS essaylens_jobs CASCADE;
CREATE SCHEMA essaylens_jobs;
CREATE TABLE essaylens_jobs.migrations AS SELECT 1000 AS id, now() AS ts, true AS breaking;
