-- A teacher's changes to an essay's feedback, by the item's id. They may quote the essay, and so go with its text.
CREATE TABLE feedback_edits (
    essay bigint PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    edits json NOT NULL
);
CREATE FUNCTION forget_feedback_edits() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM feedback_edits WHERE essay = NEW.key;
    RETURN NULL;
END $$;
CREATE TRIGGER forget_feedback_edits AFTER UPDATE OF text ON essays FOR EACH ROW WHEN (NEW.text IS NULL)
    EXECUTE FUNCTION forget_feedback_edits();
