-- Replicas of format 1 would drop or miss what later releases store, so one that is left running may read and not write.
-- It names its connections `essaylens`, and later releases add their version. A pooler keeps that name for each client.
CREATE FUNCTION refuse_format_1() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Such a replica answers this code with 503, so that clients try again, and blames no queued row for it.
    RAISE read_only_sql_transaction USING MESSAGE = 'it has been upgraded, and this replica is too old to write to it';
END $$;

DO $$
DECLARE fenced text;
BEGIN
    FOREACH fenced IN ARRAY ARRAY['batch_rows', 'batches', 'prompts', 'essays', 'batch_errors', 'earlier_results',
        'prompt_versions', 'scorers', 'models', 'trainings', 'tenants', 'api_keys', 'reporting_roles', 'installation']
    LOOP
        EXECUTE format($fence$CREATE TRIGGER fence BEFORE INSERT OR UPDATE OR DELETE ON %I
            WHEN (split_part(current_setting('application_name'), ' ', 1) = 'essaylens')
            EXECUTE FUNCTION refuse_format_1()$fence$, fenced);
    END LOOP;
END $$;
