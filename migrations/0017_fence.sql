-- A replica of format 2 would change scores without the ledger, so one that is left running may read and not write.
DO $$
DECLARE fenced text;
BEGIN
    FOREACH fenced IN ARRAY ARRAY['batch_rows', 'batches', 'prompts', 'essays', 'batch_errors', 'earlier_results',
        'prompt_versions', 'scorers', 'models', 'trainings', 'tenants', 'api_keys', 'reporting_roles', 'installation',
        'ratings', 'reviews', 'dismissals', 'added_reasons', 'review_backlog', 'overlap_queue', 'jobs']
    LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS fence ON %I', fenced);
        EXECUTE format($fence$CREATE TRIGGER fence BEFORE INSERT OR UPDATE OR DELETE ON %I
            WHEN (split_part(current_setting('application_name'), ' ', 1) IN ('essaylens', 'essaylens/0.1.0'))
            EXECUTE FUNCTION refuse_format_1()$fence$, fenced);
    END LOOP;
END $$;
