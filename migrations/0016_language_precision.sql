-- The probability that a first language needs to be named. Null leaves it to each model.
ALTER TABLE tenants ADD language_precision double precision;
