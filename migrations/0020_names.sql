-- The one form in which authors' names are compared: accents composed, and any white space as one space.
-- A database in SQL_ASCII cannot compose accents.
DO $$
BEGIN
    EXECUTE format($body$CREATE FUNCTION name_key(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
        AS $sql$ SELECT btrim(regexp_replace(%s, '\s+', ' ', 'g')) $sql$ $body$,
        CASE current_setting('server_encoding') WHEN 'UTF8' THEN 'normalize(name, NFKC)' ELSE 'name' END);
END $$;
DROP INDEX essays_by_author;
CREATE INDEX essays_by_author ON essays (tenant, name_key(author)) WHERE name_key(author) IS NOT NULL;
CREATE INDEX essays_by_author_name ON essays (tenant, name_key(metadata ->> 'author_name'))
    WHERE name_key(metadata ->> 'author_name') IS NOT NULL;
