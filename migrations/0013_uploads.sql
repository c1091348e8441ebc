-- What a batch was, how its file was read, and what became of the rows that succeeded. Earlier batches have no such counts.
ALTER TABLE batches
    ADD name text,
    ADD prompt text,
    ADD summary json NOT NULL DEFAULT '{}',
    ADD skips_repeats boolean NOT NULL DEFAULT false,
    ADD created integer NOT NULL DEFAULT 0,
    ADD updated integer NOT NULL DEFAULT 0,
    ADD unchanged integer NOT NULL DEFAULT 0,
    ADD repeated integer NOT NULL DEFAULT 0,
    ADD undone boolean NOT NULL DEFAULT false;

-- False where the file gave none, and the service made one up.
ALTER TABLE batch_rows ADD has_own_id boolean NOT NULL DEFAULT true;
ALTER TABLE batch_errors ADD essay text, ADD "column" text;

-- Finds repeats. `posted` starts with the text's fingerprint, which outlasts retention.
CREATE INDEX essays_by_text ON essays (tenant, substr(posted, 1, 8), coalesce(author, ''));
