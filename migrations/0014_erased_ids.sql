-- The ids of an erased author's essays, which a client's late retry must not bring back. Nothing says whose they were,
-- and `until` is a whole day, so that it does not tell which of them went together.
CREATE TABLE erased_ids (
    tenant integer NOT NULL,
    id text COLLATE "C" NOT NULL,
    until date NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- After the insert, which may have waited for the very transaction that erased the id.
CREATE FUNCTION refuse_erased_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added WHERE
        (SELECT until FROM erased_ids WHERE tenant = added.tenant AND id = added.id) >= current_date)
    THEN
        RAISE SQLSTATE 'EL001' USING MESSAGE = 'the id was erased';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER refuse_erased AFTER INSERT ON essays REFERENCING NEW TABLE AS added EXECUTE FUNCTION refuse_erased_ids();

-- The readiness probe's trial inserts are rolled back, and their room is to be reused soon also in a large, idle table.
ALTER TABLE essays SET (toast.autovacuum_vacuum_scale_factor = 0.02);
