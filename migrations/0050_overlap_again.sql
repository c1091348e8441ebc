-- References now count towards no overlap, and whole copies are always pairs, so essays with findings are compared
-- again. One that shares a passage with an essay whose text has gone is left alone: that finding could not be made anew.
INSERT INTO overlap_queue (tenant, essay)
SELECT link.tenant, essay
FROM overlap_links AS link
    JOIN essays AS one ON one.key = link.a
    JOIN essays AS other ON other.key = link.b,
    unnest(ARRAY[link.a, link.b]) AS essay
GROUP BY link.tenant, essay
HAVING bool_and(one.text IS NOT NULL AND other.text IS NOT NULL)
ON CONFLICT (tenant, essay) DO UPDATE SET is_compared = false;
