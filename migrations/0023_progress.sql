-- Counting how far grading has come then reads no essay's row, which is kilobytes wide.
CREATE INDEX essays_by_progress ON essays (tenant, prompt, "group")
    INCLUDE (key, first_draft, prompt_version, engine, score, accepted_score, is_sample);
