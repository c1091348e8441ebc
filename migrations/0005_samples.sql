-- Whether the service itself added the essay, as a sample.
ALTER TABLE essays ADD is_sample boolean NOT NULL DEFAULT false;

-- Format 1's samples are known by `posted`, which outlasts patches and retention: each came alone, with its own text,
-- the samples' metadata and a `submitted_at`. No result changes, so the feed of changes is not told.
ALTER TABLE essays DISABLE TRIGGER note_updates;
UPDATE essays SET is_sample = true
FROM prompts, unnest(ARRAY[
    '304d4cbc2696e2cc', 'be4ad1acf820818a', '00a681d55e9d1b69', '97703ad7469f05d4', '23de44fcf896e155',
    '529940c41cf3a605', '8495a6c881559fa1', '8bd03ac3f44b9ea8', '2b46206dfecab7b5', '9918102fdce0a5c2',
    '286c14242f23a038', 'e864be80eda1af4c', 'ec23b81a3a35160b', '48872b5097c64cce', '5ae1a8671ee96fcb',
    '2611a04111cbaba9', '4e21616707e65de5', 'abd7ce06f359ecd0', '5aede1a77dd6baee', '5c0394cbff29a81e',
    '9e17017ba965a7cb', '5fd41c134f6fce8e', 'a92aaf0e0ce50e49', 'c95599fa1640a055', 'cebb83d2ea8d205b',
    '6da4c835c9be6f82', '3275deadc274bebb', '426a4eeb113f829c', '2daf2ceb53f1e22c', 'ffc01308185caa23',
    '3fadda19c5de2927', 'c6c265371bd11858', 'ac95e092b77486c2', 'fde053ab3fb210db', 'da8274175ec6a022',
    '606817acbd5b415d', 'ec5e5f9b1baa8018', 'eccadc80d5983c92', '3e20d4a1876921f6', '7907193367716379',
    'ccc5a5d555dbda8d', '50ecf8e378cda3f6', '8fc201ad5c656963', '8598ae8d4ee0851f', '0aa3f4cb5e443438',
    'b27756a58f6476e4', '381658b4651fc1ca', 'eccbb4ff0ce60632'
]) WITH ORDINALITY AS sample (text_print, number)
WHERE prompts.id = 'sample-group-work' AND essays.tenant = prompts.tenant AND essays.prompt = prompts.id
    AND essays.id = 'sample-' || to_char(number, 'FM00') AND batch IS NULL
    AND encode(substr(posted, 1, 8), 'hex') = text_print
    AND encode(substr(posted, 89, 8), 'hex') <> '0000000000000000'
    AND encode(substr(posted, 97, 8), 'hex') = '29aaf9b76cb471ec';
ALTER TABLE essays ENABLE TRIGGER note_updates;
