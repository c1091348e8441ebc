-- The score that a scorer learned from, to tell when it has changed. Null for those that an earlier release fitted.
ALTER TABLE scorer_essays ADD score double precision;
